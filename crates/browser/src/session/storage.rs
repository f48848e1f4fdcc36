//! Carries cookies and `localStorage` from a login's context into an episode's.

use coact_base::error::Fault;
use serde_json::json;

use super::Session;
use crate::activity::EMPTY_PAGE;
use crate::devtools::browser::GetCookies;
use crate::{Cookie, Storage};

impl Session {
    pub async fn cookies(&self) -> Result<Vec<Cookie>, Fault> {
        Ok(self.in_context(GetCookies {}).await?.cookies)
    }

    /// The origin of the focused tab, and what it has stored.
    pub async fn storage(&self) -> Result<(String, Storage), Fault> {
        let read = self.evaluate("[location.origin, Object.fromEntries(Object.entries(localStorage))]").await?;
        Ok(read.ok().and_then(|pair| serde_json::from_value(pair).ok()).unwrap_or_default())
    }

    /// Only a page of an origin can write its storage. It is an empty one, so the site sees nothing of this.
    pub(super) async fn fill_storage(&self) -> Result<(), Fault> {
        for (origin, items) in self.setting.storage.iter().filter(|(origin, _)| self.setting.reach.allows(origin)) {
            self.load(&format!("{origin}{EMPTY_PAGE}")).await?;
            let script =
                format!("{}.forEach(([key, value]) => localStorage.setItem(key, value))", json!(Vec::from_iter(items)));
            self.evaluate(&script)
                .await?
                .map_err(|thrown| Fault::browser(format!("it cannot fill the local storage of {origin}: {thrown}")))?;
        }
        Ok(())
    }
}
