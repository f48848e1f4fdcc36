//! Lets one tab serve episode after episode. That saves starting a renderer, and is only for pages that keep no state.

use coact_base::error::Fault;

use super::Session;
use crate::Setting;
use crate::devtools::browser::ClearCookies;
use crate::devtools::input::MouseEvent;

const FORGET: &str =
    "localStorage.clear(); sessionStorage.clear(); window.name = ''; history.scrollRestoration = 'manual'";

impl Session {
    /// Whether it is in this setting, and holds nothing that [`Self::begin_again`] would leave.
    pub fn can_begin_again(&self, setting: &Setting) -> bool {
        let (activity, hands) = (self.activity.borrow(), self.hands.get());
        let is_plain = !setting.is_recorded && setting.cookies.is_empty() && setting.storage.is_empty();
        let is_at_rest = activity.tabs.len() == 1 && activity.dialog.is_none() && activity.fault.is_none();
        let is_empty_handed = hands.buttons == 0 && hands.modifiers == 0;
        drop((activity, hands));
        self.setting == *setting && is_plain && is_at_rest && is_empty_handed && self.downloads().is_empty()
    }

    /// As [`Self::open`] does with one address.
    pub async fn begin_again(&self, url: &str) -> Result<(), Fault> {
        self.start_clock();
        if std::mem::take(&mut *self.hands.get()).pointer.is_some() {
            self.page(MouseEvent { x: -1.0, y: -1.0, ..MouseEvent::default() }).await?;
        }
        self.evaluate(FORGET).await?.map_err(Fault::browser)?;
        tokio::try_join!(self.empty_clipboard(), async { Ok(self.in_context(ClearCookies {}).await?) })?;
        self.activity.send_modify(|activity| {
            activity.refused = None;
            activity.blocked.clear();
            activity.passwords = Default::default();
        });
        self.load_start_page(url).await?;
        self.activity.send_modify(|activity| activity.submissions.clear());
        Ok(())
    }
}
