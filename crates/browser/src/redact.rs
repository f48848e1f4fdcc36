//! Takes passwords and session cookies out of a HAR entry, and leaves what an evaluator reads.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use coact_base::secrets::{MIN_DISTINCT_COOKIE, MIN_DISTINCT_PASSWORD, for_each_string, spellings};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::Cookie;

const REDACTED: &str = "REDACTED";
/// The end of a password field's name and what leads to its value, in a form, in JSON or in a multipart body.
const PASSWORD_FIELD: &str = r#"((?i:pass|pwd)[\w%\[\]-]*"?(?:=|:\s*"|\r\n\r\n))"#;

pub(super) struct Redactor<'a> {
    cookies: &'a [Cookie],
    /// Removed wherever they stand, the longest first.
    distinct: Vec<String>,
    /// What is removed only after the name of its field, which is the first group.
    in_fields: Vec<Regex>,
}

impl<'a> Redactor<'a> {
    pub(super) fn new(passwords: &[String], cookies: &'a [Cookie]) -> Self {
        let (long, short): (Vec<_>, Vec<_>) =
            passwords.iter().filter(|word| !word.is_empty()).partition(|word| word.len() >= MIN_DISTINCT_PASSWORD);
        let tokens = cookies.iter().map(|cookie| &cookie.value).filter(|value| value.len() >= MIN_DISTINCT_COOKIE);
        let mut distinct: Vec<String> = long.into_iter().chain(tokens).flat_map(|secret| spellings(secret)).collect();
        distinct.sort_by_key(|secret| Reverse(secret.len()));
        let in_field = |word: String| Regex::new(&format!("{PASSWORD_FIELD}{}", regex::escape(&word))).ok();
        let mut short = Vec::from_iter(short.into_iter().flat_map(|word| spellings(word)));
        short.sort_by_key(|word| Reverse(word.len()));
        Self { cookies, distinct, in_fields: short.into_iter().filter_map(in_field).collect() }
    }

    /// Removes whatever is sent under these names: in a form, in JSON or in a multipart body.
    pub(super) fn add_fields(&mut self, names: Vec<String>) {
        let names = BTreeSet::from_iter(names.iter().filter(|name| !name.is_empty()).flat_map(|name| spellings(name)));
        let patterns = names.iter().map(|name| regex::escape(name)).flat_map(|name| {
            [
                format!(r#"((?:^|[?&]){name}=)[^&#\s"]+"#),
                format!(r#"("{name}"\s*:\s*")(?:\\.|[^"\\])+"#),
                format!(r#"(name="{name}"\r\n\r\n)[^\r]+"#),
            ]
        });
        self.in_fields.splice(..0, patterns.filter_map(|pattern| Regex::new(&pattern).ok()));
    }

    pub(super) fn remove_from(&self, entry: &mut Value) {
        for side in ["request", "response"] {
            for cookie in entry[side]["cookies"].as_array_mut().into_iter().flatten() {
                if self.is_secret(text(&cookie["name"]), text(&cookie["value"])) {
                    cookie["value"] = json!(REDACTED);
                }
            }
            for header in entry[side]["headers"].as_array_mut().into_iter().flatten() {
                match text(&header["name"]).to_lowercase().as_str() {
                    "cookie" | "set-cookie" => header["value"] = json!(self.cookie_line(text(&header["value"]))),
                    "authorization" => header["value"] = json!(REDACTED),
                    _ => {}
                }
            }
        }
        for parameter in entry["request"]["queryString"].as_array_mut().into_iter().flatten() {
            let assignment = format!("{}={}", text(&parameter["name"]), text(&parameter["value"]));
            if self.in_fields.iter().any(|field| field.is_match(&assignment)) {
                parameter["value"] = json!(REDACTED);
            }
        }
        for_each_string(entry, &|text| self.remove_from_text(text));
    }

    /// A site may renew its session cookie. A new value of one that scripts can read is a message, which checks need.
    fn is_secret(&self, name: &str, value: &str) -> bool {
        self.cookies.iter().any(|cookie| cookie.name == name && (cookie.http_only || cookie.value == value))
    }

    fn cookie_line(&self, line: &str) -> String {
        let part = |part: &str| match part.split_once('=') {
            Some((name, value)) if self.is_secret(name.trim(), value.trim()) => format!("{name}={REDACTED}"),
            _ => part.to_owned(),
        };
        line.split(';').map(part).collect::<Vec<_>>().join(";")
    }

    fn remove_from_text(&self, text: &mut String) {
        for secret in &self.distinct {
            if text.contains(secret) {
                *text = text.replace(secret, REDACTED);
            }
        }
        for field in &self.in_fields {
            *text = field.replace_all(text, format!("${{1}}{REDACTED}")).into_owned();
        }
    }
}

/// Removes the values that a page gives its password fields, and returns the names of those fields.
pub(super) fn empty_password_fields(entry: &mut Value) -> Vec<String> {
    const VALUE: &str = r#"\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"#;
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let input = r#"<input\s(?:"[^"]*"|'[^']*'|[^>"'])*>"#;
        [input, r#"\stype\s*=\s*["']?password"#, &format!(r"\sname{VALUE}"), &format!(r"\svalue{VALUE}")]
            .map(|pattern| Regex::new(&format!("(?i){pattern}")).expect("valid pattern"))
    });
    let ([input, password, name, value], mut names) = (&*PATTERNS, Vec::new());
    if let Some(Value::String(page)) = entry.pointer_mut("/response/content/text") {
        let emptied = input.replace_all(page, |tag: &Captures<'_>| {
            if !password.is_match(&tag[0]) {
                return tag[0].to_owned();
            }
            names.extend(name.captures(&tag[0]).map(|found| found[1].trim_matches(['"', '\'']).to_owned()));
            value.replace(&tag[0], format!(" value='{REDACTED}'")).into_owned()
        });
        *page = emptied.into_owned();
    }
    names
}

fn text(field: &Value) -> &str {
    field.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_password_goes_only_from_password_fields() {
        let mut entry = json!({ "request": {
            "url": "http://shop.test/admin",
            "postData": { "text": r#"user=admin&login%5Bpassword%5D=admin {"password": "admin"}"# },
        }});
        Redactor::new(&["admin".to_owned()], &[]).remove_from(&mut entry);
        assert_eq!(entry["request"]["url"], "http://shop.test/admin");
        let expected = r#"user=admin&login%5Bpassword%5D=REDACTED {"password": "REDACTED"}"#;
        assert_eq!(entry["request"]["postData"]["text"], expected);
    }
}
