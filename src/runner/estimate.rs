//! What a plan would take at most.

use std::collections::BTreeMap;

use coact_env::site::{Demand, ResetPolicy, SiteUse};
use coact_model::{ModelConfig, PICTURE_TOKENS, Usage, count_tokens};

use super::plan::{PlannedEpisode, RunPlan};
use crate::agent::{AgentSpec, MAX_ROUNDS};
use crate::config::Mode;

/// For a turn's labels, the URL, the previous action's element and a briefing.
const TURN_TOKENS: u64 = 1000;
/// The actions, their list, the turn, and two questions.
const PROMPTS_IN_A_CALL: usize = 5;

pub(crate) struct Bound {
    pub(crate) calls: u64,
    pub(crate) usage: Usage,
    /// In US dollars, if every price is known.
    pub(crate) cost: Option<f64>,
}

impl Bound {
    fn new() -> Self {
        Self { calls: 0, usage: Usage::default(), cost: Some(0.0) }
    }

    /// Any of the calls could go to the wordiest and dearest of `models`.
    fn add(&mut self, calls: u64, mean_prompt: u64, models: &[&ModelConfig]) {
        let completion_tokens = calls.saturating_mul(longest_reply(models));
        let read = calls.saturating_mul(mean_prompt);
        let more = Usage { cache_write_tokens: read, ..Usage::new(read, completion_tokens) };
        let dearest = models.iter().try_fold(0.0, |dearest: f64, model| Some(dearest.max(model.cost(more)?)));
        self.calls += calls;
        self.usage = [self.usage, more].into_iter().sum();
        self.cost = self.cost.zip(dearest).map(|(before, more)| before + more);
    }
}

fn longest_reply(models: &[&ModelConfig]) -> u64 {
    models.iter().map(|model| model.max_tokens().into()).max().unwrap_or_default()
}

impl RunPlan {
    /// For each site that can be reset, if every writer writes, no reader does, and nothing is retried.
    pub(crate) fn resets(&self) -> BTreeMap<&str, usize> {
        let mut resets: BTreeMap<&str, usize> = BTreeMap::new();
        for replica in self.env.sites.all().filter(|replica| replica.can_reset()) {
            let on_replica = self.episodes.iter().filter(|e| self.changeable(e).any(|own| std::ptr::eq(own, replica)));
            let mut writers: Vec<SiteUse> =
                on_replica.map(|episode| episode.booking.site_use).filter(|site_use| site_use.writes).collect();
            if self.config.run.reset == ResetPolicy::Agent {
                writers.dedup_by_key(|site_use| site_use.lane);
            }
            *resets.entry(&replica.site).or_default() += writers.len().max(1);
        }
        resets
    }

    /// On the sites that `coact` starts, of all its episodes.
    pub(crate) fn demands(&self) -> BTreeMap<String, Demand> {
        self.demands_of(self.episodes.iter())
    }

    pub(super) fn demands_of<'a>(
        &self,
        episodes: impl Iterator<Item = &'a PlannedEpisode> + Clone,
    ) -> BTreeMap<String, Demand> {
        let mut demands = self.env.sites.demands(episodes.map(|episode| &*episode.task), &self.resets());
        // A trainer asks for episodes without end.
        if matches!(self.mode, Mode::Serve { is_recorded: false, .. }) {
            demands.values_mut().for_each(|demand| {
                (demand.copies, demand.changed) = (usize::MAX, demand.changed.saturating_mul(usize::MAX))
            });
        }
        demands
    }

    /// If every episode uses all its calls, every page and reply is as long as allowed, and no reply is shared.
    pub(crate) fn agents_bound(&self) -> Bound {
        let limits = &self.config.limits;
        let mut lengths = Vec::from_iter(self.prompts.0.values().map(|text| count_tokens(text)));
        lengths.sort_unstable();
        let questions: u64 = lengths.iter().rev().take(PROMPTS_IN_A_CALL).sum();
        let picture = if self.config.browser.view().has_picture() { PICTURE_TOKENS } else { 0 };
        let mut bound = Bound::new();
        for (place, agent) in self.agents.iter().enumerate().filter(|(_, agent)| !agent.texts.is_empty()) {
            let models: Vec<&ModelConfig> = agent.models(&self.config.model).map(|(_, model)| model).collect();
            let instructions: u64 = agent.texts.values().map(|text| count_tokens(text)).sum();
            let fixed = (self.config.browser.max_observation_tokens as u64)
                .saturating_add(questions + instructions + TURN_TOKENS + picture);
            let (calls, reply) = (u64::from(limits.model_calls()), longest_reply(&models));
            let steps = calls.min(limits.steps().into());
            // Every earlier reply may be in a prompt, which is half of them on average. An executor's may be there twice.
            let (calls, history) = match &agent.spec {
                AgentSpec::React(spec) if spec.history => (steps, reply * steps / 2),
                AgentSpec::Generalist {} => (calls.min(steps + 1), reply * steps),
                AgentSpec::React(_) => (steps, reply),
                AgentSpec::Computer {} => (calls, (reply + PICTURE_TOKENS) * calls.min(MAX_ROUNDS as u64)),
                _ => (calls, reply * calls),
            };
            for episode in self.episodes.iter().filter(|episode| episode.agent == place) {
                bound.add(calls, fixed.saturating_add(history + episode.task.intent.len() as u64), &models);
            }
        }
        bound
    }

    pub(crate) fn judge_bound(&self, judge: &ModelConfig) -> Bound {
        let mut bound = Bound::new();
        for episode in &self.episodes {
            let prompt = TURN_TOKENS + episode.task.intent.len() as u64 + u64::from(self.config.model.max_tokens());
            bound.add(self.checks[episode.booking.site_use.task].most_judge_calls(), prompt, &[judge]);
        }
        bound
    }
}
