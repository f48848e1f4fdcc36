//! Compares an episode's final address with the expected ones.

use coact_task::{OR, UrlRule};

use super::Rules;

/// An address as WebArena's rule sees it. `Url` would decode and fold parts that the rule leaves alone.
struct Parts<'a> {
    /// Host, port and path.
    base: &'a str,
    query: Vec<(String, String)>,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Self {
        let url = url.trim_end_matches('/').split('#').next().unwrap_or_default();
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let query = url::form_urlencoded::parse(query.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty());
        Self { base: address.split_once("://").map_or(address, |(_, base)| base), query: query.collect() }
    }

    /// Whether it has, for each key of `wanted`, one of that key's values.
    fn carries(&self, wanted: &[(String, String)]) -> bool {
        wanted.iter().all(|(key, _)| self.query.iter().any(|pair| pair.0 == *key && wanted.contains(pair)))
    }

    /// Whether it is the page `base` or one below it. Forums and projects answer to a name in any letter case.
    fn is_within(&self, base: &str) -> bool {
        let base = base.trim_end_matches('/');
        let own = if base.starts_with('/') { self.base.trim_start_matches(|c| c != '/') } else { self.base };
        own.to_lowercase()
            .strip_prefix(&base.to_lowercase())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

pub(super) fn matches(found: &str, expected: &str, rules: Rules) -> bool {
    let found = Parts::of(found);
    let alternatives: Vec<Parts<'_>> = expected.split(OR).map(Parts::of).collect();
    match rules {
        Rules::Reference => {
            let pooled: Vec<_> = alternatives.iter().flat_map(|parts| parts.query.clone()).collect();
            alternatives.iter().any(|parts| found.base.contains(parts.base)) && found.carries(&pooled)
        }
        Rules::Strict => alternatives.iter().any(|parts| found.is_within(parts.base) && found.carries(&parts.query)),
    }
}

/// By VisualWebArena's rule, which compares addresses as texts.
pub(super) fn matches_as_text(found: &str, expected: &str, rule: UrlRule, rules: Rules) -> bool {
    let plain = |url: &str| url.strip_suffix('/').unwrap_or(url).replace("localhost", "127.0.0.1");
    let found = plain(found);
    expected.split(OR).map(plain).any(|expected| {
        let (own, wanted) = (Parts::of(&found), Parts::of(&expected));
        match (rule, rules) {
            (UrlRule::Exact, Rules::Reference) => found == expected,
            (UrlRule::Contained, Rules::Reference) => found.contains(&expected),
            (UrlRule::Exact, Rules::Strict) => {
                let is_same_page = own.is_within(wanted.base) && wanted.is_within(own.base);
                is_same_page && own.carries(&wanted.query) && wanted.carries(&own.query)
            }
            // An expected path may lack its site, and even its first slash.
            (UrlRule::Contained, Rules::Strict) => {
                (own.is_within(wanted.base) || own.is_within(&format!("/{}", wanted.base)))
                    && own.carries(&wanted.query)
            }
        }
    })
}
