//! What a model's tokens cost.

use serde::{Deserialize, Serialize};

use super::reply::Usage;

/// Times the input price, for writing to the cache at Anthropic and at OpenAI.
const CACHE_WRITE: f64 = 1.25;
/// The same for Anthropic's cache of an hour.
const LONG_CACHE_WRITE: f64 = 2.0;

/// In US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    pub(crate) input: f64,
    pub(crate) output: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cached_input: Option<f64>,
}

impl Price {
    /// In US dollars. Nothing if a figure is no price, such as one below 0.
    pub(crate) fn of(self, usage: Usage) -> Option<f64> {
        let cached = usage.cached_tokens.min(usage.prompt_tokens);
        let written = usage.cache_write_tokens.min(usage.prompt_tokens - cached);
        let long = usage.long_cache_write_tokens.min(written);
        let parts = [
            (usage.prompt_tokens - cached - written, self.input),
            (cached, self.cached_input.unwrap_or(self.input)),
            (written - long, self.input * CACHE_WRITE),
            (long, self.input * LONG_CACHE_WRITE),
            (usage.completion_tokens, self.output),
        ];
        let cost = |(tokens, price): (u64, f64)| (0.0..f64::INFINITY).contains(&price).then_some(tokens as f64 * price);
        Some(parts.into_iter().map(cost).sum::<Option<f64>>()? / 1e6)
    }
}
