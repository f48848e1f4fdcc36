//! Reads a program's request and the service's answer, for the trace and the count of tokens.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::config::Api;
use crate::request::{Message, Picture, Request};
use crate::wire::items;

const MAX_QUOTED_BYTES: usize = 300;
/// The fields in which any of the APIs has a message's words.
const WORDS: [&str; 6] = ["content", "parts", "text", "output", "arguments", "thinking"];

/// Of an answer that is paid for.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Reply(Api),
    Gemini,
    Embedding,
}

/// Its words, message by message. A picture is noted, and not kept.
pub(super) fn request(body: &Value, hide: &dyn Fn(&str) -> String) -> Request {
    let message = |role: &str, value: &Value| {
        let has_picture = items(&value["content"]).chain(items(&value["parts"])).any(|part| {
            part["inlineData"].is_object() || part["type"].as_str().is_some_and(|kind| kind.contains("image"))
        });
        Message {
            role: role.to_owned(),
            content: hide(&words(value)),
            picture: has_picture.then(|| Picture::new(Arc::default(), "")),
            ..Message::default()
        }
    };
    let standing = ["system", "instructions", "systemInstruction"]
        .into_iter()
        .filter_map(|field| body.get(field))
        .map(|text| message("system", text));
    let turns =
        ["messages", "input", "contents", "requests"].into_iter().find_map(|field| body.get(field)).unwrap_or(body);
    let turns = turns.as_array().map_or(std::slice::from_ref(turns), Vec::as_slice);
    let messages = standing.chain(turns.iter().map(|turn| message(turn["role"].as_str().unwrap_or("user"), turn)));
    Request { messages: messages.collect(), schema: None, tools: Vec::new(), has_computer: false }
}

fn words(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(words).collect(),
        _ => WORDS.iter().filter_map(|field| value.get(field)).map(words).collect(),
    };
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// What a line of a stream holds.
pub(super) fn event(line: &str) -> Option<Value> {
    serde_json::from_str(line.strip_prefix("data:")?).ok()
}

/// The answer as this API would give it with no streaming.
pub(super) fn answer(form: Form, body: &str) -> (Api, Value) {
    let events = match (form, serde_json::from_str(body)) {
        (Form::Reply(api), Ok(whole)) => return (api, whole),
        (_, Ok(Value::Array(events))) => events,
        (_, Ok(whole)) => vec![whole],
        (_, Err(_)) => body.lines().filter_map(event).collect(),
    };
    let api = if let Form::Reply(api) = form { api } else { Api::OpenAi };
    let last =
        |pointer: &str| events.iter().rev().filter_map(|event| event.pointer(pointer)).find(|found| !found.is_null());
    let error = last("/error").or(last("/choices/0/error")).or(events.iter().find(|event| event["type"] == "error"));
    if let Some(error) = error {
        return (api, json!({ "error": error }));
    }
    let joined = |pointers: &[&str]| -> String {
        events.iter().flat_map(|event| pointers.iter().filter_map(|pointer| event.pointer(pointer)?.as_str())).collect()
    };
    let chat = |message, reason, usage| json!({ "choices": [{ "message": message, "finish_reason": reason }], "usage": usage });
    // The pieces of tool calls are joined to the text, which is enough for a reader.
    let whole = match form {
        Form::Reply(Api::OpenAi) => last("/choices/0/finish_reason").map(|reason| {
            let pieces = ["content", "tool_calls/0/function/name", "tool_calls/0/function/arguments"].map(|at| format!("/choices/0/delta/{at}"));
            let (text, refusal) = (joined(&pieces.each_ref().map(String::as_str)), joined(&["/choices/0/delta/refusal"]));
            chat(json!({ "content": text, "refusal": refusal }), reason, json!(last("/usage")))
        }),
        Form::Reply(Api::Responses) => last("/response").cloned(),
        Form::Reply(Api::Anthropic) => last("/delta/stop_reason").map(|reason| {
            let counts = ["/message/usage", "/usage"].into_iter().filter_map(|at| last(at)?.as_object()).flatten();
            let usage: Value = counts.filter(|(_, count)| !count.is_null()).map(|(name, count)| (name, count.clone())).collect();
            let text = joined(&["/delta/text", "/content_block/name", "/delta/partial_json"]);
            let content = json!([{ "text": text }, { "thinking": joined(&["/delta/thinking"]) }]);
            json!({ "content": content, "stop_reason": reason, "stop_details": last("/delta/stop_details"), "usage": usage })
        }),
        Form::Gemini => {
            let blocked = last("/promptFeedback/blockReason").and_then(Value::as_str);
            last("/candidates/0/finishReason").or(last("/promptFeedback/blockReason")).map(|reason| {
                let parts = || events.iter().flat_map(|event| items(&event["candidates"][0]["content"]["parts"]));
                let said = |is_thought: bool| -> String {
                    parts().filter(|part| (part["thought"] == true) == is_thought).filter_map(|part| part["text"].as_str()).collect()
                };
                let calls = parts().filter_map(|part| part.get("functionCall"));
                let calls: Value = calls.map(|call| json!({ "function": { "name": call["name"], "arguments": call["args"] } })).collect();
                let [prompt, total, cached] = ["prompt", "total", "cachedContent"].map(|kind| last(&format!("/usageMetadata/{kind}TokenCount")));
                let message = json!({ "content": said(false), "reasoning": said(true), "tool_calls": calls, "refusal": blocked });
                chat(message, reason, json!({ "prompt_tokens": prompt, "total_tokens": total, "prompt_tokens_details": { "cached_tokens": cached } }))
            })
        }
        Form::Embedding => last("/data").or(last("/embeddings")).or(last("/embedding")).map(|_| {
            chat(json!({}), &Value::Null, json!({ "prompt_tokens": last("/usage/prompt_tokens"), "completion_tokens": 0 }))
        }),
    };
    (
        api,
        whole.unwrap_or_else(|| json!({ "error": format!("its answer is no reply, or broke off: {}", end_of(body)) })),
    )
}

fn end_of(text: &str) -> &str {
    text[text.ceil_char_boundary(text.len().saturating_sub(MAX_QUOTED_BYTES))..].trim()
}
