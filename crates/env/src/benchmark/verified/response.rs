//! The structured response that the evaluator reads, from an agent's answer.

use serde_json::{Map, Value, json};

use crate::ending::StopReason;

/// The agent's own response, or the nearest one to an answer in WebArena's style.
pub(super) fn response(answer: &str, stop_reason: StopReason, has_submitted: bool) -> Value {
    if let Some(stated) = stated_response(answer) {
        return Value::Object(stated);
    }
    let silent_kind = if has_submitted { "MUTATE" } else { "NAVIGATE" };
    match answer.trim() {
        "" if stop_reason == StopReason::Answered => made(silent_kind, "SUCCESS", Value::Null, None),
        "" => made(silent_kind, "UNKNOWN_ERROR", Value::Null, Some(&format!("the episode ended with {stop_reason}"))),
        text if text.eq_ignore_ascii_case("N/A") => made("RETRIEVE", "NOT_FOUND_ERROR", Value::Null, Some(text)),
        text => match serde_json::from_str(text) {
            Ok(list @ Value::Array(_)) => made("RETRIEVE", "SUCCESS", list, None),
            Ok(object @ Value::Object(_)) => made("RETRIEVE", "SUCCESS", json!([object]), None),
            _ => made("RETRIEVE", "SUCCESS", json!([text]), None),
        },
    }
}

fn made(kind: &str, status: &str, data: Value, details: Option<&str>) -> Value {
    json!({ "task_type": kind, "status": status, "retrieved_data": data, "error_details": details })
}

/// The last object in the text that is a response and not just data.
fn stated_response(answer: &str) -> Option<Map<String, Value>> {
    let (mut rest, mut last) = (answer, None);
    while let Some(start) = rest.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Map<String, Value>>();
        let is_response =
            |object: &Map<_, _>| ["task_type", "retrieved_data"].iter().any(|key| object.contains_key(*key));
        let found = objects.next().and_then(Result::ok).filter(is_response);
        rest = &rest[start + if found.is_some() { objects.byte_offset() } else { 1 }..];
        last = found.or(last);
    }
    let mut response = last?;
    // Any other type makes the evaluator raise an error, where the agent has simply failed.
    response.retain(|key, value| value.is_string() || !["task_type", "status"].contains(&key.as_str()));
    Some(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(answer: &str, stop_reason: StopReason, has_submitted: bool) -> String {
        let response = response(answer, stop_reason, has_submitted);
        json!([response["task_type"], response["status"], response["retrieved_data"]]).to_string().replace('"', "")
    }

    #[test]
    fn an_answer_gives_its_own_response_or_the_nearest() {
        for (answer, expected) in [
            (
                r#"So {é} {"task_type": "RETRIEVE", "status": "SUCCESS", "retrieved_data": ["}"]}."#,
                "[RETRIEVE,SUCCESS,[}]]",
            ),
            (r#"{"task_type": "MUTATE"} or rather {"task_type": "NAVIGATE", "status": 1}"#, "[NAVIGATE,null,null]"),
            (r#"{"status": "pending"}"#, "[RETRIEVE,SUCCESS,[{status:pending}]]"),
            ("[1, 2]", "[RETRIEVE,SUCCESS,[1,2]]"),
            (" n/a ", "[RETRIEVE,NOT_FOUND_ERROR,null]"),
            ("Ann, Bo {", "[RETRIEVE,SUCCESS,[Ann, Bo {]]"),
            ("", "[NAVIGATE,SUCCESS,null]"),
        ] {
            assert_eq!(gist(answer, StopReason::Answered, false), expected, "{answer}");
        }
        assert_eq!(gist("", StopReason::Answered, true), "[MUTATE,SUCCESS,null]");
        assert_eq!(gist("", StopReason::MaxSteps, true), "[MUTATE,UNKNOWN_ERROR,null]");
        assert_eq!(gist("7", StopReason::ForcedStop, false), "[RETRIEVE,SUCCESS,[7]]");
    }
}
