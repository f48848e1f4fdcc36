//! Words that people type in files, or read in messages.

use std::fmt::Display;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// For `#[serde(deserialize_with)]`: reads an enum's word, or a list of them, in any letter case.
pub fn any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(folded(Value::deserialize(deserializer)?)).map_err(D::Error::custom)
}

/// Text, or each text of a list, trimmed and in lower case.
pub fn folded(value: Value) -> Value {
    match value {
        Value::String(word) => word.trim().to_lowercase().into(),
        Value::Array(words) => words.into_iter().map(folded).collect(),
        other => other,
    }
}

/// The first few, and how many more there are.
pub fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_NAMED: usize = 8;
    let more = names.len().checked_sub(MAX_NAMED + 1).map(|rest| format!(" and {} more", rest + 1));
    Vec::from_iter(names.take(MAX_NAMED)).join(", ") + &more.unwrap_or_default()
}

/// As in "1 star" and "2 stars".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// With an ellipsis in place of the rest.
pub fn cut(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
