//! What a plan would take at most, for `--dry-run`.

use std::collections::BTreeMap;

use super::{AgentKind, Plan};
use crate::agent::prompts;
use crate::model::{ModelConfig, Usage, count_tokens};
use crate::site::{ResetPolicy, Tenant};

/// For a turn's labels, the URL and the previous action's element.
const TURN_TOKENS: u64 = 500;

#[derive(Default)]
pub(crate) struct Bound {
    pub(crate) calls: u64,
    pub(crate) usage: Usage,
}

impl Bound {
    fn add(&mut self, calls: u64, mean_prompt: u64, model: &ModelConfig) {
        let completion_tokens = calls.saturating_mul(model.max_tokens.get().into());
        let more = Usage { prompt_tokens: calls.saturating_mul(mean_prompt), completion_tokens, cached_tokens: 0 };
        self.calls += calls;
        self.usage = [self.usage, more].into_iter().sum();
    }
}

impl Plan {
    /// For each site that can be reset, if every writer writes, no reader does, and nothing is retried.
    pub(crate) fn resets(&self) -> BTreeMap<&str, usize> {
        let mut resets: BTreeMap<&str, usize> = BTreeMap::new();
        for replica in self.sites.all().filter(|replica| replica.can_reset()) {
            let on_replica = self.episodes.iter().filter(|e| self.changeable(e).any(|own| std::ptr::eq(own, replica)));
            let mut writers: Vec<Tenant> =
                on_replica.map(|episode| episode.tenant).filter(|tenant| tenant.writes).collect();
            if self.config.run.reset == ResetPolicy::Agent {
                writers.dedup_by_key(|tenant| tenant.lane);
            }
            *resets.entry(&replica.site).or_default() += writers.len().max(1);
        }
        resets
    }

    /// If every episode uses all its calls, every page and reply is as long as allowed, and no reply is shared.
    pub(crate) fn agents_bound(&self) -> Bound {
        let (limits, model) = (&self.config.limits, &self.config.model);
        let reply = u64::from(model.max_tokens.get());
        let instructions: u64 = prompts::ALL.iter().map(|text| count_tokens(text)).sum();
        let fixed = (self.config.browser.max_observation_tokens as u64).saturating_add(instructions + TURN_TOKENS);
        let mut bound = Bound::default();
        for episode in &self.episodes {
            let page = fixed.saturating_add(self.tasks[episode.task].intent.len() as u64);
            let calls = u64::from(limits.model_calls());
            match episode.agent {
                AgentKind::React => {
                    bound.add(calls.min(limits.max_steps.get().into()), page.saturating_add(reply), model)
                }
                // Every earlier reply may be in the dialogue, which is half of them on average.
                AgentKind::Coact | AgentKind::CoactFs => {
                    bound.add(calls, page.saturating_add(reply * calls / 2), model)
                }
                AgentKind::Oracle | AgentKind::Noop => {}
            }
        }
        bound
    }

    pub(crate) fn judge_bound(&self, judge: &ModelConfig) -> Bound {
        let mut bound = Bound::default();
        for episode in &self.episodes {
            let prompt = TURN_TOKENS
                + self.tasks[episode.task].intent.len() as u64
                + u64::from(self.config.model.max_tokens.get());
            bound.add(self.checks[episode.task].most_judge_calls(), prompt, judge);
        }
        bound
    }
}
