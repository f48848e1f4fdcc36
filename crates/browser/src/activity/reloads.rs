//! Stops a page that keeps loading itself anew, so that it can be seen and acted on, and lets it go on afterwards.
//! The same holds for one that would move on while the agent thinks, as by a `<meta>` refresh.

use std::time::Duration;

use tokio::time::Instant;

use crate::devtools::network::Paused;
use crate::devtools::page::{Frame, Navigate, Reload};
use crate::devtools::{DevTools, Event};

/// In one wait. A check for cookies, or a login elsewhere, comes back to its page once or twice.
const MAX_LOADS: usize = 3;

#[derive(Default)]
pub(crate) struct Reloads {
    is_waiting: bool,
    /// While the pages' clock stands still.
    pub(crate) stops_all: bool,
    /// Since the last wait ended.
    loads: Vec<Load>,
    stopped: Vec<Stopped>,
}

#[derive(Clone)]
struct Load {
    frame: String,
    url: String,
    time: Instant,
}

/// A request for a frame's next page, which is cancelled for as long as the frame keeps this one.
struct Stopped {
    session: String,
    frame: String,
    method: String,
    url: String,
    is_reload: bool,
    /// An action has begun since.
    is_due: bool,
}

impl Reloads {
    pub(crate) fn begin_wait(&mut self) {
        self.is_waiting = true;
    }

    pub(crate) fn end_wait(&mut self) {
        self.is_waiting = false;
        self.loads.clear();
    }

    pub(crate) fn begin_action(&mut self) {
        self.stopped.iter_mut().for_each(|stopped| stopped.is_due = true);
    }

    /// Whether this frame has had more pages in this wait than any chain of redirects needs.
    pub(crate) fn is_restless(&self, frame: &str) -> bool {
        self.loads.iter().filter(|load| load.frame == frame).count() >= MAX_LOADS
    }

    /// For a tab that we navigate ourselves.
    pub(crate) fn release(&mut self, session: &str) {
        self.stopped.retain(|stopped| stopped.session != session);
    }

    pub(super) fn hear(&mut self, session: &str, event: &Event) {
        let Event::FrameNavigated { frame: Frame { id, parent_id, url, .. } } = event else { return };
        self.stopped.retain(|stopped| stopped.session != session || (parent_id.is_some() && stopped.frame != *id));
        if self.is_waiting {
            self.loads.push(Load { frame: id.clone(), url: url.clone(), time: Instant::now() });
        }
    }

    /// Whether to cancel a request for a page. A chain of pages that all differ is given `patience`.
    pub(super) fn stops(&mut self, session: &str, paused: &Paused, patience: Duration) -> bool {
        let (frame, url, method) = (&paused.frame_id, &paused.request.url, &paused.request.method);
        if self.stopped.iter().any(|stopped| [&stopped.frame, &stopped.url, &stopped.method] == [frame, url, method]) {
            return true;
        }
        let loads = Vec::from_iter(self.loads.iter().filter(|load| load.frame == *frame));
        let is_repeated = loads.iter().filter(|load| load.url == *url).count() >= MAX_LOADS;
        let is_overlong = loads.get(MAX_LOADS - 1).is_some_and(|load| load.time.elapsed() > patience);
        // Any other request could not be made again.
        let is_put_off = method == "GET" && (self.stops_all || (self.is_waiting && is_overlong));
        if !(is_put_off || (self.is_waiting && is_repeated)) {
            return false;
        }
        let is_reload = loads.last().is_some_and(|load| load.url == *url);
        let [session, frame, method, url] = [session, frame, method, url].map(str::to_owned);
        self.stopped.retain(|stopped| stopped.frame != frame);
        self.stopped.push(Stopped { session, frame, method, url, is_reload, is_due: false });
        true
    }

    /// Lets a tab's frames that were stopped before the last action load one more page. Gives their ids.
    pub(crate) fn resume(&mut self, devtools: &DevTools, session: &str, main_frame: &str) -> Vec<String> {
        let due = self.stopped.extract_if(.., |stopped| stopped.is_due && stopped.session == session);
        let resumed = due.map(|Stopped { frame, url, is_reload, .. }| {
            let load = Load { frame: frame.clone(), url: url.clone(), time: Instant::now() };
            self.loads.extend(std::iter::repeat_n(load, MAX_LOADS - 1));
            match is_reload && frame == main_frame {
                true => devtools.tell(session, Reload {}),
                false => devtools.tell(session, Navigate { url, frame_id: Some(frame.clone()) }),
            }
            frame
        });
        resumed.collect()
    }
}
