//! A connection to the browser's DevTools socket.

#[macro_use]
mod declare;
pub(super) mod browser;
mod event;
pub(super) mod input;
pub(super) mod network;
pub(super) mod page;
pub(super) mod runtime;
pub(super) mod tree;

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use coact_base::error::Fault;
use coact_base::sync::locked;
pub(super) use declare::Command;
pub(super) use event::Event;
use futures_util::{SinkExt, StreamExt};
use regex::{Captures, Regex};
use reqwest::header::{AUTHORIZATION, HeaderValue};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// The session of the browser itself, as against a tab's.
pub(super) const BROWSER: &str = "";

pub(super) struct Socket {
    pub(super) url: String,
    pub(super) authorization: Option<HeaderValue>,
}

/// Why a command gave no reply.
pub(super) enum Failure {
    /// Its tab has closed.
    Gone(String),
    Refused(String),
    Unreadable(serde_json::Error),
}

impl Failure {
    fn of(reason: String) -> Self {
        let is_gone = ["closed", "Session with given id not found"].iter().any(|sign| reason.contains(sign));
        if is_gone { Self::Gone(reason) } else { Self::Refused(reason) }
    }
}

type RawAnswer = Result<Box<RawValue>, Failure>;

/// Its receiver reads it, so that a large one does not hold up the socket.
pub(super) struct Answer<T>(RawAnswer, PhantomData<fn() -> T>);

impl<T: DeserializeOwned> Answer<T> {
    pub(super) fn read(self) -> Result<T, Failure> {
        serde_json::from_str(self.0?.get()).map_err(Failure::Unreadable)
    }
}

enum Receiver {
    Caller(Box<dyn FnOnce(RawAnswer) + Send>),
    /// The listener hears of it if this method is refused.
    Required(&'static str),
}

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
    error: Option<Refusal>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

received! { Refusal { message: String } }

impl DevTools {
    /// `listen` hears events in order, with their sessions, each before any answer that follows it on the socket.
    pub(super) async fn connect(
        socket: &Socket,
        mut listen: impl FnMut(&DevTools, &str, &Event) + Send + 'static,
    ) -> Result<(Self, Connection), Fault> {
        let limits = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let connecting = async {
            let mut request = socket.url.as_str().into_client_request()?;
            request.headers_mut().extend(socket.authorization.clone().map(|value| (AUTHORIZATION, value)));
            tokio_tungstenite::connect_async_with_config(request, Some(limits), true).await
        };
        let (socket, _) =
            connecting.await.map_err(|e| Fault::browser(format!("cannot reach its DevTools socket: {e}")))?;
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
            listen(&own, BROWSER, &Event::Disconnected);
        });
        Ok((devtools, Connection(task.abort_handle())))
    }

    /// Sends a command whose answer does not matter.
    pub(super) fn tell(&self, session: &str, command: impl Command) {
        self.ask(session, command, |_| {});
    }

    /// Sends a command that must succeed, without waiting for it.
    pub(super) fn require<C: Command>(&self, session: &str, command: C) {
        self.send(session, C::METHOD, json!(command), Receiver::Required(C::METHOD));
    }

    /// Sends a command at once. If the socket closes first, `receive` is never called.
    pub(super) fn ask<C: Command>(
        &self,
        session: &str,
        command: C,
        receive: impl FnOnce(Answer<C::Reply>) + Send + 'static,
    ) {
        let receiver = Receiver::Caller(Box::new(|answer| receive(Answer(answer, PhantomData))));
        self.send(session, C::METHOD, json!(command), receiver);
    }

    fn send(&self, session: &str, method: &str, params: Value, receiver: Receiver) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let mut command = json!({ "id": id, "method": method, "params": params });
        if session != BROWSER {
            command["sessionId"] = json!(session);
        }
        locked(&self.waiting).insert(id, receiver);
        _ = self.outgoing.send(command.to_string());
    }

    fn receive(&self, text: &str, listen: &mut impl FnMut(&DevTools, &str, &Event)) {
        let text = without_lone_surrogates(text);
        let Ok(incoming) = serde_json::from_str::<Incoming<'_>>(&text) else { return };
        let session = incoming.session_id.unwrap_or(BROWSER);
        if let Some(event) = incoming.method.and_then(|method| Event::read(method, incoming.params)) {
            return listen(self, session, &event);
        }
        let receiver = incoming.id.and_then(|id| locked(&self.waiting).remove(&id));
        match (receiver, incoming.result.ok_or_else(|| Failure::of(incoming.error.unwrap_or_default().message))) {
            (Some(Receiver::Caller(receive)), answer) => receive(answer),
            // A pop-up may close before it is set up, which is no refusal.
            (Some(Receiver::Required(method)), Err(Failure::Refused(reason))) => {
                listen(self, session, &Event::Refused { method: method.to_owned(), reason });
            }
            _ => {}
        }
    }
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
