//! Why an episode failed.

use coact_env::StopReason;
use coact_env::score::Miss;
use serde::{Deserialize, Serialize};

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
    WrongPage,
    NotDone,
    Rejected,
}

impl Cause {
    /// Of an episode that came to its end in good order.
    pub(super) fn of_miss(miss: Miss, ending: StopReason) -> Self {
        match miss {
            Miss::Answer => Self::WrongAnswer,
            Miss::Address => Self::WrongPage,
            Miss::State if ending == StopReason::PageEnded => Self::Rejected,
            Miss::State => Self::NotDone,
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Crash => "the agent's program crashed or hung",
            Self::UnparsableReplies => "several replies in a row could not be read",
            Self::Loop => "the agent took the same action on the same page again and again",
            Self::ExchangeLimit => "the episode ended in a forced stop",
            Self::StepLimit => "the agent spent all its steps or model calls",
            Self::PlanAbandoned => "the agent made more than one plan, or could not go on with its plan",
            Self::GaveUp => "the agent answered N/A, or neither acted nor answered",
            Self::WrongAnswer => "the check of the answer failed",
            Self::WrongPage => "the agent ended on another page than the task asks for, or left the task's only page",
            Self::NotDone => "the agent stopped, and the site was not as the task asks",
            Self::Rejected => "the page ended the episode, and found the result wrong",
        }
    }

    /// As a table or a chart shows it.
    pub(crate) fn in_words(self) -> String {
        self.to_string().replace('_', " ")
    }
}
