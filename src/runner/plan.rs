//! Everything about a run that can be worked out, and found wrong, without contacting anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_base::secrets::{MIN_DISTINCT_PASSWORD, secret_variables};
use coact_env::score::Checks;
use coact_env::site::{Replica, ResetPolicy, SiteUse};
use coact_env::{Booking, Driver, Env, Settings, Sites};
use coact_model::{ModelConfig, Prompts, Sameness, name_endpoints};
use coact_task::Task;

use super::reuse::Reused;
use super::schedule::Claim;
use super::shard::Whole;
use super::{actions, hiding};
use crate::agent::{self, AgentSpec, Drives};
use crate::config::{Config, Mode, Player};
use crate::store::{EpisodeId, TierRule};

const MAX_EPISODES: usize = 1_000_000;

pub(crate) struct RunPlan {
    pub(crate) config: Config,
    pub(crate) mode: Mode,
    pub(crate) tasks: Vec<Task>,
    pub(crate) agents: Vec<Player>,
    /// Present if an answer can come before it.
    pub(crate) judge: Option<ModelConfig>,
    pub(super) prompts: Prompts,
    pub(super) whole: Whole,
    /// The folder that `--against` names.
    pub(super) baseline: Option<PathBuf>,
    pub(crate) reused: Option<Reused>,
    /// For each task.
    pub(super) checks: Vec<Checks>,
    pub(crate) env: Arc<Env>,
    /// In the order in which they may start.
    pub(super) episodes: Vec<PlannedEpisode>,
}

#[derive(Clone)]
pub(super) struct PlannedEpisode {
    pub(super) id: EpisodeId,
    /// Its agent's place in [`RunPlan::agents`].
    pub(super) agent: usize,
    pub(super) task: Arc<Task>,
    pub(super) booking: Booking,
}

impl RunPlan {
    pub(crate) fn new(mut config: Config, mode: Mode, tasks: Vec<Task>) -> Result<Self> {
        let mut agents = Player::all(&config, &mode, &tasks)?;
        check_agents(&config, &mode, &agents, &tasks)?;
        actions::settle(&mut config, &agents, &tasks)?;
        config.limits.settle(&tasks);
        Sameness::new(&[], &config.run.ignore)?;
        config.settle_sites(&tasks)?;
        let (whole, mut tasks) = Whole::split(config.tasks.shard, tasks)?;
        let sites =
            Sites::for_tasks(&tasks, &config.sites, config.run.reset, &config.browser.allow, config.run.jobs.get())?;
        let recorded = mode.recording().map(|recording| recording.manifest.prompts.clone()).unwrap_or_default();
        let prompts = recorded
            .over(agent::prompts::shared(config.browser.action_set()).chain(coact_env::prompts(whole.judge_sees)));
        let settings = Settings {
            browser: config.browser.clone(),
            limits: config.limits.on_steps(),
            check_timeout: Duration::from_secs(config.run.check_timeout_seconds.get().into()),
            prompts: prompts.clone(),
        };
        let env = Arc::new(Env::new(sites, settings));
        // A short key is a stand-in, such as `none`. It is masked in the output of the programs that get it.
        let keys = config
            .secret_variables()
            .into_iter()
            .chain(secret_variables())
            .filter_map(|name| Some((variable(&name)?, name)));
        keys.filter(|(key, _)| key.len() >= MIN_DISTINCT_PASSWORD)
            .for_each(|(key, name)| env.secrets.add(&format!("variable:{name}"), &key));
        if mode.recording().is_some() {
            tasks.iter_mut().for_each(|task| env.secrets.restore(task));
            agents.iter_mut().for_each(|agent| env.secrets.restore(&mut agent.texts));
        }
        let checks = tasks.iter().map(Checks::of).collect::<Result<_>>()?;
        let episodes = episodes(&config, &agents, &tasks, &env.sites);
        // `noop` gives no answer.
        let needs_judge = whole.needs_judge && agents.iter().any(|agent| !matches!(agent.spec, AgentSpec::Noop {}));
        let judge = needs_judge.then(|| ModelConfig::judge(config.judge.as_ref(), &config.model));
        let mut plan = Self {
            config,
            mode,
            tasks,
            agents,
            judge,
            prompts,
            whole,
            baseline: None,
            reused: None,
            checks,
            env,
            episodes,
        };
        name_endpoints(plan.models_mut());
        plan.check_resets()?;
        plan.check_prices()?;
        hiding::check_engine(&plan)?;
        Ok(plan)
    }

    pub(crate) fn episode_count(&self) -> usize {
        self.episodes.len()
    }

    /// The model of each role of each agent.
    pub(crate) fn models(&self) -> impl Iterator<Item = &ModelConfig> {
        self.agents.iter().flat_map(|agent| agent.models(&self.config.model)).map(|(_, model)| model)
    }

    /// Whether an agent calls the model of `[model]`.
    pub(super) fn uses_shared_model(&self) -> bool {
        self.agents
            .iter()
            .any(|agent| agent.has_proxy() || agent.roles().any(|role| !agent.own_models.contains_key(&role)))
    }

    /// Each that is used: that of `[model]`, those of roles, and the judge.
    pub(super) fn models_mut(&mut self) -> impl Iterator<Item = &mut ModelConfig> {
        let shared = self.uses_shared_model().then_some(&mut self.config.model);
        shared
            .into_iter()
            .chain(self.agents.iter_mut().flat_map(|agent| agent.own_models.values_mut()))
            .chain(&mut self.judge)
    }

    /// The replicas that an episode can change.
    pub(super) fn changeable<'a>(&'a self, episode: &'a PlannedEpisode) -> impl Iterator<Item = &'a Replica> {
        let booked = episode.booking.replicas.iter();
        let booked = booked.filter_map(|(site, index)| self.env.sites.replicas_of(site).get(*index));
        booked.map(Arc::as_ref).filter(|replica| !replica.read_only)
    }

    /// Whether a gate has added this episode to those that were planned.
    pub(super) fn is_added(&self, id: &EpisodeId) -> bool {
        self.baseline.is_some() && id.trial > self.config.run.trials.get()
    }

    pub(super) fn claim(&self, place: usize, episode: &PlannedEpisode) -> Claim {
        let replicas = self.changeable(episode).map(|replica| (replica.site.clone(), replica.url.clone())).collect();
        Claim { episode: place, replicas, writes: episode.booking.site_use.writes }
    }

    /// Those that tasks change.
    pub(super) fn written(&self) -> impl Iterator<Item = &Replica> {
        self.episodes
            .iter()
            .filter(|episode| episode.booking.site_use.writes)
            .flat_map(|episode| self.changeable(episode))
    }

    /// The same episode with its sites to itself, if that would have kept another's changes from it.
    pub(super) fn alone(&self, episode: &PlannedEpisode) -> Option<PlannedEpisode> {
        let mut alone = episode.clone();
        alone.booking.site_use.writes = true;
        let helps = self.config.run.reset == ResetPolicy::Episode && self.changeable(episode).all(Replica::can_reset);
        (helps && !episode.booking.site_use.writes).then_some(alone)
    }

    /// One agent's changes must not count for or against another, or against its own next trial.
    fn check_resets(&self) -> Result<()> {
        let has_rivals = match self.mode {
            Mode::Play => self.agents.len() > 1 || self.config.run.trials.get() > 1,
            Mode::Serve { is_recorded, .. } => !is_recorded || self.config.run.trials.get() > 1,
            // A check is there to find a missing reset, and a replay plays what was played.
            Mode::Check | Mode::Replay(_) => false,
        };
        let Some(Replica { site, .. }) =
            self.written().find(|replica| has_rivals && !replica.can_reset() && !replica.is_never_reset)
        else {
            return Ok(());
        };
        Err(Error::new(
            format!(
                "tasks change the site {site}, which has no reset, so an episode could pass on another agent's or trial's work"
            ),
            format!(
                "set `reset`, `reset_url` or `start` under [sites.{site}]; mark tasks that only read with \"writes\": false; \
                 or accept it with reset = \"never\" there"
            ),
        ))
    }

    /// What makes this run's comparison less than fair.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let unresettable =
            BTreeSet::from_iter(self.written().filter(|replica| !replica.can_reset()).map(|replica| &*replica.site));
        let warning = |site: &str| {
            format!("{site} is not reset, so an episode may meet what earlier ones or earlier runs changed there")
        };
        let of_agents = self.agents.iter().flat_map(|agent| agent.warnings(&self.tasks));
        let of_shards = self.whole.warnings(&self.env.sites);
        let exposures = self.agents.iter().filter_map(Player::exposure);
        let of_sites = unresettable.into_iter().map(warning).chain(self.other_suite()).chain(self.other_images());
        of_sites.chain(of_agents).chain(exposures).chain(of_shards).collect()
    }

    /// A recording brings its tasks, but not the sites that it was played on.
    fn other_suite(&self) -> Option<String> {
        let then = self.mode.recording()?.manifest.suite.as_ref()?.version;
        let now = self.whole.suite.as_ref()?.version;
        (then != now).then(|| {
            format!(
                "the recording was played on practice suite version {then}, and this replay has its tasks on the \
                 sites of version {now}, so prompts and scores may differ"
            )
        })
    }

    pub(super) fn other_images(&self) -> Option<String> {
        let (then, now) = (&self.mode.recording()?.manifest.images, self.env.sites.images());
        let (site, _) = now.iter().find(|(site, now)| then.get(*site) != Some(now))?;
        Some(format!("the recording was not played on this replay's image of {site}, so prompts and scores may differ"))
    }

    fn check_prices(&self) -> Result<()> {
        let Some(limit) = self.config.run.max_cost else { return Ok(()) };
        if limit.is_nan() || limit <= 0.0 {
            return Err(Error::new(format!("--max-cost is {limit}"), "give an amount in US dollars above 0"));
        }
        let outsiders = || self.agents.iter().filter(|agent| agent.driver() != Driver::Harness && !agent.has_proxy());
        if let Some(agent) =
            outsiders().find(|agent| agent.spec.program().is_some_and(|own| own.drives != Drives::Protocol))
        {
            let cause = format!("--max-cost cannot limit {}, whose model calls nothing counts", agent.name);
            return Err(Error::new(cause, "remove its `proxy = false`, or drop --max-cost"));
        }
        // The tokens that a program reports are those of `[model]`. One with a proxy names its model in each call.
        let mut priced = self.models().chain(&self.judge).chain(outsiders().map(|_| &self.config.model));
        let unpriced = priced.find(|model| model.cost(Default::default()).is_none());
        if unpriced.is_some() || self.agents.iter().any(Player::has_proxy) && !self.config.model.has_prices() {
            let name = unpriced.and_then(|model| model.name.as_deref()).unwrap_or("the model");
            let hint = "set input_price and output_price under [model], in US dollars for a million tokens, and \
                        `prices` for any other model";
            return Err(Error::new(format!("--max-cost needs the prices of {name}"), hint));
        }
        Ok(())
    }
}

fn check_agents(config: &Config, mode: &Mode, agents: &[Player], tasks: &[Task]) -> Result<()> {
    let has_oracle = agents.iter().any(|agent| matches!(agent.spec, AgentSpec::Oracle {}));
    let has_both = TierRule::deciding_agents(agents.iter().map(|agent| agent.name.as_str())).is_some();
    let (cause, hint) = if let Some(task) =
        tasks.iter().find(|task| task.solution.is_empty() && has_oracle && !matches!(mode, Mode::Check))
    {
        (
            format!("task {} has no `solution` for oracle to play", task.task_id),
            "add one, name a file of them with --solutions, or drop oracle from --agents",
        )
    } else if has_oracle && config.run.trials.get() > 1 && tasks.iter().any(|task| task.eval.instance_seed.is_some()) {
        (
            "each trial of these tasks is another problem, and oracle's solutions fit the first".to_owned(),
            "drop --trials",
        )
    } else if let Some(agent) =
        agents.iter().find(|agent| agent.driver() == Driver::Browser && config.browser.webdriver.is_some())
    {
        (format!("{} drives the browser itself, which needs a local one", agent.name), "drop --webdriver")
    } else if config.run.tiers == TierRule::Outcome && !has_both {
        (
            "--tiers outcome needs both react and coact in the run, or react-paper and coact-paper".to_owned(),
            "add them to --agents, or use --tiers fixed",
        )
    } else if (tasks.len() * agents.len()).saturating_mul(config.run.trials.get() as usize) > MAX_EPISODES {
        (format!("the run has more than {MAX_EPISODES} episodes"), "lower --trials or --sample")
    } else {
        return Ok(());
    };
    Err(Error::new(cause, hint))
}

/// Readers come first and share the clean sites, so they cost no reset. Under a reset per agent, each
/// agent's writers then have one replica to themselves, in task order. On a site that remembers its readers, they
/// count as writers, and come before their agent's others.
fn episodes(config: &Config, agents: &[Player], tasks: &[Task], sites: &Sites) -> Vec<PlannedEpisode> {
    let trials = 1..=config.run.trials.get();
    let lanes: Vec<(u32, usize)> =
        trials.flat_map(|trial| (0..agents.len()).map(move |agent| (trial, agent))).collect();
    let mut episodes = Vec::new();
    for (place, task) in tasks.iter().enumerate() {
        let task = Arc::new(task.clone());
        for (lane, (trial, agent)) in lanes.iter().enumerate() {
            let id = EpisodeId { task_id: task.task_id.clone(), agent: agents[*agent].name.clone(), trial: *trial };
            let site_use = SiteUse { lane, task: place, writes: sites.are_changed_by(&task) };
            episodes.push(PlannedEpisode {
                id,
                agent: *agent,
                task: Arc::clone(&task),
                booking: Booking { site_use, replicas: BTreeMap::new() },
            });
        }
    }
    let keeps_replica =
        |episode: &PlannedEpisode| episode.booking.site_use.writes && config.run.reset != ResetPolicy::Episode;
    let shared: Vec<BTreeSet<String>> = tasks.iter().map(|task| sites.shared_by(task)).collect();
    episodes.sort_by_key(|episode| {
        let is_shared = !shared[episode.booking.site_use.task].is_empty();
        (
            is_shared && episode.booking.site_use.writes,
            (is_shared && keeps_replica(episode)).then_some(episode.booking.site_use.lane),
            is_shared && episode.task.writes(),
        )
    });
    let mut bookings: BTreeMap<String, usize> = BTreeMap::new();
    for episode in &mut episodes {
        for site in &shared[episode.booking.site_use.task] {
            let in_turn = *bookings.entry(site.clone()).and_modify(|count| *count += 1).or_default();
            let index = if keeps_replica(episode) { episode.booking.site_use.lane } else { in_turn };
            episode.booking.replicas.insert(site.clone(), index % sites.replicas_of(site).len().max(1));
        }
    }
    episodes
}
