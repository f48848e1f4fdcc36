//! OpenAI's Chat Completions API, which Azure, Gemini and most servers of open models speak too.

use serde_json::{Value, json};

use super::parts::{Asked, Counted, arguments, cache_use, items, joined, text};
use super::{finish, schema};
use crate::reply::{Reply, ToolCall};
use crate::request::{Message, Picture};

/// This API has no computer tool. Open models are trained on a function of this name, and on a grid of this size.
pub const GRID_TOOL: &str = "computer_use";
pub const GRID_SIZE: f64 = 1000.0;

pub(super) fn body(asked: &Asked<'_>) -> Value {
    let request = asked.request;
    let mut body = json!({ "messages": messages(&request.messages), asked.adjustments.limit_name: asked.max_tokens });
    if let Some(effort) = asked.effort {
        body["reasoning_effort"] = json!(effort);
    }
    if let Some(schema) = request.schema.as_ref().map(schema::for_openai) {
        body["response_format"] =
            json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } });
    }
    if request.has_tools() {
        let functions =
            request.has_computer.then(grid_tool).into_iter().chain(request.tools.iter().map(|tool| json!(tool)));
        body["tools"] = functions.map(|function| json!({ "type": "function", "function": function })).collect();
    }
    body
}

/// Only the latest picture of a page is sent, as open models have little room. A tool's result can hold none, so it follows.
fn messages(all: &[Message]) -> Vec<Value> {
    let picture = |picture: &Picture| json!({ "type": "image_url", "image_url": { "url": picture.data_url() } });
    let latest = all.iter().rposition(|message| message.picture.is_some());
    let (mut sent, mut following) = (Vec::new(), None);
    for (place, message) in all.iter().enumerate() {
        let shown = message.picture.as_ref().filter(|_| Some(place) == latest);
        sent.push(match (&message.answers, shown) {
            _ if !message.native.is_null() => message.native.clone(),
            (Some(call), shown) => {
                following = shown.map(picture).or(following);
                json!({ "role": "tool", "tool_call_id": call.id, "content": message.content })
            }
            (None, shown) => json!({ "role": message.role, "content": message.content_with(shown, "text", picture) }),
        });
    }
    sent.extend(following.map(|shown| json!({ "role": "user", "content": [shown] })));
    sent
}

fn grid_tool() -> Value {
    let point = |about: &str| json!({ "type": "array", "items": { "type": "number" }, "description": about });
    let actions = [
        "left_click",
        "right_click",
        "middle_click",
        "double_click",
        "triple_click",
        "mouse_move",
        "left_click_drag",
        "scroll",
        "hscroll",
        "type",
        "key",
        "wait",
    ];
    let properties = json!({
        "action": { "type": "string", "enum": actions },
        "coordinate": point("Where to act, as [x, y]; the end of a drag"),
        "start_coordinate": point("The start of a drag"),
        "text": { "type": "string", "description": "What to type at the caret" },
        "keys": { "type": "array", "items": { "type": "string" }, "description": "The keys to press together" },
        "pixels": { "type": "number", "description": "How far to scroll: up or right if positive" },
        "time": { "type": "number", "description": "Seconds to wait" },
    });
    json!({
        "name": GRID_TOOL,
        "description": format!(
            "Use the mouse and the keyboard on the page in the screenshot. Coordinates run from 0 to {GRID_SIZE} \
             across and from 0 to {GRID_SIZE} down, whatever its size."
        ),
        "parameters": { "type": "object", "properties": properties, "required": ["action"] },
    })
}

pub(super) fn read(answer: &Value) -> Option<(Reply, Counted)> {
    let choice = answer["choices"].get(0).filter(|choice| choice["error"].is_null() && answer["error"].is_null())?;
    let (message, usage) = (&choice["message"], &answer["usage"]);
    let ended = finish::read(&choice["finish_reason"], &text(&message["refusal"]));
    // Gemini sends no message where its filter has stopped one.
    if !message.is_object() && ended.refusal.is_none() {
        return None;
    }
    // Reasoning models want their thoughts back with their calls. Gemini's signature of them is inside each call.
    let mut native = json!({ "role": "assistant", "content": message["content"], "tool_calls": message["tool_calls"] });
    for field in
        ["reasoning_content", "reasoning", "reasoning_details"].into_iter().filter(|field| !message[field].is_null())
    {
        native[field] = message[field].clone();
    }
    let call = |call: &Value| ToolCall {
        id: text(&call["id"]),
        name: text(&call["function"]["name"]),
        arguments: arguments(&call["function"]["arguments"]),
        toolset: None,
    };
    let [prompt, shown, total] = ["prompt_tokens", "completion_tokens", "total_tokens"].map(|key| usage[key].as_u64());
    // Gemini counts thinking in the total alone, and charges it as output.
    let completion = shown.max(total.zip(prompt).map(|(total, prompt)| total.saturating_sub(prompt)));
    let reply = Reply {
        text: message["content"].as_str().map_or_else(|| joined(&message["content"], "text"), str::to_owned),
        reasoning: message["reasoning_content"].as_str().map_or_else(|| text(&message["reasoning"]), str::to_owned),
        calls: items(&message["tool_calls"]).map(call).collect(),
        usage: cache_use(&usage["prompt_tokens_details"]),
        native,
        has_reasoned: completion > shown || usage["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0),
        ..ended
    };
    Some((reply, Counted { prompt, completion }))
}
