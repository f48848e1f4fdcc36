//! Takes a recorded episode's actions again, with no model. Elements are found by role and name, not by number.

use std::collections::VecDeque;

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_env::Ending;
use coact_model::Caller;

use super::contract::{Agent, Asked, Decision, Situation};

pub(crate) struct Rerun {
    pub(crate) steps: VecDeque<RecordedStep>,
    pub(crate) ending: Ending,
    pub(crate) taken: u32,
}

pub(crate) struct RecordedStep {
    pub(crate) decision: Asked<Decision>,
    /// The role and name of each of its action's elements, and which of those in view it was, from 1.
    pub(crate) targets: Vec<(String, usize)>,
}

#[async_trait]
impl Agent for Rerun {
    async fn step(&mut self, situation: &Situation<'_>, _: &mut Caller<'_>) -> Asked<Decision> {
        let Some(RecordedStep { mut decision, targets }) = self.steps.pop_front() else {
            return Ok(Decision::End(self.ending.clone()));
        };
        self.taken += u32::from(!matches!(decision, Ok(Decision::Think)));
        let ids = if let Ok(Decision::Act(action)) = &mut decision { action.element_ids_mut() } else { Vec::new() };
        for (id, (element, occurrence)) in ids.into_iter().zip(targets) {
            let found = situation.page.ids_of(&element).nth(occurrence.saturating_sub(1));
            let lost = || {
                Fault::Replay(format!(
                    "step {} needs match {occurrence} of {element}, which is not in view",
                    self.taken
                ))
            };
            *id = found.ok_or_else(lost)?;
        }
        decision
    }
}
