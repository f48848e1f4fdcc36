//! The map's tasks, and the cases and steps that they share.

mod lookup;
mod navigation;
mod notes;
mod saving;
mod travel;
mod two_sites;

use std::sync::Arc;

use coact_task::Step;
use rand::seq::SliceRandom;

use super::Map;
use super::city::City;
use super::place::{Category, Place};
use super::routing::Mode;
use crate::common::rng;
use crate::suite::{Suite, Then, choose, fill, hover, link, submit};

pub(super) fn add(suite: &mut Suite<'_, Map>) {
    lookup::add(suite);
    travel::add(suite);
    navigation::add(suite);
    saving::add(suite);
    notes::add(suite);
}

/// The places still in business, in an order of the template's own.
fn places(city: &City, seed: u64) -> impl Iterator<Item = &Arc<Place>> {
    let mut places: Vec<_> = city.places.iter().filter(|place| !place.closed_down).collect();
    places.shuffle(&mut rng(seed));
    places.into_iter()
}

fn independents(city: &City, seed: u64) -> impl Iterator<Item = &Arc<Place>> {
    places(city, seed).filter(|place| !place.is_branch)
}

fn branches_of<'a>(city: &'a City, chain: &str) -> Vec<&'a Arc<Place>> {
    city.places.iter().filter(|place| place.name == chain).collect()
}

/// Branches that a search for their chain does not list first, each with the one that it does.
fn later_branches(city: &City, seed: u64) -> impl Iterator<Item = (&Arc<Place>, &Arc<Place>)> {
    places(city, seed).filter(|place| place.is_branch).filter_map(|place| {
        let first = *branches_of(city, place.name).first()?;
        (first.id != place.id).then_some((place, first))
    })
}

/// Places whose name is part of another's, each with that other.
fn lookalikes(city: &City) -> impl Iterator<Item = (&Arc<Place>, &Arc<Place>)> {
    city.places.iter().filter_map(|place| {
        let is_longer = |other: &&Arc<Place>| {
            other.category == place.category && other.name != place.name && other.name.contains(place.name)
        };
        Some((place, city.places.iter().find(is_longer)?))
    })
}

/// Trips from a place with a name of its own to any place a fair way off, in each mode by turns.
fn trips(city: &City, seed: u64) -> impl Iterator<Item = (&Arc<Place>, &Arc<Place>, Mode)> {
    let pairs = independents(city, seed).zip(places(city, seed + 1000));
    let pairs = pairs.filter(|(from, to)| (900..2400).contains(&from.point.metres_to(to.point)));
    pairs.zip([Mode::Foot, Mode::Car, Mode::Bike].into_iter().cycle()).map(|((from, to), mode)| (from, to, mode))
}

/// The item with the least key, if it beats all the others by `margin`.
fn clear_winner<T>(items: &[T], margin: i64, key: impl Fn(&T) -> i64) -> Option<&T> {
    let best = items.iter().min_by_key(|item| key(item))?;
    (items.iter().filter(|item| key(item) < key(best) + margin).count() == 1).then_some(best)
}

/// How an intent names a place.
fn spoken(place: &Place) -> String {
    if place.is_branch { format!("{} in {}", place.name, place.district.name) } else { place.name.to_owned() }
}

fn search(text: &str) -> Step {
    submit("searchbox", "Search places", text)
}

fn open(place: &Place) -> Vec<Step> {
    vec![search(place.name), link(place)]
}

fn open_by_suggestion(place: &Place) -> Vec<Step> {
    vec![fill("searchbox", "Search places", place.name), link(place)]
}

fn open_nearby(place: &Place, category: Category) -> Vec<Step> {
    open(place).then([hover("button", "Find nearby"), link(category.plural())])
}

fn directions(from: &Place, to: &Place, mode: Mode) -> Vec<Step> {
    // The planner opens set to car.
    let change_mode = (mode != Mode::Car).then(|| choose("Travel by", mode.title()));
    let ends = [fill("textbox", "From", from), submit("textbox", "To", to)];
    [link("Directions")].into_iter().chain(change_mode).chain(ends).collect()
}
