//! `coact doctor`: every check of a run's set-up, going on past those that fail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coact_base::error::{Error, Fault, Result};
use coact_base::words::counted;
use coact_browser::{Browser, Setting, describe_blocked};
use coact_env::Sites;
use coact_env::benchmark::selected_tasks;
use coact_env::score::Checks;
use coact_env::site::{Claims, Replica};
use coact_model::{ModelConfig, Role};
use coact_task::Task;

use super::flags::RunFlags;
use super::{Exit, notice, output};
use crate::config::{Config, Mode, Player};
use crate::runner::{Models, RunPlan, agree_to, settle};

const STARTS: &str = "starts on this machine";

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    flags: RunFlags,
    /// Do not run the sites' resets, as when a run is using them
    #[arg(long)]
    skip_reset: bool,
}

#[derive(Default)]
struct Examination {
    failures: usize,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let mut config = arguments.flags.config(&Mode::Play)?;
    let mut exam = Examination::default();
    let browser = exam.note("browser", Browser::launch(&config.browser).await.map(Arc::new), |browser| {
        format!("Chromium {}", browser.version)
    })?;
    let tasks =
        exam.note("tasks", selected_tasks(&config.tasks, &notice).await, |tasks| format!("{} selected", tasks.len()))?;
    let tasks = tasks.unwrap_or_default();
    if let Err(error) = coact_env::benchmark::provide(&tasks, &notice).await {
        exam.fail("tasks", &error)?;
    }
    if let Err(error) = config.settle_sites(&tasks) {
        exam.fail("sites", &error)?;
    }

    let agents = exam.note("agents", Player::all(&config, &Mode::Play, &tasks), |_| config.run.agents.join(", "))?;
    // What is wrong here is told with the plan.
    _ = settle(&mut config, agents.as_deref().unwrap_or_default(), &tasks);
    let needs_judge = tasks.iter().any(|task| Checks::of(task).is_ok_and(|checks| checks.need_judge()));
    let judge = needs_judge.then(|| ModelConfig::judge(config.judge.as_ref(), &config.model));
    exam.models("model", agents.iter().flatten().flat_map(|agent| agent.models(&config.model)), &config, &tasks)
        .await?;
    exam.models("judge", judge.iter().map(|judge| (Role::Judge, judge)), &config, &tasks).await?;
    for site in Sites::names_used_by(&tasks) {
        let replicas = exam.note(&format!("site {site}"), Sites::replicas_for(&site, &tasks, &config.sites), |_| {
            "configured".into()
        })?;
        for replica in replicas.iter().flatten() {
            exam.replica(replica, &tasks, &config, browser.as_ref(), arguments.skip_reset).await?;
        }
    }
    if exam.failures == 0 {
        let plan = exam
            .note("plan", RunPlan::new(config, Mode::Play, tasks), |plan| counted(plan.episode_count(), "episode"))?;
        if let Some(plan) = &plan {
            // It was started before anything was known of the sites, and a Grid may have no second slot.
            if let Some(browser) = browser {
                browser.close().await;
            }
            exam.own_sites(plan).await?;
        }
        if let Some(homepage) = plan.as_ref().and_then(|plan| plan.env.sites.homepage.as_ref()) {
            output(match homepage.find().await {
                Ok(found) => format!("ok    site homepage at {}: answers\n", found.url),
                Err(warning) => format!("warn  {warning}\n"),
            })?;
        }
        plan.iter().flat_map(RunPlan::warnings).try_for_each(|warning| output(format!("warn  {warning}\n")))?;
    }
    Ok(if exam.failures == 0 { Exit::Done } else { Exit::BadInput })
}

fn warn_of_blocked(site: &str, blocked: Option<BTreeMap<String, u32>>) -> Result<()> {
    blocked
        .as_ref()
        .and_then(describe_blocked)
        .map_or(Ok(()), |blocked| output(format!("warn  on {site}, {blocked}\n")))
}

impl Examination {
    async fn models<'a>(
        &mut self,
        subject: &str,
        roles: impl Iterator<Item = (Role, &'a ModelConfig)>,
        config: &Config,
        tasks: &[Task],
    ) -> Result<()> {
        let (mut models, mut names) = (Models::new(config, &Mode::Play), BTreeSet::new());
        models.expect(tasks);
        let tried = async {
            for (role, model) in roles {
                names.extend(models.add(role, model).await?.name.clone());
            }
            let unanswered = |fault: Fault| Err(Error::new(fault.cause(), "check the service, the key and the quota"));
            models.try_out().await?.map_or(Ok(()), unanswered)
        };
        let tried = tried.await;
        if tried.is_err() || !names.is_empty() {
            self.note(subject, tried, |()| format!("{} replied", Vec::from_iter(names).join(" and ")))?;
        }
        models.notes().iter().try_for_each(|note| output(format!("note  {note}\n")))
    }

    /// Those that `coact` starts.
    async fn own_sites(&mut self, plan: &RunPlan) -> Result<()> {
        let (sites, config) = (&plan.env.sites, &plan.config);
        if let Err(error) =
            sites.provide(async |downloads| agree_to(downloads, config.run.download).await, &notice).await
        {
            return self.fail("containers", &error);
        }
        let browser = &Arc::new(Browser::launch(&config.browser).await?);
        for replica in sites.all().filter(|replica| replica.is_owned()) {
            let started = self.note(&format!("site {}", replica.site), replica.reset().await, |()| STARTS.into())?;
            if started.is_some() {
                self.replica(replica, &plan.tasks, config, Some(browser), true).await?;
            }
        }
        for (name, task) in sites.unshared(&plan.tasks) {
            let tried = sites.try_out(task, &name, browser).await;
            warn_of_blocked(&name, self.note(&format!("site {name}"), tried, |_| STARTS.into())?)?;
        }
        Ok(())
    }

    async fn replica(
        &mut self,
        replica: &Replica,
        tasks: &[Task],
        config: &Config,
        browser: Option<&Arc<Browser>>,
        skip_reset: bool,
    ) -> Result<()> {
        let (subject, allowed) =
            (|part: &str| format!("{part} {} at {}", replica.site, replica.url), &config.browser.allow);
        let resets = replica.can_reset() && !skip_reset;
        // A login can end another run's session.
        let _claim = match Claims::take([(replica, resets)], "`coact doctor`") {
            Ok(claim) => claim,
            Err(taken) => return self.fail(&subject("site"), &taken),
        };
        if resets {
            self.note(&subject("reset of"), replica.reset().await, |()| "ran, and the site is ready".into())?;
        }
        let failures = self.failures;
        let is_up = self.note(&subject("site"), replica.probe(allowed).await, |()| "answers".into())?.is_some();
        if let Some(browser) = browser.filter(|_| is_up && Sites::needs_login(replica, tasks)) {
            let session = replica.log_in(&mut Setting::default(), browser, allowed).await.map_err(Into::into);
            self.note(&subject("login to"), session, |_| "works".into())?;
        }
        if let Some(browser) = browser.filter(|_| self.failures == failures) {
            let opened = replica.preview(tasks, browser, allowed).await.map_err(Into::into);
            warn_of_blocked(&replica.site, self.note(&subject("first page of"), opened, |_| "opens".into())?)?;
        }
        Ok(())
    }

    /// Prints how a check went, and passes on what it found.
    fn note<T>(&mut self, subject: &str, outcome: Result<T>, describe: impl FnOnce(&T) -> String) -> Result<Option<T>> {
        match &outcome {
            Ok(found) => output(format!("ok    {subject}: {}\n", describe(found)))?,
            Err(error) => self.fail(subject, error)?,
        }
        Ok(outcome.ok())
    }

    fn fail(&mut self, subject: &str, error: &Error) -> Result<()> {
        self.failures += 1;
        output(format!("FAIL  {subject}: {}\n", error.to_string().replace('\n', "\n      ")))
    }
}
