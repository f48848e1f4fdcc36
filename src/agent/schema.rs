//! Replies in JSON: building their schemas, and reading them.

use coact_browser::without_thinking;
use coact_model::Reply;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// Each try may read the whole reply.
const MAX_OBJECTS_TRIED: usize = 100;

/// Strict mode wants every property required, and no others allowed.
pub(super) fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> =
        properties.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

pub(super) fn text() -> Value {
    json!({ "type": "string" })
}

/// Text that a small model cannot run on in until its tokens are spent.
pub(super) fn short_text(max_chars: usize) -> Value {
    json!({ "type": "string", "maxLength": max_chars })
}

pub(super) fn one_of(choices: impl serde::Serialize) -> Value {
    json!({ "type": "string", "enum": choices })
}

pub(super) fn list(item: Value, at_least: usize, at_most: usize) -> Value {
    json!({ "type": "array", "items": item, "minItems": at_least, "maxItems": at_most })
}

/// The first JSON object of the right shape in a reply, whatever prose or fence surrounds it.
pub(super) fn read<T: DeserializeOwned>(reply: &Reply) -> Result<T, String> {
    let text = without_thinking(&reply.text);
    let object_at = |(start, _)| T::deserialize(&mut serde_json::Deserializer::from_str(&text[start..]));
    let mut candidates = text.match_indices('{').take(MAX_OBJECTS_TRIED).map(object_at);
    match candidates.next() {
        Some(Ok(value)) => Ok(value),
        Some(Err(first)) => {
            candidates.find_map(Result::ok).ok_or(format!("The reply is not the JSON asked for: {first}."))
        }
        None => Err("The reply holds no JSON object.".to_owned()),
    }
    .map_err(|problem| explained(problem, reply))
}

pub(super) fn explained(problem: String, reply: &Reply) -> String {
    match &reply.refusal {
        Some(reason) => format!("The reply was a refusal ({reason}), so nothing was done."),
        None if reply.cut_off => format!("{problem} It was cut off for its length; be brief."),
        None => problem,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::agent::phase::Phase;

    #[derive(serde::Deserialize)]
    struct Sample {
        phases: Vec<Phase>,
    }

    fn subtasks(text: &str) -> Result<Vec<String>, String> {
        let reply = serde_json::from_value(json!({ "text": text, "usage": {} })).unwrap();
        read::<Sample>(&reply).map(|plan| plan.phases.into_iter().map(|phase| phase.subtask).collect())
    }

    fn plan(subtasks: &[String]) -> String {
        let phases = subtasks.iter().map(|subtask| json!({ "subtask": subtask, "expected_state": "{done}" }));
        json!({ "phases": phases.collect::<Value>() }).to_string()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_plan_is_read_whatever_surrounds_it(
            wanted in prop::collection::vec("\\PC{0,12}", 1..4),
            before in "(```json|\\{|\\}|\\{\"a\": 1\\}|\"|\n|[a-zé🎉 ]){0,10}",
            after in "\\PC{0,12}",
        ) {
            prop_assert_eq!(subtasks(&format!("{before}{}{after}", plan(&wanted))), Ok(wanted));
        }

        #[test]
        fn a_plan_that_is_cut_short_is_never_taken_in_part(
            wanted in prop::collection::vec("\\PC{0,12}", 1..4),
            end: prop::sample::Index,
        ) {
            let whole = plan(&wanted);
            let problem = subtasks(&whole[..whole.floor_char_boundary(end.index(whole.len()))]).unwrap_err();
            prop_assert!(problem.contains("JSON"));
        }
    }
}
