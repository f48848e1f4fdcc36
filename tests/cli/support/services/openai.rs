//! OpenAI's reasoning models, at OpenAI and on Azure.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{
    KEY, MODEL, REASONING, Refusal, Said, Service, completion, has_header, is_png, items, objects_with, unknown_field,
};
use crate::support::Request;

/// Those of `completion_create_params.py` and `response_create_params.py` in the SDK.
const CHAT_FIELDS: &str = "audio frequency_penalty function_call functions logit_bias logprobs \
    max_completion_tokens max_tokens messages metadata modalities model moderation n parallel_tool_calls prediction \
    presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention reasoning_effort response_format \
    safety_identifier seed service_tier stop store stream stream_options temperature tool_choice tools top_logprobs \
    top_p user verbosity web_search_options";
const RESPONSE_FIELDS: &str = "access_programs background background_options context_management conversation image \
    include input instructions max_output_tokens max_tool_calls metadata model moderation parallel_tool_calls \
    previous_response_id prompt prompt_cache_key prompt_cache_options prompt_cache_retention reasoning \
    safety_identifier service_tier storage_routing store stream stream_options temperature text tool_choice tools \
    top_logprobs top_p truncation user";

pub(super) fn answer(service: Service, request: &Request, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    // Paths and headers: `_client.py` and `lib/azure.py` of the `openai` SDK.
    let is_known = match service {
        Service::Azure => has_header(request, "api-key", KEY),
        _ => has_header(request, "authorization", &format!("Bearer {KEY}")),
    };
    require(is_known, "Incorrect API key provided.").map_err(|(_, error)| (StatusCode::UNAUTHORIZED, error))?;
    let body = &request.body;
    // As quoted in Aider-AI/aider#2030. Azure goes by the deployment in the path.
    let model = body["model"].as_str().unwrap_or_default();
    require(
        model == MODEL || service == Service::Azure,
        &format!("The model `{model}` does not exist or you do not have access to it."),
    )
    .map_err(|(_, error)| (StatusCode::NOT_FOUND, error))?;
    if let Some(field) =
        unknown_field(body, if request.path.ends_with("/responses") { RESPONSE_FIELDS } else { CHAT_FIELDS })
    {
        require(false, &format!("Unrecognized request argument supplied: {field}"))?;
    }
    check_sampling(body)?;
    objects_with(body, "schema").into_iter().try_for_each(|format| check_schema(&format["schema"]))?;
    require(
        objects_with(body, "image_url")
            .iter()
            .all(|part| is_png(part["image_url"].get("url").unwrap_or(&part["image_url"]))),
        "Invalid image.",
    )?;
    match (service, request.path.as_str()) {
        (Service::OpenAi, "/v1/chat/completions")
        | (Service::Azure, "/openai/deployments/mine/chat/completions?api-version=2025-04-01-preview") => {
            chat(service, body, said)
        }
        (Service::OpenAi, "/v1/responses") => response(body, said),
        _ => Err((StatusCode::NOT_FOUND, json!({ "error": { "message": "Resource not found" } }))),
    }
}

fn require(holds: bool, message: &str) -> Result<(), Refusal> {
    let error = json!({ "error": { "message": message, "type": "invalid_request_error" } });
    if holds { Ok(()) } else { Err((StatusCode::BAD_REQUEST, error)) }
}

/// As quoted in microsoft/vscode#253673 and cline/cline#2643.
fn check_sampling(body: &Value) -> Result<(), Refusal> {
    let temperature = &body["temperature"];
    require(
        temperature.is_null() || *temperature == 1.0,
        &format!(
            "Unsupported value: 'temperature' does not support {temperature} with this model. Only the default (1) value is supported."
        ),
    )?;
    require(body["top_p"].is_null(), "Unsupported parameter: 'top_p' is not supported with this model.")
}

/// The rules and limits of strict mode, from OpenAI's guide to structured outputs.
fn check_schema(schema: &Value) -> Result<(), Refusal> {
    for object in objects_with(schema, "properties") {
        let names: Vec<&String> = object["properties"].as_object().unwrap().keys().collect();
        require(object["additionalProperties"] == false && object["required"] == json!(names), "Invalid schema.")?;
    }
    let choices: Vec<&Value> = objects_with(schema, "enum").into_iter().flat_map(|list| items(&list["enum"])).collect();
    require(choices.iter().all(|choice| !choice.as_str().unwrap().contains(['"', '\n'])), "Invalid schema.")?;
    require(choices.len() <= 1000, "Invalid schema: Expected at most 1000 enum values in total within a single schema.")
}

fn chat(service: Service, body: &Value, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    // `completion_create_params.py` of the SDK; the words as in anomalyco/opencode#37964.
    require(
        body["max_tokens"].is_null(),
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    )?;
    // From GPT-5.6 on, also where no effort is sent: BerriAI/litellm#34569. The deployment has an older model.
    require(
        body["tools"].is_null() || body["reasoning_effort"] == "none" || service == Service::Azure,
        "Function tools with reasoning_effort are not supported for mine in /v1/chat/completions. To use function \
         tools, use /v1/responses or set reasoning_effort to 'none'.",
    )?;
    // As quoted in BerriAI/litellm#10083.
    require(
        are_calls_answered(body),
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
    )?;
    let limit = body["max_completion_tokens"].as_u64().unwrap();
    let written = limit.min(REASONING + 10);
    let usage = json!({
        "prompt_tokens": 100,
        "completion_tokens": written,
        "total_tokens": 100 + written,
        "completion_tokens_details": { "reasoning_tokens": limit.min(REASONING) },
    });
    Ok(completion((limit > REASONING).then(said), usage, None))
}

/// Whether each tool call of a chat is followed by its result.
fn are_calls_answered(body: &Value) -> bool {
    let messages: Vec<&Value> = items(&body["messages"]).collect();
    messages.iter().enumerate().all(|(place, message)| {
        let results = || messages[place + 1..].iter().take_while(|next| next["role"] == "tool");
        items(&message["tool_calls"]).all(|call| results().any(|result| result["tool_call_id"] == call["id"]))
    })
}

/// The items are those of `types/responses` in the SDK.
fn response(body: &Value, said: impl FnOnce() -> Said) -> Result<Value, Refusal> {
    let input: Vec<&Value> = items(&body["input"]).collect();
    for (place, call) in
        input.iter().enumerate().filter(|(_, item)| item["type"].as_str().is_some_and(|kind| kind.ends_with("_call")))
    {
        let output = format!("{}_output", call["type"].as_str().unwrap());
        let is_answered =
            input[place..].iter().any(|item| item["type"] == output && item["call_id"] == call["call_id"]);
        require(is_answered, "No tool output found for the call.")?;
        require(
            input[place - 1]["encrypted_content"] == "sealed",
            "The item was provided without its required 'reasoning' item.",
        )?;
    }
    let id = format!("call_{}", input.len());
    let item = match said() {
        Said::Text(text) => {
            let content = [json!({ "type": "output_text", "text": text, "annotations": [] })];
            json!({ "type": "message", "id": id, "role": "assistant", "status": "completed", "content": content })
        }
        Said::Call(name, arguments) => {
            require(
                items(&body["tools"]).any(|tool| tool["name"] == name),
                "The script calls a tool that is not offered.",
            )?;
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() })
        }
        Said::Computer(actions) => {
            require(body["tools"][0] == json!({ "type": "computer" }), "The script calls a tool that is not offered.")?;
            json!({ "type": "computer_call", "id": id, "call_id": id, "status": "completed", "pending_safety_checks": [], "actions": actions })
        }
    };
    let mut reasoning = json!({ "type": "reasoning", "id": format!("rs_{id}"), "summary": [] });
    if body["include"] == json!(["reasoning.encrypted_content"]) {
        reasoning["encrypted_content"] = json!("sealed");
    }
    let usage = json!({ "input_tokens": 100, "output_tokens": REASONING + 10 });
    Ok(match body["max_output_tokens"].as_u64() > Some(REASONING) {
        true => json!({ "status": "completed", "output": [reasoning, item], "usage": usage }),
        false => {
            json!({ "status": "incomplete", "incomplete_details": { "reason": "max_output_tokens" }, "output": [reasoning], "usage": usage })
        }
    })
}
