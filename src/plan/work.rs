//! Attempting a step: beginning it, acting in it, and ending it with evidence or a person's decision.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Approval, Event, Evidence, Plan, Setback, Status, Step};

/// One try at a step, bound to the exact values that it began on. It is void once any of them changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    step: String,
    /// Its place in the audit trail.
    serial: usize,
    basis: BTreeMap<String, String>,
}

impl Attempt {
    /// The id of its step.
    pub fn step(&self) -> &str {
        &self.step
    }

    /// The values that its step requires. For a review, the candidate and its version.
    pub fn basis(&self) -> &BTreeMap<String, String> {
        &self.basis
    }
}

/// What checking a piece of evidence showed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// It was checked, and is true.
    Holds,
    /// It is false or could not be checked, for this reason.
    Unproven(String),
}

/// Why a plan did not let work advance.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The plan has no such step, or it is not ready.
    #[error("step `{0}` is not ready")]
    NotReady(String),
    /// The attempt at this step has ended, or what it began on has changed.
    #[error("that attempt at step `{0}` is no longer current")]
    Stale(String),
    /// A step, and the action that it does not allow.
    #[error("step `{0}` does not allow {1}")]
    NotAllowed(String, String),
    /// The evidence is missing or does not hold, for this reason.
    #[error("{0}")]
    Unproven(String),
    /// Evidence was offered for this review, or a decision for this step that is none.
    #[error("step `{0}` is not completed in that way")]
    WrongKind(String),
}

impl Plan {
    /// Spends an attempt at a step that is ready.
    pub fn begin(&mut self, id: &str) -> Result<Attempt, Refusal> {
        let step = self.step(id).filter(|_| self.status(id) == Some(Status::Ready));
        let required = &step.ok_or_else(|| Refusal::NotReady(id.to_owned()))?.requires;
        let mut basis = self.values();
        basis.retain(|name, _| required.contains(name));
        self.ledger.spend(id, basis.clone());
        let attempt = Attempt { step: id.to_owned(), serial: self.audit.len(), basis };
        self.open.insert(id.to_owned(), attempt.clone());
        self.audit.push(Event::Began { step: id.to_owned() });
        Ok(attempt)
    }

    /// Whether the attempt is still under way, on the values that it began on.
    pub fn is_current(&self, attempt: &Attempt) -> bool {
        self.open.get(&attempt.step) == Some(attempt)
    }

    /// Ask this before each action of an attempt.
    pub fn authorise(&mut self, attempt: &Attempt, action: &str) -> Result<(), Refusal> {
        if self.step_of(attempt)?.actions.contains(action) {
            return Ok(());
        }
        Err(self.refuse(attempt, Refusal::NotAllowed(attempt.step.clone(), action.to_owned())))
    }

    /// Ends an attempt. The step is accepted only if `claims` has all that it yields, and `check` finds that each
    /// holds. `check` should look at the world: that whoever did the work says so is no evidence.
    pub fn complete(
        &mut self,
        attempt: &Attempt,
        claims: impl IntoIterator<Item = Evidence>,
        mut check: impl FnMut(&Evidence) -> Finding,
    ) -> Result<(), Refusal> {
        let step = self.step_of_kind(attempt, false)?;
        let claims: Vec<Evidence> = claims.into_iter().collect();
        let checked = step.yields.iter().map(|name| {
            let claim =
                claims.iter().find(|claim| claim.name == *name).ok_or_else(|| format!("`{name}` is missing"))?;
            match check(claim) {
                Finding::Holds => Ok(claim.clone()),
                Finding::Unproven(reason) => Err(reason),
            }
        });
        let checked: Result<Vec<Evidence>, String> = checked.collect();
        match checked {
            Ok(evidence) => self.accept(attempt, evidence),
            Err(reason) => {
                self.fail(attempt, &reason, Setback::Unproven);
                return Err(Refusal::Unproven(reason));
            }
        }
        Ok(())
    }

    /// Ends an attempt without a result. It stays spent.
    pub fn abandon(&mut self, attempt: &Attempt, reason: &str) -> Result<(), Refusal> {
        self.step_of(attempt)?;
        self.fail(attempt, reason, Setback::Abandoned);
        Ok(())
    }

    /// Completes a review. The approval holds for the attempt's candidate and version alone.
    pub fn approve(&mut self, attempt: &Attempt, approval: &Approval) -> Result<(), Refusal> {
        let decision = format!("approved by {} for {:?}: {}", approval.by, attempt.basis, approval.reason);
        let evidence = self.step_of_kind(attempt, true)?.yields.into_iter().map(|name| Evidence::new(name, &decision));
        self.accept(attempt, evidence.collect());
        Ok(())
    }

    /// Ends a review by sending back the named evidence, and all that was built on it. No input changes.
    pub fn reject<'a>(
        &mut self,
        attempt: &Attempt,
        decision: &Approval,
        claims: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Refusal> {
        self.step_of_kind(attempt, true)?;
        let reason = format!("rejected by {}: {}", decision.by, decision.reason);
        self.fail(attempt, &reason, Setback::Abandoned);
        self.refute(claims, &reason);
        Ok(())
    }

    fn accept(&mut self, attempt: &Attempt, evidence: Vec<Evidence>) {
        self.open.remove(&attempt.step);
        self.setbacks.remove(&attempt.step);
        self.results.insert(attempt.step.clone(), evidence.clone());
        self.audit.push(Event::Accepted { step: attempt.step.clone(), evidence });
    }

    fn fail(&mut self, attempt: &Attempt, reason: &str, setback: fn(String) -> Setback) {
        self.open.remove(&attempt.step);
        self.setbacks.insert(attempt.step.clone(), setback(reason.to_owned()));
        self.audit.push(Event::Failed { step: attempt.step.clone(), reason: reason.to_owned() });
    }

    fn step_of(&mut self, attempt: &Attempt) -> Result<Step, Refusal> {
        let step = self.step(&attempt.step).filter(|_| self.is_current(attempt)).cloned();
        step.ok_or_else(|| self.refuse(attempt, Refusal::Stale(attempt.step.clone())))
    }

    fn step_of_kind(&mut self, attempt: &Attempt, is_review: bool) -> Result<Step, Refusal> {
        let step = Some(self.step_of(attempt)?).filter(|step| step.is_review == is_review);
        step.ok_or_else(|| self.refuse(attempt, Refusal::WrongKind(attempt.step.clone())))
    }

    fn refuse(&mut self, attempt: &Attempt, refusal: Refusal) -> Refusal {
        self.audit.push(Event::Refused { step: attempt.step.clone(), reason: refusal.to_string() });
        refusal
    }
}
