//! The work that a tab has under way, for which the next observation waits.

use std::time::Duration;

use coact_base::error::Fault;
use serde_json::Value;
use tokio::time::Instant;

use super::{Activity, BRIEFLY, NAVIGATION, POP_UP};
use crate::devtools::{DevTools, Event, text};

/// More keys in a tab's pending work.
const DOWNLOAD: &str = "download";
const SOCKET: &str = "socket";
/// A socket's first answer may only acknowledge, with the content after it.
const AFTER_AN_ANSWER: Duration = Duration::from_millis(500);

/// Work that the next observation should wait for.
pub(crate) struct Pending {
    pub(crate) until: Instant,
    /// For the request of the tab's page itself, before its answer.
    pub(crate) is_page: bool,
    /// That request has had its answer, and is dropped if the browser would rather save it.
    may_be_file: bool,
    pub(crate) url: String,
    loader: String,
}

impl Pending {
    pub(crate) fn for_up_to(patience: Duration) -> Self {
        Self {
            until: Instant::now() + patience,
            is_page: false,
            may_be_file: false,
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

    /// The browser tells of a download some time after the page has asked for it.
    pub(crate) fn expect_download(&mut self, patience: Duration) {
        let has_begun = self.downloads.count() > self.earlier_downloads;
        if let Some(tab) = self.tabs.get_mut(self.focused).filter(|_| !has_begun) {
            tab.pending.insert(DOWNLOAD.to_owned(), Pending::for_up_to(patience));
            self.starts += 1;
        }
    }

    pub(super) fn follow_download(&mut self, devtools: &DevTools, params: &Value) {
        let (guid, is_running) = (text(&params["guid"]), self.downloads.hear(devtools, &self.context, params));
        // On every tab, as the one that was opened for it may close.
        for tab in &mut self.tabs {
            if params["suggestedFilename"].is_string() {
                tab.pending.remove(DOWNLOAD);
                tab.pending.insert(guid.to_owned(), Pending::for_up_to(self.config.settle()));
            }
            tab.pending.retain(|key, _| is_running || key != guid);
        }
        self.starts += 1;
    }

    /// A socket says nothing of when its answer is complete, so the wait is short, and only after an action.
    pub(super) fn follow_sockets(&mut self, event: &Event<'_>) {
        let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == event.session) else { return };
        let id = text(&event.params["requestId"]);
        let patience = match event.method {
            "Network.webSocketCreated" => tab.sockets.insert(id.to_owned()).then_some(BRIEFLY),
            "Network.webSocketFrameSent" => Some(BRIEFLY),
            "Network.requestWillBeSent" if !tab.sockets.is_empty() => {
                may_change(&event.params["request"]).then_some(BRIEFLY)
            }
            "Network.webSocketFrameReceived" => tab.pending.contains_key(SOCKET).then_some(AFTER_AN_ANSWER),
            "Network.webSocketClosed" => {
                tab.sockets.remove(id);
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
    pub(super) fn follow(&mut self, event: &Event<'_>) {
        let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == event.session) else { return };
        let params = &event.params;
        let (frame, request) = (text(&params["frameId"]), text(&params["requestId"]));
        let mut start = |key: &str, pending: Pending| {
            tab.pending.insert(key.to_owned(), pending);
            self.starts += 1;
        };
        match event.method {
            "Page.windowOpen" => {
                start(
                    POP_UP,
                    Pending { url: text(&params["url"]).to_owned(), ..Pending::for_up_to(self.config.settle()) },
                );
            }
            "Page.frameRequestedNavigation" if frame == tab.target && params["disposition"] == "currentTab" => {
                start(NAVIGATION, Pending::for_up_to(BRIEFLY));
            }
            // A click with the middle button, or with Control or Shift.
            "Page.frameRequestedNavigation" if text(&params["disposition"]).starts_with("new") => {
                start(POP_UP, Pending { url: text(&params["url"]).to_owned(), ..Pending::for_up_to(BRIEFLY) });
            }
            "Page.frameStartedLoading" => start(frame, Pending::for_up_to(self.config.settle())),
            "Page.frameStoppedLoading" | "Page.frameDetached" | "Page.navigatedWithinDocument" => {
                if event.method != "Page.navigatedWithinDocument" {
                    tab.pending.remove(frame);
                }
                if frame == tab.target {
                    tab.pending.remove(NAVIGATION);
                }
            }
            "Page.frameNavigated" if params["frame"]["id"] == tab.target.as_str() => {
                // The old page's requests are gone, and nothing will say so.
                let loader = text(&params["frame"]["loaderId"]);
                tab.pending.retain(|key, pending| pending.loader == loader || key == POP_UP);
                tab.pending.insert(tab.target.clone(), Pending::for_up_to(self.config.settle()));
                tab.is_blank &= params["frame"]["url"] == "about:blank";
                tab.sockets.clear();
                self.answers_due = None;
                self.starts += 1;
            }
            "Network.requestWillBeSent" => {
                let (kind, url) = (text(&params["type"]), text(&params["request"]["url"]));
                if may_change(&params["request"]) && kind != "Ping" && self.setting.reach.is_site(url) {
                    self.submissions.push(format!("{} {}", text(&params["request"]["method"]), without_query(url)));
                }
                // A worker's script has no loader, and its end is reported to the worker.
                let is_workers = text(&params["loaderId"]).is_empty();
                if is_workers
                    || ["EventSource", "Media", "Ping", "Prefetch"].contains(&kind)
                    || !url.starts_with("http")
                {
                    return;
                }
                let is_page = kind == "Document" && frame == tab.target;
                let patience = match self.long_polls.contains(without_query(url)) {
                    _ if is_page => self.config.timeout(),
                    true => BRIEFLY,
                    false => self.config.settle(),
                };
                let (url, loader) = (url.to_owned(), text(&params["loaderId"]).to_owned());
                start(request, Pending { is_page, url, loader, ..Pending::for_up_to(patience) });
            }
            "Network.responseReceived" => {
                let Some(page) = tab.pending.get_mut(request).filter(|pending| pending.is_page) else { return };
                page.is_page = false;
                page.until = Instant::now() + self.config.settle();
                tab.status = params["response"]["status"].as_u64().unwrap_or_default();
                page.may_be_file = tab.status == 200;
                // A 500 can be the agent's doing; these three mean that the site is not there.
                if matches!(tab.status, 502..=504) && self.setting.reach.is_site(&page.url) {
                    self.fault = Some(Fault::site(format!("{} answered with status {}", page.url, tab.status)));
                }
            }
            "Network.loadingFinished" => _ = tab.pending.remove(request),
            "Network.loadingFailed" => {
                let (failed, error) = (tab.pending.remove(request), text(&params["errorText"]));
                if failed.as_ref().is_some_and(|page| page.may_be_file) && error == "net::ERR_ABORTED" {
                    return self.expect_download(BRIEFLY);
                }
                if let Some(page) =
                    failed.filter(|page| page.is_page && self.setting.reach.is_site(&page.url) && is_outage(error))
                {
                    let advice = if error.contains("ERR_CERT_") {
                        "; for a private certificate, set the site's `ca_file`"
                    } else {
                        ""
                    };
                    self.fault = Some(Fault::site(format!("{} could not be loaded: {error}{advice}", page.url)));
                }
            }
            _ => {}
        }
    }
}

fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}

fn may_change(request: &Value) -> bool {
    let only_queries = text(&request["url"]).contains("graphql") && !text(&request["postData"]).contains("mutation");
    !["GET", "HEAD", "OPTIONS"].contains(&text(&request["method"])) && !only_queries
}

/// Other errors, such as a cancelled navigation or a form that cannot be sent again, are part of browsing.
fn is_outage(error: &str) -> bool {
    ["CONNECTION", "EMPTY_RESPONSE", "TIMED_OUT", "NAME_", "ADDRESS_", "INTERNET_", "NETWORK_", "CERT_"]
        .iter()
        .any(|kind| error.strip_prefix("net::ERR_").is_some_and(|name| name.starts_with(kind)))
}
