//! Query strings and form bodies as plain text, so that a handler words its own complaints.

use std::collections::BTreeMap;
use std::str::FromStr;

use jiff::civil::Date;
use serde::Deserialize;

/// For `Query<Params>` and `Form<Params>`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub(crate) struct Params(BTreeMap<String, String>);

/// A browser sends every line break as CRLF.
impl From<BTreeMap<String, String>> for Params {
    fn from(sent: BTreeMap<String, String>) -> Self {
        Self(sent.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n"))).collect())
    }
}

impl Params {
    /// The value as it was typed, or nothing.
    pub(crate) fn verbatim(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The trimmed value, or nothing.
    pub(crate) fn text(&self, name: &str) -> &str {
        self.verbatim(name).trim()
    }

    /// The same, but with its first line's indent, for text that is shown with its spaces.
    pub(crate) fn lines(&self, name: &str) -> &str {
        self.verbatim(name).trim_end().trim_start_matches('\n')
    }

    pub(crate) fn parse<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name).parse().ok()
    }

    /// A copy with one value replaced.
    pub(crate) fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut changed = self.clone();
        changed.0.insert(name.to_owned(), value.to_string());
        changed
    }

    /// `?name=value&…`, without the empty values.
    pub(crate) fn query(&self) -> String {
        let pairs = self.0.iter().filter(|(_, value)| !value.is_empty());
        format!("?{}", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
    }
}

/// Whether `text` has the form `name@host.domain`.
pub(crate) fn is_email(text: &str) -> bool {
    let is_dotted = |text: &str, marks: &str| {
        text.split('.').all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || marks.contains(c)))
    };
    text.split_once('@')
        .is_some_and(|(user, host)| is_dotted(user, "-_+'%") && is_dotted(host, "-") && host.contains('.'))
}

/// A date field sends "06/25/25" as a day in the year 25, which nobody means.
pub(crate) fn parse_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|date: &Date| date.year() >= 1000)
}

/// The complaints whose conditions hold.
pub(crate) fn complaints<const N: usize>(checks: [(bool, &'static str); N]) -> Vec<&'static str> {
    checks.into_iter().filter_map(|(failed, complaint)| failed.then_some(complaint)).collect()
}
