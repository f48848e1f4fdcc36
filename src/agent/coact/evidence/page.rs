//! Checks claims against the observed page, and notices when a fact on it has changed.

use std::fmt;
use std::ops::Range;

use coact_browser::{Element, Observation};
use regex::Regex;

use crate::agent::phase::Check;

/// The lines before a fact that tell its place from similar ones.
const CONTEXT_LINES: usize = 2;

impl Check {
    pub(super) fn is_blank(&self) -> bool {
        let (Self::Url(value) | Self::Text(value) | Self::Field(value)) = self;
        value.trim().is_empty()
    }

    pub(super) fn holds_on(&self, page: &Observation) -> bool {
        match self {
            Self::Url(part) => page.url.to_lowercase().contains(&part.trim().to_lowercase()),
            Self::Text(text) => {
                Phrase::new(text).is_some_and(|text| page.elements.iter().any(|e| text.find(&e.name).is_some()))
            }
            Self::Field(text) => {
                page.elements.iter().any(|element| element.value.trim().to_lowercase() == text.trim().to_lowercase())
            }
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(part) => write!(f, "the URL contains {part:?}"),
            Self::Text(text) => write!(f, "the page shows {text:?}"),
            Self::Field(text) => write!(f, "a field holds {text:?}"),
        }
    }
}

/// Text in any letter case and spacing, but not as part of a longer word or number.
struct Phrase(Regex);

impl Phrase {
    fn new(text: &str) -> Option<Self> {
        let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
        let edge = |c: Option<char>, of_number, of_word| match c? {
            c if c.is_ascii_digit() => Some(of_number),
            c if c.is_ascii_alphabetic() => Some(of_word),
            _ => Some(""),
        };
        let before = edge(text.trim().chars().next(), r"(?:^|[^0-9.,]|(?:^|\D)[.,])", r"(?:^|[^a-z])")?;
        let after = edge(text.trim().chars().next_back(), r"(?:$|[^0-9.,]|[.,](?:$|\D))", r"(?:$|[^a-z])")?;
        Regex::new(&format!("(?i){before}({}){after}", words.join(r"\s+"))).ok().map(Self)
    }

    fn find(&self, text: &str) -> Option<Range<usize>> {
        Some(self.0.captures(text)?.get(1)?.range())
    }
}

/// Where on a page a fact was read.
pub(super) struct Sighting {
    url: String,
    fact: Phrase,
    role: String,
    /// The rest of its line, as "Total: " and " with tax".
    around: (String, String),
    /// The lines before it, unless the rest of its line is enough to know it by.
    context: Option<Vec<String>>,
}

fn text_of(element: &Element) -> String {
    if element.value.is_empty() { element.name.clone() } else { format!("{}: {}", element.name, element.value) }
}

fn context_at(page: &Observation, place: usize) -> Vec<String> {
    page.elements[place.saturating_sub(CONTEXT_LINES)..place].iter().map(ToString::to_string).collect()
}

impl Sighting {
    /// Nothing if the page does not show `fact`.
    pub(super) fn of(fact: &str, page: &Observation) -> Option<Self> {
        let fact = Phrase::new(fact)?;
        // The title comes last: it repeats the page, and is always in view.
        let lines = page.elements.iter().enumerate().cycle().skip(1).take(page.elements.len());
        let (place, element, found) =
            lines.into_iter().find_map(|(place, e)| Some((place, e, fact.find(&text_of(e))?)))?;
        let line = text_of(element);
        let around = (line[..found.start].to_owned(), line[found.end..].to_owned());
        let mut sighting = Self { url: page.url.clone(), fact, role: element.role.clone(), around, context: None };
        let is_labelled =
            [&sighting.around.0, &sighting.around.1].iter().any(|text| text.contains(char::is_alphabetic));
        if !is_labelled || sighting.places_on(page).count() > 1 {
            sighting.context = Some(context_at(page, place));
        }
        Some(sighting)
    }

    /// What its place shows now, if that is in view and no longer the fact. A fact that has scrolled away has not changed.
    pub(super) fn replacement_on(&self, page: &Observation) -> Option<String> {
        let lines: Vec<String> = self.places_on(page).collect();
        lines.first().filter(|_| lines.iter().all(|line| self.fact.find(line).is_none())).cloned()
    }

    fn places_on(&self, page: &Observation) -> impl Iterator<Item = String> {
        let is_same_place = move |(place, element): &(usize, &Element)| {
            page.url == self.url
                && element.role == self.role
                && self.context.as_ref().is_none_or(|context| *context == context_at(page, *place))
        };
        let lines = page.elements.iter().enumerate().filter(is_same_place).map(|(_, element)| text_of(element));
        lines.filter(|line| line.starts_with(&self.around.0) && line.ends_with(&self.around.1))
    }
}
