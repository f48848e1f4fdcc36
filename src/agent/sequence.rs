//! Several actions that were written at once, on one page.

use std::collections::VecDeque;

use coact_browser::{Action, Observation};

/// The actions that are still to be taken.
#[derive(Default)]
pub(super) struct Sequence {
    actions: VecDeque<Action>,
    /// Their ids are this page's, and any change renumbers a page.
    pub(super) written_on: Observation,
}

impl Sequence {
    pub(super) fn new(actions: Vec<Action>, page: &Observation) -> Self {
        Self { actions: actions.into(), written_on: page.clone() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// The next action, with the ids that its elements have on `page`. Nothing if one of them is not there.
    pub(super) fn next(&mut self, page: &Observation) -> Option<Action> {
        let mut action = self.actions.front()?.clone();
        for id in action.element_ids_mut() {
            *id = page.follow(*id, &self.written_on)?;
        }
        self.actions.pop_front();
        Some(action)
    }

    /// Gives up the actions that are left, and says so if there are any.
    pub(super) fn break_off(&mut self, reason: &str) -> Option<String> {
        let next = self.written_on.describe(&self.actions.pop_front()?);
        let rest = if std::mem::take(&mut self.actions).is_empty() { "" } else { ", nor any action after it" };
        Some(format!("{next} was not carried out{rest}, as {reason}."))
    }
}
