//! Decides on the certificates that Chromium has refused.
//!
//! It can be given no authority for one context, and does not say which certificate it was shown. So we greet the
//! same host ourselves, and let the request go on if we are shown one that a site's settings admit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::ClientConfig;
use tokio_rustls::rustls::pki_types::ServerName;
use url::Url;

/// What an episode's browser accepts beyond the usual certificates.
#[derive(Debug, Clone)]
pub enum Trust {
    /// Those that this verifies, at any host.
    Verified(Arc<ClientConfig>),
    /// Any, at this origin alone.
    AnyAt(String),
}

impl PartialEq for Trust {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Verified(one), Self::Verified(other)) => Arc::ptr_eq(one, other),
            (Self::AnyAt(one), Self::AnyAt(other)) => one == other,
            _ => false,
        }
    }
}

impl Trust {
    async fn admits(&self, origin: &str) -> bool {
        match self {
            Self::Verified(config) => greet(origin, Arc::clone(config)).await.is_some(),
            Self::AnyAt(own) => own == origin,
        }
    }
}

async fn greet(origin: &str, config: Arc<ClientConfig>) -> Option<()> {
    let url = Url::parse(origin).ok()?;
    let host = url.host_str()?.trim_matches(['[', ']']);
    let stream = TcpStream::connect((host, url.port_or_known_default()?)).await.ok()?;
    TlsConnector::from(config).connect(ServerName::try_from(host.to_owned()).ok()?, stream).await.ok().map(drop)
}

pub(super) struct Vetting {
    trusted: Arc<[Trust]>,
    timeout: Duration,
    /// By origin, and set once it has passed. Chromium asks anew for each connection.
    passed: HashMap<String, Arc<OnceCell<()>>>,
}

impl Vetting {
    pub(super) fn new(trusted: &[Trust], timeout: Duration) -> Self {
        Self { trusted: trusted.into(), timeout, passed: HashMap::new() }
    }

    /// Whether a request or a WebSocket to this address may go on.
    pub(super) fn admits(&mut self, url: &str) -> impl Future<Output = bool> + use<> {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let origin = origin.replacen("wss:", "https:", 1);
        let passed = Arc::clone(self.passed.entry(origin.clone()).or_default());
        let (trusted, timeout) = (Arc::clone(&self.trusted), self.timeout);
        let check = async move {
            for trust in trusted.iter() {
                if trust.admits(&origin).await {
                    return Ok(());
                }
            }
            Err(())
        };
        async move { matches!(tokio::time::timeout(timeout, passed.get_or_try_init(|| check)).await, Ok(Ok(()))) }
    }
}
