//! The agents. Each sees an objective and a page, and never the driver or a task's checks.

mod acting;
mod coact;
mod noop;
mod oracle;
pub(crate) mod prompts;
mod react;
mod schema;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::browser::{Action, Observation};
use crate::error::Fault;
use crate::model::Caller;
pub(crate) use coact::{CoAct, CoActLimits};
pub(crate) use noop::Noop;
pub(crate) use oracle::Oracle;
pub(crate) use react::ReAct;

#[async_trait]
pub(crate) trait Agent: Send {
    /// Decides what to do next, with at most one call to the model.
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Result<Decision, Fault>;

    /// What it has decided since the last time besides actions, such as a plan, for the trace.
    fn take_events(&mut self) -> Vec<Value> {
        Vec::new()
    }
}

/// All that an agent is told.
pub(crate) struct Situation<'a> {
    pub(crate) objective: &'a str,
    pub(crate) page: &'a Observation,
    /// The last action with what came of it, or what was wrong with the last reply.
    pub(crate) previous: Option<&'a str>,
    /// Whether that action or reply was refused.
    pub(crate) previous_failed: bool,
}

pub(crate) enum Decision {
    /// Spends a step.
    Act(Action),
    /// Spends a step: the reply could not be read, for this reason.
    Unreadable(String),
    /// Spends none: the agent has planned or reported, and wants another turn on the same page.
    Think,
    End(Ending),
}

#[derive(Debug, Clone)]
pub(crate) struct Ending {
    pub(crate) reason: StopReason,
    pub(crate) answer: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum StopReason {
    Answered,
    /// The planner had to answer at the cap on exchanges.
    ForcedStop,
    MaxSteps,
    MaxModelCalls,
    UnparsableReplies,
    RepeatedAction,
    /// The reference solution does not fit the page.
    SolutionStuck,
    Error,
    NotRun,
}

impl Ending {
    pub(crate) fn without_answer(reason: StopReason) -> Self {
        Self { reason, answer: String::new() }
    }
}

impl From<Action> for Decision {
    fn from(action: Action) -> Self {
        match action {
            Action::Stop { answer } => Self::End(Ending { reason: StopReason::Answered, answer }),
            action => Self::Act(action),
        }
    }
}
