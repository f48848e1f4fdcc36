//! `/ws`: a session for each connection, which is what OpenEnv's clients use.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::channel;

use super::MAX_MESSAGE_BYTES;
use super::session::{Session, describe, read};
use crate::runner::{Desk, Refusal};

/// OpenEnv's client waits 60 seconds for a reply and then hangs up, and it takes any message for that reply.
const PATIENCE: Duration = Duration::from_secs(50);

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    data: Value,
}

pub(super) async fn accept(State(desk): State<Arc<Desk>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(MAX_MESSAGE_BYTES).on_upgrade(move |socket| converse(socket, Session::new(&desk)))
}

/// It goes on reading while it works, as clients hang up if their pings are not answered during a slow reset.
async fn converse(socket: WebSocket, mut session: Session) {
    let ((mut output, mut input), (heard, mut waiting)) = (socket.split(), channel(1));
    let listen = async {
        while let Some(Ok(message)) = input.next().await {
            if let Message::Text(_) | Message::Binary(_) = message {
                _ = heard.send(message.into_data()).await;
            }
        }
    };
    let work = async {
        let mut patience = PATIENCE;
        while let Some(message) = waiting.recv().await
            && let Some(reply) = answer(&mut session, &mut patience, &message).await
            && output.send(Message::text(reply.to_string())).await.is_ok()
        {}
    };
    tokio::select! { () = listen => {}, () = work => {} }
    _ = output.close().await;
}

/// Nothing if the client is done.
async fn answer(session: &mut Session, patience: &mut Duration, message: &[u8]) -> Option<Value> {
    let reply = |kind, data| json!({ "type": kind, "data": data });
    let unreadable = |code, cause| {
        let mut error = describe(&Refusal::Invalid(cause));
        error["code"] = json!(code);
        Some(reply("error", error))
    };
    let Request { kind, mut data } = match serde_json::from_slice(message) {
        Ok(request) => request,
        Err(e) => return unreadable("INVALID_JSON", format!("a message is a JSON object with a `type`: {e}")),
    };
    match kind.as_str() {
        "reset" | "step" => {}
        "state" => return Some(reply("state", session.state())),
        "close" => return None,
        _ => return unreadable("UNKNOWN_TYPE", format!("unknown type `{kind}`; send reset, step, state or close")),
    }
    if let Some(seconds) = data.as_object_mut().and_then(|fields| fields.shift_remove("patience")) {
        let given = seconds.as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        match given.or(seconds.is_null().then_some(Duration::MAX)) {
            Some(given) => *patience = given,
            None => return unreadable("VALIDATION_ERROR", "`patience` is a number of seconds, or null".to_owned()),
        }
    }
    let work =
        async { if kind == "reset" { session.reset(read(data)?).await } else { session.step(read(data)?).await } };
    let observed = tokio::time::timeout(*patience, work).await.unwrap_or_else(|_| Ok(session.placeholder()));
    Some(observed.map_or_else(|refusal| reply("error", describe(&refusal)), |data| reply("observation", data)))
}
