//! Sets up each tab that opens, and keeps the list of them.

use std::collections::{HashMap, HashSet};

use coact_base::error::Fault;

use super::{Activity, MAX_TABS, NAVIGATION, POP_UP, Pending, Seeds, Tab};
use crate::devtools::browser::{CloseTarget, DetachFromTarget, TargetInfo};
use crate::devtools::network::{self, Pattern};
use crate::devtools::{BROWSER, DevTools, Event, page, runtime};
use crate::har::Recorder;

const FRAMES: &str = include_str!("../scripts/frames.js");
const CLOCK: &str = include_str!("../scripts/clock.js");
const WATCHERS: &str = concat!(
    include_str!("../scripts/watch_fields.js"),
    include_str!("../scripts/watch_page.js"),
    include_str!("../scripts/watch_changes.js")
);

impl Activity {
    /// Prepares a new tab, which is paused until the last command, and gives it the focus.
    pub(super) fn adopt(&mut self, devtools: &DevTools, session: &str, info: &TargetInfo) {
        if self.watch.is_none() && info.browser_context_id != self.context {
            devtools.tell(session, runtime::Resume {});
            return devtools.tell(BROWSER, DetachFromTarget { session_id: session });
        }
        if self.tabs.len() >= MAX_TABS {
            let cause = format!("more than {MAX_TABS} tabs were open at once; a page may be opening them without end");
            self.fault = Some(Fault::Browser(cause));
            // They would go on while the agent thinks.
            self.tabs.iter().for_each(|tab| devtools.tell(BROWSER, CloseTarget { target_id: &tab.target }));
        }
        if self.fault.is_some() {
            return devtools.tell(BROWSER, CloseTarget { target_id: &info.target_id });
        }
        self.set_up(devtools, session);
        let shares_context =
            self.watch.as_mut().is_none_or(|watch| watch.prepare(devtools, session, &info.browser_context_id));
        let seeds = Seeds::sow(devtools, session, &self.setting.storage, shares_context);
        if self.setting.is_recorded {
            Recorder::prepare(devtools, session);
        }
        devtools.tell(session, runtime::Resume {});
        if let Some(real) = self.in_place_of_alias(&info.url) {
            open_if_failed(devtools, session, real);
        }

        let opening = self.tabs.iter_mut().find_map(|tab| tab.pending.remove(POP_UP));
        let mut pending = HashMap::new();
        if opening.is_some_and(|opening| !["", "about:blank"].contains(&opening.url.as_str())) {
            pending.insert(NAVIGATION.to_owned(), Pending::for_up_to(self.config.settle()));
        }
        self.focused = self.tabs.len();
        self.tabs.push(Tab {
            target: info.target_id.clone(),
            session: session.to_owned(),
            status: 0,
            is_blank: true,
            sockets: HashSet::new(),
            seeds,
            password_fields: HashSet::new(),
            pending,
        });
        self.starts += 1;
    }

    fn set_up(&self, devtools: &DevTools, session: &str) {
        let pages = |request_stage| Pattern { url_pattern: None, resource_type: Some("Document"), request_stage };
        let answers = self.has_pdf_viewer.then(|| pages(Some("Response")));
        let patterns = [pages(None)].into_iter().chain(answers).collect();
        let [width, height] = self.setting.window_size().map(|side| side as u32);
        devtools.require(session, page::Enable {});
        devtools.require(session, network::Enable { max_post_data_size: 1 << 20 });
        devtools.require(session, network::PauseRequests { patterns });
        devtools.require(session, page::SetMetrics { width, height, device_scale_factor: 1, mobile: false });
        devtools.require(session, page::EmulateFocus { enabled: true });
        // We wait for a timer of up to a second. A program waits in real time for any.
        let longest_real = if self.watch.is_some() { "Infinity" } else { "1000" };
        let clock = if self.setting.has_own_clock { format!("({CLOCK})({longest_real});") } else { String::new() };
        let source = &[FRAMES, &clock, WATCHERS].join("\n");
        devtools.require(session, page::AddScript { source, run_immediately: true });
        devtools.require(session, page::InterceptFileChooser { enabled: !self.setting.is_for_person });
        if let Some(source) = &self.setting.page_script {
            devtools.require(session, page::AddScript { source, run_immediately: false });
        }
        if let Some((latitude, longitude)) = self.setting.position {
            devtools.require(session, page::SetGeolocation { latitude, longitude, accuracy: 1 });
        }
    }

    /// The full browser does not pause the first page of a tab that a program opens, so an alias fails there.
    /// Navigating before it has failed would crash the tab.
    pub(super) fn reopen_failed_alias(&self, devtools: &DevTools, session: &str, event: &Event) {
        if let Event::FrameNavigated { frame: page::Frame { parent_id: None, unreachable_url: Some(alias), .. } } =
            event
            && let Some(url) = self.in_place_of_alias(alias)
        {
            devtools.tell(session, page::Navigate { url, frame_id: None });
        }
    }

    pub(super) fn spend_seed(&mut self, devtools: &DevTools, session: &str, event: &Event) {
        if let Event::FrameNavigated { frame: page::Frame { parent_id: None, url, .. } } = event
            && let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == session)
        {
            tab.seeds.spend(devtools, session, url);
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
    devtools.ask(session, page::GetFrameTree {}, move |answer| {
        if answer.read().is_ok_and(|frames| frames.frame_tree.frame.unreachable_url.is_some()) {
            later.tell(&tab, page::Navigate { url, frame_id: None });
        }
    });
}
