//! Records a session's requests from its DevTools events, in the HTTP Archive format (HAR 1.2).

mod entries;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::devtools::network::{Body, GetPostData, GetResponseBody, Headers, KeepBodies, Response, Sending};
use super::devtools::{Command, DevTools, Event};
use super::redact::{Redactor, empty_password_fields};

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
    /// The headers that were really sent. They come in order, but before or after their hops.
    sent: Vec<Headers>,
    /// The same for those received, each with its status.
    received: Vec<(Headers, i64)>,
    /// The only source of `Accept` for a page that comes from the cache.
    paused_headers: Headers,
}

#[derive(Default)]
struct Hop {
    id: String,
    session: String,
    kind: String,
    wall_time: f64,
    /// On the browser's own clock, in seconds.
    span: (f64, f64),
    method: String,
    url: String,
    headers: Headers,
    response: Option<Response>,
    /// It did not touch the network, so it has no share in [`Chain::sent`] and [`Chain::received`].
    is_local: bool,
    posted: Option<String>,
    body: Option<String>,
    failure: Option<String>,
}

impl Recorder {
    /// Every request so far, without the secrets. It waits for their bodies for up to `patience`.
    pub(super) async fn har(
        &self,
        devtools: &DevTools,
        mut secrets: Redactor<'_>,
        mut password_fields: Vec<String>,
        patience: Duration,
    ) -> Value {
        self.0.send_modify(|log| {
            // A response that its page never reads does not finish loading.
            (0..log.hops.len()).for_each(|index| self.fetch_body(log, devtools, index));
        });
        let mut changes = self.0.subscribe();
        // A tab that is closed or shows a dialog never answers.
        _ = tokio::time::timeout(patience, changes.wait_for(|log| log.awaited == 0)).await;
        let mut entries = self.0.borrow().entries();
        password_fields.extend(entries.iter_mut().flat_map(empty_password_fields));
        secrets.add_fields(password_fields);
        entries.iter_mut().for_each(|entry| secrets.remove_from(entry));
        let creator = json!({ "name": "coact", "version": env!("CARGO_PKG_VERSION") });
        json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
    }

    /// Makes a new tab's bodies outlive their page. A Chromium that lacks the command refuses it, which does no harm.
    pub(super) fn prepare(devtools: &DevTools, session: &str) {
        let sizes = KeepBodies { max_total_buffer_size: MAX_BUFFERED_BYTES, max_resource_buffer_size: MAX_BODY_BYTES };
        devtools.tell(session, sizes);
    }

    pub(super) fn hear(&self, devtools: &DevTools, session: &str, event: &Event) {
        self.0.send_modify(|log| match event {
            Event::RequestPaused(paused) => {
                log.chain(&paused.network_id).paused_headers = paused.request.headers.clone()
            }
            Event::RequestOnWire { request_id, headers } => log.chain(request_id).sent.push(headers.clone()),
            Event::ResponseOnWire { request_id, headers, status_code } => {
                log.chain(request_id).received.push((headers.clone(), *status_code));
            }
            Event::Request(sending) => {
                if let Some(redirect) = &sending.redirect_response
                    && let Some(index) = log.go_on(&sending.request_id, sending.timestamp)
                {
                    log.hops[index].answer(redirect, sending.redirect_has_extra_info);
                    log.hops[index].body = Some(String::new());
                }
                self.start(log, devtools, session, sending);
            }
            Event::Response { request_id, timestamp, .. }
            | Event::Loading { request_id, timestamp }
            | Event::Loaded { request_id, timestamp }
            | Event::LoadingFailed { request_id, timestamp, .. } => {
                let Some(index) = log.go_on(request_id, *timestamp) else { return };
                match event {
                    Event::Response { response, has_extra_info, .. } => {
                        log.hops[index].answer(response, *has_extra_info)
                    }
                    Event::LoadingFailed { error_text, .. } => log.hops[index].failure = Some(error_text.text.clone()),
                    Event::Loaded { .. } => self.fetch_body(log, devtools, index),
                    _ => {}
                }
            }
            _ => {}
        });
    }

    fn start(&self, log: &mut Log, devtools: &DevTools, session: &str, sending: &Sending) {
        let Sending { request_id: id, request, .. } = sending;
        if !request.url.starts_with("http") {
            return;
        }
        let (index, started, parts) =
            (log.hops.len(), sending.timestamp.unwrap_or_default(), &request.post_data_entries[..]);
        let bytes = parts.iter().filter_map(|part| BASE64_STANDARD.decode(part.bytes.as_ref()?).ok());
        let posted = match parts {
            [] => request.post_data.clone(),
            _ => Some(String::from_utf8_lossy(&bytes.collect::<Vec<_>>().concat()).into_owned()),
        };
        // The event leaves out long bodies and blobs.
        let is_partial = posted.is_none() || parts.iter().any(|part| part.bytes.is_none());
        log.chain(id).hops.push(index);
        log.hops.push(Hop {
            id: id.clone(),
            session: session.to_owned(),
            kind: sending.r#type.clone(),
            wall_time: sending.wall_time.unwrap_or_default(),
            span: (started, started),
            method: request.method.clone(),
            url: request.url.clone(),
            headers: request.headers.clone(),
            posted,
            ..Hop::default()
        });
        if request.has_post_data && is_partial {
            self.fetch(log, devtools, index, GetPostData { request_id: id.clone() }, |hop| &mut hop.posted);
        }
    }

    fn fetch_body(&self, log: &mut Log, devtools: &DevTools, index: usize) {
        let hop = &log.hops[index];
        if hop.body.is_none() && hop.response.is_some() && ["Document", "XHR", "Fetch"].contains(&hop.kind.as_str()) {
            self.fetch(log, devtools, index, GetResponseBody { request_id: hop.id.clone() }, |hop| &mut hop.body);
        }
    }

    /// Asks for a body at once, while the browser still has it.
    fn fetch(
        &self,
        log: &mut Log,
        devtools: &DevTools,
        index: usize,
        command: impl Command<Reply = Body>,
        place: fn(&mut Hop) -> &mut Option<String>,
    ) {
        log.awaited += 1;
        let recorder = self.clone();
        devtools.ask(&log.hops[index].session, command, move |answer| {
            let body = answer.read().ok().and_then(|Body { body, base64_encoded }| match base64_encoded {
                false => Some(body),
                true => Some(String::from_utf8_lossy(&BASE64_STANDARD.decode(body).ok()?).into_owned()),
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

impl Log {
    fn chain(&mut self, id: &str) -> &mut Chain {
        self.chains.entry(id.to_owned()).or_default()
    }

    /// Notes that a request's last hop lasts until this time, and gives its place.
    fn go_on(&mut self, id: &str, until: Option<f64>) -> Option<usize> {
        let index = *self.chains.get(id)?.hops.last()?;
        self.hops[index].span.1 = until.unwrap_or(self.hops[index].span.1);
        Some(index)
    }
}

impl Hop {
    fn answer(&mut self, response: &Response, has_extra_info: Option<bool>) {
        (self.response, self.is_local) = (Some(response.clone()), has_extra_info == Some(false));
    }
}
