//! Makes the copies of a site from its table: their addresses, resets and checks of readiness.

use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use url::Url;

use super::{ReplicaConfig, SiteConfig};
use crate::site::access::Access;
use crate::site::replica::Replica;
use crate::site::reset::{Readiness, Reset, Trigger};
use crate::site::{on_site, webarena};

const DEFAULT_RESET_SECONDS: u32 = 1800;

impl SiteConfig {
    pub(crate) fn into_replicas(self, site: &str, http: &Access) -> Result<Vec<Replica>> {
        let first = self.url.as_deref().map(|url| self.first_at(url));
        let mut replicas: Vec<Replica> = Vec::new();
        for config in first.iter().chain(&self.replicas) {
            let url = address(site, &config.url)?;
            if replicas.iter().any(|replica| replica.url == url) {
                return Err(Error::new(
                    format!("the site {site} lists {url} twice"),
                    "give each replica its own address",
                ));
            }
            replicas.push(self.replica(site, config, url, http)?);
        }
        Ok(replicas)
    }

    /// The copy that `start` serves at this address.
    pub(crate) fn started_at(&self, site: &str, url: &str, http: &Access) -> Result<Replica> {
        // A name such as `map` says nothing about a site that the user starts.
        let config = Self { read_only: self.read_only.or(Some(false)), ..self.clone() };
        config.replica(site, &self.first_at(url), url.to_owned(), http)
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

    fn replica(&self, site: &str, config: &ReplicaConfig, url: String, http: &Access) -> Result<Replica> {
        let ready = self.readiness_at(&url, config.ready_url.as_deref());
        let timeout = Duration::from_secs(self.reset_timeout_seconds.unwrap_or(DEFAULT_RESET_SECONDS).into());
        let reset = self.trigger(config, &url).map(|trigger| Reset { trigger, ready, timeout });
        let read_only =
            self.read_only.unwrap_or(webarena::is_read_only(site) && reset.is_none() && self.login.is_none());
        let mut access = http.with_headers(&url, self.all_headers(site)?);
        if self.ca_file.is_some() || self.accept_any_certificate {
            access = access.trusting(self.ca_file.as_ref().map(|file| self.folder.join(file)).as_deref())?;
        }
        let mut replica = Replica::new(site, url, self.login(site)?, reset, read_only, access);
        replica.start_statuses.clone_from(&self.start_statuses);
        Ok(replica)
    }

    fn trigger(&self, replica: &ReplicaConfig, url: &str) -> Option<Trigger> {
        let command = |line: &CommandLine| Trigger::Command { line: line.clone(), folder: self.folder.clone() };
        // A site's own reset address would reset the first copy, so only a path carries over to the others.
        let shared_path = self.reset_url.as_ref().filter(|page| page.starts_with('/'));
        let request = |page: &String| Trigger::Request { method: self.reset_method, address: on_site(url, page) };
        let own = replica.reset.as_ref().map(command).or(replica.reset_url.as_ref().map(request));
        own.or(self.reset.as_ref().map(command)).or(shared_path.map(request))
    }
}

/// A site's address as the browser will write it, without a trailing slash.
fn address(site: &str, written: &str) -> Result<String> {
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
