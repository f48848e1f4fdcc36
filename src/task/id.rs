//! Ids as files have them: `7`, `"7"`, or the `7.0` that a data frame makes of it.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::files::plain;

pub(super) fn parse(text: &str) -> Result<u64, String> {
    let digits = text.trim().split_once('.').filter(|(_, decimals)| decimals == &"0").map_or(text, |(whole, _)| whole);
    digits.trim().parse().map_err(|_| format!("`{text}` is not an id, which is a whole number"))
}

pub(crate) fn required<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    optional(deserializer)?.ok_or_else(|| D::Error::custom("the id is null"))
}

pub(super) fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    Option::<Value>::deserialize(deserializer)?.map(|id| parse(&plain(&id)).map_err(D::Error::custom)).transpose()
}
