//! A connection to the browser's DevTools socket.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use coact_base::error::Fault;
use coact_base::sync::locked;
use futures_util::{SinkExt, StreamExt};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// A command's result, or the browser's reason for refusing it.
pub(super) type Answer = Result<Box<RawValue>, String>;

enum Receiver {
    Caller(Box<dyn FnOnce(Answer) + Send>),
    /// The listener hears of it if it is refused.
    Required {
        session: String,
        method: String,
    },
}

pub(super) struct Event<'a> {
    pub(super) method: &'a str,
    /// Empty for an event of the browser itself.
    pub(super) session: &'a str,
    pub(super) params: Value,
}

/// Sent to the listener when the socket closes.
pub(super) const DISCONNECTED: &str = "disconnected";
/// Sent to the listener, with a `method` and a `reason`, when a required command is refused.
pub(super) const REFUSED: &str = "refused";

#[derive(Clone)]
pub(super) struct DevTools {
    outgoing: mpsc::UnboundedSender<String>,
    waiting: Arc<Mutex<HashMap<u64, Receiver>>>,
    last_id: Arc<AtomicU64>,
}

/// Closes the socket when dropped.
pub(super) struct Connection(AbortHandle);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    params: Option<Value>,
}

impl DevTools {
    /// `listen` hears events in order, each before any answer that follows it on the socket.
    pub(super) async fn connect(
        url: &str,
        mut listen: impl FnMut(&DevTools, Event<'_>) + Send + 'static,
    ) -> Result<(Self, Connection), Fault> {
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let (socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(limits), true)
            .await
            .map_err(|e| Fault::browser(format!("cannot reach its DevTools socket: {e}")))?;
        let (mut sink, mut stream) = socket.split();
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let devtools = Self { outgoing, waiting: Arc::default(), last_id: Arc::default() };
        let own = devtools.clone();
        let task = tokio::spawn(async move {
            let write = async {
                while let Some(text) = queue.recv().await {
                    if sink.send(Message::text(text)).await.is_err() {
                        break;
                    }
                }
            };
            let read = async {
                while let Some(Ok(message)) = stream.next().await {
                    own.receive(message.to_text().unwrap_or_default(), &mut listen);
                }
            };
            tokio::select! { () = write => {}, () = read => {} }
            listen(&own, Event { method: DISCONNECTED, session: "", params: Value::Null });
        });
        Ok((devtools, Connection(task.abort_handle())))
    }

    /// Sends a command whose answer does not matter.
    pub(super) fn tell(&self, session: &str, method: &str, params: Value) {
        self.ask(session, method, params, |_| {});
    }

    /// Sends a command that must succeed, without waiting for it.
    pub(super) fn require(&self, session: &str, method: &str, params: Value) {
        self.send(
            session,
            method,
            params,
            Receiver::Required { session: session.to_owned(), method: method.to_owned() },
        );
    }

    /// Sends a command at once. If the socket closes first, `receive` is never called.
    pub(super) fn ask(
        &self,
        session: &str,
        method: &str,
        params: Value,
        receive: impl FnOnce(Answer) + Send + 'static,
    ) {
        self.send(session, method, params, Receiver::Caller(Box::new(receive)));
    }

    fn send(&self, session: &str, method: &str, params: Value, receiver: Receiver) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut command = json!({ "id": id, "method": method, "params": params });
        if !session.is_empty() {
            command["sessionId"] = json!(session);
        }
        locked(&self.waiting).insert(id, receiver);
        _ = self.outgoing.send(command.to_string());
    }

    fn receive(&self, text: &str, listen: &mut impl FnMut(&DevTools, Event<'_>)) {
        let text = without_lone_surrogates(text);
        let Ok(incoming) = serde_json::from_str::<Incoming<'_>>(&text) else { return };
        if let Some(method) = incoming.method {
            let session = incoming.session_id.unwrap_or_default();
            return listen(self, Event { method, session, params: incoming.params.unwrap_or_default() });
        }
        let receiver = incoming.id.and_then(|id| locked(&self.waiting).remove(&id));
        let reason = || incoming.error.unwrap_or_default()["message"].as_str().unwrap_or_default().to_owned();
        match (receiver, incoming.result.ok_or_else(reason)) {
            (Some(Receiver::Caller(receive)), answer) => receive(answer),
            (Some(Receiver::Required { session, method }), Err(reason)) => {
                listen(
                    self,
                    Event { method: REFUSED, session: &session, params: json!({ "method": method, "reason": reason }) },
                );
            }
            _ => {}
        }
    }
}

/// Empty for a field that is missing or no text.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A page that cuts an emoji in half gives JSON that no Rust string can hold.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").expect("valid pattern")
    });
    if !json.contains(r"\ud") {
        return Cow::Borrowed(json);
    }
    ESCAPES.replace_all(json, |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned())
}
