//! Decides on the requests that a tab has paused, and counts those that are out of reach.

use serde_json::{Value, json};

use super::{Activity, EMPTY_PAGE};
use crate::devtools::{DevTools, Event, text};

const MAX_BLOCKED_HOSTS: usize = 100;

impl Activity {
    pub(super) fn count_if_blocked(&mut self, event: &Event<'_>) {
        let url = match event.method {
            "Network.requestWillBeSent" => &event.params["request"]["url"],
            "Network.webSocketCreated" => &event.params["url"],
            _ => return,
        };
        let url = &self.watch.as_ref().map_or(url.clone(), |watch| watch.aliases().reveal(text(url)).into());
        // A page can make up hosts without end.
        let has_room = |host: &String| self.blocked.len() < MAX_BLOCKED_HOSTS || self.blocked.contains_key(host);
        if let Some(host) = self.setting.reach.blocked_host(text(url)).filter(has_room) {
            *self.blocked.entry(host).or_default() += 1;
        }
    }

    /// Cancels a navigation that is out of reach, which leaves the tab on its page.
    pub(super) fn screen(&mut self, devtools: &DevTools, event: &Event<'_>) {
        let (id, url) = (&event.params["requestId"], text(&event.params["request"]["url"]));
        if url.ends_with(EMPTY_PAGE) {
            let kind = json!({ "name": "Content-Type", "value": "text/html" });
            let page = json!({ "requestId": id, "responseCode": 200, "responseHeaders": [kind], "body": "" });
            return devtools.tell(event.session, "Fetch.fulfillRequest", page);
        }
        if let Some(real) = self.in_place_of_alias(url) {
            let moved = json!({ "requestId": id, "responseCode": 307, "responseHeaders": [{ "name": "Location", "value": real }] });
            return devtools.tell(event.session, "Fetch.fulfillRequest", moved);
        }
        if event.params["resourceType"] != "Document" || self.setting.reach.allows(url) {
            let mut going_on = json!({ "requestId": id });
            if let Some(headers) = self.with_added_headers(&event.params["request"]) {
                going_on["headers"] = headers;
            }
            return devtools.tell(event.session, "Fetch.continueRequest", going_on);
        }
        if self.tabs.iter().any(|tab| event.params["frameId"] == tab.target.as_str()) {
            self.refused = Some(url.to_owned());
        }
        devtools.tell(event.session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
    }

    /// Where a program means to go. Our own actions put the real address in place of an alias before they open it.
    pub(super) fn in_place_of_alias(&self, url: &str) -> Option<String> {
        let real = self.watch.as_ref()?.aliases().reveal(url);
        (real != url && url.starts_with("http") && !self.setting.reach.allows(url)).then_some(real)
    }

    /// A page's own header of the same name wins. A redirect is paused anew, so it takes none to another origin.
    fn with_added_headers(&self, request: &Value) -> Option<Value> {
        let added =
            self.setting.headers.get(&url::Url::parse(text(&request["url"])).ok()?.origin().ascii_serialization())?;
        let own = || request["headers"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value)));
        let added = added.iter().filter(|(name, _)| own().all(|(other, _)| !other.eq_ignore_ascii_case(name)));
        let all = own().chain(added.map(|(name, value)| (name, value.as_str())));
        Some(all.map(|(name, value)| json!({ "name": name, "value": value })).collect())
    }
}
