//! Gets a plan ready to play: whatever is wrong with the set-up shows here, before any episode.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use coact_base::error::{Error, Fault, Result};
use coact_browser::{Browser, Setting, describe_blocked};
use coact_env::site::{Claims, Replica, ResetPolicy};
use coact_env::{Sites, StopReason};
use coact_model::{Replies, Sameness, Upstream};
use futures_util::future::try_join_all;

use super::consent::agree_to;
use super::models::Models;
use super::plan::{PlannedEpisode, RunPlan};
use super::referee::Referee;
use super::replay;
use crate::config::Player;
use crate::store::{Folder, Manifest, Record};

pub(crate) struct Run {
    pub(crate) plan: RunPlan,
    pub(crate) folder: Folder,
    pub(super) models: Models,
    /// What kept a trial call from an answer. No episode is then played.
    pub(super) outage: Option<Fault>,
    pub(super) replies: Arc<Replies>,
    /// Present if an agent calls its model through us.
    pub(super) upstream: Option<Arc<Upstream>>,
    /// For each of the plan's episodes, what an earlier process left of it.
    earlier: Vec<Record>,
    _lock: File,
    _claims: Claims,
}

impl Run {
    pub(crate) async fn prepare(
        mut plan: RunPlan,
        out: &Path,
        referee: Option<&Referee>,
        notice: impl Fn(String) + Sync,
    ) -> Result<Self> {
        let (models, folder) = (Models::of(&mut plan).await?, Folder::at(out));
        folder.refuse_foreign_files()?;
        coact_env::benchmark::provide(&plan.tasks, &notice).await?;
        plan.env.sites.provide(async |downloads| agree_to(downloads, plan.config.run.download).await, &notice).await?;
        plan.other_images().into_iter().for_each(|warning| notice(format!("warning: {warning}")));
        let mut manifest = plan.manifest();
        let changes = referee.map(|referee| referee.admit(&manifest)).transpose()?.flatten();
        changes.into_iter().for_each(|changes| notice(format!("changed from the baseline: {changes}")));
        let _lock = folder.lock()?;
        let is_resumed = folder.holds_run();
        if is_resumed {
            resume(&mut manifest, &folder)?;
        }
        let changes = |replica: &Replica| replica.can_reset() || plan.written().any(|own| std::ptr::eq(own, replica));
        let holder = format!("the run in {}", std::path::absolute(out).unwrap_or(out.to_owned()).display());
        let _claims = Claims::take(plan.env.sites.all().map(|replica| (replica, changes(replica))), &holder)?;
        // It logs in, and then serves the first job.
        let browser = Arc::new(Browser::launch(&plan.config.browser).await?);
        if !is_resumed {
            manifest.browser_version.clone_from(&browser.version);
        }
        let earlier: Vec<Record> = plan.episodes.iter().map(|episode| folder.record_to_resume(&episode.id)).collect();
        earlier.iter().filter_map(Record::damage).for_each(|damage| notice(format!("{damage}; playing it again")));
        let other = plan
            .mode
            .recording()
            .map(|recording| &recording.manifest)
            .or(plan.reused.as_ref().map(|reused| &reused.manifest));
        let times = Vec::from_iter(other.map(|other| other.started).into_iter().chain([jiff::Timestamp::now()]));
        let sameness = Sameness::new(&times, &plan.config.run.ignore)?;
        let replies = Arc::new(Replies::new(folder.replies(), plan.origin(), sameness, Arc::clone(&plan.env.secrets)));
        let has_proxy = plan.agents.iter().any(Player::has_proxy);
        let upstream = has_proxy.then(|| Arc::new(Upstream::new(&plan.config.model, &models.quota)));
        let mut run = Self { plan, folder, models, outage: None, replies, upstream, earlier, _lock, _claims };
        run.why_not_reused().into_iter().for_each(&notice);
        run.prepare_sites(is_resumed, &browser, &notice).await?;
        // Last, as it is the only check that costs money.
        if run.unfinished().next().is_some() {
            run.outage = run.models.try_out().await?;
        }
        for note in run.models.notes().into_iter().filter(|_| run.outage.is_none()) {
            notice(format!("note: {note}"));
            if !manifest.model_notes.contains(&note) {
                manifest.model_notes.push(note);
            }
        }
        let RunPlan { env, tasks, .. } = &run.plan;
        manifest.warnings.extend(run.undone_by_resume().filter(|warning| !manifest.warnings.contains(warning)));
        run.folder.begin(&manifest, tasks, &env.secrets)?;
        run.folder.configure_evaluators(tasks, &env.sites)?;
        env.keep_browser(browser);
        Ok(run)
    }

    /// The records that a resume keeps.
    pub(crate) fn finished(&self) -> impl Iterator<Item = &Record> {
        self.earlier.iter().filter(|record| !record.is_error())
    }

    /// With their places in the plan.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = (usize, &PlannedEpisode)> + Clone {
        self.plan.episodes.iter().enumerate().filter(|(place, _)| self.earlier[*place].is_error())
    }

    /// What is left to play, each with whether it has ended in an error before.
    pub(super) fn left(&self) -> Vec<(PlannedEpisode, bool)> {
        let with_past = |(place, episode): (usize, &PlannedEpisode)| {
            (episode.clone(), self.earlier[place].stop_reason == StopReason::Error)
        };
        self.unfinished().map(with_past).collect()
    }

    /// Of a replay that has ended.
    pub(crate) fn agreement_with_recording(&self) -> Option<replay::Agreement> {
        let recording = &self.plan.mode.recording()?.folder;
        Some(replay::agreement(recording, &self.folder, self.plan.episodes.iter().map(|episode| &episode.id)))
    }

    async fn prepare_sites(&self, is_resumed: bool, browser: &Arc<Browser>, notice: impl Fn(String)) -> Result<()> {
        let is_needed = |replica: &&Replica| {
            self.unfinished().any(|(_, episode)| episode.booking.replicas.contains_key(&replica.site))
        };
        let (needed, allowed): (Vec<&Replica>, _) =
            (self.plan.env.sites.all().filter(is_needed).collect(), &self.plan.config.browser.allow);
        for replica in &needed {
            match replica.is_owned() {
                true => notice(format!("starting {}", replica.site)),
                false if replica.can_reset() => notice(format!("resetting {} at {}", replica.site, replica.url)),
                false => {}
            }
        }
        self.plan
            .env
            .sites
            .expect(&self.plan.demands_of(self.unfinished().map(|(_, episode)| episode)), &self.plan.config.browser);
        try_join_all(needed.iter().map(|replica| replica.reset())).await?;
        for replica in needed {
            replica.probe(allowed).await?;
            if Sites::needs_login(replica, &self.plan.tasks) {
                replica.log_in(&mut Setting::default(), browser, allowed).await?;
            }
            let on_site =
                || self.unfinished().map(|(_, episode)| &*episode.task).filter(|task| task.category() == replica.site);
            let has_one_start =
                on_site().all(|task| on_site().next().is_some_and(|first| first.start_url == task.start_url));
            match replica.preview(on_site(), browser, allowed).await {
                Ok(blocked) => describe_blocked(&blocked)
                    .into_iter()
                    .for_each(|blocked| notice(format!("warning: on {}, {blocked}", replica.site))),
                // The tasks that start elsewhere can still be played.
                Err(fault @ Fault::Site(_)) if !has_one_start => notice(format!("warning: {fault}")),
                Err(fault) => return Err(fault.into()),
            }
        }
        for (name, task) in self.plan.env.sites.unshared(self.unfinished().map(|(_, episode)| &*episode.task)) {
            self.plan.env.sites.try_out(task, &name, browser).await?;
        }
        if let Some(homepage) = &self.plan.env.sites.homepage
            && let Err(warning) = homepage.find().await
        {
            notice(warning.to_owned());
        }
        if is_resumed {
            self.distrust_unresettable();
        }
        Ok(())
    }

    fn why_not_reused(&self) -> Option<String> {
        let reused = self.plan.reused.as_ref()?;
        let is_unsure =
            !self.models.may_reuse() || self.upstream.as_ref().is_some_and(|upstream| !upstream.may_reuse());
        let cause = reused.obstacle().filter(|_| self.plan.uses_shared_model()).or(is_unsure.then_some(
            "another model could be behind the same name on that server. To save those calls, give both runs the same \
             revision = \"…\" under [model], and change it whenever the model changes",
        ))?;
        Some(format!("note: the model is asked again for what {} has, as {cause}", reused.folder.path.display()))
    }

    /// Under a reset per agent, its later tasks would have met its earlier changes.
    fn undone_by_resume(&self) -> Option<String> {
        let lanes = |is_left: bool| {
            let episodes =
                self.plan.episodes.iter().zip(&self.earlier).filter(|(_, record)| record.is_error() == is_left);
            let writers = episodes
                .filter(|(episode, _)| episode.task.writes() && self.plan.changeable(episode).any(Replica::can_reset));
            BTreeSet::from_iter(writers.map(|(episode, _)| episode.booking.site_use.lane))
        };
        (self.plan.config.run.reset == ResetPolicy::Agent && !lanes(true).is_disjoint(&lanes(false))).then(|| {
            "a resume has reset the sites in the middle of an agent's tasks, so its later ones did not meet its earlier changes".to_owned()
        })
    }

    /// The process before may have been cut off in the middle of a change.
    fn distrust_unresettable(&self) {
        let earlier = self.plan.episodes.iter().zip(&self.earlier);
        let changers =
            earlier.filter(|(episode, record)| episode.booking.site_use.writes || !record.submissions.is_empty());
        let changed = changers.flat_map(|(episode, _)| self.plan.changeable(episode));
        changed.filter(|replica| !replica.can_reset()).for_each(Replica::distrust);
    }
}

fn resume(manifest: &mut Manifest, folder: &Folder) -> Result<()> {
    let earlier = folder.manifest()?;
    let run = folder.path.display();
    if let Some(version) = earlier.migrated_from {
        return Err(Error::new(
            format!(
                "{run} was played in format version {version}, which does not record all that a resume must keep alike"
            ),
            "finish it with the release that began it, or choose another --out; report, compare, score and replays still read it",
        ));
    }
    // A run can be cut off between its first file and its second.
    let lost: &[&str] = if earlier.prompts.0.is_empty() { &["prompts"] } else { &[] };
    if let Some(differences) = manifest.differences(&earlier).apart_from(lost).listed() {
        let hint = "use that run's settings to resume it, or choose another --out";
        return Err(Error::new(format!("{run} holds a run with other settings: {differences}"), hint));
    }
    manifest.started = earlier.started;
    manifest.reuses = manifest.reuses.take().or(earlier.reuses);
    manifest.model_notes = earlier.model_notes;
    manifest.coact_version = earlier.coact_version;
    manifest.browser_version = earlier.browser_version;
    // They still hold for the episodes that are kept.
    manifest.warnings.retain(|warning| !earlier.warnings.contains(warning));
    manifest.warnings.extend(earlier.warnings);
    Ok(())
}
