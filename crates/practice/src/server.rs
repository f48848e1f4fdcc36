//! Serves a fresh copy of a site's state on a loopback port of its own.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use coact_base::error::{Error, Result};
use coact_base::loopback::Server;
use coact_task::Task;
use maud::html;

use super::changes::{CHANGES_PATH, changes};
use super::common::{self, Account, Live, login};
use super::suite::Suite;
use super::{SITES, Site};

/// A [`Site`] with its type erased.
pub(super) trait Bundled: Send + Sync {
    fn name(&self) -> &'static str;
    fn account(&self) -> Option<Account>;
    fn fresh_copy(&self) -> Router;
    fn tasks(&self) -> Vec<Task>;
}

/// A site's generated state, made on first use.
pub(super) struct Seeded<S>(OnceLock<Arc<S>>);

impl<S: Site> Seeded<S> {
    pub(super) const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub(super) fn state(&self) -> &Arc<S> {
        self.0.get_or_init(|| Arc::new(S::generate()))
    }
}

impl<S: Site> Bundled for Seeded<S> {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn account(&self) -> Option<Account> {
        S::ACCOUNT
    }

    fn fresh_copy(&self) -> Router {
        let generated = Arc::clone(self.state());
        let live = Live::new(S::clone(&generated));
        let list_changes = async move |State(live): State<Live<S>>| {
            let changed = changes(&generated.facts(), &live.lock().facts());
            html! { title { "Changes" } pre #changes { (changed) } }
        };
        let style =
            async || ([(header::CONTENT_TYPE, "text/css; charset=utf-8")], [common::BASE_STYLE, S::STYLE].concat());
        let script = async || {
            ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], [common::BASE_SCRIPT, S::SCRIPT].concat())
        };
        login::guard(S::routes())
            .route(CHANGES_PATH, get(list_changes))
            .route("/-/style.css", get(style))
            .route("/-/script.js", get(script))
            .fallback(async || common::NotFound)
            .layer(map_response(forbid_caching))
            .with_state(live)
    }

    fn tasks(&self) -> Vec<Task> {
        Suite::of(self.state().as_ref())
    }
}

/// Going back shows a stored page however old it is, unless it was never stored.
async fn forbid_caching(mut response: Response) -> Response {
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// A running copy of one practice site. It stops when dropped.
#[derive(Debug)]
pub struct PracticeSite {
    name: &'static str,
    account: Option<Account>,
    server: Server,
}

impl PracticeSite {
    /// The names of the bundled sites.
    pub fn names() -> Vec<&'static str> {
        SITES.iter().map(|site| site.name()).collect()
    }

    /// Serves a fresh copy of the named site on loopback. Port 0 takes any free port.
    pub async fn start(name: &str, port: u16) -> Result<Self> {
        let site = SITES.iter().find(|site| site.name() == name).ok_or_else(|| {
            Error::new(
                format!("there is no practice site called `{name}`"),
                format!("use {}", Self::names().join(", ")),
            )
        })?;
        Ok(Self {
            name: site.name(),
            account: site.account(),
            server: Server::start(name, site.fresh_copy(), port).await?,
        })
    }

    /// Its address, without a trailing slash.
    pub fn url(&self) -> String {
        self.server.url()
    }

    #[doc(hidden)]
    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    #[doc(hidden)]
    pub fn into_server(self) -> Server {
        self.server
    }

    /// The user name and password that sign in, if the site has accounts.
    pub fn credentials(&self) -> Option<(&str, &str)> {
        self.account.map(|account| (account.username, account.password))
    }

    /// The name and value of the cookie that signing in would set.
    #[doc(hidden)]
    pub fn session_cookie(&self) -> (String, &'static str) {
        (login::cookie_name(self.name), login::SESSION)
    }
}
