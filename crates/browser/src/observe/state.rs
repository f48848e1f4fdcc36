//! What a page is like beyond its text, by which progress is told from a loop, and an action from one with no effect.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Observation;
use crate::session::{Session, Setback};
use crate::{Action, ActionSet};

/// A larger page would outlast the timeout, and the agent could never leave it.
pub(super) const MAX_ELEMENTS: u64 = 200_000;
const BACKDROP: &str = include_str!("../scripts/backdrop.js");

/// As `watch_changes.js` gives it. Each text is equal for equal states.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    scroll: String,
    selection: String,
    focus: String,
    reactions: u64,
}

/// What is asked of a page before its snapshot.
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

impl Observation {
    /// Equal for two looks between which this action has got nowhere. Keys also get somewhere by moving the caret or
    /// the focus; a click moves those once, and then no more.
    pub fn progress(&self, action: &Action) -> String {
        let State { scroll, selection, focus, .. } = &self.state;
        let moved = if uses_keys(action) { format!("{selection} {focus}") } else { String::new() };
        format!("{}\n{scroll} {moved}", self.fingerprint())
    }

    /// Whether the page shows no sign of an action that was meant to change it.
    pub fn has_ignored(&self, action: &Action, before: &Self) -> bool {
        use Action::{Clear, Click, ClickAt, DoubleClick, Drag, Fill, RightClick, Type};
        let is_meant_to = uses_keys(action)
            || matches!(action, Click { .. } | DoubleClick { .. } | RightClick { .. } | ClickAt { .. } | Drag { .. })
            || matches!(action, Type { .. } | Fill { .. } | Clear { .. });
        let [now, then] = [&self.state, &before.state];
        // A dialog of the browser's has no state to compare.
        let is_known = !now.scroll.is_empty();
        let is_same = now.reactions == then.reactions && now.selection == then.selection;
        is_meant_to && is_known && is_same && self.progress(action) == before.progress(action)
    }
}

fn uses_keys(action: &Action) -> bool {
    matches!(action, Action::Press { .. } | Action::TypeText { .. } | Action::HoldKey { .. })
}
