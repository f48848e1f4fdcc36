//! What it takes to reach a site at all: its certificate, its headers and its route, for our own requests and the browser's alike.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use coact_base::door::Door;
use coact_base::error::{Error, Result, with_causes};
use coact_base::sync::locked;
use coact_browser::{Setting, Trust};
use reqwest::{ClientBuilder, Method, RequestBuilder, Response};
use url::Url;

use super::certificate;

const PAGE_TIMEOUT: Duration = Duration::from_secs(60);
/// Half a second, and then twice as long each time: about 30 s in all.
const OUTAGE: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(6);

#[derive(Clone)]
pub struct Access {
    client: reqwest::Client,
    /// Only it gets the headers.
    origin: String,
    headers: Vec<(String, String)>,
    trust: Option<Trust>,
    route: Option<Arc<Route>>,
}

/// Leads from a site's address to one copy of it.
struct Route {
    /// As `host:port`.
    from: String,
    to: Arc<Mutex<SocketAddr>>,
    _door: Door,
}

impl Access {
    /// With the system's certificates, and no headers.
    pub(crate) fn plain() -> Result<Self> {
        Ok(Self {
            client: client(|builder| builder)?,
            origin: String::new(),
            headers: Vec::new(),
            trust: None,
            route: None,
        })
    }

    /// For a site in a container, which is not where it believes itself to be. It leads nowhere yet.
    pub(super) fn routed(url: &str) -> Result<Self> {
        let place = |url: Url| Some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?));
        let from = Url::parse(url).ok().and_then(place).unwrap_or_default();
        let to = Arc::new(Mutex::new(SocketAddr::from(([127, 0, 0, 1], 0))));
        let (own, copy) = (from.clone(), Arc::clone(&to));
        let door = Door::open(move |wanted| (wanted == own).then(|| locked(&copy).to_string()));
        let door = door.map_err(|e| Error::new(e, "raise the limit on open files"))?;
        let proxy = reqwest::Proxy::all(format!("socks5h://{}", door.address)).expect("it is an address");
        // The container is ours, so its certificate has nothing to prove. A kept connection would lead to an old copy.
        let client =
            client(|builder| builder.proxy(proxy).tls_danger_accept_invalid_certs(true).pool_max_idle_per_host(0))?;
        let (origin, route) = (origin_of(url), Some(Arc::new(Route { from, to, _door: door })));
        let trust = url.starts_with("https:").then(|| Trust::AnyAt(origin.clone()));
        Ok(Self { client, origin, headers: Vec::new(), trust, route })
    }

    pub(super) fn lead_to(&self, copy: SocketAddr) {
        self.route.iter().for_each(|route| *locked(&route.to) = copy);
    }

    /// To the copy that the other leads to.
    pub(super) fn follow(&self, other: &Self) {
        other.route.iter().for_each(|route| self.lead_to(*locked(&route.to)));
    }

    /// Where a program that knows no route finds the site's origin, if that is elsewhere.
    pub(crate) fn real_origin(&self) -> Option<(&str, String)> {
        let (scheme, _) = self.origin.split_once(':')?;
        Some((&self.origin, format!("{scheme}://{}", locked(&self.route.as_ref()?.to))))
    }

    pub(super) fn with_headers(&self, url: &str, headers: Vec<(String, String)>) -> Self {
        Self { origin: origin_of(url), headers, ..self.clone() }
    }

    /// With no file, any certificate will do.
    pub(super) fn trusting(self, ca_file: Option<&Path>) -> Result<Self> {
        let (client, trust) = match ca_file.map(certificate::trusting).transpose()? {
            Some(config) => {
                (client(|builder| builder.tls_backend_preconfigured(config.clone())), Trust::Verified(Arc::new(config)))
            }
            None => {
                (client(|builder| builder.tls_danger_accept_invalid_certs(true)), Trust::AnyAt(self.origin.clone()))
            }
        };
        Ok(Self { client: client?, trust: Some(trust), ..self })
    }

    pub(crate) fn get(&self, url: impl AsRef<str>) -> RequestBuilder {
        self.request(Method::GET, url.as_ref())
    }

    pub(crate) fn post(&self, url: impl AsRef<str>) -> RequestBuilder {
        self.request(Method::POST, url.as_ref())
    }

    /// Lets a browser reach the site too.
    pub(crate) fn grant(&self, setting: &mut Setting) {
        setting.trusted.extend(self.trust.clone());
        setting.routes.extend(self.route.iter().map(|route| (route.from.clone(), *locked(&route.to))));
        if !self.headers.is_empty() {
            setting.headers.entry(self.origin.clone()).or_default().extend(self.headers.iter().cloned());
        }
    }

    fn request(&self, method: Method, url: &str) -> RequestBuilder {
        let headers = self.headers.iter().filter(|_| origin_of(url) == self.origin);
        headers.fold(self.client.request(method, url), |request, (name, value)| request.header(name, value))
    }
}

/// Sends a request again, with backoff, while a gateway says that the site is away.
pub(super) async fn outlasting_an_outage(request: impl Fn() -> RequestBuilder) -> reqwest::Result<Response> {
    let send = async || match request().send().await {
        Ok(response) if is_away(&response) => Err(response),
        answer => Ok(answer),
    };
    send.retry(OUTAGE).await.unwrap_or_else(Ok)
}

/// Whether the site answers, now or after a short outage of any kind.
pub(super) async fn comes_back(request: impl Fn() -> RequestBuilder) -> bool {
    let answers = async || request().send().await.ok().filter(|response| !is_away(response)).ok_or(());
    answers.retry(OUTAGE).await.is_ok()
}

fn is_away(response: &Response) -> bool {
    matches!(response.status().as_u16(), 502..=504)
}

pub(super) fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

/// The browser reaches sites directly, so we do; and a redirect is how a site says "logged out".
fn client(change: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<reqwest::Client> {
    let builder = ClientBuilder::new().no_proxy().redirect(reqwest::redirect::Policy::none()).timeout(PAGE_TIMEOUT);
    change(builder).build().map_err(|e| Error::new(with_causes(&e), "install the system's CA certificates"))
}
