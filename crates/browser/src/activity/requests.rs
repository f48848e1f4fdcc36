//! Decides on the requests that are paused, and counts those that are out of reach.

use super::{Activity, EMPTY_PAGE};
use crate::devtools::network::{
    ContinueRequest, ContinueResponse, FailRequest, FulfillRequest, Header, Paused, Request,
};
use crate::devtools::{BROWSER, DevTools, Event};

const MAX_BLOCKED_HOSTS: usize = 100;

impl Activity {
    pub(super) fn count_if_blocked(&mut self, event: &Event) {
        let url = match event {
            Event::Request(sending) => &sending.request.url,
            Event::SocketCreated { url, .. } => url,
            _ => return,
        };
        let url = self.watch.as_ref().map_or_else(|| url.clone(), |watch| watch.aliases().reveal(url));
        // A page can make up hosts without end.
        let has_room = |host: &String| self.blocked.len() < MAX_BLOCKED_HOSTS || self.blocked.contains_key(host);
        if let Some(host) = self.setting.reach.blocked_host(&url).filter(has_room) {
            *self.blocked.entry(host).or_default() += 1;
        }
    }

    /// Cancels a navigation that is out of reach, which leaves the tab on its page.
    pub(super) fn screen(&mut self, devtools: &DevTools, session: &str, paused: &Paused) {
        let (request_id, url) = (paused.request_id.as_str(), &paused.request.url);
        let is_tabs = self.tabs.iter().any(|tab| tab.target == paused.frame_id);
        let fulfil = |response_code, header: (&str, &str), body| {
            let response_headers = [Header::new(header)];
            devtools.tell(session, FulfillRequest { request_id, response_code, response_headers, body });
        };
        if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
            match pdf_as_attachment(paused).filter(|_| is_tabs) {
                Some(attachment) => devtools.tell(session, attachment),
                None => devtools.tell(session, ContinueRequest { request_id, headers: None }),
            }
        } else if url.ends_with(EMPTY_PAGE) {
            fulfil(200, ("Content-Type", "text/html"), Some(""));
        } else if let Some(real) = self.in_place_of_alias(url) {
            fulfil(307, ("Location", &real), None);
        } else if session == BROWSER {
            devtools.tell(session, ContinueRequest { request_id, headers: self.with_added_headers(&paused.request) });
        } else if self.reloads.stops(session, paused, self.config.settle()) {
            devtools.tell(session, FailRequest { request_id, error_reason: "Aborted" });
        } else if self.setting.reach.allows(url) {
            devtools.tell(session, ContinueRequest { request_id, headers: None });
        } else {
            if is_tabs {
                self.refused = Some(url.clone());
            }
            devtools.tell(session, FailRequest { request_id, error_reason: "Aborted" });
        }
    }

    /// Where a program means to go. Our own actions put the real address in place of an alias before they open it.
    pub(super) fn in_place_of_alias(&self, url: &str) -> Option<String> {
        let real = self.watch.as_ref()?.aliases().reveal(url);
        (real != url && url.starts_with("http") && !self.setting.reach.allows(url)).then_some(real)
    }

    /// A page's own header of the same name wins. A redirect is paused anew, so it takes none to another origin.
    fn with_added_headers(&self, request: &Request) -> Option<Vec<Header>> {
        let added = self.setting.headers.get(&url::Url::parse(&request.url).ok()?.origin().ascii_serialization())?;
        let added =
            added.iter().filter(|(name, _)| !request.headers.has(name)).map(|(name, value)| (&**name, &**value));
        Some(request.headers.iter().chain(added).map(Header::new).collect())
    }
}

/// Has the browser save an answer that is a PDF, and not show it.
fn pdf_as_attachment(answer: &Paused) -> Option<ContinueResponse<'_>> {
    let mut headers = answer.response_headers.clone();
    let mut take = |name: &str| {
        headers.iter().position(|header| header.name.eq_ignore_ascii_case(name)).map(|at| headers.remove(at).value)
    };
    let kind = take("content-type").filter(|kind| kind.starts_with("application/pdf"))?;
    let disposition = take("content-disposition").unwrap_or_default();
    let attachment = format!("attachment{}", disposition.find(';').map_or("", |at| &disposition[at..]));
    headers.extend([("Content-Type", &*kind), ("Content-Disposition", &attachment)].map(Header::new));
    let response_code = answer.response_status_code;
    Some(ContinueResponse { request_id: &answer.request_id, response_code, response_headers: headers })
}
