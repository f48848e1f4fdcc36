//! Answers one request of a program: from the service, as it arrives, or from a recording.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use coact_base::error::Fault;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::{Halt, Shared, numbering, reading};
use crate::caller::Exchange;
use crate::config::Api;
use crate::request::{Request, Role};
use crate::service::{Forwarded, lost};

const MAX_BODY_BYTES: usize = 64 << 20;
const MAX_QUOTED_CHARS: usize = 400;
/// The others concern the program's connection to us, or its key.
const PASSED_HEADERS: [&str; 5] = ["content-type", "accept", "anthropic-version", "anthropic-beta", "openai-beta"];

/// A service's answer, as it is recorded.
#[derive(Clone, Serialize, Deserialize)]
struct Answer {
    status: u16,
    content_type: String,
    body: String,
    /// The numbers by which its request showed the page's elements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    elements: Vec<u64>,
}

struct Call {
    key: String,
    method: Method,
    path: &'static str,
    api: Api,
    /// It asks for a reply, and not only for a list or a count.
    is_paid: bool,
    headers: HeaderMap,
    body: Bytes,
    /// As it is recorded.
    request: Request,
}

pub(super) fn routes(shared: Arc<Shared>) -> Router {
    Router::new().fallback(receive).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state(shared)
}

async fn receive(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let sent =
        [AUTHORIZATION.as_str(), "x-api-key"].map(|name| headers.get(name).and_then(|value| value.to_str().ok()));
    if !sent.iter().flatten().any(|key| key.trim_start_matches("Bearer ") == shared.terms.token) {
        return refusal(StatusCode::UNAUTHORIZED, "send the key that is in OPENAI_API_KEY and ANTHROPIC_API_KEY");
    }
    let (path, api, is_paid) = match (method.as_str(), uri.path().trim_start_matches("/v1/")) {
        ("POST", "chat/completions") => (Api::OpenAi.path(), Api::OpenAi, true),
        ("POST", "responses") => (Api::Responses.path(), Api::Responses, true),
        ("POST", "messages") => (Api::Anthropic.path(), Api::Anthropic, true),
        ("POST", "messages/count_tokens") => ("messages/count_tokens", Api::Anthropic, false),
        ("GET", "models") if headers.contains_key("anthropic-version") => ("models", Api::Anthropic, false),
        ("GET", "models") => ("models", Api::OpenAi, false),
        _ => {
            return refusal(
                StatusCode::NOT_FOUND,
                "coact passes on only chat/completions, responses, messages and models",
            );
        }
    };
    let Some(number) = shared.admit(is_paid) else {
        return refusal(StatusCode::FORBIDDEN, "the episode has ended, or has spent its model calls");
    };
    let passed = PASSED_HEADERS.into_iter().filter_map(|name| Some((name.parse().ok()?, headers.get(name)?.clone())));
    let call = Call {
        key: format!("{}-{number}", shared.terms.scope),
        method,
        path,
        api,
        is_paid,
        headers: passed.collect(),
        request: reading::request(&body, &shared.terms.hide),
        body,
    };
    let (respond, response) = oneshot::channel();
    // Apart from the connection, as a call is paid for also where the program hangs up.
    tokio::spawn(async move {
        let outcome = shared.answer(&call, respond).await;
        shared.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            if let Err(fault) = outcome {
                ledger.halt = Some(Halt::Fault(fault));
            }
        });
    });
    response
        .await
        .unwrap_or_else(|_| refusal(StatusCode::FORBIDDEN, "the model service has failed, which ends the episode"))
}

/// In a form that both makers' clients read.
fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } })))
        .into_response()
}

impl Shared {
    /// Gives the request's number.
    fn admit(&self, is_paid: bool) -> Option<u32> {
        let mut number = None;
        self.ledger.send_modify(|ledger| {
            if is_paid && ledger.calls >= self.terms.max_calls && !ledger.is_closed {
                ledger.halt.get_or_insert(Halt::CallsSpent);
            }
            if ledger.halt.is_none() && !ledger.is_closed {
                ledger.requests += 1;
                ledger.calls += u32::from(is_paid);
                ledger.in_flight += 1;
                number = Some(ledger.requests);
            }
        });
        number
    }

    async fn answer(&self, call: &Call, respond: oneshot::Sender<Response>) -> Result<(), Fault> {
        let (terms, upstream) = (&self.terms, &self.terms.upstream);
        let elements = numbering::shown(call.request.messages.last().map_or("", |last| &last.content));
        if terms.replies.is_replay() {
            let surplus = || Fault::Replay("the agent made more model calls than were recorded".to_owned());
            let recorded: Answer = terms.replies.recorded(&call.key).ok_or_else(surplus)?;
            let body = numbering::renumbered(&(terms.reveal)(&recorded.body), &recorded.elements, &elements);
            return self.give_whole(call, &Answer { body, elements, ..recorded }, respond);
        }
        let service = upstream.service(call.api)?;
        let forwarded = service.forward(&upstream.config, &call.method, call.path, &call.headers, &call.body).await;
        let mut response = match forwarded.map_err(|failure| service.fault(&failure))? {
            Forwarded::Answered(response) => response,
            Forwarded::Refused(status, body) => {
                let answer =
                    Answer { status: status.as_u16(), content_type: "application/json".to_owned(), body, elements };
                return self.give_whole(call, &answer, respond);
            }
        };
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let mut answer = Answer {
            status: 200,
            content_type: content_type.unwrap_or("application/json").to_owned(),
            body: String::new(),
            elements,
        };
        let (chunks, mut passing) = mpsc::unbounded_channel::<Bytes>();
        let stream = futures_util::stream::poll_fn(move |context| {
            passing.poll_recv(context).map(|chunk| chunk.map(Ok::<_, Fault>))
        });
        _ = respond.send(answer.with(Body::from_stream(stream)));
        let mut whole = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|e| service.fault(&lost(e)))? {
            whole.extend(&chunk);
            if whole.len() > MAX_BODY_BYTES {
                return Err(Fault::Model(format!(
                    "its answer is larger than the limit of {} MB",
                    MAX_BODY_BYTES >> 20
                )));
            }
            _ = chunks.send(chunk);
        }
        answer.body = String::from_utf8_lossy(&whole).into_owned();
        // The program's stream ends only after this.
        self.record(call, &answer)
    }

    fn give_whole(&self, call: &Call, answer: &Answer, respond: oneshot::Sender<Response>) -> Result<(), Fault> {
        self.record(call, answer)?;
        _ = respond.send(answer.with(answer.body.clone().into()));
        Ok(())
    }

    fn record(&self, call: &Call, answer: &Answer) -> Result<(), Fault> {
        let (terms, upstream) = (&self.terms, &self.terms.upstream);
        let body = (terms.hide)(&answer.body);
        terms.replies.put(&call.key, &Answer { body: body.clone(), ..answer.clone() })?;
        if !call.is_paid {
            return Ok(());
        }
        if answer.status != 200 {
            self.ledger.send_modify(|ledger| ledger.last_refusal = Some(body.chars().take(MAX_QUOTED_CHARS).collect()));
            return Ok(());
        }
        let broken = || {
            Fault::Model(format!("its answer is no reply, or broke off: {}", reading::end_of(&body, MAX_QUOTED_CHARS)))
        };
        let reply = call.api.reply(&reading::answer(call.api, &body), &call.request).ok_or_else(broken)?;
        let (cost, shared) = (upstream.config.cost(reply.usage), terms.replies.is_replay());
        upstream.quota.spend(cost.unwrap_or_default());
        let exchange = Exchange {
            role: Role::Program,
            key: call.key.clone(),
            messages: call.request.messages.clone(),
            reply,
            cost,
            shared,
        };
        self.ledger.send_modify(|ledger| {
            ledger.has_answered = true;
            ledger.exchanges.push(exchange);
        });
        Ok(())
    }
}

impl Answer {
    fn with(&self, body: Body) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_GATEWAY);
        (status, [(CONTENT_TYPE, self.content_type.clone())], body).into_response()
    }
}
