//! Takes a program's requests, and gives it each answer as that arrives.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::sync::mpsc;

use super::call::{self, Call};
use super::{Halt, Shared};
use crate::answer::Answer;

const MAX_REQUEST_BYTES: usize = 64 << 20;

pub(super) fn routes(shared: Arc<Shared>) -> Router {
    Router::new().fallback(receive).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES)).with_state(shared)
}

async fn receive(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let token = &shared.terms.token;
    let sent = ["authorization", "x-api-key", "x-goog-api-key"].map(|name| headers.get(name)?.to_str().ok());
    if !sent.iter().flatten().any(|key| key.trim_start_matches("Bearer ") == token)
        && !call::query(&uri).any(|(name, key)| name == "key" && key == *token)
    {
        return refusal(
            StatusCode::UNAUTHORIZED,
            "send the key that is in OPENAI_API_KEY and the other makers' variables",
        );
    }
    let unserved = format!("coact's proxy does not pass on {method} {}, as it cannot count its cost", uri.path());
    let Some(call) = Call::new(method, &uri, &headers, body, &shared.terms.hide) else {
        shared.ledger.send_modify(|ledger| ledger.unserved = Some(unserved.clone()));
        return refusal(StatusCode::NOT_FOUND, &unserved);
    };
    let Some(number) = shared.admit(call.form.is_some()) else {
        return refusal(StatusCode::FORBIDDEN, "the episode has ended, or has spent its model calls");
    };
    // Free requests have no limit, so they could stop the clock for ever.
    let stop = (call.form.is_some() || number <= shared.terms.max_calls).then(|| shared.clock.stop());
    let (program, mut parts) = mpsc::unbounded_channel::<Answer>();
    // Apart from the connection, as a call is paid for also where the program hangs up.
    tokio::spawn(async move {
        let outcome = shared.answer(&call, number, &program).await;
        shared.ledger.send_modify(|ledger| {
            ledger.in_flight -= 1;
            if let Err(fault) = outcome {
                ledger.halt = Some(Halt::Fault(fault));
            }
        });
        drop(stop);
    });
    let Some(first) = parts.recv().await else {
        return refusal(StatusCode::FORBIDDEN, "the model service has failed, which ends the episode");
    };
    let status = StatusCode::from_u16(first.status).unwrap_or(StatusCode::BAD_GATEWAY);
    let head = [(CONTENT_TYPE, first.content_type.clone())];
    if !first.is_stream() {
        return (status, head, first.body).into_response();
    }
    let all = stream::iter([first]).chain(stream::poll_fn(move |context| parts.poll_recv(context)));
    (status, head, Body::from_stream(all.map(|part| Ok::<_, Infallible>(part.body)))).into_response()
}

/// In a form that all the makers' clients read.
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
                ledger.unserved = None;
                number = Some(ledger.requests);
            }
        });
        number
    }
}
