//! Addresses, history and tabs.

use coact_base::error::Fault;
use url::Url;

use super::node::refuse;
use crate::devtools::browser::CloseTarget;
use crate::devtools::page::GetHistory;
use crate::launch::Navigation;
use crate::session::{Session, Setback};

impl Session {
    pub(super) async fn goto(&self, address: &str, current: &str) -> Result<(), Setback> {
        let is_relative = address.starts_with(['/', '?', '#']);
        let url = match Url::parse(address) {
            _ if is_relative => Url::parse(&self.aliases().reveal(current)).and_then(|base| base.join(address)),
            Ok(url) if url.has_host() || !address.contains('.') || url.scheme() == "file" => Ok(url),
            _ => Url::parse(&format!("http://{address}")),
        };
        match url.map(|url| self.aliases().reveal(url.as_str())) {
            Ok(url) if self.setting.reach.allows(&url) => Ok(self.navigate(Navigation::To(&url)).await?),
            _ => refuse(out_of_reach(address)),
        }
    }

    pub(super) async fn step_through_history(&self, offset: i64, navigation: Navigation<'_>) -> Result<(), Setback> {
        let history = self.page(GetHistory {}).await?;
        match usize::try_from(history.current_index + offset).ok().and_then(|index| history.entries.get(index)) {
            Some(_) => Ok(self.navigate(navigation).await?),
            None => refuse("This tab's history has no page in that direction."),
        }
    }

    pub(super) async fn close_tab(&self) -> Result<(), Setback> {
        let (target, _) = self.focused_tab()?;
        if self.activity.borrow().tabs.len() == 1 {
            self.open_tab().await?;
        }
        self.command(CloseTarget { target_id: &target }).await?;
        self.until(|activity| activity.tabs.iter().all(|tab| tab.target != target)).await?;
        let last = self.activity.borrow().focused;
        Ok(self.focus(last).await?)
    }

    /// Closes a tab that was opened for a download or a refused address. The arguments are from before the action.
    pub(super) async fn close_empty_pop_up(&self, tabs: usize, focused: usize) -> Result<(), Fault> {
        let (has_no_page, is_left_blank) = {
            let activity = self.activity.borrow();
            let has_no_page = activity.refused.is_some() || activity.downloads.count() > activity.earlier_downloads;
            (has_no_page, activity.focused >= tabs && activity.tab().is_some_and(|tab| tab.is_blank))
        };
        if !has_no_page {
            return Ok(());
        }
        // The full browser closes it by itself, and may be first.
        if is_left_blank && let Err(Setback::Fault(fault)) = self.close_tab().await {
            return Err(fault);
        }
        if self.activity.borrow().tabs.len() == tabs { self.focus(focused).await } else { Ok(()) }
    }
}

pub(super) fn out_of_reach(address: &str) -> String {
    format!("{address} is outside this task's sites, so it was not opened.")
}
