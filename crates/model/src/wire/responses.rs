//! OpenAI's Responses API. Nothing is stored there, so each request holds the whole conversation.

use serde_json::{Value, json};

use super::parts::{Asked, Counted, arguments, cache_use, items, joined, text};
use super::{finish, schema};
use crate::reply::{Reply, ToolCall};
use crate::request::{Message, Picture, Tool};

/// The name of a call to its computer tool, whose arguments are the whole item.
pub const OPENAI_COMPUTER_CALL: &str = "computer_call";

pub(super) fn body(asked: &Asked<'_>) -> Value {
    let request = asked.request;
    let mut body = json!({ "input": input(&request.messages), "max_output_tokens": asked.max_tokens, "store": false });
    if let Some(effort) = asked.effort {
        body["reasoning"] = json!({ "effort": effort });
    }
    if let Some(schema) = request.schema.as_ref().map(schema::for_openai) {
        body["text"] =
            json!({ "format": { "type": "json_schema", "name": "reply", "strict": true, "schema": schema } });
    }
    if request.has_tools() {
        let function = |Tool { name, description, parameters }: &Tool| json!({ "type": "function", "name": name, "description": description, "parameters": parameters, "strict": false });
        let computer = request.has_computer.then(|| json!({ "type": "computer" }));
        body["tools"] = computer.into_iter().chain(request.tools.iter().map(function)).collect();
    }
    if request.has_computer {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    body
}

fn input(messages: &[Message]) -> Vec<Value> {
    let mut input = Vec::new();
    for turn in messages.chunk_by(|one, next| one.answers.is_some() && next.answers.is_some()) {
        // The result of a computer call is a picture alone, so its words follow the turn's results.
        let mut remarks = Vec::new();
        for message in turn {
            match (&message.answers, &message.picture) {
                _ if !message.native.is_null() => input.extend(items(&message.native).cloned()),
                (Some(call), Some(picture)) if call.name == OPENAI_COMPUTER_CALL => {
                    let output = json!({ "type": "computer_screenshot", "image_url": picture.data_url() });
                    input.push(json!({ "type": "computer_call_output", "call_id": call.id, "output": output }));
                    remarks.push(json!({ "role": "user", "content": message.content }));
                }
                (Some(call), _) => {
                    input.push(
                        json!({ "type": "function_call_output", "call_id": call.id, "output": content(message) }),
                    );
                }
                (None, _) => input.push(json!({ "role": message.role, "content": content(message) })),
            }
        }
        input.extend(remarks);
    }
    input
}

fn content(message: &Message) -> Value {
    let image = |picture: &Picture| json!({ "type": "input_image", "image_url": picture.data_url(), "detail": "auto" });
    message.content_with(message.picture.as_ref(), "input_text", image)
}

pub(super) fn read(answer: &Value) -> Option<(Reply, Counted)> {
    let output = Some(&answer["output"]).filter(|output| output.is_array() && answer["error"].is_null())?;
    let of_type = |kind: &'static str| items(output).filter(move |item| item["type"] == kind);
    let call = |item: &Value| {
        let (name, arguments) = match item["type"].as_str()? {
            "function_call" => (text(&item["name"]), arguments(&item["arguments"])),
            OPENAI_COMPUTER_CALL => (OPENAI_COMPUTER_CALL.to_owned(), item.clone()),
            _ => return None,
        };
        Some(ToolCall { id: text(&item["call_id"]), name, arguments, toolset: None })
    };
    let said = |field| of_type("message").map(move |item| joined(&item["content"], field));
    let reason = Some(&answer["incomplete_details"]["reason"]).filter(|reason| reason.is_string());
    let usage = &answer["usage"];
    let reply = Reply {
        text: said("text").collect::<Vec<_>>().join("\n"),
        reasoning: of_type("reasoning").map(|item| joined(&item["summary"], "text")).collect(),
        calls: items(output).filter_map(call).collect(),
        usage: cache_use(&usage["input_tokens_details"]),
        native: output.clone(),
        has_reasoned: of_type("reasoning").next().is_some(),
        ..finish::read(reason.unwrap_or(&answer["status"]), &String::from_iter(said("refusal")))
    };
    Some((reply, Counted { prompt: usage["input_tokens"].as_u64(), completion: usage["output_tokens"].as_u64() }))
}
