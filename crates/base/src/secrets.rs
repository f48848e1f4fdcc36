//! Keeps passwords and session cookies out of what a run writes, while the agent and the site get the real ones.

use std::cmp::Reverse;
use std::sync::{PoisonError, RwLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

/// Shorter ones, such as `admin` or `default`, are also ordinary words of addresses and pages.
pub const MIN_DISTINCT_PASSWORD: usize = 8;
pub const MIN_DISTINCT_COOKIE: usize = 16;

/// Each secret with the mark that stands for it on disk. A mark names its secret, so a stored reply can be restored.
#[derive(Default)]
pub struct Secrets(RwLock<Vec<(String, String)>>);

impl Secrets {
    pub fn add_password(&self, site: &str, password: &str) {
        if password.len() >= MIN_DISTINCT_PASSWORD {
            self.add(&format!("password:{site}"), password);
        }
    }

    /// Or an item of a login's local storage.
    pub fn add_cookie(&self, name: &str, value: &str) {
        if is_token(value) {
            self.add(&format!("cookie:{name}"), value);
        }
    }

    pub fn hide(&self, text: &str) -> String {
        let marks = self.0.read().unwrap_or_else(PoisonError::into_inner);
        marks.iter().fold(text.to_owned(), |text, (secret, mark)| text.replace(secret, mark))
    }

    /// `value` as JSON that is fit to be written.
    pub fn hidden(&self, value: &impl Serialize) -> Value {
        let mut value = json!(value);
        for_each_string(&mut value, &|text| *text = self.hide(text));
        value
    }

    pub fn restored(&self, mut value: Value) -> Value {
        let marks = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for_each_string(&mut value, &|text| marks.iter().for_each(|(secret, mark)| *text = text.replace(mark, secret)));
        value
    }

    /// Puts the secrets back into something that was read from a recording, if it has any of their marks.
    pub fn restore<T: Serialize + DeserializeOwned>(&self, value: &mut T) {
        let stored = json!(value);
        let restored = Some(self.restored(stored.clone())).filter(|restored| *restored != stored);
        if let Some(restored) = restored.and_then(|restored| serde_json::from_value(restored).ok()) {
            *value = restored;
        }
    }

    fn add(&self, label: &str, secret: &str) {
        let mut marks = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for (index, spelling) in spellings(secret).into_iter().enumerate() {
            if marks.iter().all(|(known, _)| *known != spelling) {
                marks.insert(0, (spelling, format!("REDACTED({label}:{index})")));
            }
        }
        // One secret may hold another.
        marks.sort_by_key(|(secret, _)| Reverse(secret.len()));
    }
}

/// A long value with no digit is a setting, such as a time zone.
pub fn is_token(value: &str) -> bool {
    value.len() >= MIN_DISTINCT_COOKIE && value.contains(|c: char| c.is_ascii_digit())
}

pub fn for_each_string(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| for_each_string(field, change)),
        _ => {}
    }
}

/// As it is, and as forms, addresses, JSON and HTML write it.
pub fn spellings(secret: &str) -> Vec<String> {
    let in_form: String = byte_serialize(secret.as_bytes()).collect();
    let in_address = in_form.replace('+', "%20");
    let spared = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    let by_script = spared.iter().fold(in_address.clone(), |text, (code, plain)| text.replace(code, plain));
    let quoted = json!(secret).to_string();
    let in_json = quoted[1..quoted.len() - 1].to_owned();
    let in_html = [html_escape::encode_text(secret), html_escape::encode_quoted_attribute(secret)].map(String::from);
    let mut all = [[secret.to_owned(), in_form, in_address, by_script, in_json].as_slice(), &in_html].concat();
    all.sort();
    all.dedup();
    all
}
