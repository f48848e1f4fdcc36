//! Where on a page a fact was read, and whether it still stands there.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use coact_base::files::plain;
use coact_browser::{Element, Observation};
use regex::Regex;
use serde_json::Value;

use super::phrase::Phrase;

/// The lines before a fact that tell its place from similar ones.
const CONTEXT_LINES: usize = 2;
/// In a removed item's place there may be a notice, such as "The list is empty". More is another screen.
const MAX_NOTICE_LINES: usize = 3;

/// One line of a page that showed a fact, or a part of one.
pub(super) struct Sighting {
    page: Arc<Observation>,
    place: usize,
    fact: Phrase,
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

/// The places of the lines that have this one's role and name.
fn places_of<'a>(line: &'a Element, page: &'a Observation) -> impl Iterator<Item = usize> {
    (0..page.elements.len()).filter(|at| page.elements[*at].role == line.role && page.elements[*at].name == line.name)
}

/// The items of a list that is written as text. Nothing if it is none.
fn items_of(text: &str) -> Option<Vec<Value>> {
    // The strongest mark first, as an item may hold a weaker one. A comma between two digits is part of a number.
    static MARKS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r"[;\n|]", r"(?<last>\D),|,(?<next>\D)", r"\band\s"].map(|mark| Regex::new(mark).expect("valid pattern"))
    });
    let parted = MARKS.iter().find(|mark| mark.is_match(text))?.replace_all(text, "$last\n$next");
    Some(parted.lines().map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect())
}

impl Sighting {
    /// Those that show a fact, or each item of a list, in these views of a page. An error is the text that none shows.
    pub(super) fn all(fact: &Value, views: &[Arc<Observation>]) -> Result<Vec<Self>, String> {
        let text = plain(fact);
        let items = match fact {
            Value::Array(items) => Some(items.clone()),
            Value::Object(fields) => Some(fields.values().cloned().collect()),
            _ => match Self::of_text(&text, views) {
                Some(found) => return Ok(found),
                None => serde_json::from_str(&text).ok().or_else(|| items_of(&text)),
            },
        };
        let items = items.filter(|items| !items.is_empty()).ok_or(text)?;
        let found: Result<Vec<_>, _> = items.iter().map(|item| Self::all(item, views)).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    /// In the latest view that shows it, unless a later one shows it changed.
    fn of_text(text: &str, views: &[Arc<Observation>]) -> Option<Vec<Self>> {
        let phrase = Phrase::new(text)?;
        let parts_in = |page: &Observation| phrase.find_in_lines(&Vec::from_iter(page.elements.iter().map(text_of)));
        let (view, parts) = views.iter().enumerate().rev().find_map(|(view, page)| Some((view, parts_in(page)?)))?;
        let found = Vec::from_iter(parts.into_iter().filter_map(|(place, part)| Self::at(&views[view], place, part)));
        let stands = |sighting: &Self| views[view + 1..].iter().all(|later| sighting.change_on(later).is_none());
        found.iter().all(stands).then_some(found)
    }

    fn at(page: &Arc<Observation>, place: usize, part: Range<usize>) -> Option<Self> {
        let line = text_of(&page.elements[place]);
        let around = (line[..part.start].to_owned(), line[part.end..].to_owned());
        let is_labelled = [&around.0, &around.1].iter().any(|text| text.contains(char::is_alphabetic));
        let mut sighting =
            Self { page: Arc::clone(page), place, fact: Phrase::new(&line[part])?, around, context: None };
        if !is_labelled || sighting.places_on(page).count() > 1 {
            sighting.context = Some(context_at(page, place));
        }
        Some(sighting)
    }

    /// What has become of it, if its place is in view and no longer shows it. To scroll away changes nothing.
    pub(super) fn change_on(&self, page: &Observation) -> Option<String> {
        if page.url != self.page.url {
            return None;
        }
        let lines: Vec<String> = self.places_on(page).collect();
        if lines.iter().any(|line| self.fact.find(line).is_some()) {
            return None;
        }
        match lines.first() {
            Some(line) => Some(format!("now reads {line:?}")),
            None => self.is_removed_on(page).then(|| format!("no longer shows {:?}", self.element().name)),
        }
    }

    fn element(&self) -> &Element {
        &self.page.elements[self.place]
    }

    fn places_on(&self, page: &Observation) -> impl Iterator<Item = String> {
        let is_same_place = move |(place, element): &(usize, &Element)| {
            element.role == self.element().role
                && self.context.as_ref().is_none_or(|context| *context == context_at(page, *place))
        };
        let lines = page.elements.iter().enumerate().filter(is_same_place).map(|(_, element)| text_of(element));
        lines.filter(|line| line.starts_with(&self.around.0) && line.ends_with(&self.around.1))
    }

    fn is_removed_on(&self, page: &Observation) -> bool {
        let (own, then) = (self.element(), &*self.page);
        let is_gone = places_of(own, page).count() < places_of(own, then).count();
        // A field is emptied when its form is sent, and a dialog or another tab only hides what was there.
        if !is_gone || own.editable || !page.has_same_parts_open(then) {
            return false;
        }
        let Some(gap) = self.gap_on(page) else { return false };
        let new = Vec::from_iter(gap.iter().filter(|line| places_of(line, then).next().is_none()));
        let is_reworded = |line: &Element| {
            line.role == own.role && self.fact.find(&line.name).is_some_and(|at| at.start == self.around.0.len())
        };
        new.len() <= MAX_NOTICE_LINES && !new.into_iter().any(|line| line.editable || is_reworded(line))
    }

    /// The lines between its nearest neighbours that are left. Nothing if its place may be out of view.
    fn gap_on<'a>(&self, page: &'a Observation) -> Option<&'a [Element]> {
        let then = &*self.page;
        // Its place now, and how far it has moved down.
        let neighbour = |line: &Element| {
            let [was, now] = [then, page].map(|view| Vec::from_iter(places_of(line, view)));
            let ([_], &[place]) = (&was[..], &now[..]) else { return None };
            Some((place, page.elements[place].bounds?[1] - line.bounds?[1]))
        };
        let before = then.elements[..self.place].iter().rev().find_map(neighbour);
        let after = then.elements[self.place + 1..].iter().find_map(neighbour);
        let is_in_view = match page.has_scrolled(then) {
            // What has not moved is fixed, or outside the pane.
            true => [before, after].iter().all(|found| found.is_some_and(|(_, moved)| moved != 0.0)),
            // New lines above may have pushed it over the window's edge.
            false => after.is_some() || before.is_none_or(|(_, moved)| moved <= 0.0),
        };
        let gap = before.map_or(0, |(place, _)| place + 1)..after.map_or(page.elements.len(), |(place, _)| place);
        page.elements.get(gap).filter(|_| is_in_view)
    }
}
