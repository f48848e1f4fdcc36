//! Keeps passwords, keys and session cookies out of what a run writes, while the agent and the site get the real ones.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use aho_corasick::{AhoCorasick, MatchKind};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

/// A shorter one, such as `admin`, is also a part of addresses and names. It is masked as a word of a text.
pub const MIN_DISTINCT_PASSWORD: usize = 8;
pub const MIN_DISTINCT_COOKIE: usize = 16;
const MARK: &str = "REDACTED(";
/// Each begins the labels of one kind of secret.
const KINDS: [&str; 4] = ["password:", "cookie:", "variable:", "typed:"];
/// The fields that can hold a text of one word.
const WRITTEN: [&str; 3] = ["text", "keys", "answer"];

/// Each secret with the mark that stands for it on disk. A mark names its secret, so a stored reply can be restored.
#[derive(Default)]
pub struct Secrets(RwLock<Marks>);

#[derive(Clone, Default)]
struct Marks {
    by_secret: BTreeMap<String, String>,
    by_mark: BTreeMap<String, String>,
    /// Finds each secret, and each mark, inside which nothing is masked again.
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn add_password(&self, site: &str, password: &str) {
        self.add(&format!("password:{site}"), password);
    }

    /// Or an item of a login's local storage.
    pub fn add_cookie(&self, name: &str, value: &str) {
        if is_token(value) {
            self.add(&format!("cookie:{name}"), value);
        }
    }

    /// One that is known already keeps its mark. Of two with one label, the later is restored.
    pub fn add(&self, label: &str, secret: &str) {
        let mut marks = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if secret.trim().is_empty() || marks.by_secret.contains_key(secret) {
            return;
        }
        for (index, spelling) in spellings(secret).into_iter().enumerate() {
            let mark = format!("{MARK}{label}:{index})");
            marks.by_mark.insert(mark.clone(), spelling.clone());
            marks.by_secret.entry(spelling).or_insert(mark);
        }
        let patterns = marks.by_secret.keys().chain(marks.by_mark.keys());
        marks.finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).ok();
    }

    /// Those of one episode, which go no further than this copy.
    pub fn with_typed(&self, typed: &[String]) -> Self {
        let own = Self(RwLock::new(self.marks().clone()));
        typed.iter().zip(1..).for_each(|(text, number)| own.add(&format!("typed:{number}"), text));
        own
    }

    pub fn hide(&self, text: &str) -> String {
        self.marks().hide(text, true)
    }

    /// `value` as JSON that is fit to be written.
    pub fn hidden(&self, value: &impl Serialize) -> Value {
        let mut value = json!(value);
        self.marks().hide_in(&mut value, "");
        value
    }

    pub fn restored(&self, mut value: Value) -> Value {
        let marks = self.marks();
        for_each_string(&mut value, &|text| *text = marks.replace(text, |mark, _| marks.by_mark.get(mark)));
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

    fn marks(&self) -> RwLockReadGuard<'_, Marks> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Marks {
    fn hide_in(&self, value: &mut Value, key: &str) {
        match value {
            Value::String(text) => {
                *text =
                    self.hide(text, WRITTEN.contains(&key) || text.contains(|c: char| c.is_whitespace() || c == '='));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item, key)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| self.hide_in(field, key)),
            _ => {}
        }
    }

    fn hide(&self, text: &str, is_prose: bool) -> String {
        self.replace(text, |found, is_word| {
            self.by_secret.get(found).filter(|_| found.len() >= MIN_DISTINCT_PASSWORD || (is_prose && is_word))
        })
    }

    /// `other` is given each secret or mark that is found, and whether it stands as a word of its own.
    fn replace<'a>(&'a self, text: &str, other: impl Fn(&str, bool) -> Option<&'a String>) -> String {
        let Some(finder) = &self.finder else { return text.to_owned() };
        let mut replaced = String::new();
        finder.replace_all_with(text, &mut replaced, |place, found, replaced| {
            let (before, after) = (&text[..place.start()], &text[place.end()..]);
            // In JSON that is quoted as text, a line ends in a letter.
            let is_joined = (before.ends_with(char::is_alphanumeric) && !before.ends_with("\\n"))
                || after.starts_with(char::is_alphanumeric);
            replaced.push_str(other(found, !is_joined).map_or(found, String::as_str));
            true
        });
        replaced
    }
}

/// The first mark in it, which stands for a secret that is not known here.
pub fn mark_in(value: &impl Serialize) -> Option<String> {
    let text = json!(value).to_string();
    let mut marks = text.split(MARK).skip(1).filter_map(|rest| rest.split_once(')'));
    marks
        .find(|(label, _)| KINDS.iter().any(|kind| label.starts_with(kind)))
        .map(|(label, _)| format!("{MARK}{label})"))
}

/// The names of this process's variables that say that they hold a secret.
pub fn secret_variables() -> impl Iterator<Item = String> {
    const SIGNS: [&str; 7] = ["KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS"];
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| {
        name.rsplit('_').next().is_some_and(|last| SIGNS.iter().any(|sign| last.eq_ignore_ascii_case(sign)))
    })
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
