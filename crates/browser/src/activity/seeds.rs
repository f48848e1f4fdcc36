//! Gives a new tab the part of a login's storage that it does not share with the first.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use serde_json::json;
use url::Url;

use crate::Storage;
use crate::devtools::DevTools;
use crate::devtools::page::{AddScript, RemoveScript};

/// The id of a script for each origin that the tab has not yet been to.
pub(super) struct Seeds(HashMap<String, Arc<OnceLock<String>>>);

impl Seeds {
    /// While the tab is paused. `shares_context` if it is in the context whose storage was filled.
    pub(super) fn sow(
        devtools: &DevTools,
        session: &str,
        stored: &BTreeMap<String, Storage>,
        shares_context: bool,
    ) -> Self {
        let mut seeds = HashMap::new();
        for (origin, storage) in stored {
            let lacking = if shares_context { &storage.of_a_tab() } else { storage };
            if lacking.is_empty() {
                continue;
            }
            let source = &format!("if (location.origin === {}) {}.catch(() => {{}})", json!(origin), lacking.script());
            let id: Arc<OnceLock<String>> = Arc::clone(seeds.entry(origin.clone()).or_default());
            devtools.ask(session, AddScript { source, run_immediately: false }, move |answer| {
                _ = answer.read().map(|added| id.set(added.identifier));
            });
        }
        Self(seeds)
    }

    /// Each serves one page, so that a logout lasts.
    pub(super) fn spend(&mut self, devtools: &DevTools, session: &str, url: &str) {
        let seed = Url::parse(url).ok().and_then(|url| self.0.remove(&url.origin().ascii_serialization()));
        if let Some(identifier) = seed.as_deref().and_then(OnceLock::get) {
            devtools.tell(session, RemoveScript { identifier });
        }
    }
}
