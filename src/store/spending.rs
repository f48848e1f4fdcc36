//! What an episode's model calls really cost, where some replies were another run's.

use coact_model::{Exchange, Usage};
use serde::{Deserialize, Serialize};

use super::trace::Trace;

/// Of the agent and the judge together.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub(crate) calls: usize,
    pub(crate) reused_calls: usize,
    pub(crate) paid_tokens: u64,
    /// If the prices are known.
    pub(crate) paid_dollars: Option<f64>,
}

impl Spending {
    /// With no `rivals`, a shared reply was paid for by an earlier attempt of this episode. `own` is what the agent
    /// has spent other than through the run's models.
    pub(crate) fn of(trace: &Trace, has_rivals: bool, own: Usage, own_cost: Option<f64>) -> Self {
        let all = || trace.exchanges().chain(&trace.judge);
        let paid = || all().filter(|exchange: &&Exchange| !(exchange.reused || (exchange.shared && has_rivals)));
        let usage: Usage = paid().map(|exchange| exchange.reply.usage).chain([own]).sum();
        Self {
            calls: all().count(),
            reused_calls: all().filter(|exchange| exchange.reused).count(),
            paid_tokens: usage.prompt_tokens.saturating_add(usage.completion_tokens),
            paid_dollars: paid().map(|exchange| exchange.cost).chain([own_cost]).sum(),
        }
    }
}
