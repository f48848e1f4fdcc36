//! A step of a plan, and the evidence that completes it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// One piece of work. A new one has no prerequisites, allows no action, and may be attempted once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// Its name in the plan.
    pub id: String,
    /// The steps that must be accepted first.
    pub needs: BTreeSet<String>,
    /// The inputs, and the evidence of earlier steps, that it is built on.
    pub requires: BTreeSet<String>,
    /// The actions that it may take.
    pub actions: BTreeSet<String>,
    /// The evidence that completes it.
    pub yields: BTreeSet<String>,
    /// How often it may be attempted in the whole task.
    pub attempts: Option<u32>,
    /// How often it may be attempted on the same values of what it requires.
    pub attempts_per_version: Option<u32>,
    /// Whether only a person's decision completes it.
    pub is_review: bool,
}

fn names(names: impl IntoIterator<Item = impl Into<String>>) -> BTreeSet<String> {
    names.into_iter().map(Into::into).collect()
}

impl Step {
    /// A step with this id.
    pub fn new(id: impl Into<String>) -> Self {
        let [needs, requires, actions, yields] = Default::default();
        Self {
            id: id.into(),
            needs,
            requires,
            actions,
            yields,
            attempts: Some(1),
            attempts_per_version: None,
            is_review: false,
        }
    }

    /// Sets its prerequisites.
    pub fn needs(self, steps: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { needs: names(steps), ..self }
    }

    /// Sets the inputs and evidence that it is built on.
    pub fn requires(self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { requires: names(values), ..self }
    }

    /// Sets the actions that it may take.
    pub fn allows(self, actions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { actions: names(actions), ..self }
    }

    /// Sets the evidence that completes it.
    pub fn yields(self, evidence: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { yields: names(evidence), ..self }
    }

    /// Limits it to so many attempts in the whole task.
    pub fn attempts(self, limit: u32) -> Self {
        Self { attempts: Some(limit), attempts_per_version: None, ..self }
    }

    /// Limits it to so many attempts on each version of what it requires.
    pub fn attempts_per_version(self, limit: u32) -> Self {
        Self { attempts: None, attempts_per_version: Some(limit), ..self }
    }

    /// Makes it a review, which only a person's decision completes.
    pub fn review(self) -> Self {
        Self { is_review: true, ..self }
    }

    /// Whether a result of the one would be a result of the other. Limits do not matter to that.
    pub(super) fn is_same_work(&self, other: &Self) -> bool {
        *self == Self { attempts: self.attempts, attempts_per_version: self.attempts_per_version, ..other.clone() }
    }
}

/// A named value that a step has produced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// One of the names that its step yields.
    pub name: String,
    /// What was found or made.
    pub value: String,
    /// Where it came from, such as a page's address.
    pub origin: Option<String>,
}

impl Evidence {
    /// Evidence with no origin.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), origin: None }
    }

    /// Sets where it came from.
    pub fn found_at(self, origin: impl Into<String>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }
}
