//! The pages' clock, which stands still while the agent thinks.
//!
//! Chromium's own virtual time cannot be made to follow the real one again, so `clock.js` takes the place of a page's
//! timers and dates. Its orders need no answer, as a tab carries them out before any later command.

use std::pin::pin;
use std::time::Duration;

use coact_base::error::Fault;
use tokio::time::{Instant, sleep_until, timeout};

use super::Session;
use crate::devtools::page::SetAnimationRate;
use crate::devtools::runtime::Evaluate;

/// How late a long timer may be in a wait.
const SLICE: Duration = Duration::from_millis(100);
/// Enough for a passing message to go, or for a delayed save.
const PATIENCE: Duration = Duration::from_secs(5);

impl Session {
    pub fn stop_clock(&self) {
        self.set_clock(true);
    }

    pub fn start_clock(&self) {
        self.set_clock(false);
    }

    fn set_clock(&self, is_stopped: bool) {
        if !self.setting.has_own_clock {
            return;
        }
        self.activity.send_if_modified(|activity| {
            // A program may navigate while its model is at work.
            activity.reloads.stops_all = is_stopped && activity.watch.is_none();
            for tab in &activity.tabs {
                self.devtools.tell(&tab.session, SetAnimationRate { playback_rate: u8::from(!is_stopped) });
            }
            false
        });
        self.order_clocks(if is_stopped { "stop" } else { "start" }, Duration::ZERO);
    }

    /// Lets time go by, for long timers too.
    pub(crate) async fn pass_time(&self, time: Duration) {
        let (began, mut passed) = (Instant::now(), Duration::ZERO);
        while passed < time {
            let slice = SLICE.min(time - passed);
            passed += slice;
            sleep_until(began + passed).await;
            self.order_clocks("pass", slice);
        }
    }

    /// For a script that may wait for a long timer. A quick script lets no time go by.
    pub(super) async fn with_long_timers<T>(&self, script: impl Future<Output = T>) -> T {
        let mut script = pin!(script);
        if let Ok(result) = timeout(Duration::from_secs(1), &mut script).await {
            return result;
        }
        tokio::select! {
            result = &mut script => result,
            () = self.pass_time(self.browser.config.timeout()) => script.await,
        }
    }

    /// At once moves on the timers and animations that were under way when the agent last looked.
    pub(crate) fn skip_time(&self, time: Duration) {
        self.order_clocks("skip", time);
    }

    /// The same in the focused tab alone, for as long as a person would wait. Whether that may have changed it.
    pub(crate) async fn outwait_timers(&self) -> Result<bool, Fault> {
        let has_moved_on = self.peek(&script("skip", PATIENCE)).await?.is_some_and(|answer| answer == true);
        if has_moved_on {
            self.settle().await?;
        }
        Ok(has_moved_on)
    }

    /// Lets the last page do what it still has in mind, such as a delayed save or a download.
    pub async fn let_page_finish(&self) -> Result<(), Fault> {
        self.outwait_timers().await?;
        self.activity.send_modify(|activity| activity.reloads.begin_action());
        if self.resume_reloads() { self.settle().await } else { Ok(()) }
    }

    fn order_clocks(&self, order: &str, time: Duration) {
        let (activity, expression) = (self.activity.borrow(), &script(order, time));
        // A dialog has stopped its tab's clock, and the order would be carried out after the answer.
        let blocked = activity.dialog.as_ref().filter(|_| order != "start").map(|dialog| &dialog.session);
        for tab in activity.tabs.iter().filter(|tab| Some(&tab.session) != blocked) {
            self.devtools.tell(&tab.session, Evaluate { expression, return_by_value: true, await_promise: false });
        }
    }
}

fn script(order: &str, time: Duration) -> String {
    format!("window[Symbol.for('coact.clock')]?.order('{order}', {})", time.as_millis())
}
