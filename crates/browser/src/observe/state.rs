//! What a page is like beyond its text, by which progress is told from a loop, and an action from one with no effect.

use serde::Deserialize;

use super::Observation;
use crate::Action;

/// As `watch_changes.js` gives it. Each text is equal for equal states.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    scroll: String,
    selection: String,
    focus: String,
    looks: String,
    reactions: u64,
}

impl Observation {
    /// Equal for two looks between which this action has got nowhere. Keys also get somewhere by moving the caret or
    /// the focus; a click moves those once, and then no more.
    pub fn progress(&self, action: &Action) -> String {
        let State { scroll, selection, focus, looks, .. } = &self.state;
        // A scroll that has reached the end gets nowhere, whatever blinks meanwhile.
        let looks = if matches!(action, Action::Scroll { .. } | Action::ScrollIn { .. }) { "" } else { looks };
        let moved = if uses_keys(action) { format!("{selection} {focus}") } else { String::new() };
        format!("{}\n{scroll} {moved}{looks}", self.fingerprint())
    }

    /// Whether the page or a pane of it is at another position.
    pub fn has_scrolled(&self, before: &Self) -> bool {
        let [now, then] = [self, before].map(|page| page.state.scroll.split(',').filter(|offset| *offset != "0"));
        now.ne(then)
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
