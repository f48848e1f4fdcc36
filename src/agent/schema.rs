//! Replies in JSON: building their schemas, and reading them.

use coact_base::files::plain;
use coact_browser::{upheld, without_thinking};
use coact_model::Reply;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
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

/// The JSON object of the right shape that a reply stands by, whatever prose or fence surrounds it.
pub(super) fn read<T: DeserializeOwned>(reply: &Reply) -> Result<T, String> {
    find(without_thinking(&reply.text)).map_err(|problem| explained(problem, reply))
}

pub(super) fn find<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let (mut drafts, mut problem, mut read_up_to) = (Vec::new(), None, 0);
    for (start, _) in text.match_indices('{').take(MAX_OBJECTS_TRIED) {
        if start < read_up_to {
            continue;
        }
        let (object, length) = mended(&text[start..]);
        match serde_json::from_str(&object) {
            Ok(value) => {
                read_up_to = start + length;
                drafts.push((start..read_up_to, value));
            }
            Err(e) => _ = problem.get_or_insert(format!("The reply is not the JSON asked for: {e}.")),
        }
    }
    upheld(text, drafts).into_iter().next().ok_or(problem.unwrap_or("The reply holds no JSON object.".to_owned()))
}

/// The object at the start of `text` without the slips that leave no doubt, and its length there. Those are line breaks
/// and stray backslashes in a string, single quotes around one, and a comma at the end of a list.
fn mended(text: &str) -> (String, usize) {
    let (mut object, mut quote, mut depth) = (String::new(), None, 0_usize);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => match characters.next().map(|(_, escaped)| escaped) {
                Some(escaped) if r#""\/bfnrtu"#.contains(escaped) => object.extend(['\\', escaped]),
                Some(escaped) if escaped.is_ascii_punctuation() => object.push(escaped),
                other => object.extend(['\\', '\\'].into_iter().chain(other)),
            },
            (Some(open), _) if open == character => {
                quote = None;
                object.push('"');
            }
            (Some(_), '"' | ..' ') => object += &format!("\\u{:04x}", u32::from(character)),
            (None, '"' | '\'') => {
                quote = Some(character);
                object.push('"');
            }
            (None, '{' | '[') => {
                depth += 1;
                object.push(character);
            }
            (None, '}' | ']') => {
                object.truncate(object.trim_end().trim_end_matches(',').len());
                object.push(character);
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    return (object, at + 1);
                }
            }
            _ => object.push(character),
        }
    }
    (object, text.len())
}

/// For a field of text, which a model may fill with a number, a list or an object.
pub(super) fn any_as_text<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    Value::deserialize(field).map(|value| plain(&value))
}

/// For a list of names, which a model may give as numbers, as one name alone, or as null.
pub(super) fn any_as_names<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    let value = Value::deserialize(field)?;
    let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    Ok(items.iter().map(plain).filter(|name| !name.is_empty()).collect())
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

    #[test]
    fn slips_that_leave_no_doubt_are_read_as_meant() {
        for (written, meant) in [
            ("{\"phases\": [{\"subtask\": \"a\n\tb\"}]}", "a\n\tb"),
            (r#"{"phases": [{"subtask": "\$5 in C:\dir, ]",},],}"#, r"$5 in C:\dir, ]"),
            (r#"{'phases': [{'subtask': 'Ann\'s "tea"'}]}"#, r#"Ann's "tea""#),
            (r#"{"phases": [{"subtask": ["a", 1], "expected_state": null}]}"#, r#"["a",1]"#),
            (r#"{"phases": [{"subtask": "a"}]} No, that is wrong: {"phases": [{"subtask": "b"}]}"#, "b"),
        ] {
            assert_eq!(subtasks(written), Ok(vec![meant.to_owned()]), "{written}");
        }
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
