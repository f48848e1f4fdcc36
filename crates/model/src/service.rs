//! Calls a model's service, with timeouts and retries.

use std::sync::Arc;
use std::time::Duration;

use coact_base::error::{Error, Fault, Result, with_causes};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, StatusCode};
use secrecy::ExposeSecret;

use super::adjustments::Adjustments;
use super::answer::Answer;
use super::config::{ModelConfig, Setting};
use super::endpoint::Endpoint;
use super::failure::{Failure, Kind};
use super::quota::Quota;
use super::reply::{Reply, Usage};
use super::request::Request;
use super::retry::with_retries;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How many times `timeout_seconds` an answer may keep arriving. A gateway can send blanks for ever.
const FLOWING_PATIENCE: u32 = 6;
const MAX_REDIRECTS: usize = 5;
/// By how much a limit that the user has not set grows, for a reply whose reasoning has used it up.
const MORE_ROOM: u32 = 4;
const MAX_QUOTED_CHARS: usize = 400;

pub(super) struct Service {
    pub(super) endpoint: Endpoint,
    pub(super) adjustments: Adjustments,
    http: reqwest::Client,
    quota: Arc<Quota>,
}

impl Service {
    pub(super) fn new(endpoint: Endpoint, config: &ModelConfig, quota: Arc<Quota>) -> Result<Self> {
        let timeout = Duration::from_secs(config.timeout_seconds.get().into());
        // A key in a header other than `Authorization` would follow a redirect to another server.
        let redirects = Policy::custom(|next| {
            let stays = next.previous().iter().all(|before| before.origin() == next.url().origin());
            if stays && next.previous().len() <= MAX_REDIRECTS { next.follow() } else { next.stop() }
        });
        let http = reqwest::Client::builder().redirect(redirects).connect_timeout(CONNECT_TIMEOUT);
        let http = http.read_timeout(timeout).timeout(timeout * FLOWING_PATIENCE).build();
        let http = http.map_err(|e| Error::new(with_causes(&e), "install the system's CA certificates"))?;
        Ok(Self { adjustments: Adjustments::new(&endpoint, config), endpoint, http, quota })
    }

    /// Not every server has the list, or lets a chat key read it, so only silence is a failure.
    pub(super) async fn served_models(&self) -> Result<Vec<String>> {
        let response = match self.request(Method::GET, "models", &[]).timeout(CONNECT_TIMEOUT * 2).send().await {
            Ok(response) => response,
            Err(e) if e.is_connect() || e.is_builder() => {
                let cause = with_causes(&e.without_url());
                return Err(Error::new(
                    format!("the model endpoint {} cannot be reached: {cause}", self.endpoint.shown()),
                    "start the model server, or correct --base-url or OPENAI_BASE_URL",
                ));
            }
            Err(_) => return Ok(Vec::new()),
        };
        if response.status() == StatusCode::UNAUTHORIZED && self.endpoint.key.is_none() {
            let cause = format!("the model endpoint {} wants a key (status 401)", self.endpoint.shown());
            return Err(Error::new(cause, self.endpoint.how_to_send_a_key()));
        }
        let listing = Answer::read(response, |_| {}).await.map(|answer| answer.json()).unwrap_or_default();
        let names = listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        Ok(names.map(str::to_owned).collect())
    }

    pub(super) async fn complete(&self, config: &ModelConfig, request: &Request) -> Result<Reply, Failure> {
        let limit = self.adjustments.max_tokens(config);
        let first = with_retries(config.retries, || self.send(config, request, limit)).await?;
        if !(first.cut_off && first.has_reasoned) || config.insists_on(Setting::MaxTokens) {
            return Ok(first);
        }
        match with_retries(config.retries, || self.send(config, request, limit.saturating_mul(MORE_ROOM))).await {
            Ok(second) => Ok(Reply { usage: [first.usage, second.usage].into_iter().sum(), ..second }),
            Err(Failure { kind: Kind::Refused, .. }) => Ok(first),
            Err(failure) => Err(failure),
        }
    }

    pub(super) fn fault(&self, failure: &Failure) -> Fault {
        let message = format!("{}: {}", self.endpoint.shown(), self.describe(failure));
        match failure.kind {
            Kind::Unauthorised if self.endpoint.key.is_none() => {
                Fault::ModelClosed(format!("{message}; it was sent no key: {}", self.endpoint.how_to_send_a_key()))
            }
            Kind::Closed | Kind::Unauthorised | Kind::Unknown => Fault::ModelClosed(message),
            _ => Fault::Model(message),
        }
    }

    pub(super) fn describe(&self, failure: &Failure) -> String {
        self.without_key(&failure.message).chars().take(MAX_QUOTED_CHARS).collect()
    }

    /// A server that refuses a key may quote it.
    pub(super) fn without_key(&self, text: &str) -> String {
        self.endpoint.key.as_ref().map_or(text.to_owned(), |key| text.replace(key.expose_secret(), "[key]"))
    }

    pub(super) async fn admit(&self) -> Result<(), Failure> {
        let spent = || Failure::new(Quota::SPENT, Kind::Closed);
        self.quota.admits().await.then_some(()).ok_or_else(spent)
    }

    pub(super) fn request(&self, method: Method, path: &str, query: &[(String, String)]) -> RequestBuilder {
        let mut url = self.endpoint.url(path);
        query.iter().for_each(|(name, value)| _ = url.query_pairs_mut().append_pair(name, value));
        self.endpoint.authorise(self.http.request(method, url))
    }

    async fn send(&self, config: &ModelConfig, request: &Request, max_tokens: u32) -> Result<Reply, Failure> {
        self.admit().await?;
        let api = self.adjustments.api(request);
        let body = api.body(config, &self.adjustments, request, max_tokens);
        let mut post = self.request(Method::POST, api.path(), &[]).json(&body);
        if let Some(beta) = self.adjustments.computer_tool().1.filter(|_| request.has_computer) {
            post = post.header("anthropic-beta", beta);
        }
        let charge = |usage| self.quota.spend(config.cost(usage).unwrap_or_default());
        let at_most = || Usage::new(request.estimated_tokens(), max_tokens.into());
        let read = Answer::to(post, |_| {}).await.and_then(|answer| answer.reply(api, &answer.json(), request, charge));
        read.or_else(|failure| {
            if failure.is_paid {
                charge(at_most());
            }
            match failure.kind {
                Kind::Filtered => Ok(Reply::refused(&self.describe(&failure))),
                Kind::OutOfRoom => {
                    Ok(Reply { cut_off: true, has_reasoned: true, usage: at_most(), ..Reply::default() })
                }
                _ => Err(failure),
            }
        })
    }
}
