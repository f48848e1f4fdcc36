//! An entry of a JSON file as people write it: keys in any letter case, a number for a text, one item for a list.

use std::fmt;

use coact_base::words::folded;
use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

/// Under these keys a number is text, and keeps its spelling: `12.50` is another answer than `12.5`.
const TEXTS: [&str; 10] =
    ["exact_match", "must_include", "must_exclude", "one_of", "fuzzy_match", "answer", "text", "name", "after", "keys"];
const LISTS: [&str; 9] = [
    "sites",
    "eval_types",
    "must_include",
    "must_exclude",
    "one_of",
    "required_values",
    "image",
    "upload_files",
    "prep_actions",
];
const WORDS: [&str; 3] = ["eval_types", "do", "tier"];
/// Other tools' own data, whose keys are not ours to judge.
const FOREIGN: [&str; 2] = ["instantiation_dict", "expected"];

/// The entry as a program would have written it.
pub fn tidy(entry: &RawValue) -> Result<Value, String> {
    // This also bounds the depth of what follows.
    serde_json::from_str::<Value>(entry.get()).map_err(|e| e.to_string())?;
    under("", entry)
}

fn under(key: &str, raw: &RawValue) -> Result<Value, String> {
    let (text, failed) = (raw.get(), |e: serde_json::Error| e.to_string());
    if text.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(text).map_err(failed)?;
        return items.into_iter().map(|item| under(key, item)).collect();
    }
    if text.starts_with('{') && !FOREIGN.contains(&key) {
        return object(serde_json::Deserializer::from_str(text).deserialize_map(Fields).map_err(failed)?);
    }
    Ok(match serde_json::from_str(text).map_err(failed)? {
        Value::Number(_) | Value::Bool(_) if TEXTS.contains(&key) => text.into(),
        Value::String(tier) if key == "tier" && tier.trim().is_empty() => Value::Null,
        word if WORDS.contains(&key) => folded(word),
        other => other,
    })
}

fn object(fields: Vec<(String, &RawValue)>) -> Result<Value, String> {
    let mut object = Map::new();
    for (written, raw) in fields {
        let key = written.trim().to_lowercase().replace([' ', '-'], "_");
        let value = under(&key, raw)?;
        let value = if value.is_string() && LISTS.contains(&key.as_str()) { json!([value]) } else { value };
        if object.insert(key, value.clone()).is_some_and(|earlier| earlier != value) {
            return Err(format!("`{written}` is given twice, with different values"));
        }
    }
    Ok(object.into())
}

/// Reads an object's fields in order, repeats included.
struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// The keys of `written` that left no trace in what was read from it, as `eval.reference_ur`.
pub(super) fn unread_keys(written: &Value, read: &impl Serialize) -> Vec<String> {
    fn collect(written: &Value, read: &Value, path: &str, found: &mut Vec<String>) {
        for (item, kept) in written.as_array().into_iter().flatten().zip(read.as_array().into_iter().flatten()) {
            collect(item, kept, path, found);
        }
        for (key, value) in written.as_object().into_iter().flatten() {
            // Such a value is not written back, so a known key looks the same as an unknown one.
            let is_default = value.is_null() || *value == json!([]) || (key == "practice" && *value == false);
            match read.get(key) {
                Some(kept) => collect(value, kept, &format!("{path}{key}."), found),
                None if is_default => {}
                None => found.push(format!("{path}{key}")),
            }
        }
    }
    let mut found = Vec::new();
    collect(written, &json!(read), "", &mut found);
    found
}
