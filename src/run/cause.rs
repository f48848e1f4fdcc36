//! Why an episode failed, by fixed rules on its trace.

use serde::{Deserialize, Serialize};

use super::record::{Record, Trace};
use crate::agent::StopReason;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Cause {
    /// An outside agent ended or hung.
    Crash,
    UnparsableReplies,
    Loop,
    ExchangeLimit,
    StepLimit,
    PlanAbandoned,
    GaveUp,
    WrongAnswer,
}

impl Cause {
    /// As a table or a chart shows it.
    pub(crate) fn in_words(self) -> String {
        self.to_string().replace('_', " ")
    }

    /// The first rule that fits. It is worked out for every episode, as one may fail under only one set of rules.
    pub(super) fn of(record: &Record, trace: &Trace) -> Self {
        let plans = trace.turns.iter().flat_map(|turn| &turn.events).filter(|event| event["event"] == "plan").count();
        let answer = record.answer.trim();
        let did_nothing = answer.is_empty() && trace.turns.iter().all(|turn| turn.action.is_none());
        match record.stop_reason {
            StopReason::AgentCrashed | StopReason::AgentTimedOut => Self::Crash,
            StopReason::UnparsableReplies => Self::UnparsableReplies,
            StopReason::RepeatedAction => Self::Loop,
            _ if trace.looping_turn().is_some() => Self::Loop,
            StopReason::ForcedStop => Self::ExchangeLimit,
            StopReason::MaxSteps | StopReason::MaxModelCalls => Self::StepLimit,
            StopReason::BudgetSpent | StopReason::MissingEvidence | StopReason::SolutionStuck => Self::PlanAbandoned,
            _ if plans > 1 => Self::PlanAbandoned,
            _ if did_nothing || answer.eq_ignore_ascii_case("N/A") => Self::GaveUp,
            _ => Self::WrongAnswer,
        }
    }
}
