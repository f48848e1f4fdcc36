//! The record of a plan's life.

use serde::{Deserialize, Serialize};

use super::{Approval, Evidence, Step};

/// One entry of the audit trail. Evidence in it satisfies nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Event {
    /// These steps became the plan.
    #[non_exhaustive]
    Planned { steps: Vec<Step> },
    /// An attempt was spent.
    #[non_exhaustive]
    Began { step: String },
    /// A step's evidence was checked, and holds.
    #[non_exhaustive]
    Accepted { step: String, evidence: Vec<Evidence> },
    /// An attempt ended without a result.
    #[non_exhaustive]
    Failed { step: String, reason: String },
    /// An action, or a result of a stale attempt, was turned away.
    #[non_exhaustive]
    Refused { step: String, reason: String },
    /// An input got a new value, or was withdrawn.
    #[non_exhaustive]
    InputChanged { name: String, value: Option<String> },
    /// A result, or an attempt under way, went stale.
    #[non_exhaustive]
    Invalidated { step: String, reason: String, evidence: Vec<Evidence> },
    /// A result outlived a change.
    #[non_exhaustive]
    Kept { step: String, reason: String },
    /// A person added attempts.
    #[non_exhaustive]
    Extended { step: String, attempts: u32, approval: Approval },
    /// A person let the plan be replaced.
    #[non_exhaustive]
    Narrowed { approval: Approval },
}
