//! The part of the site that never changes, and the questions that it answers.

use std::sync::Arc;

use super::names::CITY;
use super::place::{Category, Place};
use super::routing::{Mode, Network, Route};
use super::streets::Streets;
use crate::common::{matches_search, matches_unfinished, words};

pub(super) struct City {
    pub(super) streets: Streets,
    /// By name, then district.
    pub(super) places: Vec<Arc<Place>>,
    car: Network,
    bike: Network,
    foot: Network,
}

impl City {
    pub(super) fn new(streets: Streets, mut places: Vec<Arc<Place>>) -> Self {
        places.sort_by_key(|place| (place.name, place.district.name));
        let [car, bike, foot] = [Mode::Car, Mode::Bike, Mode::Foot].map(|mode| Network::new(&streets, mode));
        Self { streets, places, car, bike, foot }
    }

    pub(super) fn place(&self, id: usize) -> Option<&Arc<Place>> {
        self.places.iter().find(|place| place.id == id)
    }

    pub(super) fn route(&self, from: &Place, to: &Place, mode: Mode) -> Option<Route> {
        let network = match mode {
            Mode::Car => &self.car,
            Mode::Bike => &self.bike,
            Mode::Foot => &self.foot,
        };
        network.route(from.node, to.node)
    }

    /// The places that have each word of the query in their name, category, address or district.
    /// An empty query finds all, and one without a word finds none.
    pub(super) fn search(&self, query: &str) -> Vec<&Arc<Place>> {
        self.find(query, matches_search)
    }

    /// The same, for a query whose words may be cut short.
    pub(super) fn suggestions(&self, query: &str) -> Vec<&Arc<Place>> {
        self.find(query, matches_unfinished)
    }

    fn find(&self, query: &str, matches: fn(&str, &str) -> bool) -> Vec<&Arc<Place>> {
        let mut wanted = keywords(query);
        if wanted.is_empty() && !query.is_empty() {
            return Vec::new();
        }
        if !wanted.iter().all(|word| is_filler(word)) {
            wanted.retain(|word| !is_filler(word));
        }
        let wanted = wanted.join(" ");
        let is_found = |place: &&Arc<Place>| {
            let (one, many) = (place.category.singular(), place.category.plural());
            matches(&format!("{place} {one} {many} {} {CITY}", place.address()), &wanted)
        };
        self.places.iter().filter(is_found).collect()
    }

    /// What a visitor may mean by `text`: the places of just that name, or else all that it suggests.
    pub(super) fn candidates(&self, text: &str) -> Vec<&Arc<Place>> {
        let wanted = keywords(text);
        if wanted.is_empty() {
            return Vec::new();
        }
        let is_exact = |place: &&Arc<Place>| keywords(place.name) == wanted || keywords(&place.to_string()) == wanted;
        let exact: Vec<_> = self.places.iter().filter(is_exact).collect();
        if exact.is_empty() { self.suggestions(text) } else { exact }
    }

    /// The only candidate, if `text` has its whole name or address. Anything less is for the visitor to confirm.
    pub(super) fn named(&self, text: &str) -> Option<&Arc<Place>> {
        let [place] = self.candidates(text)[..] else { return None };
        let given = keywords(text);
        let is_given = |name: &str| keywords(name).iter().all(|word| is_filler(word) || given.contains(word));
        (is_given(place.name) || is_given(&place.address())).then_some(place)
    }

    /// The other places of a category with their straight-line distances in metres, nearest first.
    pub(super) fn nearby(&self, centre: &Place, category: Category) -> Vec<(&Arc<Place>, i64)> {
        let others = self.places.iter().filter(|place| place.category == category && place.id != centre.id);
        let mut found: Vec<_> = others.map(|place| (place, centre.point.metres_to(place.point))).collect();
        found.sort_by_key(|&(_, metres)| metres);
        found
    }
}

fn is_filler(word: &str) -> bool {
    matches!(word, "the" | "in" | "on" | "at" | "branch" | "branches")
}

/// In lower case, and with "café" spelt as the map spells it.
fn keywords(text: &str) -> Vec<String> {
    words(text).map(|word| word.to_lowercase().replace('é', "e")).collect()
}
