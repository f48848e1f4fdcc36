//! Everything about a run that can be worked out, and found wrong, without contacting anything.

mod earlier;
mod order;
mod refusals;
mod warnings;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use coact_base::error::Result;
use coact_base::files::variable;
use coact_base::secrets::{MIN_DISTINCT_PASSWORD, secret_variables};
use coact_env::score::Checks;
use coact_env::site::{Replica, ResetPolicy};
use coact_env::{Booking, Env, Settings, Sites};
use coact_model::{ModelConfig, Prompts, Sameness, name_endpoints};
use coact_task::Task;

use super::actions;
use super::reuse::Reused;
use super::schedule::Claim;
use super::shard::Whole;
use crate::agent::{self, AgentSpec};
use crate::config::{Config, Mode, Player};
use crate::store::EpisodeId;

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
        refusals::check_agents(&config, &mode, &agents, &tasks)?;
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
        let episodes = order::episodes(&config, &agents, &tasks, &env.sites);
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
        plan.check_engine()?;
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
}
