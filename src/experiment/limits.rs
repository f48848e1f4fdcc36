//! The `[limits]` table of a config file.

use std::num::{NonZeroU32, NonZeroUsize};

use coact_env::{StepLimits, benchmark};
use coact_task::Task;
use serde::{Deserialize, Serialize};

use crate::agent::CoActLimits;

const CALLS_PER_STEP: u32 = 4;

#[derive(Debug, Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    /// Browser actions and unreadable replies in an episode. By default the benchmark's own: 50 on WebArena-Infinity
    /// and WebChoreArena, and 30 elsewhere.
    pub(crate) max_steps: Option<NonZeroU32>,
    /// Ends an agent that talks without acting. By default `4 × (max_steps + max_exchanges + 2)`.
    max_model_calls: Option<NonZeroU32>,
    /// Unreadable replies in a row.
    max_unparsable: NonZeroU32,
    /// The same action on an unchanged page, in a row.
    max_repeats: NonZeroU32,
    /// How often the executor of `coact-fs` may report that a phase has failed before the planner must answer.
    max_exchanges: u32,
    /// The phases in one of CoAct's plans.
    max_phases: NonZeroUsize,
    /// The actions that CoAct's executor takes before it must report. It may then continue the phase.
    phase_actions: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        const {
            Self {
                max_steps: None,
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
    /// Takes the tasks' own budget where none is given. A run has one, so of several it is the largest.
    pub(crate) fn settle(&mut self, tasks: &[Task]) {
        let own = tasks.iter().map(|task| benchmark::of(task).max_steps).max();
        self.max_steps = self.max_steps.or(own.and_then(NonZeroU32::new));
    }

    /// Once they are settled.
    pub(crate) fn steps(&self) -> u32 {
        self.max_steps.map_or(0, NonZeroU32::get)
    }

    /// A phase of one action takes three calls, so by default steps run out before calls do.
    pub(crate) fn model_calls(&self) -> u32 {
        let ample = self.steps().saturating_add(self.max_exchanges).saturating_add(2).saturating_mul(CALLS_PER_STEP);
        self.max_model_calls.map_or(ample, NonZeroU32::get)
    }

    pub(crate) fn on_coact(&self) -> CoActLimits {
        let (max_phases, phase_actions) = (self.max_phases.get(), self.phase_actions.get());
        CoActLimits { max_exchanges: self.max_exchanges, max_phases, phase_actions }
    }

    /// Those that the environment applies.
    pub(crate) fn on_steps(&self) -> StepLimits {
        StepLimits {
            max_steps: self.steps(),
            max_unparsable: self.max_unparsable.get(),
            max_repeats: self.max_repeats.get(),
        }
    }
}
