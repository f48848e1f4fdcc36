//! The map's halves of the tasks that span two sites.

use super::{independents, later_branches, open, spoken};
use crate::map::Map;
use crate::map::place::Place;
use crate::suite::{Entry, Fact, Then, button, choose, see, submit};

impl Map {
    pub(crate) fn phone_numbers(&self) -> impl Iterator<Item = Fact> {
        self.about_branches(90, |place| place.phone.clone())
    }

    pub(crate) fn street_addresses(&self) -> impl Iterator<Item = Fact> {
        self.about_branches(91, Place::address)
    }

    fn about_branches(&self, seed: u64, detail: fn(&Place) -> String) -> impl Iterator<Item = Fact> {
        later_branches(&self.city, seed).map(move |(place, first)| Fact {
            subject: spoken(place),
            value: detail(place),
            mistaken: detail(first),
            steps: open(place).then([see(detail(place))]),
        })
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = Entry<'_, Self>> {
        let unsaved = independents(&self.city, 92).filter(|place| self.saved(place).is_none());
        unsaved.zip(self.lists.iter().cycle()).map(|(place, list)| {
            let save = move |label: &str| {
                open(place).then([button("Save"), choose("List", list), submit("textbox", "Label (optional)", label)])
            };
            Entry::new(format!("{} to my \"{list}\" list", spoken(place)), save, |site: &mut Self, label| {
                site.save(place, list, label)
            })
        })
    }
}
