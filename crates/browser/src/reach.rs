//! Which addresses an episode's browser may reach.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use coact_base::words::listed;
use url::Url;

/// The proxy for everything out of reach. It never resolves, so such requests fail without a packet sent.
pub(super) const NOWHERE: &str = "refused.invalid";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reach {
    sites: Vec<Host>,
    allowed: Vec<Host>,
    html_only: bool,
}

/// A host, or `*.domain` for all below it, on one port or on any.
#[derive(Debug, Clone, PartialEq)]
struct Host {
    name: String,
    port: Option<u16>,
}

impl Reach {
    /// `allowed` holds hosts, with or without a scheme and port.
    pub fn new<'a>(sites: impl IntoIterator<Item = &'a str>, allowed: &[String]) -> Self {
        let allowed = allowed.iter().filter_map(|entry| Host::parse(entry)).collect();
        Self { sites: sites.into_iter().filter_map(Host::parse).collect(), allowed, html_only: false }
    }

    /// Of the sites, a tab may then open only `/` and `*.html`. Their pages' own requests still reach every route.
    pub fn keep_to_html_pages(&mut self) {
        self.html_only = true;
    }

    pub(super) fn is_site(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.sites.iter().any(|host| host.serves(&url)))
    }

    pub fn allows(&self, url: &str) -> bool {
        let is_allowed = |parsed: Url| match self.is_site(url) {
            true => !self.html_only || parsed.path() == "/" || parsed.path().ends_with(".html"),
            false => self.allowed.iter().any(|host| host.serves(&parsed)),
        };
        url == "about:blank" || Url::parse(url).is_ok_and(is_allowed)
    }

    pub(super) fn has_host_of(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.sites.iter().chain(&self.allowed).any(|host| host.serves(&url)))
    }

    /// The host of a request that is out of reach, as `allow` would name it.
    pub(super) fn blocked_host(&self, url: &str) -> Option<String> {
        let url = Url::parse(&url.strip_prefix("ws").map_or(url.to_owned(), |rest| format!("http{rest}"))).ok()?;
        let is_blocked = url.scheme().starts_with("http") && !self.has_host_of(url.as_str());
        let host = url.host_str().filter(|_| is_blocked)?;
        Some(url.port().map_or(host.to_owned(), |port| format!("{host}:{port}")))
    }

    /// Chromium's list of the addresses that skip the proxy. Loopback would skip it unasked.
    pub(super) fn proxy_bypass(&self) -> String {
        let rules = self.sites.iter().chain(&self.allowed).map(|host| match host.port {
            Some(port) => format!(";{}:{port}", host.name),
            None => format!(";{}", host.name),
        });
        format!("<-loopback>{}", rules.collect::<String>())
    }
}

impl Host {
    fn parse(entry: &str) -> Option<Self> {
        let has_scheme = entry.contains("://");
        // An unknown scheme has no default port that would hide an explicit one.
        let url = Url::parse(&if has_scheme { entry.to_owned() } else { format!("host://{entry}") }).ok()?;
        Some(Self { name: url.host_str()?.to_lowercase(), port: url.port_or_known_default() })
    }

    fn serves(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let same_host = self.name.strip_prefix('*').map_or(host == self.name, |suffix| host.ends_with(suffix));
        matches!(url.scheme(), "http" | "https")
            && same_host
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

/// Names the hosts that were refused most, and the setting that admits them.
pub fn describe_blocked(blocked: &BTreeMap<String, u32>) -> Option<String> {
    let mut hosts: Vec<(&String, &u32)> = blocked.iter().collect();
    hosts.sort_by_key(|(_, requests)| Reverse(**requests));
    let (first, _) = hosts.first()?;
    let named = listed(hosts.iter().map(|(host, count)| format!("{host} ({count})")));
    Some(format!(
        "requests to other hosts were blocked: {named}. If the pages need one, pass `--allow {first}`, or add it to \
         `allow` under [browser]"
    ))
}
