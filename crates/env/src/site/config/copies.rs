//! Makes the copies of a site from its table: their addresses, resets and checks of readiness.

use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use url::Url;

use super::{ReplicaConfig, SiteConfig};
use crate::site::access::Access;
use crate::site::on_site;
use crate::site::reset::{Readiness, Reset, Trigger};

const DEFAULT_RESET_SECONDS: u32 = 1800;

/// Where one copy of a site is.
pub(in crate::site) struct Location {
    pub(in crate::site) url: String,
    pub(in crate::site) reset: Option<Reset>,
    pub(in crate::site) http: Access,
}

impl SiteConfig {
    pub(in crate::site) fn copies(&self, site: &str) -> Result<Vec<Location>> {
        let (first, http) = (self.url.as_deref().map(|url| self.first_at(url)), Access::plain()?);
        let mut copies: Vec<Location> = Vec::new();
        for config in first.iter().chain(&self.replicas) {
            let url = address(site, &config.url)?;
            if copies.iter().any(|copy| copy.url == url) {
                let cause = format!("the site {site} lists {url} twice");
                return Err(Error::new(cause, "give each replica its own address"));
            }
            copies.push(self.copy(site, config, url, &http)?);
        }
        Ok(copies)
    }

    /// A copy that `coact` has started.
    pub(in crate::site) fn started_at(&self, site: &str, url: &str, http: &Access) -> Result<Location> {
        self.copy(site, &self.first_at(url), url.to_owned(), http)
    }

    /// Those that are valid.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = String> {
        self.url.iter().chain(self.replicas.iter().map(|replica| &replica.url)).filter_map(|url| address("", url).ok())
    }

    pub(crate) fn readiness(&self, url: &str) -> Readiness {
        self.readiness_at(url, self.ready_url.as_deref())
    }

    fn readiness_at(&self, url: &str, page: Option<&str>) -> Readiness {
        Readiness { url: page.map(|page| on_site(url, page)), text: self.ready_text.clone() }
    }

    fn first_at(&self, url: &str) -> ReplicaConfig {
        let (reset_url, ready_url) = (self.reset_url.clone(), self.ready_url.clone());
        ReplicaConfig { url: url.to_owned(), reset: None, reset_url, ready_url }
    }

    fn copy(&self, site: &str, config: &ReplicaConfig, url: String, http: &Access) -> Result<Location> {
        let ready = self.readiness_at(&url, config.ready_url.as_deref());
        let timeout = Duration::from_secs(self.reset_timeout_seconds.unwrap_or(DEFAULT_RESET_SECONDS).into());
        let reset = self.trigger(config, &url).filter(|_| !self.is_never_reset()).map(|trigger| Reset {
            trigger,
            ready,
            timeout,
        });
        let mut access = http.with_headers(&url, self.all_headers(site)?);
        if !self.is_in_containers() && (self.ca_file.is_some() || self.accept_any_certificate) {
            access = access.trusting(self.ca_file.as_ref().map(|file| self.folder.join(file)).as_deref())?;
        }
        Ok(Location { url, reset, http: access })
    }

    fn trigger(&self, replica: &ReplicaConfig, url: &str) -> Option<Trigger> {
        let command = |line: &CommandLine| Trigger::Command {
            line: line.clone(),
            folder: self.folder.clone(),
            withheld: self.withheld.clone(),
        };
        // A site's own reset address would reset the first copy, so only a path carries over to the others.
        let shared_path = self.reset_url.as_ref().filter(|page| page.starts_with('/'));
        let request = |page: &String| Trigger::Request { method: self.reset_method, address: on_site(url, page) };
        let own = replica.reset.as_ref().map(command).or(replica.reset_url.as_ref().map(request));
        let usual = self.token_reset().map(|reset| Trigger::Token { reset, address: on_site(url, &reset.path) });
        own.or(self.reset.as_ref().map(command)).or(shared_path.map(request)).or(usual)
    }
}

/// A site's address as the browser will write it, without a trailing slash.
pub(super) fn address(site: &str, written: &str) -> Result<String> {
    let written = written.trim();
    let url = Url::parse(&if written.contains("://") { written.to_owned() } else { format!("http://{written}") });
    match url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none()) {
        Some(url) => Ok(url.as_str().trim_end_matches('/').to_owned()),
        None => Err(Error::new(
            format!("the address of the site {site} is not a plain http or https address"),
            "write it as http://localhost:8023, with no password in it",
        )),
    }
}
