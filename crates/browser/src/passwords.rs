//! What has been typed into password fields.

use serde::Deserialize;
use url::form_urlencoded;

/// Stands for a value whose length is not to be told either.
const MASK: &str = "•••";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct Password {
    /// Under which its field is sent.
    pub(super) name: String,
    pub(super) value: String,
}

#[derive(Clone, Default)]
pub(super) struct Passwords(Vec<Password>);

impl Passwords {
    pub(super) fn add(&mut self, password: Password) {
        if !password.value.is_empty() && !self.0.contains(&password) {
            self.0.push(password);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Password> {
        self.0.iter()
    }

    /// A form with no `method` puts its fields into the address.
    pub(super) fn hide_in_address(&self, url: &str) -> String {
        let is_password = |pair: &str| {
            let mut parsed = form_urlencoded::parse(pair.as_bytes());
            parsed.any(|(name, value)| self.iter().any(|typed| typed.name == name && typed.value == value))
        };
        let hidden = |part: &str| {
            let pair = part.trim_end_matches(['?', '&', '#']);
            match pair.split_once('=').filter(|_| is_password(pair)) {
                Some((name, _)) => format!("{name}={MASK}{}", &part[pair.len()..]),
                None => part.to_owned(),
            }
        };
        url.split_inclusive(['?', '&', '#']).map(hidden).collect()
    }
}
