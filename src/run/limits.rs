//! The budgets and stop rules, which are the same for every agent.

use std::num::{NonZeroU32, NonZeroUsize};

use serde::{Deserialize, Serialize};

use crate::agent::StopReason;
use crate::browser::{Action, Observation};

const CALLS_PER_STEP: u32 = 4;

/// The `[limits]` table of a config file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    /// Browser actions and unparsable replies.
    pub(crate) max_steps: NonZeroU32,
    /// Ends an agent that talks without acting.
    max_model_calls: Option<NonZeroU32>,
    /// In a row.
    max_unparsable: NonZeroU32,
    /// Of one action on one unchanged page, in a row.
    max_repeats: NonZeroU32,
    pub(crate) max_exchanges: u32,
    pub(super) max_phases: NonZeroUsize,
    pub(super) phase_actions: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        const {
            Self {
                max_steps: NonZeroU32::new(30).unwrap(),
                max_model_calls: None,
                max_unparsable: NonZeroU32::new(3).unwrap(),
                max_repeats: NonZeroU32::new(3).unwrap(),
                max_exchanges: 3,
                max_phases: NonZeroUsize::new(8).unwrap(),
                phase_actions: NonZeroU32::new(6).unwrap(),
            }
        }
    }
}

impl Limits {
    /// A phase of one action takes three calls, so by default steps run out before calls do.
    pub(super) fn model_calls(&self) -> u32 {
        let ample =
            self.max_steps.get().saturating_add(self.max_exchanges).saturating_add(2).saturating_mul(CALLS_PER_STEP);
        self.max_model_calls.map_or(ample, NonZeroU32::get)
    }
}

/// What an episode has used of its [`Limits`].
#[derive(Default)]
pub(super) struct Spending {
    pub(super) steps: u32,
    pub(super) model_calls: u32,
    pub(super) actions: u32,
    unparsable: u32,
    repeats: u32,
    last: Option<(Action, String)>,
}

impl Spending {
    pub(super) fn limit_reached(&self, limits: &Limits) -> Option<StopReason> {
        let rules = [
            (self.unparsable >= limits.max_unparsable.get(), StopReason::UnparsableReplies),
            (self.repeats >= limits.max_repeats.get(), StopReason::RepeatedAction),
            (self.steps >= limits.max_steps.get(), StopReason::MaxSteps),
            (self.model_calls >= limits.model_calls(), StopReason::MaxModelCalls),
        ];
        rules.into_iter().find_map(|(reached, reason)| reached.then_some(reason))
    }

    /// Elements are numbered in page order, so on the same page the same number is the same element.
    pub(super) fn act(&mut self, action: &Action, page: &Observation) {
        let this = Some((action.clone(), page.fingerprint()));
        self.repeats = if this == self.last { self.repeats + 1 } else { 1 };
        (self.last, self.unparsable) = (this, 0);
        self.steps += 1;
        self.actions += 1;
    }

    pub(super) fn garble(&mut self) {
        self.unparsable += 1;
        self.steps += 1;
    }

    pub(super) fn think(&mut self) {
        self.unparsable = 0;
    }
}
