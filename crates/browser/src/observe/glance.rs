//! What is asked of a page before its snapshot.

use serde::Deserialize;
use serde_json::{Value, json};

use super::state::State;
use crate::ActionSet;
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
        let backdrop = if self.browser.config.action_set() == ActionSet::Full { BACKDROP } else { "() => null" };
        let expression = format!(
            "document.getElementsByTagName('*').length > {MAX_ELEMENTS} ? {{ isTooLarge: true }} \
             : {{ state: window[Symbol.for('coact.changes')]?.(), hasBackdrop: Boolean(({backdrop})()) }}"
        );
        let answer: Value =
            self.page("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true })).await?;
        Ok(Glance::deserialize(&answer["result"]["value"]).unwrap_or_default())
    }

    /// The DevTools id of the layer behind a dialog, if there is one.
    pub(super) async fn backdrop(&self, glance: &Glance) -> Result<Option<i64>, Setback> {
        if !glance.has_backdrop {
            return Ok(None);
        }
        let found: Value = self.page("Runtime.evaluate", json!({ "expression": format!("({BACKDROP})()") })).await?;
        let Some(object) = found["result"]["objectId"].as_str() else { return Ok(None) };
        let described: Value = self.page("DOM.describeNode", json!({ "objectId": object })).await?;
        Ok(described["node"]["backendNodeId"].as_i64())
    }
}
