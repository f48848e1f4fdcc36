//! One model's `/chat/completions`, with timeouts and retries.

use std::time::{Duration, SystemTime};

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, StatusCode};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::config::Endpoint;
use super::{Format, Message, ModelConfig, Reply, Usage, count_tokens};
use crate::error::{Error, Fault, Result, with_causes};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_QUOTED_CHARS: usize = 400;

pub(crate) struct Model {
    /// With the name filled in.
    pub(crate) config: ModelConfig,
    endpoint: Endpoint,
    http: reqwest::Client,
}

struct Failure {
    message: String,
    next: Next,
}

enum Next {
    Retry { after: Option<Duration> },
    FailEpisode,
    StopRun,
}

impl Model {
    /// Checks that the endpoint answers and takes the key, without spending a token.
    pub(crate) async fn connect(config: &ModelConfig) -> Result<Self> {
        let endpoint = config.endpoint()?;
        let timeout = Duration::from_secs(config.timeout_seconds.get().into());
        let http = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).timeout(timeout).build();
        let http = http.map_err(|e| Error::new(with_causes(&e), "install the system's CA certificates"))?;
        let mut model = Self { config: config.clone(), endpoint, http };
        let served = model.served_models().await?;
        let only = (served.len() == 1).then(|| served[0].as_str());
        let name = config.name.as_deref().or(model.endpoint.default_model).or(only).ok_or_else(|| {
            let choices: String = served.iter().take(8).map(|name| format!(" {name}")).collect();
            let offer = if served.is_empty() { String::new() } else { format!("; it serves{choices}") };
            Error::new(format!("no model is named for {}", model.endpoint.shown()), format!("pass --model NAME{offer}"))
        })?;
        model.config.name = Some(name.to_owned());
        Ok(model)
    }

    pub(crate) fn name(&self) -> &str {
        self.config.name.as_deref().unwrap_or_default()
    }

    /// Not every server has the list, or lets a chat key read it, so only silence is a failure.
    async fn served_models(&self) -> Result<Vec<String>> {
        let response = match self.request(Method::GET, "models").timeout(CONNECT_TIMEOUT * 2).send().await {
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
            return Err(Error::new(cause, format!("set {}", self.endpoint.key_variable)));
        }
        let listing: Value = response.json().await.unwrap_or_default();
        let names = listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        Ok(names.map(str::to_owned).collect())
    }

    /// Everything that decides the reply.
    pub(super) fn body(&self, messages: &[Message], schema: Option<Value>) -> Value {
        let config = &self.config;
        // OpenAI's newer models refuse the older name, which is the only one that some other servers know.
        let limit = if self.endpoint.is_openai { "max_completion_tokens" } else { "max_tokens" };
        let mut body = json!({ "model": self.name(), "messages": messages, limit: config.max_tokens });
        for (field, value) in [("temperature", config.temperature), ("top_p", config.top_p)] {
            if let Some(value) = value {
                body[field] = json!(value);
            }
        }
        if let Some(schema) = schema.filter(|_| config.format == Format::Json) {
            body["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } });
        }
        for (field, value) in &config.extra {
            body[field] = value.clone();
        }
        body
    }

    /// Asks for a word, to show that the name and the key are right.
    pub(crate) async fn try_out(&self) -> Result<()> {
        let greeting = Message { role: "user".to_owned(), content: "Reply with the word OK.".to_owned() };
        let failed = |failure: Failure| Error::new(failure.message, "check the model's name, the key and the quota");
        self.send(&self.body(&[greeting], None)).await.map(drop).map_err(failed)
    }

    pub(super) async fn complete(&self, body: &Value) -> Result<Reply, Fault> {
        let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_jitter();
        let outcome = (|| self.send(body))
            .retry(backoff.with_max_times(self.config.retries))
            .adjust(|failure: &Failure, planned| match failure.next {
                Next::Retry { after } => planned.map(|planned| after.unwrap_or(planned).min(LONGEST_WAIT)),
                _ => None,
            })
            .await;
        outcome.map_err(|failure| match failure.next {
            Next::StopRun => Fault::model(failure.message).fatal(),
            _ => Fault::model(failure.message),
        })
    }

    async fn send(&self, body: &Value) -> Result<Reply, Failure> {
        let lost = |e: reqwest::Error| self.failure(&with_causes(&e.without_url()), Next::Retry { after: None });
        let response = self.request(Method::POST, "chat/completions").json(body).send().await.map_err(lost)?;
        let (status, after) = (response.status(), retry_after(response.headers()));
        let text = response.text().await.map_err(lost)?;
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        if let Some(reply) = reply(&answer, body).filter(|_| status.is_success()) {
            return Ok(reply);
        }
        let next = match status.as_u16() {
            401..=404 => Next::StopRun,
            _ if ["insufficient_quota", "credit balance"].iter().any(|sign| text.contains(sign)) => Next::StopRun,
            200..300 | 408 | 409 | 429 | 500.. => Next::Retry { after },
            _ => Next::FailEpisode,
        };
        let said = answer["error"]["message"].as_str().unwrap_or(text.trim());
        Err(self.failure(&format!("status {} and no reply: {said}", status.as_u16()), next))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, self.endpoint.url(path));
        match &self.endpoint.key {
            Some(key) => request.bearer_auth(key.expose_secret()),
            None => request,
        }
    }

    /// A server that refuses a key may quote it.
    fn failure(&self, cause: &str, next: Next) -> Failure {
        let cause =
            self.endpoint.key.as_ref().map_or(cause.to_owned(), |key| cause.replace(key.expose_secret(), "[key]"));
        let cause: String = cause.chars().take(MAX_QUOTED_CHARS).collect();
        Failure { message: format!("{} at {}: {cause}", self.name(), self.endpoint.shown()), next }
    }
}

fn reply(answer: &Value, request: &Value) -> Option<Reply> {
    let choice =
        answer["choices"].get(0).filter(|choice| choice["message"].is_object() && choice["error"].is_null())?;
    let text: String = match &choice["message"]["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().or(choice["message"]["refusal"].as_str()).unwrap_or_default().to_owned(),
    };
    let counted = &answer["usage"];
    let asked =
        || request["messages"].as_array().into_iter().flatten().filter_map(|message| message["content"].as_str());
    let usage = Usage {
        prompt_tokens: counted["prompt_tokens"].as_u64().unwrap_or_else(|| asked().map(count_tokens).sum()),
        completion_tokens: counted["completion_tokens"].as_u64().unwrap_or_else(|| count_tokens(&text)),
        cached_tokens: counted["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or_default(),
    };
    Some(Reply { text, cut_off: choice["finish_reason"] == "length", usage })
}

/// The header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}
