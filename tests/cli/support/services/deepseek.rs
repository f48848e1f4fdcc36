//! DeepSeek's and Kimi's models in their thinking mode.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{Refusal, Said, completion, items};
use crate::support::Request;

const THOUGHT: &str = "Let me see.";

/// The rule is in DeepSeek's guide to thinking mode; the words as in MoonshotAI/kimi-cli#2141.
pub(super) fn answer(request: &Request, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    let mut calls = items(&request.body["messages"]).filter(|message| message["tool_calls"].is_array());
    if calls.any(|message| message["reasoning_content"] != THOUGHT) {
        let message = "The `reasoning_content` in the thinking mode must be passed back to the API.";
        return Err((StatusCode::BAD_REQUEST, json!({ "error": { "message": message } })));
    }
    let mut answer = completion(Some(said()), json!({ "prompt_tokens": 100, "completion_tokens": 10 }), None);
    answer["choices"][0]["message"]["reasoning_content"] = json!(THOUGHT);
    Ok(answer)
}
