//! A proxy on loopback through which an outside agent calls its model, so that its calls are counted and recorded.

mod answering;
mod call;
mod clock;
mod numbering;
mod reading;
mod recorded;
mod serving;

use std::sync::{Arc, Mutex};

pub use clock::Clock;
use coact_base::error::{Error, Fault, Result};
use coact_base::files::variable;
use coact_base::loopback::Server;
pub use numbering::without_numbers;
use recorded::Recorded;
use serde_json::Value;
use tokio::sync::watch;

use super::caller::Exchange;
use super::config::{Api, ModelConfig};
use super::endpoint::Endpoint;
use super::provider::Provider;
use super::quota::Quota;
use super::replies::Replies;
use super::service::Service;

/// Where a run's relays send requests: to `[model]`, and for another maker's API to the service of its key.
pub struct Upstream {
    config: ModelConfig,
    quota: Arc<Quota>,
    /// A program that calls no model needs none.
    openai: Result<Service>,
    anthropic: Result<Service>,
    gemini: Result<Service>,
}

/// What one episode's relay goes by.
pub struct RelayTerms {
    pub upstream: Arc<Upstream>,
    pub replies: Arc<Replies>,
    /// Begins the keys of its replies, which end in their number.
    pub scope: String,
    /// The same in the run that is replayed or reused, if it may have that run's replies.
    pub earlier_scope: Option<String>,
    /// The key that it accepts.
    pub token: String,
    pub max_calls: u32,
    /// Give the sites' aliases to a reply that is stored, and their real addresses to one that is replayed.
    pub hide: Box<dyn Fn(&str) -> String + Send + Sync>,
    pub reveal: Box<dyn Fn(&str) -> String + Send + Sync>,
}

/// Why the episode cannot go on.
#[derive(Clone)]
pub enum Halt {
    CallsSpent,
    Fault(Fault),
}

/// It ends when dropped.
pub struct Relay {
    server: Server,
    shared: Arc<Shared>,
}

struct Shared {
    terms: RelayTerms,
    ledger: watch::Sender<Ledger>,
    clock: Clock,
    /// That run's calls whose answers have not been given yet, each with its gist.
    earlier: Mutex<Vec<(Recorded, Value)>>,
}

#[derive(Default)]
struct Ledger {
    requests: u32,
    calls: u32,
    in_flight: u32,
    exchanges: Vec<Exchange>,
    has_answered: bool,
    last_refusal: Option<String>,
    /// Why the latest request was not passed on.
    unserved: Option<String>,
    halt: Option<Halt>,
    is_closed: bool,
}

impl Upstream {
    pub fn new(config: &ModelConfig, quota: &Arc<Quota>) -> Self {
        let own_api = Endpoint::of(config, variable).map_or(config.api.unwrap_or(Api::OpenAi), |own| own.api);
        let endpoint = |api: Api| {
            let mut other = ModelConfig::default();
            other.api = Some(api);
            Endpoint::of(if (own_api == Api::Anthropic) == (api == Api::Anthropic) { config } else { &other }, variable)
        };
        let [openai, anthropic, gemini] =
            [endpoint(Api::OpenAi), endpoint(Api::Anthropic), Endpoint::of_gemini(config, variable)]
                .map(|endpoint| Service::new(endpoint?, config, Arc::clone(quota)));
        Self { config: config.clone(), quota: Arc::clone(quota), openai, anthropic, gemini }
    }

    /// As [`Model::may_reuse`](crate::Model::may_reuse), for all the services that it has.
    pub fn may_reuse(&self) -> bool {
        let mut services = [&self.openai, &self.anthropic, &self.gemini].into_iter().flatten();
        services.all(|service| service.endpoint.warrant(&self.config).is_some())
    }

    fn service(&self, maker: Provider) -> Result<&Service, Error> {
        let service = match maker {
            Provider::OpenAi | Provider::Azure => &self.openai,
            Provider::Anthropic => &self.anthropic,
            Provider::Gemini => &self.gemini,
        };
        service.as_ref().map_err(|error| error.clone().about("an agent has called its model"))
    }
}

impl Relay {
    pub async fn start(terms: RelayTerms) -> Result<Self> {
        let keys = terms.earlier_scope.iter().flat_map(|scope| {
            terms.replies.recorded_numbers(scope).into_iter().map(move |number| format!("{scope}-{number}"))
        });
        let with_gist = |call: Recorded| {
            let gist = recorded::gist(&call.asked, &terms.replies.sameness);
            (call, gist)
        };
        let earlier = Mutex::new(keys.filter_map(|key| terms.replies.recorded(&key)).map(with_gist).collect());
        let shared = Arc::new(Shared { terms, ledger: watch::Sender::default(), clock: Clock::default(), earlier });
        Ok(Self { server: Server::start("the model proxy", serving::routes(Arc::clone(&shared)), 0).await?, shared })
    }

    /// For the program's environment.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let (url, RelayTerms { token, upstream, .. }) = (self.server.url(), &self.shared.terms);
        let addresses = [
            ("OPENAI_BASE_URL", format!("{url}/v1")),
            ("ANTHROPIC_BASE_URL", url.clone()),
            ("GOOGLE_GEMINI_BASE_URL", url),
        ];
        let keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"];
        let model = upstream.config.name.clone().map(|name| ("COACT_MODEL", name));
        addresses.into_iter().chain(keys.map(|name| (name, token.clone()))).chain(model).collect()
    }

    pub fn clock(&self) -> Clock {
        self.shared.clock.clone()
    }

    /// Why the program's latest request was not passed on, if it was not.
    pub fn unserved(&self) -> Option<String> {
        self.shared.ledger.borrow().unserved.clone()
    }

    /// Those since the last time.
    pub fn take_exchanges(&self) -> Vec<Exchange> {
        let mut taken = Vec::new();
        self.shared.ledger.send_modify(|ledger| taken = std::mem::take(&mut ledger.exchanges));
        taken
    }

    /// Returns when the episode cannot go on.
    pub async fn halted(&self) -> Halt {
        let mut changes = self.shared.ledger.subscribe();
        let halt = changes.wait_for(|ledger| ledger.halt.is_some()).await.ok().and_then(|ledger| ledger.halt.clone());
        halt.unwrap_or(Halt::CallsSpent)
    }

    /// Takes no more calls, and waits for those that are being paid for. An error if the service was at fault, which
    /// it is taken to be also where it refused every call.
    pub async fn close(&self) -> Result<(), Fault> {
        self.shared.ledger.send_modify(|ledger| ledger.is_closed = true);
        _ = self.shared.ledger.subscribe().wait_for(|ledger| ledger.in_flight == 0).await;
        match &*self.shared.ledger.borrow() {
            Ledger { halt: Some(Halt::Fault(fault)), .. } => Err(fault.clone()),
            Ledger { has_answered: false, last_refusal: Some(refusal), .. } => {
                Err(Fault::Model(format!("the service refused every call of the agent: {refusal}")))
            }
            _ => Ok(()),
        }
    }
}
