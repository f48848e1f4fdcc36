//! Records a session's requests from its DevTools events, in the HTTP Archive format (HAR 1.2).

mod entries;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::devtools::{DevTools, Event, text};
use super::redact::Redactor;

const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_BUFFERED_BYTES: usize = 128 << 20;

#[derive(Clone, Default)]
pub(super) struct Recorder(Arc<watch::Sender<Log>>);

#[derive(Default)]
struct Log {
    /// In the order in which they started.
    hops: Vec<Hop>,
    chains: HashMap<String, Chain>,
    /// The bodies that the browser has been asked for and has not yet given.
    awaited: usize,
}

/// A request and its redirects, which share an id.
#[derive(Default)]
struct Chain {
    hops: Vec<usize>,
    /// The events with what was really sent and received. They come in order, but before or after their hops.
    sent: Vec<Value>,
    received: Vec<Value>,
    /// The only source of `Accept` for a page that comes from the cache.
    paused_headers: Value,
}

#[derive(Default)]
struct Hop {
    id: String,
    session: String,
    kind: String,
    wall_time: f64,
    /// On the browser's own clock, in seconds.
    span: (f64, f64),
    request: Value,
    response: Value,
    /// It did not touch the network, so it has no share in [`Chain::sent`] and [`Chain::received`].
    is_local: bool,
    posted: Option<String>,
    body: Option<String>,
    failure: Option<String>,
}

impl Recorder {
    /// Every request so far, without the secrets. It waits for their bodies for up to `patience`.
    pub(super) async fn har(&self, devtools: &DevTools, secrets: &Redactor<'_>, patience: Duration) -> Value {
        self.0.send_modify(|log| {
            // A response that its page never reads does not finish loading.
            (0..log.hops.len()).for_each(|index| self.fetch_body(log, devtools, index));
        });
        let mut changes = self.0.subscribe();
        // A tab that is closed or shows a dialog never answers.
        _ = tokio::time::timeout(patience, changes.wait_for(|log| log.awaited == 0)).await;
        let mut entries = self.0.borrow().entries();
        entries.iter_mut().for_each(|entry| secrets.remove_from(entry));
        let creator = json!({ "name": "coact", "version": env!("CARGO_PKG_VERSION") });
        json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
    }

    /// Makes a new tab's bodies outlive their page. A Chromium that lacks the command refuses it, which does no harm.
    pub(super) fn prepare(devtools: &DevTools, session: &str) {
        let sizes = json!({ "maxTotalBufferSize": MAX_BUFFERED_BYTES, "maxResourceBufferSize": MAX_BODY_BYTES });
        devtools.tell(session, "Network.configureDurableMessages", sizes);
    }

    pub(super) fn hear(&self, devtools: &DevTools, event: &Event<'_>) {
        let params = &event.params;
        let id = text(&params[if event.method == "Fetch.requestPaused" { "networkId" } else { "requestId" }]);
        if id.is_empty() {
            return;
        }
        self.0.send_modify(|log| {
            let chain = log.chains.entry(id.to_owned()).or_default();
            let last = chain.hops.last().copied();
            match event.method {
                "Fetch.requestPaused" => chain.paused_headers = params["request"]["headers"].clone(),
                "Network.requestWillBeSentExtraInfo" => chain.sent.push(params.clone()),
                "Network.responseReceivedExtraInfo" => chain.received.push(params.clone()),
                "Network.requestWillBeSent" => {
                    if let Some(index) = last.filter(|_| params["redirectResponse"].is_object()) {
                        log.hops[index].answer(params, "redirectResponse", "redirectHasExtraInfo");
                        log.hops[index].body = Some(String::new());
                    }
                    self.start(log, devtools, event);
                }
                method => {
                    let Some(index) = last else { return };
                    let hop = &mut log.hops[index];
                    hop.span.1 = params["timestamp"].as_f64().unwrap_or(hop.span.1);
                    match method {
                        "Network.responseReceived" => hop.answer(params, "response", "hasExtraInfo"),
                        "Network.loadingFailed" => hop.failure = Some(text(&params["errorText"]).to_owned()),
                        "Network.loadingFinished" => self.fetch_body(log, devtools, index),
                        _ => {}
                    }
                }
            }
        });
    }

    fn start(&self, log: &mut Log, devtools: &DevTools, event: &Event<'_>) {
        let (params, request) = (&event.params, &event.params["request"]);
        if !text(&request["url"]).starts_with("http") {
            return;
        }
        let (id, index) = (text(&params["requestId"]), log.hops.len());
        let started = params["timestamp"].as_f64().unwrap_or_default();
        let parts = request["postDataEntries"].as_array().map_or(&[][..], Vec::as_slice);
        let bytes = parts.iter().filter_map(|part| BASE64_STANDARD.decode(text(&part["bytes"])).ok());
        let posted = match parts {
            [] => request["postData"].as_str().map(str::to_owned),
            _ => Some(String::from_utf8_lossy(&bytes.collect::<Vec<_>>().concat()).into_owned()),
        };
        // The event leaves out long bodies and blobs.
        let is_partial = posted.is_none() || parts.iter().any(|part| part["bytes"].is_null());
        log.chains.entry(id.to_owned()).or_default().hops.push(index);
        log.hops.push(Hop {
            id: id.to_owned(),
            session: event.session.to_owned(),
            kind: text(&params["type"]).to_owned(),
            wall_time: params["wallTime"].as_f64().unwrap_or_default(),
            span: (started, started),
            request: json!({ "method": request["method"], "url": request["url"], "headers": request["headers"] }),
            posted,
            ..Hop::default()
        });
        if request["hasPostData"] == true && is_partial {
            self.fetch(log, devtools, index, ("Network.getRequestPostData", "postData"), |hop| &mut hop.posted);
        }
    }

    fn fetch_body(&self, log: &mut Log, devtools: &DevTools, index: usize) {
        let hop = &log.hops[index];
        if hop.body.is_none() && hop.response.is_object() && ["Document", "XHR", "Fetch"].contains(&hop.kind.as_str()) {
            self.fetch(log, devtools, index, ("Network.getResponseBody", "body"), |hop| &mut hop.body);
        }
    }

    /// Asks for a body at once, while the browser still has it.
    fn fetch(
        &self,
        log: &mut Log,
        devtools: &DevTools,
        index: usize,
        (method, field): (&str, &'static str),
        place: fn(&mut Hop) -> &mut Option<String>,
    ) {
        log.awaited += 1;
        let (recorder, hop) = (self.clone(), &log.hops[index]);
        devtools.ask(&hop.session, method, json!({ "requestId": hop.id }), move |answer| {
            let answer = answer.ok().and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
            let body = answer.and_then(|answer| match text(&answer[field]) {
                body if answer["base64Encoded"] != true => Some(body.to_owned()),
                body => Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(body).ok()?).into_owned()),
            });
            recorder.0.send_modify(|log| {
                log.awaited -= 1;
                if let Some(body) = body.filter(|body| body.len() <= MAX_BODY_BYTES) {
                    *place(&mut log.hops[index]) = Some(body);
                }
            });
        });
    }
}

impl Hop {
    fn answer(&mut self, params: &Value, response: &str, has_extra_info: &str) {
        self.response = params[response].clone();
        self.is_local = params[has_extra_info] == false;
        self.span.1 = params["timestamp"].as_f64().unwrap_or(self.span.1);
    }
}
