//! A map of an invented city: place search, nearby places, routes, saved places and map notes.

mod city;
mod drawing;
mod generate;
mod names;
mod pages;
mod place;
mod routing;
mod state;
mod streets;
mod tasks;

use std::collections::BTreeSet;

use axum::Router;

use super::kit::{Account, Live};
use super::{Site, Suite};
pub(super) use state::Map;

const ACCOUNT: Account = Account { username: "teal-heron", password: "compass-rose" };

impl Site for Map {
    const NAME: &'static str = "map";
    const BRAND: &'static str = "Pathlark";
    const STYLE: &'static str = include_str!("style.css");
    const SCRIPT: &'static str = include_str!("script.js");
    const ACCOUNT: Option<Account> = Some(ACCOUNT);
    const FIRST_ID: u64 = 5000;

    fn generate() -> Self {
        generate::site()
    }

    fn routes() -> Router<Live<Self>> {
        pages::routes()
    }

    fn is_public(path: &str) -> bool {
        !path.starts_with("/saved") && !path.ends_with("/note")
    }

    fn facts(&self) -> BTreeSet<String> {
        let mut facts = BTreeSet::new();
        // Posting the same thing twice is a different result from posting it once.
        let mut record = |mut fact: String| {
            while facts.contains(&fact) {
                fact.push_str(" (again)");
            }
            facts.insert(fact);
        };
        record(format!("home is {}", self.home));
        for list in &self.lists {
            record(format!("list {list}"));
        }
        for saved in &self.saved {
            record(format!("{} is saved in {} with label [{}]", saved.place, saved.list, saved.label));
        }
        for note in &self.notes {
            let subject = format!("note on {} by {} [{}]", note.place, note.author, note.text);
            record(format!("{subject} is {}", note.status));
            for comment in &note.comments {
                record(format!("{subject} has a comment by {} [{}]", comment.author, comment.text));
            }
        }
        facts
    }

    fn add_tasks(suite: &mut Suite<'_, Self>) {
        tasks::add(suite);
    }
}
