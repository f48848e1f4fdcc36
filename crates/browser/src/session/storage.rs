//! Carries cookies and storage from a login's context into an episode's.

use std::collections::BTreeMap;

use coact_base::error::Fault;
use url::Url;

use super::Session;
use crate::activity::EMPTY_PAGE;
use crate::devtools::browser::GetCookies;
use crate::devtools::page::GetHistory;
use crate::{Cookie, Storage};

impl Session {
    pub async fn cookies(&self) -> Result<Vec<Cookie>, Fault> {
        Ok(self.in_context(GetCookies {}).await?.cookies)
    }

    /// What each origin in the focused tab's history has stored, if anything. The tab may be left on another page.
    pub async fn storage(&self) -> Result<BTreeMap<String, Storage>, Fault> {
        self.dismiss_dialogs().await?;
        let history = self.page(GetHistory {}).await?.entries.into_iter().rev().map(|entry| entry.url);
        let mut stored = BTreeMap::new();
        for (place, url) in [self.url().await?].into_iter().chain(history).enumerate() {
            let origin = Url::parse(&url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
            if stored.contains_key(&origin) || !self.setting.reach.allows(&origin) {
                continue;
            }
            if place > 0 {
                self.enter(&origin).await?;
            }
            let read = self.evaluate(concat!("(", include_str!("../scripts/read_storage.js"), ")()")).await?;
            stored.insert(origin, read.ok().and_then(|read| serde_json::from_value(read).ok()).unwrap_or_default());
        }
        stored.retain(|_, storage: &mut Storage| !storage.is_empty());
        Ok(stored)
    }

    pub(super) async fn fill_storage(&self) -> Result<(), Fault> {
        for (origin, storage) in self.setting.storage.iter().filter(|(origin, _)| self.setting.reach.allows(origin)) {
            self.enter(origin).await?;
            let written = self.evaluate(&storage.script()).await?;
            written.map_err(|thrown| Fault::browser(format!("it cannot fill the storage of {origin}: {thrown}")))?;
        }
        Ok(())
    }

    /// Only a page of an origin can reach its storage. It is an empty one, so the site sees nothing of this.
    async fn enter(&self, origin: &str) -> Result<(), Fault> {
        self.load(&format!("{origin}{EMPTY_PAGE}")).await
    }
}
