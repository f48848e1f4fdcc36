//! All that is particular to WebArena's sites and its task file, for every benchmark that is built on them.

mod labels;
mod needs;
pub(crate) mod shop;

use std::sync::LazyLock;

pub(crate) use labels::{is_official, label};
pub(crate) use needs::check_posting_limit;

use crate::site::KnownSites;

pub(crate) static SITES: KnownSites = KnownSites {
    profiles: LazyLock::new(|| toml::from_str(include_str!("sites.toml")).expect("the bundled profiles are valid")),
    needs: needs::of,
};
