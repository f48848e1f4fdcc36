//! What happens in a turn besides its action, as the trace keeps it.

use coact_browser::Deed;
use coact_env::StopReason;
use serde::{Deserialize, Serialize};

use super::phase::{Phase, Proposal, Verdict};
use crate::plan;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    Plan(Proposed),
    Verdict {
        verdict: Verdict,
        report: String,
    },
    Review(Reviewed),
    ForcedStop,
    Collate {
        answer: String,
    },
    /// A plan with evidence cannot go on.
    Halt {
        halt: plan::Halt,
    },
    /// `oracle` cannot play its next step.
    Stuck {
        problem: String,
    },
    Thought {
        text: String,
    },
    /// What a program wrote that was no reply.
    SkippedOutput {
        text: String,
    },
    /// The first event of a program that drives the browser itself.
    HandedOver,
    Exit {
        output: String,
    },
    AgentCrashed(Trouble),
    AgentTimedOut(Trouble),
    #[serde(untagged)]
    Audit(plan::Event),
    /// A stop rule has ended a program that drives the browser.
    #[serde(untagged)]
    Stopped {
        event: StopReason,
    },
    #[serde(untagged)]
    Deed(Deed),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Proposed {
    Phases(Vec<Phase>),
    Steps(Vec<Proposal>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "decision", rename_all = "snake_case")]
pub(crate) enum Reviewed {
    Revise,
    Overrule {
        guidance: String,
    },
    /// The planner ends the work.
    Answer,
}

/// What went wrong with a program, and the end of what it wrote.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trouble {
    pub(super) problem: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stderr: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output: Option<String>,
}
