//! Stand-ins for WebArena's sites. Each answers only the paths, forms and redirects that its source shows, and 404 to
//! the rest. They know the shapes of routes, and not which products, posts or projects exist.
//!
//! "The reference" is web-arena-x/webarena, "the tasks" are its `config_files/test.raw.json`, and "the recording" is
//! `tests/assets/network.har` in ServiceNow/webarena-verified.

mod admin;
pub mod classifieds;
mod forum;
mod gitlab;
#[cfg(target_os = "linux")]
pub mod images;
mod read_only;
mod shop;
mod visit;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use tempfile::TempDir;
use visit::{State, Visit};

use super::{Scratch, Server};

/// Nothing for a path that the site lacks.
type Routes = fn(&Visit, &mut State) -> Option<Response>;

pub struct StandIns {
    sites: BTreeMap<&'static str, Site>,
    /// A file in it, named as a site, resets that site.
    signals: TempDir,
}

struct Site {
    url: String,
    state: Arc<Mutex<State>>,
    _server: Server,
}

impl StandIns {
    /// All sites, as their set-up leaves them.
    pub fn start() -> Self {
        let signals = TempDir::new().unwrap();
        let sites: [(_, _, Routes); 10] = [
            ("shopping", "", shop::routes),
            ("shopping_admin", "/admin", admin::routes),
            ("reddit", "", forum::routes),
            ("classifieds", "", classifieds::routes),
            ("gitlab", "", gitlab::routes),
            ("map", "", read_only::map),
            ("tiles", "", read_only::tiles),
            ("routes", "", read_only::routes),
            ("wikipedia", read_only::LANDING, read_only::wikipedia),
            ("homepage", "", read_only::homepage),
        ];
        let sites = sites.map(|(name, path, routes)| (name, Site::start(path, routes, signals.path().join(name))));
        let started = Self { sites: sites.into(), signals };
        let addresses: BTreeMap<_, _> = started.sites.iter().map(|(name, site)| (*name, site.url.clone())).collect();
        addresses.keys().for_each(|name| started.state(name).addresses = addresses.clone());
        started
    }

    /// As `docker run` leaves them: the forum limits posts, and the admin's password has expired.
    pub fn as_shipped() -> Self {
        let sites = Self::start();
        sites.sites.keys().for_each(|name| sites.state(name).is_as_shipped = true);
        sites
    }

    pub fn url(&self, site: &str) -> &str {
        &self.sites[site].url
    }

    /// A folder in which WebArena's variables name these servers, but for the homepage.
    pub fn scratch(&self) -> Scratch {
        let named = ["shopping", "shopping_admin", "reddit", "gitlab", "map", "wikipedia", "classifieds"];
        named.iter().fold(Scratch::new(), |scratch, name| scratch.env(&name.to_uppercase(), self.url(name)))
    }

    /// The flag that admits the hosts of the map's tiles and routes.
    pub fn allow_flag(&self) -> String {
        format!("--allow {},{}", self.url("tiles"), self.url("routes"))
    }

    /// A shell script that resets the site which it is given.
    pub fn reset_script(&self) -> String {
        format!("cd '{}' && : >\"$1\"\n", self.signals.path().display())
    }

    /// The paths that a site has answered, in order.
    pub fn served(&self, site: &str) -> Vec<String> {
        self.state(site).served.clone()
    }

    /// The paths on any site that were answered with 404.
    pub fn missed(&self) -> Vec<String> {
        self.sites.keys().flat_map(|name| self.state(name).missed.clone()).collect()
    }

    fn state(&self, site: &str) -> MutexGuard<'_, State> {
        self.sites[site].state.lock().unwrap()
    }
}

impl Site {
    fn start(path: &str, routes: Routes, reset_signal: PathBuf) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let answer = async move |head: Parts, body: String| {
            let (visit, mut state) = (Visit { head, body }, shared.lock().unwrap());
            if std::fs::remove_file(&reset_signal).is_ok() {
                state.reset();
            }
            let answer = routes(&visit, &mut state).unwrap_or_else(|| visit::not_found("Not found"));
            match (answer.status(), visit.path().to_owned()) {
                (_, path) if path == "/favicon.ico" => {}
                (StatusCode::NOT_FOUND, path) => state.missed.push(path),
                (_, path) => state.served.push(path),
            }
            answer
        };
        let server = Server::start(Router::new().fallback(answer));
        Self { url: format!("{}{path}", server.url), state, _server: server }
    }
}
