//! Sets up each tab that opens, and keeps the list of them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{Activity, NAVIGATION, POP_UP, Pending, Tab};
use crate::devtools::{DevTools, Event, text};
use crate::har::Recorder;
use crate::{Setting, VIEWPORT_HEIGHT, VIEWPORT_WIDTH};

impl Activity {
    /// Prepares a new tab, which is paused until the last command, and gives it the focus.
    pub(super) fn adopt(&mut self, devtools: &DevTools, params: &Value) {
        let (session, info) = (text(&params["sessionId"]), &params["targetInfo"]);
        if self.watch.is_none() && info["browserContextId"] != self.context.as_str() {
            devtools.tell(session, "Runtime.runIfWaitingForDebugger", json!({}));
            return devtools.tell("", "Target.detachFromTarget", json!({ "sessionId": session }));
        }
        let viewport = json!({ "width": VIEWPORT_WIDTH as u32, "height": VIEWPORT_HEIGHT as u32, "deviceScaleFactor": 1, "mobile": false });
        let watcher = json!({ "source": concat!(include_str!("../scripts/watch_page.js"), include_str!("../scripts/watch_changes.js")), "runImmediately": true });
        let with_headers = self.setting.headers.keys().map(|origin| json!({ "urlPattern": format!("{origin}/*") }));
        let answers = self.has_pdf_viewer.then(|| json!({ "resourceType": "Document", "requestStage": "Response" }));
        let paused: Value = with_headers.chain([json!({ "resourceType": "Document" })]).chain(answers).collect();
        let setup = [
            ("Page.enable", json!({})),
            ("Network.enable", json!({ "maxPostDataSize": 1 << 20 })),
            ("Fetch.enable", json!({ "patterns": paused })),
            ("Emulation.setDeviceMetricsOverride", viewport),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Page.addScriptToEvaluateOnNewDocument", watcher),
            ("Page.setInterceptFileChooserDialog", json!({ "enabled": true })),
        ];
        for (method, params) in setup.into_iter().chain(own_setup(&self.setting)) {
            devtools.require(session, method, params);
        }
        self.watch.iter_mut().for_each(|watch| watch.prepare(devtools, session, text(&info["browserContextId"])));
        if self.setting.is_recorded {
            Recorder::prepare(devtools, session);
        }
        devtools.tell(session, "Runtime.runIfWaitingForDebugger", json!({}));
        if let Some(real) = self.in_place_of_alias(text(&info["url"])) {
            open_if_failed(devtools, session, real);
        }

        let opening = self.tabs.iter_mut().find_map(|tab| tab.pending.remove(POP_UP));
        let mut pending = HashMap::new();
        if opening.is_some_and(|opening| !["", "about:blank"].contains(&opening.url.as_str())) {
            pending.insert(NAVIGATION.to_owned(), Pending::for_up_to(self.config.settle()));
        }
        self.focused = self.tabs.len();
        self.tabs.push(Tab {
            target: text(&info["targetId"]).to_owned(),
            session: session.to_owned(),
            status: 0,
            is_blank: true,
            sockets: HashSet::new(),
            pending,
        });
        self.starts += 1;
    }

    /// The full browser does not pause the first page of a tab that a program opens, so an alias fails there.
    /// Navigating before it has failed would crash the tab.
    pub(super) fn reopen_failed_alias(&self, devtools: &DevTools, event: &Event<'_>) {
        let frame = &event.params["frame"];
        if event.method == "Page.frameNavigated"
            && frame["parentId"].is_null()
            && let Some(real) = self.in_place_of_alias(text(&frame["unreachableUrl"]))
        {
            devtools.tell(event.session, "Page.navigate", json!({ "url": real }));
        }
    }

    pub(super) fn forget(&mut self, session: &str) {
        let Some(index) = self.tabs.iter().position(|tab| tab.session == session) else { return };
        self.tabs.remove(index);
        self.dialog.take_if(|dialog| dialog.session == session);
        if index == self.focused {
            self.focused = self.tabs.len().saturating_sub(1);
        } else if index < self.focused {
            self.focused -= 1;
        }
        self.starts += 1;
    }
}

/// As [`Activity::reopen_failed_alias`], for a page that failed before the tab's events were on.
fn open_if_failed(devtools: &DevTools, session: &str, url: String) {
    let (later, tab) = (devtools.clone(), session.to_owned());
    devtools.ask(session, "Page.getFrameTree", json!({}), move |answer| {
        let frames = answer.ok().and_then(|frames| serde_json::from_str::<Value>(frames.get()).ok());
        if frames.is_some_and(|frames| frames["frameTree"]["frame"]["unreachableUrl"].is_string()) {
            later.tell(&tab, "Page.navigate", json!({ "url": url }));
        }
    });
}

/// The commands that a setting adds to the usual ones.
fn own_setup(setting: &Setting) -> impl Iterator<Item = (&'static str, Value)> {
    let script = |source| ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
    let position = |(latitude, longitude)| {
        ("Emulation.setGeolocationOverride", json!({ "latitude": latitude, "longitude": longitude, "accuracy": 1 }))
    };
    let trust = || ("Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
    let own = [
        setting.page_script.as_ref().map(script),
        setting.position.map(position),
        setting.accepts_any_certificate.then(trust),
    ];
    own.into_iter().flatten()
}
