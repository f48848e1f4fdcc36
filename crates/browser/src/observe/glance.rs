//! What is asked of a page before its snapshot.

use serde::Deserialize;

use super::state::State;
use crate::devtools::runtime::DescribeNode;
use crate::session::{Session, Setback};

/// A larger page would outlast the timeout, and the agent could never leave it.
pub(super) const MAX_ELEMENTS: u64 = 200_000;
const BACKDROP: &str = include_str!("../scripts/backdrop.js");

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Glance {
    pub(super) is_too_large: bool,
    has_backdrop: bool,
    pub(super) state: Option<State>,
}

impl Session {
    pub(super) async fn glance(&self) -> Result<Glance, Setback> {
        let backdrop = if self.browser.config.is_as_published() { "() => null" } else { BACKDROP };
        let expression = format!(
            "document.getElementsByTagName('*').length > {MAX_ELEMENTS} ? {{ isTooLarge: true }} \
             : {{ state: window[Symbol.for('coact.changes')]?.(), hasBackdrop: Boolean(({backdrop})()) }}"
        );
        Ok(Glance::deserialize(self.compute(&expression).await?.result.value).unwrap_or_default())
    }

    /// The DevTools id of the layer behind a dialog, if there is one.
    pub(super) async fn backdrop(&self, glance: &Glance) -> Result<Option<i64>, Setback> {
        if !glance.has_backdrop {
            return Ok(None);
        }
        let object = self.object_of(&format!("({BACKDROP})()")).await?;
        if object.is_empty() {
            return Ok(None);
        }
        Ok(self.page(DescribeNode { object_id: &object }).await?.node.backend_node_id)
    }
}
