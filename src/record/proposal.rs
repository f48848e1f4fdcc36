//! Proposes a task's check, from the answer, the last address and what has changed on the last page.

use std::sync::LazyLock;

use coact_base::secrets::Secrets;
use coact_env::Episode;
use indexmap::IndexMap;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

const MAX_OWN_FACTS: usize = 6;
const MIN_FACT_CHARS: usize = 3;
const MAX_FACT_CHARS: usize = 200;

/// What a check could read on a page, by its locator.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub(super) url: String,
    texts: IndexMap<String, String>,
    fields: IndexMap<String, String>,
}

/// Four readings of one address.
pub(super) struct Findings<'a> {
    /// As the person left it.
    pub(super) last: Reading,
    /// As the solution left it.
    pub(super) repeated: Reading,
    /// That, loaded again.
    pub(super) reloaded: Reading,
    /// On a clean site.
    pub(super) untouched: Reading,
    pub(super) typed: Vec<String>,
    /// The first page's address.
    pub(super) start: String,
    /// The last page's, as a task writes it.
    pub(super) address: String,
    pub(super) secrets: &'a Secrets,
}

/// A locator, and what is said of it.
#[derive(PartialEq)]
enum Fact<'a> {
    Shows(&'a str, &'a str),
    Lacks(&'a str, &'a str),
    Holds(&'a str, &'a str),
}

impl Reading {
    pub(super) async fn of(episode: &Episode) -> Option<Self> {
        let read = episode.session().glimpse(include_str!("read_page.js")).await?;
        let reading: Self = serde_json::from_value(read).ok()?;
        Some(Self { url: episode.aliases().hide(&reading.url), ..reading })
    }

    /// Leaves out of its address the parameters that another visit has not, such as a token.
    pub(super) fn agree_on_address(&mut self, other: &Self) {
        let (Ok(mut own), Ok(other)) = (Url::parse(&self.url), Url::parse(&other.url)) else { return };
        let pairs = |url: &Url| Vec::from_iter(url.query().unwrap_or_default().split('&').map(str::to_owned));
        let shared = Vec::from_iter(pairs(&own).into_iter().filter(|pair| pairs(&other).contains(pair))).join("&");
        if own.path() == other.path() {
            own.set_query(Some(&*shared).filter(|query| !query.is_empty()));
            self.url = own.into();
        }
    }

    /// The longest first, as it is least likely to be there by chance.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self
            .texts
            .iter()
            .flat_map(|(locator, text)| text.split(['\n', '\t']).map(move |line| (&**locator, line.trim())));
        let mut lines = Vec::from_iter(all);
        lines.sort_by_key(|(_, line)| std::cmp::Reverse(line.len()));
        lines.into_iter()
    }
}

impl Fact<'_> {
    fn is_true_of(&self, page: &Reading) -> bool {
        let shows = |locator: &str, words: &str| {
            page.texts.get(locator).map(|text| text.to_lowercase().contains(&words.to_lowercase()))
        };
        match *self {
            Self::Shows(locator, words) => shows(locator, words) == Some(true),
            Self::Lacks(locator, words) => shows(locator, words) == Some(false),
            Self::Holds(locator, value) => {
                page.fields.get(locator).is_some_and(|own| own.trim().eq_ignore_ascii_case(value))
            }
        }
    }

    /// No password, and no time or address, which another day or another copy of the site would show otherwise.
    fn is_steady(&self, secrets: &Secrets) -> bool {
        static PASSING: LazyLock<Regex> = LazyLock::new(|| {
            let this_year = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).year();
            Regex::new(&format!(r"[0-9]:[0-9]{{2}}|{this_year}| ago|just now|://|Made-up-password|\|OR\|"))
                .expect("valid pattern")
        });
        let (Self::Shows(_, words) | Self::Lacks(_, words) | Self::Holds(_, words)) = *self;
        let least = if matches!(self, Self::Holds(..)) { 0 } else { MIN_FACT_CHARS };
        (least..=MAX_FACT_CHARS).contains(&words.chars().count())
            && !PASSING.is_match(words)
            && secrets.hide(words) == words
    }

    fn check(&self, url: &str) -> Value {
        let (locator, wanted) = match *self {
            Self::Shows(locator, words) => (locator.to_owned(), json!({ "must_include": [words] })),
            Self::Lacks(locator, words) => {
                (format!("{locator}.includes({})", json!(words)), json!({ "exact_match": "false" }))
            }
            Self::Holds(locator, value) => (locator.to_owned(), json!({ "exact_match": value })),
        };
        json!({ "url": url, "locator": locator, "required_contents": wanted })
    }
}

impl Findings<'_> {
    /// Nothing if nothing tells the task done from undone.
    pub(super) fn propose(&self, answer: &str) -> Option<Value> {
        let mut eval = if answer.is_empty() { json!({ "eval_types": [] }) } else { of_answer(answer) };
        let mut add = |kind: &str, key: &str, value: Value| {
            eval["eval_types"].as_array_mut().into_iter().for_each(|kinds| kinds.push(json!(kind)));
            eval[key] = value;
        };
        let checks = |facts: Vec<Fact<'_>>, url: &str| {
            Some(Value::from_iter(facts.iter().map(|fact| fact.check(url)))).filter(|_| !facts.is_empty())
        };
        // A lasting change is looked for at its address, wherever the agent ends.
        if let Some(lasting) = checks(self.changes(&self.reloaded), &self.address) {
            add("program_html", "program_html", lasting);
        } else if answer.is_empty() && self.last.url != self.start {
            add("url_match", "reference_url", json!(self.address));
        } else if answer.is_empty() {
            add("program_html", "program_html", checks(self.changes(&self.repeated), "last")?);
        }
        Some(eval)
    }

    /// Those that are still `there`. The person's own words say most.
    fn changes(&self, there: &Reading) -> Vec<Fact<'_>> {
        let is_change = |fact: &Fact<'_>| {
            fact.is_steady(self.secrets) && fact.is_true_of(&self.last) && !fact.is_true_of(&self.untouched)
        };
        let words = self.typed.iter().flat_map(|text| text.lines()).map(str::trim);
        let shown = words.flat_map(|words| self.last.texts.keys().map(move |locator| Fact::Shows(locator, words)));
        let known = self
            .last
            .fields
            .iter()
            .filter(|(locator, value)| self.untouched.fields.contains_key(*locator) || self.typed.contains(value));
        let own = shown.chain(known.map(|(locator, value)| Fact::Holds(locator, value.trim())));
        // Words that the solution has not brought about stay in the check, which then shows it to be wrong.
        let is_kept = |fact: &Fact<'_>| {
            fact.is_true_of(there) || (matches!(fact, Fact::Shows(..)) && !fact.is_true_of(&self.repeated))
        };
        let new = self.last.lines().map(|(locator, line)| Fact::Shows(locator, line));
        let other = new.chain(self.untouched.lines().map(|(locator, line)| Fact::Lacks(locator, line)));
        let facts = first(MAX_OWN_FACTS, own.filter(is_change).filter(is_kept));
        match facts.is_empty() {
            true => first(1, other.filter(is_change).filter(|fact| fact.is_true_of(there))),
            false => facts,
        }
    }
}

pub(super) fn of_answer(answer: &str) -> Value {
    let wanted = if answer.eq_ignore_ascii_case("N/A") {
        json!({ "exact_match": "N/A" })
    } else {
        json!({ "must_include": [answer] })
    };
    json!({ "eval_types": ["string_match"], "reference_answers": wanted })
}

fn first<'a>(most: usize, facts: impl Iterator<Item = Fact<'a>>) -> Vec<Fact<'a>> {
    let mut chosen = Vec::new();
    for fact in facts {
        if chosen.len() < most && !chosen.contains(&fact) {
            chosen.push(fact);
        }
    }
    chosen
}
