//! What a service sends back for one request, up to a limit on its size.

use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::Api;
use super::failure::{Failure, Kind};
use super::reply::{Reply, Usage};
use super::request::Request;

const MAX_MEGABYTES: usize = 4;
/// A stream wraps each token in some 250 bytes.
const MAX_STREAM_MEGABYTES: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Answer {
    pub(super) status: u16,
    pub(super) content_type: String,
    pub(super) body: String,
    #[serde(skip)]
    pub(super) retry_after: Option<Duration>,
}

impl Answer {
    /// `pass` is given a stream's lines as they arrive.
    pub(super) async fn to(request: RequestBuilder, pass: impl Fn(Self)) -> Result<Self, Failure> {
        Self::read(request.send().await.map_err(Failure::lost)?, pass).await
    }

    pub(super) async fn read(mut response: Response, pass: impl Fn(Self)) -> Result<Self, Failure> {
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let head = Self {
            status: response.status().as_u16(),
            content_type: content_type.unwrap_or("application/json").to_owned(),
            body: String::new(),
            retry_after: retry_after(response.headers()),
        };
        let with = |bytes: &[u8]| Self { body: String::from_utf8_lossy(bytes).into_owned(), ..head.clone() };
        let paid = |failure| Failure { is_paid: head.is_success(), ..failure };
        let limit = if head.is_stream() { MAX_STREAM_MEGABYTES } else { MAX_MEGABYTES };
        let (mut bytes, mut passed) = (Vec::new(), 0);
        while let Some(chunk) = response.chunk().await.map_err(|e| paid(Failure::lost(e)))? {
            let before = bytes.len();
            bytes.extend(&chunk);
            if bytes.len() > limit << 20 {
                return Err(paid(Failure::new(
                    format!("its answer is larger than the limit of {limit} MB"),
                    Kind::Final,
                )));
            }
            if let Some(end) = chunk.iter().rposition(|byte| *byte == b'\n').filter(|_| head.is_stream()) {
                pass(with(&bytes[passed..=before + end]));
                passed = before + end + 1;
            }
        }
        if head.is_stream() {
            pass(with(&bytes[passed..]));
        }
        Ok(with(&bytes))
    }

    pub(super) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(super) fn is_stream(&self) -> bool {
        self.is_success() && self.content_type.starts_with("text/event-stream")
    }

    /// Null if it is none.
    pub(super) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub(super) fn failure(&self, whole: &Value) -> Failure {
        Failure::read(self.status, self.retry_after, &self.body, whole)
    }

    /// `whole` is its JSON, in the form of `api`. A reply is charged for, also if it broke off.
    pub(super) fn reply(
        &self,
        api: Api,
        whole: &Value,
        request: &Request,
        charge: impl Fn(Usage),
    ) -> Result<Reply, Failure> {
        let Some(reply) = self.is_success().then(|| api.reply(whole, request)).flatten() else {
            let failure = self.failure(whole);
            return Err(Failure { is_paid: failure.is_paid || self.is_stream(), ..failure });
        };
        charge(reply.usage);
        match &reply.broken_by {
            Some(reason) => Err(Failure::new(format!("its reply broke off with `{reason}`"), Kind::Passing(None))),
            None => Ok(reply),
        }
    }
}

/// The standard header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let span = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let until = || httpdate::parse_http_date(text(RETRY_AFTER.as_str())?).ok()?.duration_since(SystemTime::now()).ok();
    span("retry-after-ms", 0.001).or(span(RETRY_AFTER.as_str(), 1.0)).or_else(until)
}
