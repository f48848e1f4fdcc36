//! What the APIs' forms have in common.

use serde_json::Value;

use crate::adjustments::Adjustments;
use crate::reply::Usage;
use crate::request::Request;

/// A request, with the settings that are sent.
pub(super) struct Asked<'a> {
    pub(super) request: &'a Request,
    pub(super) adjustments: &'a Adjustments,
    pub(super) effort: Option<&'a str>,
    pub(super) max_tokens: u32,
}

/// Not every server counts tokens.
pub(super) struct Counted {
    pub(super) prompt: Option<u64>,
    pub(super) completion: Option<u64>,
}

/// From the details of the prompt's tokens, in either of OpenAI's APIs.
pub(super) fn cache_use(details: &Value) -> Usage {
    let [cached_tokens, cache_write_tokens] =
        ["cached_tokens", "cache_write_tokens"].map(|field| details[field].as_u64().unwrap_or_default());
    Usage { cached_tokens, cache_write_tokens, ..Usage::default() }
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The named field of each of a list of blocks, joined.
pub(super) fn joined(blocks: &Value, field: &str) -> String {
    items(blocks).filter_map(|block| block[field].as_str()).collect()
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// OpenAI's APIs give a call's arguments as JSON in a string.
pub(super) fn arguments(written: &Value) -> Value {
    written.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| written.clone())
}
