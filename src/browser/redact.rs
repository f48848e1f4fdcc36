//! Takes passwords and session cookies out of a HAR entry, and leaves what an evaluator reads.

use std::cmp::Reverse;

use regex::Regex;
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::Cookie;

const REDACTED: &str = "REDACTED";
/// Shorter ones, such as `admin` or `default`, are also ordinary words of addresses and pages.
const MIN_DISTINCT_PASSWORD: usize = 8;
const MIN_DISTINCT_COOKIE: usize = 16;
/// The end of a password field's name and what leads to its value, in a form, in JSON or in a multipart body.
const PASSWORD_FIELD: &str = r#"((?i:pass|pwd)[\w%\[\]-]*"?(?:=|:\s*"|\r\n\r\n))"#;

pub(super) struct Secrets<'a> {
    cookies: &'a [Cookie],
    /// Removed wherever they stand, the longest first.
    distinct: Vec<String>,
    /// The short passwords, each after the name of its field.
    in_fields: Vec<Regex>,
}

impl<'a> Secrets<'a> {
    pub(super) fn new(passwords: &[String], cookies: &'a [Cookie]) -> Self {
        let (long, short): (Vec<_>, Vec<_>) =
            passwords.iter().filter(|word| !word.is_empty()).partition(|word| word.len() >= MIN_DISTINCT_PASSWORD);
        let tokens = cookies.iter().map(|cookie| &cookie.value).filter(|value| value.len() >= MIN_DISTINCT_COOKIE);
        let mut distinct: Vec<String> = long.into_iter().chain(tokens).flat_map(|secret| spellings(secret)).collect();
        distinct.sort_by_key(|secret| Reverse(secret.len()));
        let in_field = |word: String| Regex::new(&format!("{PASSWORD_FIELD}{}", regex::escape(&word))).ok();
        let in_fields = short.into_iter().flat_map(|word| spellings(word)).filter_map(in_field).collect();
        Self { cookies, distinct, in_fields }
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
        self.remove_from_strings(entry);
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

    fn remove_from_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                for secret in &self.distinct {
                    if text.contains(secret) {
                        *text = text.replace(secret, REDACTED);
                    }
                }
                for field in &self.in_fields {
                    *text = field.replace_all(text, format!("${{1}}{REDACTED}")).into_owned();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.remove_from_strings(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.remove_from_strings(field)),
            _ => {}
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// As it is, and as forms, addresses, JSON and HTML write it.
fn spellings(secret: &str) -> Vec<String> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_password_goes_only_from_password_fields() {
        let mut entry = json!({ "request": {
            "url": "http://shop.test/admin",
            "postData": { "text": r#"user=admin&login%5Bpassword%5D=admin {"password": "admin"}"# },
        }});
        Secrets::new(&["admin".to_owned()], &[]).remove_from(&mut entry);
        assert_eq!(entry["request"]["url"], "http://shop.test/admin");
        let expected = r#"user=admin&login%5Bpassword%5D=REDACTED {"password": "REDACTED"}"#;
        assert_eq!(entry["request"]["postData"]["text"], expected);
    }
}
