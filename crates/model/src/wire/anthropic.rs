//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::parts::{Asked, Counted, items, joined, text};
use super::{finish, schema};
use crate::reply::{Reply, ToolCall, Usage};
use crate::request::{Message, Picture, Tool};

const LEAST_BUDGET: u32 = 1024;
/// Its older computer tools must be told the window, also before there is a picture of it.
const USUAL_DISPLAY: [u32; 2] = [1280, 720];

pub(super) fn body(asked: &Asked<'_>) -> Value {
    let request = asked.request;
    let (system, turns): (Vec<_>, Vec<_>) = request.messages.iter().partition(|message| message.role == "system");
    let turns: Vec<Value> =
        turns.chunk_by(|one, next| one.answers.is_some() && next.answers.is_some()).map(turn).collect();
    let mut body = json!({ "messages": turns, "max_tokens": asked.max_tokens });
    // Anthropic caches only what is marked.
    if let Some(system) = system.first() {
        body["system"] = json!([{ "type": "text", "text": system.content, "cache_control": { "type": "ephemeral" } }]);
    }
    if request.has_computer {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    match asked.effort {
        Some(effort) if asked.adjustments.thinks_by_budget => {
            body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget(effort, asked.max_tokens) });
        }
        Some(effort) => {
            body["thinking"] = json!({ "type": "adaptive" });
            body["output_config"]["effort"] = json!(effort);
        }
        None => {}
    }
    if let Some(schema) = request.schema.as_ref().map(schema::for_anthropic) {
        body["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema });
    }
    if request.has_tools() {
        let own = |Tool { name, description, parameters }: &Tool| json!({ "name": name, "description": description, "input_schema": parameters });
        let computer = request.has_computer.then(|| computer_tool(asked));
        body["tools"] = computer.into_iter().chain(request.tools.iter().map(own)).collect();
    }
    body
}

/// A share of the limit on the whole reply.
fn budget(effort: &str, max_tokens: u32) -> u32 {
    let quarters = match effort {
        "medium" => 2,
        "high" | "xhigh" | "max" => 3,
        _ => 0,
    };
    (max_tokens / 4 * quarters).max(LEAST_BUDGET)
}

fn computer_tool(asked: &Asked<'_>) -> Value {
    let off = json!({ "enabled": false });
    match asked.adjustments.computer_tool() {
        (kind, None) => json!({ "type": kind, "configs": { "zoom": off, "cursor_position": off } }),
        (kind, Some(_)) => {
            let [width, height] = asked
                .request
                .messages
                .iter()
                .find_map(|message| message.picture.as_ref()?.size())
                .unwrap_or(USUAL_DISPLAY);
            json!({ "type": kind, "name": "computer", "display_width_px": width, "display_height_px": height })
        }
    }
}

/// One message, or all the results of one reply's calls.
fn turn(messages: &[&Message]) -> Value {
    let result = |message: &&Message| {
        let call = message.answers.as_ref()?;
        // A result that is marked as an error can hold no picture.
        let is_error = message.failed && message.picture.is_none();
        let mut block =
            json!({ "type": "tool_result", "tool_use_id": call.id, "content": content(message), "is_error": is_error });
        if let Some(toolset) = &call.toolset {
            block["toolset_name"] = json!(toolset);
        }
        Some(block)
    };
    match messages {
        [only] if !only.native.is_null() => json!({ "role": only.role, "content": only.native }),
        [only] if only.answers.is_none() => json!({ "role": only.role, "content": content(only) }),
        results => json!({ "role": "user", "content": results.iter().filter_map(result).collect::<Value>() }),
    }
}

fn content(message: &Message) -> Value {
    message.content_with(message.picture.as_ref(), "text", |picture: &Picture| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": picture.media_type(), "data": picture.base64() } })
    })
}

pub(super) fn read(answer: &Value) -> Option<(Reply, Counted)> {
    let content = Some(&answer["content"]).filter(|content| content.is_array())?;
    let call = |block: &Value| ToolCall {
        id: text(&block["id"]),
        name: text(&block["name"]),
        arguments: block["input"].clone(),
        toolset: block["toolset_name"].as_str().map(str::to_owned),
    };
    let tokens = |at: &str| answer["usage"].pointer(at).and_then(Value::as_u64);
    let [cached_tokens, cache_write_tokens, long_cache_write_tokens] =
        ["/cache_read_input_tokens", "/cache_creation_input_tokens", "/cache_creation/ephemeral_1h_input_tokens"]
            .map(|at| tokens(at).unwrap_or_default());
    let details = ["category", "explanation"].into_iter().filter_map(|field| answer["stop_details"][field].as_str());
    let reply = Reply {
        text: joined(content, "text"),
        reasoning: joined(content, "thinking"),
        calls: items(content).filter(|block| block["type"] == "tool_use").map(call).collect(),
        usage: Usage { cached_tokens, cache_write_tokens, long_cache_write_tokens, ..Usage::default() },
        native: content.clone(),
        has_reasoned: items(content).any(|block| block["type"] == "thinking" || block["type"] == "redacted_thinking"),
        ..finish::read(&answer["stop_reason"], &Vec::from_iter(details).join(": "))
    };
    // `input_tokens` leaves out what went into the cache or came from it.
    let prompt =
        tokens("/input_tokens").map(|fresh| fresh.saturating_add(cached_tokens).saturating_add(cache_write_tokens));
    Some((reply, Counted { prompt, completion: tokens("/output_tokens") }))
}
