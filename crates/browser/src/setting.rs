//! The world that an episode's browser sees.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;

use super::devtools::browser::{Cookie, Permission, SetPermission};
use super::{Aliases, Reach, Storage, Trust, window_size};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Setting {
    pub reach: Reach,
    /// Where the sites really are whose copies all have one address, by its `host:port`.
    pub routes: BTreeMap<String, SocketAddr>,
    pub aliases: Aliases,
    pub cookies: Vec<Cookie>,
    /// What is stored at the start, by origin.
    pub storage: BTreeMap<String, Storage>,
    /// Sent with the requests to an origin, and to no other.
    pub headers: BTreeMap<String, Vec<(String, String)>>,
    pub trusted: Vec<Trust>,
    /// Latitude and longitude.
    pub position: Option<(f64, f64)>,
    /// The width and the height of its window, if they are not the usual ones.
    pub window: Option<[u32; 2]>,
    /// Whether its requests are kept for a HAR file.
    pub is_recorded: bool,
    /// Runs in every page before the page's own scripts.
    pub page_script: Option<String>,
    /// Whether its pages get a clock that can be stopped, in place of the real one.
    pub has_own_clock: bool,
    /// A person has the browser, in a window.
    pub is_for_person: bool,
    /// What the agent may upload, by name.
    pub files: BTreeMap<String, PathBuf>,
}

impl Setting {
    pub(crate) fn window_size(&self) -> [f64; 2] {
        window_size(self.window)
    }

    /// What its pages may do that a person would be asked about.
    pub(crate) fn permissions(&self) -> impl Iterator<Item = SetPermission> {
        let names = ["clipboard-read", "clipboard-write"].into_iter().chain(self.position.map(|_| "geolocation"));
        names.map(|name| SetPermission { permission: Permission { name }, setting: "granted" })
    }
}
