//! What a model answers, whatever the API.

use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_REASON_CHARS: usize = 200;
/// The tokeniser panics on a long enough run of like characters.
const TOKENISED_BYTES: usize = 1 << 14;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// What a reasoning model thought first, where its API gives that apart.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// It reached the limit on output tokens.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    /// Why the model or its service's filter declined. Such a reply has no text and no calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    pub usage: Usage,
    /// As the service wrote it, where a conversation goes on: each wants its signed reasoning back unchanged.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(crate) native: Value,
    /// The model spent tokens on reasoning, shown or not.
    #[serde(skip)]
    pub(crate) has_reasoned: bool,
    /// The reason with which its server ended it early, through no doing of the model's.
    #[serde(skip)]
    pub(crate) broken_by: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolCall {
    pub(crate) id: String,
    pub name: String,
    /// Text that is no JSON stays text.
    pub arguments: Value,
    /// The set of Anthropic's own tools that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toolset: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub prompt_tokens: u64,
    /// Reasoning included.
    pub completion_tokens: u64,
    /// The prompt tokens that the provider had in its cache.
    pub cached_tokens: u64,
    /// Those that it wrote to its cache.
    #[serde(skip_serializing_if = "is_none")]
    pub cache_write_tokens: u64,
    /// Those of them that it keeps for an hour.
    #[serde(skip_serializing_if = "is_none")]
    pub long_cache_write_tokens: u64,
}

fn is_none(tokens: &u64) -> bool {
    *tokens == 0
}

impl Reply {
    pub(crate) fn refused(reason: &str) -> Self {
        Self { refusal: Some(reason.chars().take(MAX_REASON_CHARS).collect()), ..Self::default() }
    }
}

impl Usage {
    pub fn new(prompt_tokens: u64, completion_tokens: u64) -> Self {
        Self { prompt_tokens, completion_tokens, ..Self::default() }
    }

    pub fn is_zero(self) -> bool {
        self.prompt_tokens == 0 && self.completion_tokens == 0
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |total, usage| Self {
            prompt_tokens: total.prompt_tokens.saturating_add(usage.prompt_tokens),
            completion_tokens: total.completion_tokens.saturating_add(usage.completion_tokens),
            cached_tokens: total.cached_tokens.saturating_add(usage.cached_tokens),
            cache_write_tokens: total.cache_write_tokens.saturating_add(usage.cache_write_tokens),
            long_cache_write_tokens: total.long_cache_write_tokens.saturating_add(usage.long_cache_write_tokens),
        })
    }
}

/// Tokens by OpenAI's `cl100k_base`, which is close enough for other models.
pub fn count_tokens(mut text: &str) -> u64 {
    let mut count = 0;
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(TOKENISED_BYTES));
        count += tiktoken_rs::cl100k_base_singleton().encode_ordinary(piece).len() as u64;
    }
    count
}
