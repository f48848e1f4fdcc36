//! Waits until a page has finished reacting: no navigation, request or short timer is left.

use coact_base::error::Fault;
use serde::Deserialize;
use tokio::time::Instant;

use super::{Session, Setback};
use crate::activity::{BRIEFLY, Pending};
use crate::devtools::runtime::Evaluate;
use crate::quoted::Quoted;

/// What `watch_page.js` has heard, and no event tells.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct News {
    expects_download: bool,
    /// A field's name, and the browser's message about it.
    complaint: Option<(String, String)>,
}

impl Session {
    pub async fn settle(&self) -> Result<(), Fault> {
        self.activity.send_modify(|activity| activity.reloads.begin_wait());
        let settled = self.await_quiet().await;
        self.activity.send_modify(|activity| activity.reloads.end_wait());
        settled
    }

    /// Lets the focused tab go on, if it was kept from reloading before the last action. Whether it was.
    pub(crate) fn resume_reloads(&self) -> bool {
        self.activity.send_if_modified(|activity| {
            let Some(tab) = activity.tabs.get_mut(activity.focused).filter(|_| activity.dialog.is_none()) else {
                return false;
            };
            let frames = activity.reloads.resume(&self.devtools, &tab.session, &tab.target);
            tab.pending.extend(frames.iter().map(|frame| (frame.clone(), Pending::for_up_to(BRIEFLY))));
            !frames.is_empty()
        })
    }

    async fn await_quiet(&self) -> Result<(), Fault> {
        let config = &self.browser.config;
        let last_chance = Instant::now() + config.timeout() * 2;
        let mut deadline = Instant::now() + config.settle() * 2;
        let mut changes = self.activity.subscribe();
        loop {
            let now = Instant::now();
            self.activity.send_if_modified(|activity| {
                activity.write_off(now);
                false
            });
            let (starts, next_expiry, awaits_page, is_restless) = {
                let activity = changes.borrow_and_update();
                if let Some(fault) = &activity.fault {
                    return Err(fault.clone());
                }
                let Some(tab) = activity.tab().filter(|_| activity.dialog.is_none()) else { return Ok(()) };
                let pending = || tab.pending.values();
                let (next_expiry, awaits_page) =
                    (pending().map(|work| work.until).min(), pending().any(|work| work.is_page));
                (activity.starts, next_expiry, awaits_page, activity.reloads.is_restless(&tab.target))
            };
            if now >= last_chance || (now >= deadline && !awaits_page) {
                return Ok(());
            }
            if let Some(expiry) = next_expiry {
                _ = tokio::time::timeout_at(if awaits_page { expiry } else { expiry.min(deadline) }, changes.changed())
                    .await;
                // A slow server must not use up the time that its page has for settling.
                if awaits_page && !is_restless {
                    deadline = Instant::now() + config.settle() * 2;
                }
            } else if self.timers_done(deadline).await? && self.activity.borrow().starts == starts {
                return Ok(());
            }
        }
    }

    /// False when the page went away while we waited.
    async fn timers_done(&self, deadline: Instant) -> Result<bool, Fault> {
        let config = &self.browser.config;
        let patience =
            deadline.saturating_duration_since(Instant::now()).min(config.settle()).min(config.timeout() / 2);
        let expression = format!("window[Symbol.for('coact.watcher')]?.idle({})", patience.as_millis());
        match self.page(Evaluate { expression: &expression, return_by_value: true, await_promise: true }).await {
            Ok(answer) => {
                let news = News::deserialize(answer.result.value).unwrap_or_default();
                if news.expects_download {
                    self.activity.send_modify(|activity| activity.expect_download(config.settle()));
                }
                if let Some((field, message)) = news.complaint {
                    let message = format!("The browser says of the field {}: {}", Quoted(&field), Quoted(&message));
                    self.activity.send_modify(|activity| activity.message = Some(message));
                }
                Ok(true)
            }
            Err(Setback::Interrupted | Setback::Refused(_)) => Ok(false),
            Err(Setback::Fault(fault)) => Err(fault),
        }
    }
}
