//! The work that a tab has under way, for which the next observation waits.

use std::time::Duration;

use coact_base::error::Fault;
use tokio::time::Instant;

use super::{Activity, BRIEFLY, NAVIGATION, POP_UP};
use crate::devtools::Event;
use crate::devtools::network::{LoadErrorKind, Request, Sending};
use crate::devtools::page::Disposition::{CurrentTab, NewTab, NewWindow};

/// A key in a tab's pending work.
const SOCKET: &str = "socket";
/// A socket's first answer may only acknowledge, with the content after it.
const AFTER_AN_ANSWER: Duration = Duration::from_millis(500);

/// Work that the next observation should wait for.
pub(crate) struct Pending {
    pub(crate) until: Instant,
    /// For the request of the tab's page itself, before its answer.
    pub(crate) is_page: bool,
    /// That request has had its answer.
    is_answered_page: bool,
    pub(crate) url: String,
    loader: String,
}

impl Pending {
    pub(crate) fn for_up_to(patience: Duration) -> Self {
        Self {
            until: Instant::now() + patience,
            is_page: false,
            is_answered_page: false,
            url: String::new(),
            loader: String::new(),
        }
    }
}

impl Activity {
    /// Stops waiting for what has outlasted its time, and remembers those addresses as long polls.
    pub(crate) fn write_off(&mut self, now: Instant) {
        let Some(tab) = self.tabs.get_mut(self.focused) else { return };
        for (_, overdue) in tab.pending.extract_if(|_, pending| pending.until <= now) {
            if overdue.is_page {
                let seconds = self.config.timeout_seconds;
                self.fault = Some(Fault::site(format!("{} did not answer within {seconds} s", overdue.url)));
            }
            self.long_polls.insert(without_query(&overdue.url).to_owned());
        }
    }

    /// A socket says nothing of when its answer is complete, so the wait is short, and only after an action.
    pub(super) fn follow_sockets(&mut self, session: &str, event: &Event) {
        let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == session) else { return };
        let patience = match event {
            Event::SocketCreated { request_id, .. } => tab.sockets.insert(request_id.clone()).then_some(BRIEFLY),
            Event::SocketSent {} => Some(BRIEFLY),
            Event::Request(sending) if !tab.sockets.is_empty() => may_change(&sending.request).then_some(BRIEFLY),
            Event::SocketReceived {} => tab.pending.contains_key(SOCKET).then_some(AFTER_AN_ANSWER),
            Event::SocketClosed { request_id } => {
                tab.sockets.remove(request_id);
                tab.pending.retain(|key, _| key != SOCKET || !tab.sockets.is_empty());
                None
            }
            _ => None,
        };
        if let Some(patience) = patience.filter(|_| self.answers_due.is_some_and(|due| Instant::now() < due)) {
            tab.pending.insert(SOCKET.to_owned(), Pending::for_up_to(patience));
            self.starts += 1;
        }
    }

    /// Keeps the list of one tab's unfinished navigations and requests.
    pub(super) fn follow(&mut self, session: &str, event: &Event) {
        let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == session) else { return };
        let mut start = |key: &str, pending: Pending| {
            tab.pending.insert(key.to_owned(), pending);
            self.starts += 1;
        };
        match event {
            Event::WindowOpen { url } => {
                start(POP_UP, Pending { url: url.clone(), ..Pending::for_up_to(self.config.settle()) });
            }
            Event::NavigationRequested { frame_id, url, disposition } => match disposition {
                CurrentTab if *frame_id == tab.target => start(NAVIGATION, Pending::for_up_to(BRIEFLY)),
                // A click with the middle button, or with Control or Shift.
                NewTab | NewWindow => start(POP_UP, Pending { url: url.clone(), ..Pending::for_up_to(BRIEFLY) }),
                _ => {}
            },
            Event::FrameStarted { frame_id } => start(frame_id, Pending::for_up_to(self.config.settle())),
            Event::FrameStopped { frame_id } => {
                tab.pending.remove(frame_id);
                if *frame_id == tab.target {
                    tab.pending.remove(NAVIGATION);
                }
            }
            Event::NavigatedWithinDocument { frame_id } if *frame_id == tab.target => {
                _ = tab.pending.remove(NAVIGATION)
            }
            Event::FrameNavigated { frame } if frame.id == tab.target => {
                // The old page's requests are gone, and nothing will say so.
                tab.pending.retain(|key, pending| pending.loader == frame.loader_id || key == POP_UP);
                tab.pending.insert(tab.target.clone(), Pending::for_up_to(self.config.settle()));
                tab.is_blank &= frame.url == "about:blank";
                tab.sockets.clear();
                tab.password_fields.clear();
                self.answers_due = None;
                self.starts += 1;
            }
            Event::Request(Sending { request_id, loader_id, frame_id, r#type, request, .. }) => {
                let (kind, url) = (r#type.as_str(), &request.url);
                if may_change(request) && kind != "Ping" && self.setting.reach.is_site(url) {
                    self.submissions.push(format!("{} {}", request.method, without_query(url)));
                }
                // A worker's script has no loader, and its end is reported to the worker.
                let is_unawaited = loader_id.is_empty() || ["EventSource", "Media", "Ping", "Prefetch"].contains(&kind);
                if is_unawaited || !url.starts_with("http") {
                    return;
                }
                let is_page = kind == "Document" && *frame_id == tab.target;
                let patience = match self.long_polls.contains(without_query(url)) {
                    _ if is_page => self.config.timeout(),
                    true => BRIEFLY,
                    false => self.config.settle(),
                };
                let (url, loader) = (url.clone(), loader_id.clone());
                start(request_id, Pending { is_page, url, loader, ..Pending::for_up_to(patience) });
            }
            Event::Response { request_id, response, .. } => {
                let Some(page) = tab.pending.get_mut(request_id).filter(|pending| pending.is_page) else { return };
                page.is_page = false;
                page.until = Instant::now() + self.config.settle();
                tab.status = response.status.and_then(|status| status.try_into().ok()).unwrap_or_default();
                page.is_answered_page = true;
                let is_empty =
                    |(name, value): (&str, &str)| name.eq_ignore_ascii_case("content-length") && value == "0";
                if tab.status >= 400 && response.headers.iter().any(is_empty) {
                    self.message = Some(not_loaded(&page.url, &format!("status {}", tab.status)));
                }
                // A 500 can be the agent's doing; these three mean that the site is not there.
                if matches!(tab.status, 502..=504) && self.setting.reach.is_site(&page.url) {
                    self.fault = Some(Fault::site(format!("{} answered with status {}", page.url, tab.status)));
                }
            }
            Event::Loaded { request_id, .. } => _ = tab.pending.remove(request_id),
            Event::LoadingFailed { request_id, error_text: error, .. } => {
                let Some(page) = tab.pending.remove(request_id) else { return };
                let failure = format!("{} could not be loaded: {}", page.url, error.text);
                let is_site = page.is_page && self.setting.reach.is_site(&page.url);
                match error.kind {
                    // The browser drops a page that it would rather save.
                    LoadErrorKind::Aborted if page.is_answered_page && tab.status == 200 => {
                        self.expect_download(BRIEFLY)
                    }
                    LoadErrorKind::Aborted => {}
                    LoadErrorKind::Certificate if is_site => {
                        let advice = "for a private certificate, set the site's `ca_file`";
                        self.fault = Some(Fault::site(format!("{failure}; {advice}")));
                    }
                    LoadErrorKind::NetworkChanged if self.setting.reach.allows(&page.url) => {
                        self.fault = Some(Fault::browser(format!("{failure}, as this machine's addresses changed")));
                    }
                    LoadErrorKind::Outage if is_site => self.fault = Some(Fault::site(failure)),
                    _ if page.is_page || page.is_answered_page => {
                        self.message.get_or_insert_with(|| not_loaded(&page.url, &error.text));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

/// The headless shell has no page of its own for an error.
fn not_loaded(url: &str, reason: &str) -> String {
    format!("The browser could not load {}: {reason}.", without_query(url))
}

fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}

fn may_change(Request { url, method, post_data, .. }: &Request) -> bool {
    let only_queries = url.contains("graphql") && !post_data.as_ref().is_some_and(|body| body.contains("mutation"));
    !["GET", "HEAD", "OPTIONS"].contains(&method.as_str()) && !only_queries
}
