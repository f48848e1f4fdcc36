//! What a planner and an executor tell each other.

use serde::{Deserialize, Serialize};

/// What the executor is asked to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Phase {
    #[serde(skip)]
    pub(super) label: String,
    pub(super) subtask: String,
    pub(super) expected_state: String,
    /// The names of the facts that its report must give.
    #[serde(skip)]
    pub(super) facts: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase", try_from = "&str")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Verdict {
    /// The phase is done.
    Move,
    /// The executor will try the phase another way.
    Revise,
    /// The executor wants a new plan.
    Request,
}

/// A step of a plan with evidence.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub(super) id: String,
    pub(super) subtask: String,
    #[serde(default)]
    pub(super) needs: Vec<String>,
    #[serde(default)]
    pub(super) uses: Vec<String>,
    pub(super) actions: Vec<String>,
    pub(super) check: Check,
    #[serde(default)]
    pub(super) facts: Vec<String>,
}

/// What shows that a step is done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "lowercase")]
pub(crate) enum Check {
    Url(String),
    Text(String),
    Field(String),
}
