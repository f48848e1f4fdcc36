//! All that is particular to WebArena's sites and its task file, for every benchmark that is built on them.

mod labels;
mod needs;
pub(crate) mod shop;

use std::sync::LazyLock;

use coact_task::Addresses;
pub(crate) use labels::{is_official, label};
pub(crate) use needs::check_posting_limit;

use crate::site::KnownSites;

/// Where the benchmark's authors ran GitLab, which some expected answers name.
const AUTHORS_HOST: &str = "metis.lti.cs.cmu.edu";
const REAL_REDDIT: &str = "http://www.reddit.com";

pub(crate) static SITES: KnownSites = KnownSites {
    profiles: LazyLock::new(|| toml::from_str(include_str!("sites.toml")).expect("the bundled profiles are valid")),
    images: LazyLock::new(|| toml::from_str(include_str!("images.toml")).expect("the bundled images are valid")),
    needs: needs::of,
};

/// An expected text of a task on `site`, with this episode's hosts for those that its authors wrote.
pub(crate) fn on_own_hosts(expected: &str, site: &str, addresses: &Addresses) -> String {
    let own = addresses.get(site).and_then(|url| url::Url::parse(url).ok());
    let moves = [
        (AUTHORS_HOST, own.as_ref().and_then(url::Url::host_str)),
        (REAL_REDDIT, addresses.get("reddit").map(String::as_str)),
    ];
    moves.into_iter().fold(expected.to_owned(), |text, (old, new)| text.replace(old, new.unwrap_or(old)))
}
