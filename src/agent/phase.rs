//! What a planner and an executor tell each other.

use serde::{Deserialize, Serialize};

use super::schema::{any_as_names, any_as_text};

/// What the executor is asked to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Phase {
    #[serde(skip)]
    pub(super) label: String,
    #[serde(deserialize_with = "any_as_text")]
    pub(super) subtask: String,
    #[serde(default, deserialize_with = "any_as_text")]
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
    /// The phase is going well, and is not finished.
    Continue,
    /// The executor will try the phase another way.
    Revise,
    /// The executor wants a new plan.
    Request,
}

/// A step of a plan with evidence.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Proposal {
    #[serde(deserialize_with = "any_as_text")]
    pub(super) id: String,
    #[serde(deserialize_with = "any_as_text")]
    pub(super) subtask: String,
    #[serde(default, deserialize_with = "any_as_names")]
    pub(super) needs: Vec<String>,
    #[serde(default, deserialize_with = "any_as_names")]
    pub(super) uses: Vec<String>,
    #[serde(default, deserialize_with = "any_as_names")]
    pub(super) actions: Vec<String>,
    pub(super) check: Check,
    #[serde(default, deserialize_with = "any_as_names")]
    pub(super) facts: Vec<String>,
}

/// What shows that a step is done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "lowercase")]
pub(crate) enum Check {
    #[serde(deserialize_with = "any_as_text")]
    Url(String),
    #[serde(deserialize_with = "any_as_text")]
    Text(String),
    #[serde(deserialize_with = "any_as_text")]
    Field(String),
}
