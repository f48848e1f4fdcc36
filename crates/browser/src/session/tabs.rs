//! Opens, focuses and navigates a session's tabs, and answers their dialogs.

use coact_base::error::Fault;

use super::{Session, Setback};
use crate::activity::{NAVIGATION, Pending};
use crate::devtools::{browser, page};
use crate::launch::Navigation;

impl Session {
    /// Loads a page in the focused tab, and waits for it to settle.
    pub async fn load(&self, url: &str) -> Result<(), Fault> {
        self.dismiss_dialogs().await?;
        self.navigate(Navigation::To(url)).await?;
        self.settle().await
    }

    /// Loads a page for a check to read. If it were refused, the check would read the page before it.
    pub async fn load_to_read(&self, url: &str) -> Result<(), Fault> {
        if self.setting.reach.allows(url) {
            return self.load(url).await;
        }
        self.load("about:blank").await
    }

    /// The HTTP status of each tab's page.
    pub fn statuses(&self) -> Vec<u64> {
        self.activity.borrow().tabs.iter().map(|tab| tab.status).collect()
    }

    /// The focused tab's real address.
    pub async fn url(&self) -> Result<String, Fault> {
        let (target, _) = self.focused_tab()?;
        Ok(self.command(browser::GetTargetInfo { target_id: &target }).await?.target_info.url)
    }

    pub(crate) async fn navigate(&self, navigation: Navigation<'_>) -> Result<(), Fault> {
        let (target, _) = self.focused_tab()?;
        // The driver returns before the first event of the navigation.
        self.activity.send_modify(|activity| {
            if let Some(tab) = activity.tabs.get_mut(activity.focused) {
                activity.reloads.release(&tab.session);
                tab.pending.insert(NAVIGATION.to_owned(), Pending::for_up_to(self.browser.config.settle()));
            }
        });
        self.browser.navigate(&target, navigation).await
    }

    /// Opens a blank tab, which takes the focus.
    pub(crate) async fn open_tab(&self) -> Result<(), Fault> {
        let created = self.in_context(browser::CreateTarget { url: "about:blank" }).await?;
        self.until(|activity| activity.tabs.iter().any(|tab| tab.target == created.target_id)).await
    }

    pub(crate) async fn focus(&self, index: usize) -> Result<(), Fault> {
        self.activity.send_modify(|activity| activity.focused = index);
        let (target, _) = self.focused_tab()?;
        self.command(browser::ActivateTarget { target_id: &target }).await?;
        Ok(())
    }

    /// The focused tab's target id and session id.
    pub(crate) fn focused_tab(&self) -> Result<(String, String), Fault> {
        let activity = self.activity.borrow();
        let closed = || activity.fault.clone().unwrap_or_else(|| Fault::browser("its last tab has closed"));
        let tab = activity.tab().ok_or_else(closed)?;
        Ok((tab.target.clone(), tab.session.clone()))
    }

    pub(crate) async fn answer_dialog(&self, accept: bool) -> Result<(), Setback> {
        let mut open = None;
        self.activity.send_modify(|activity| open = activity.dialog.take());
        let Some(dialog) = open else { return Ok(()) };
        self.call(&dialog.session, page::HandleDialog { accept, prompt_text: Some(dialog.input) }).await.map(drop)
    }

    pub(crate) async fn dismiss_dialogs(&self) -> Result<(), Fault> {
        // One dialog may follow another, and a page may never stop.
        for _ in 0..10 {
            if self.activity.borrow().dialog.is_none() {
                break;
            }
            _ = self.answer_dialog(false).await;
            self.settle().await?;
        }
        Ok(())
    }
}
