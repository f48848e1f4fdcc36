//! Gemini's OpenAI-compatible API.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{KEY, MODEL, REASONING, Refusal, Said, completion, has_header, is_png, items, objects_with, unknown_field};
use crate::support::Request;

/// A few that it is known to take. It refuses some others of OpenAI's, such as `store`.
const FIELDS: &str = "extra_body max_completion_tokens max_tokens messages model reasoning_effort response_format \
    stream stream_options temperature tool_choice tools top_p";

pub(super) fn answer(request: &Request, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    // The path, the header and the signature: Gemini's guide to OpenAI compatibility.
    require(request.path == "/v1beta/openai/chat/completions", "Not found")
        .map_err(|(_, error)| (StatusCode::NOT_FOUND, error))?;
    require(has_header(request, "authorization", &format!("Bearer {KEY}")), "Please pass a valid API key")?;
    let (body, signature) = (&request.body, json!({ "google": { "thought_signature": "signed" } }));
    // As quoted in piersolenski/wtf.nvim#64 and ed-donner/agents#45.
    if let Some(model) = body["model"].as_str().filter(|model| *model != MODEL) {
        let message =
            format!("models/{model} is not found for API version v1main, or is not supported for generateContent.");
        return Err((
            StatusCode::NOT_FOUND,
            json!([{ "error": { "code": 404, "message": message, "status": "NOT_FOUND" } }]),
        ));
    }
    if let Some(field) = unknown_field(body, FIELDS) {
        require(false, &format!("Invalid JSON payload received. Unknown name \"{field}\": Cannot find field."))?;
    }
    let mut calls = items(&body["messages"]).flat_map(|message| items(&message["tool_calls"]));
    require(calls.all(|call| call["extra_content"] == signature), "Function call is missing a thought_signature")?;
    require(
        objects_with(body, "image_url").iter().all(|part| is_png(&part["image_url"]["url"])),
        "Unable to process input image.",
    )?;
    let limit = body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()).unwrap();
    // Thinking is in the total alone.
    let written = if limit > REASONING { 10 } else { 0 };
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": written, "total_tokens": 100 + limit.min(REASONING) + written });
    Ok(completion((limit > REASONING).then(said), usage, Some(signature)))
}

/// An error comes in a list: n4ze3m/page-assist#406.
fn require(holds: bool, message: &str) -> Result<(), Refusal> {
    let error = json!([{ "error": { "code": 400, "message": message, "status": "INVALID_ARGUMENT" } }]);
    if holds { Ok(()) } else { Err((StatusCode::BAD_REQUEST, error)) }
}

/// With no `Retry-After`. The details are those of `google/rpc/error_details.proto`.
pub(super) fn rate_limit(period: &str) -> Refusal {
    let violation = json!({ "quotaId": format!("GenerateRequests{period}PerProjectPerModel-FreeTier") });
    let details = json!([
        { "@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation] },
        { "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s" },
    ]);
    let error = json!({ "code": 429, "message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED", "details": details });
    (StatusCode::TOO_MANY_REQUESTS, json!([{ "error": error }]))
}
