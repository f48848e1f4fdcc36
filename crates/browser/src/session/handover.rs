//! Lends a session's browser to another program or to a person, and takes it back.

use std::collections::BTreeMap;

use coact_base::error::Fault;
use serde_json::Value;

use super::Session;
use crate::activity::Deed;

impl Session {
    /// The address of the browser's DevTools socket.
    pub fn devtools_url(&self) -> &str {
        &self.browser.socket.url
    }

    /// What the program or the person has done since the last time.
    pub fn take_deeds(&self) -> Vec<Deed> {
        let mut deeds = Vec::new();
        self.activity.send_if_modified(|activity| {
            deeds.extend(activity.watch.iter_mut().flat_map(|watch| watch.deeds.drain(..)));
            false
        });
        deeds
    }

    /// Loading them was nobody's deed. A person may have begun before they had come to rest.
    pub fn forget_start_pages(&self) {
        self.activity.send_modify(|activity| {
            for deeds in activity.watch.iter_mut().map(|watch| &mut watch.deeds) {
                deeds.drain(..deeds.iter().position(Deed::is_input).unwrap_or(deeds.len()));
            }
        });
    }

    /// Returns when there are deeds to take.
    pub async fn await_deeds(&self) -> Result<(), Fault> {
        // A start page that reloads itself was stopped only for our look at it.
        self.activity.send_modify(|activity| activity.reloads.begin_action());
        self.resume_reloads();
        let mut changes = self.activity.subscribe();
        _ = changes.wait_for(|now| now.fault.is_some() || now.watch.iter().any(|watch| !watch.deeds.is_empty())).await;
        self.activity.borrow().fault.clone().map_or(Ok(()), Err)
    }

    /// Makes a deed of the typing that is under way, as nothing more will be done.
    pub fn end_typing(&self) {
        self.activity.send_modify(|now| now.watch.iter_mut().for_each(|watch| watch.end_typing(&mut now.passwords)));
    }

    /// The files that a person has given to pages, by name.
    pub fn uploaded(&self) -> BTreeMap<String, Vec<u8>> {
        self.activity.borrow().watch.as_ref().map(|watch| watch.files.clone()).unwrap_or_default()
    }

    pub fn is_closed(&self) -> bool {
        let activity = self.activity.borrow();
        activity.tabs.is_empty() || activity.fault.is_some()
    }

    /// The value of an expression in the tab that was used last, if that is still there to give it.
    pub async fn glimpse(&self, expression: &str) -> Option<Value> {
        let last_used = self.activity.borrow().watch.as_ref().and_then(|watch| watch.last_used.clone());
        let is_gone = last_used.is_some_and(|(last, _)| self.focused_tab().is_ok_and(|(_, session)| session != last));
        if is_gone { None } else { self.peek(expression).await.ok()? }
    }

    pub fn has_dialog(&self) -> bool {
        self.activity.borrow().dialog.is_some()
    }

    /// The place of the focused tab, and the number of tabs.
    pub fn tab_place(&self) -> (usize, usize) {
        let activity = self.activity.borrow();
        (activity.focused, activity.tabs.len())
    }

    /// Focuses the tab that was used last, for scoring. If the program has closed it, its address is opened again.
    pub async fn take_back(&self) -> Result<(), Fault> {
        self.check_health().await.map_err(|fault| match fault {
            Fault::Browser(cause) => Fault::Browser(format!("{cause}; an agent must leave it open, to be scored")),
            other => other,
        })?;
        // Its answer comes after the page's last reports.
        self.peek("0").await?;
        self.end_typing();
        let last_used = self.activity.borrow().watch.as_ref().and_then(|watch| watch.last_used.clone());
        let (session, url) = last_used.unwrap_or_default();
        let place = self.activity.borrow().tabs.iter().position(|tab| tab.session == session);
        match place {
            Some(place) => self.focus(place).await?,
            None => {
                self.open_tab().await?;
                self.load_to_read(&url).await?;
            }
        }
        self.settle().await
    }
}
