//! Anthropic's Messages API, with one of its newest models or with Haiku 4.5.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{KEY, MODEL, REASONING, Refusal, Said, Service, has_header, is_png, items, objects_with, unknown_field};
use crate::support::Request;

/// Those of `message_create_params.py` in the SDK, and the sampling that older models take.
const FIELDS: &str = "cache_control container diagnostics inference_geo max_tokens messages metadata model \
    output_config service_tier speed stop_sequences stream system thinking tool_choice tools temperature top_k top_p";

pub(super) fn answer(service: Service, request: &Request, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    // The path and the headers: `_client.py` and `resources/messages` of the `anthropic` SDK.
    require(request.path == "/v1/messages", "Not found").map_err(|(_, error)| (StatusCode::NOT_FOUND, error))?;
    require(
        has_header(request, "x-api-key", KEY) || has_header(request, "authorization", &format!("Bearer {KEY}")),
        "invalid x-api-key",
    )
    .map_err(|(_, error)| (StatusCode::UNAUTHORIZED, error))?;
    require(has_header(request, "anthropic-version", "2023-06-01"), "anthropic-version: header is required")?;
    let body = &request.body;
    // As quoted in anthropics/claude-code#5349 and Aider-AI/aider#3367.
    if let Some(model) = body["model"].as_str().filter(|model| *model != MODEL) {
        let error = json!({ "type": "not_found_error", "message": format!("model: {model}") });
        return Err((StatusCode::NOT_FOUND, json!({ "type": "error", "error": error })));
    }
    if let Some(field) = unknown_field(body, FIELDS) {
        require(false, &format!("{field}: Extra inputs are not permitted"))?;
    }
    let limit = body["max_tokens"].as_u64().unwrap();
    check_messages(&body["messages"])?;
    // `lib/_parse/_transform.py` of the SDK takes these out of a schema.
    for bound in ["maxLength", "maxItems", "minimum", "maximum"] {
        require(
            objects_with(&body["output_config"], bound).is_empty(),
            &format!("output_config.format.schema: '{bound}' is not supported"),
        )?;
    }
    if service == Service::Haiku {
        check_for_haiku(request, limit)?;
    } else {
        // `message_create_params.py` of the SDK no longer has them.
        for field in ["temperature", "top_p"] {
            require(body[field].is_null(), &format!("`{field}` is deprecated for this model."))?;
        }
    }
    let thinks = service == Service::Anthropic || body["thinking"].is_object();
    let thinking = json!({ "type": "thinking", "thinking": "", "signature": "signed" });
    if service == Service::Anthropic && limit <= REASONING {
        return Ok(
            json!({ "content": [thinking], "stop_reason": "max_tokens", "usage": { "input_tokens": 100, "output_tokens": limit } }),
        );
    }
    let id = format!("toolu_{}", items(&body["messages"]).count());
    let (block, reason) = match said() {
        Said::Text(text) => (json!({ "type": "text", "text": text }), "end_turn"),
        Said::Call(name, input) => {
            require(
                items(&body["tools"]).any(|tool| tool["name"] == name),
                "The script calls a tool that is not offered.",
            )?;
            (json!({ "type": "tool_use", "id": id, "name": name, "input": input }), "tool_use")
        }
        Said::Computer(input) if body["tools"][0]["name"] == "computer" => {
            (json!({ "type": "tool_use", "id": id, "name": "computer", "input": input }), "tool_use")
        }
        // In the toolset each action is a tool: `computer_tool_use_block.py` of the SDK.
        Said::Computer(mut input) => {
            let name = input.as_object_mut().unwrap().shift_remove("action");
            (
                json!({ "type": "tool_use", "id": id, "toolset_name": "computer", "name": name, "input": input }),
                "tool_use",
            )
        }
    };
    let content: Vec<Value> = thinks.then_some(thinking).into_iter().chain([block]).collect();
    Ok(json!({ "content": content, "stop_reason": reason, "usage": { "input_tokens": 100, "output_tokens": 10 } }))
}

fn require(holds: bool, message: &str) -> Result<(), Refusal> {
    let error = json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } });
    if holds { Ok(()) } else { Err((StatusCode::BAD_REQUEST, error)) }
}

/// As probed in elizaOS/eliza#16175 and BerriAI/litellm#33203; the budget as in `message_create_params.py`.
fn check_for_haiku(request: &Request, limit: u64) -> Result<(), Refusal> {
    let body = &request.body;
    require(body["thinking"]["type"] != "adaptive", "adaptive thinking is not supported on this model")?;
    require(body["output_config"]["effort"].is_null(), "This model does not support the effort parameter.")?;
    let is_sampled = |field: &str| !body[field].is_null();
    require(
        !(is_sampled("temperature") && is_sampled("top_p")),
        "`temperature` and `top_p` cannot both be specified for this model. Please use only one.",
    )?;
    if let Some(budget) = body["thinking"]["budget_tokens"].as_u64() {
        require((1024..limit).contains(&budget), "`max_tokens` must be greater than `thinking.budget_tokens`.")?;
        let is_default = !is_sampled("temperature") || body["temperature"] == 1.0;
        require(is_default, "`temperature` may only be set to 1 when thinking is enabled.")?;
    }
    // The model is older than the other two computer tools.
    match body["tools"][0]["type"].as_str() {
        Some("computer_20250124") => {
            require(has_header(request, "anthropic-beta", "computer-use-2025-01-24"), "tools.0: unknown type")
        }
        Some(newer) => require(false, &format!("'mine' does not support tool types: {newer}.")),
        None => Ok(()),
    }
}

/// The blocks are those of `message_param.py` and `tool_result_block_param.py` in the SDK.
fn check_messages(messages: &Value) -> Result<(), Refusal> {
    let all: Vec<&Value> = items(messages).collect();
    require(all.iter().all(|message| message["role"] != "system"), "messages: Unexpected role \"system\".")?;
    require(
        objects_with(messages, "media_type").iter().all(|source| is_png(&source["data"])),
        "Could not process image",
    )?;
    require(
        objects_with(messages, "thinking").iter().all(|block| block["signature"] == "signed"),
        "Invalid `signature`",
    )?;
    for (place, message) in all.iter().enumerate() {
        for call in items(&message["content"]).filter(|block| block["type"] == "tool_use") {
            let mut results = all.get(place + 1).into_iter().flat_map(|next| items(&next["content"]));
            let is_its =
                |result: &Value| result["tool_use_id"] == call["id"] && result["toolset_name"] == call["toolset_name"];
            require(results.any(is_its), "`tool_use` ids were found without `tool_result` blocks immediately after")?;
        }
    }
    Ok(())
}
