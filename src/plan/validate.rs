//! Rejects a proposed plan before any of it is used.

use std::collections::{BTreeMap, BTreeSet};

use super::{Step, Values};

/// Why proposed steps are no plan.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Invalid {
    /// There are no steps.
    #[error("the plan has no steps")]
    Empty,
    /// This id is used twice.
    #[error("two steps have the id `{0}`")]
    DuplicateStep(String),
    /// A step, and the prerequisite of it that is not in the plan.
    #[error("step `{0}` needs `{1}`, which is no step of the plan")]
    UnknownStep(String, String),
    /// This step is among its own prerequisites.
    #[error("step `{0}` depends on itself, in a cycle")]
    Cycle(String),
    /// This step names no evidence, so nothing could show that it is done.
    #[error("step `{0}` has no completion evidence")]
    NoEvidence(String),
    /// This evidence comes from two steps, or is also an input.
    #[error("`{0}` has more than one source")]
    DuplicateEvidence(String),
    /// A step, and what it requires that is no input and comes from no step that it depends on.
    #[error("step `{0}` requires `{1}`, which comes from no step that it depends on")]
    UnreachableEvidence(String, String),
    /// The plan has stopped at this step, and only a person may change it now.
    #[error("the plan has stopped at step `{0}`, and only a person may change it")]
    Halted(String),
}

pub(super) fn check(steps: &[Step], inputs: &Values) -> Result<(), Invalid> {
    let mut by_id = BTreeMap::new();
    let mut sources: BTreeSet<&String> = inputs.keys().collect();
    for step in steps {
        if by_id.insert(step.id.as_str(), step).is_some() {
            return Err(Invalid::DuplicateStep(step.id.clone()));
        }
        if step.yields.is_empty() {
            return Err(Invalid::NoEvidence(step.id.clone()));
        }
        if let Some(name) = step.yields.iter().find(|name| !sources.insert(name)) {
            return Err(Invalid::DuplicateEvidence(name.clone()));
        }
    }
    for step in steps {
        let earlier = ancestors(step, &by_id)?;
        let is_reachable =
            |name: &String| inputs.contains_key(name) || earlier.iter().any(|step| step.yields.contains(name));
        if let Some(name) = step.requires.iter().find(|name| !is_reachable(name)) {
            return Err(Invalid::UnreachableEvidence(step.id.clone(), name.clone()));
        }
    }
    if steps.is_empty() { Err(Invalid::Empty) } else { Ok(()) }
}

fn ancestors<'a>(step: &'a Step, by_id: &BTreeMap<&str, &'a Step>) -> Result<Vec<&'a Step>, Invalid> {
    let (mut found, mut unexplored) = (BTreeMap::new(), vec![step]);
    while let Some(later) = unexplored.pop() {
        for id in &later.needs {
            let earlier = *by_id.get(id.as_str()).ok_or_else(|| Invalid::UnknownStep(later.id.clone(), id.clone()))?;
            if *id == step.id {
                return Err(Invalid::Cycle(step.id.clone()));
            }
            if found.insert(id, earlier).is_none() {
                unexplored.push(earlier);
            }
        }
    }
    Ok(found.into_values().collect())
}
