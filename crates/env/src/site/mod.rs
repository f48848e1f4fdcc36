//! One site: its address or what starts it, its login and its reset.

mod access;
mod certificate;
mod claim;
mod config;
mod homepage;
mod known;
mod listing;
mod login;
mod owned;
mod profile;
mod replica;
mod reset;

pub use access::Access;
use async_trait::async_trait;
pub use claim::Claims;
use coact_base::error::Result;
use coact_base::loopback::Server;
use coact_browser::Cookie;
use coact_practice::PracticeSite;
use coact_task::Task;
pub use config::{ImageSet, SiteConfig, SiteConfigs, SiteTerms};
pub use homepage::Homepage;
pub use known::KnownSites;
pub(crate) use listing::addresses_of;
pub use listing::{Account, ListedSite};
pub(crate) use login::SignedIn;
pub use owned::{Demand, Launch};
pub(crate) use owned::{Pool, Porter, Taken, shared_replica};
pub(crate) use replica::{Admission, Need};
pub use replica::{Replica, SiteUse};
pub use reset::ResetPolicy;
use url::Url;

/// A benchmark that brings its own sites, so that the config has no say in them.
#[async_trait]
pub trait Host: Sync {
    /// Refuses a task on sites that it does not have.
    fn check(&self, _task: &Task) -> Result<()> {
        Ok(())
    }

    /// Whether its pages are files that store nothing, so that one server and one tab can serve many episodes.
    fn keeps_no_state(&self) -> bool {
        false
    }

    async fn site(&self, task: &Task, name: &str) -> Result<OwnSite>;
}

/// A site that an episode has to itself.
pub enum OwnSite {
    /// A fresh copy in this process, with the cookie that logs in to it.
    Served {
        server: Server,
        login: Option<Cookie>,
    },
    Started(Box<Launch>),
}

/// What signing in to a practice site would set.
pub fn session_cookie(site: &PracticeSite) -> Cookie {
    let ((name, value), address) = (site.session_cookie(), site.address());
    let (domain, source_port) = (address.ip().to_string(), address.port().into());
    Cookie { name, value: value.to_owned(), domain, path: "/".to_owned(), secure: false, http_only: true, source_port }
}

pub(crate) fn redirect_target(response: &reqwest::Response) -> Option<Url> {
    response.url().join(response.headers().get(reqwest::header::LOCATION)?.to_str().ok()?).ok()
}

/// A full address as it is, or a path on the site.
fn on_site(site_url: &str, page: &str) -> String {
    match page {
        "" => site_url.to_owned(),
        _ if page.contains("://") => page.to_owned(),
        _ => format!("{site_url}/{}", page.trim_start_matches('/')),
    }
}
