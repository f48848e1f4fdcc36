//! Where a plan stands: what is ready, what is blocked, and whether it has stopped.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Plan, Setback, Step};

/// Where a step stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It waits for a prerequisite or an input, or the plan has stopped at another step.
    Blocked,
    /// It may begin.
    Ready,
    /// An attempt is under way.
    Running,
    /// Its result is accepted and current.
    Accepted,
    /// It is still to do, and has no attempt left.
    Spent,
}

/// Why a plan cannot go on by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HaltCause {
    /// The last attempt could not show its evidence, or an input has been withdrawn.
    MissingEvidence,
    /// A step has to be done again, and has no attempt left.
    BudgetSpent,
}

/// What a person needs in order to decide about a plan that has stopped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Halt {
    /// The step that cannot go on.
    pub step: String,
    /// Why not.
    pub cause: HaltCause,
    /// What is left open.
    pub question: String,
    /// The inputs as they are now, such as the latest version of a source.
    pub inputs: BTreeMap<String, String>,
    /// The steps whose results have gone stale.
    pub stale: Vec<String>,
    /// The attempts that each step has spent.
    pub spent: BTreeMap<String, u32>,
}

impl Plan {
    /// Where this step stands, if the plan has it.
    pub fn status(&self, id: &str) -> Option<Status> {
        Some(match self.own_status(self.step(id)?) {
            Status::Ready if self.stuck_step().is_some() => Status::Blocked,
            status => status,
        })
    }

    /// The steps that may begin now.
    pub fn ready(&self) -> impl Iterator<Item = &Step> {
        let may_go_on = self.stuck_step().is_none();
        self.steps.iter().filter(move |step| may_go_on && self.own_status(step) == Status::Ready)
    }

    /// Whether every step is accepted and current.
    pub fn is_complete(&self) -> bool {
        self.steps.iter().all(|step| self.results.contains_key(&step.id))
    }

    /// How often this step may still be attempted on the current values of what it requires.
    pub fn attempts_left(&self, id: &str) -> u32 {
        self.ledger.left_on(id, &self.values())
    }

    /// Why work has stopped, if it has. It stops as soon as the plan cannot be completed within its budgets.
    pub fn halt(&self) -> Option<Halt> {
        let step = self.stuck_step()?;
        let id = &step.id;
        let (cause, question) = match (self.withdrawn_input(step), self.setbacks.get(id)) {
            (Some(name), _) => (HaltCause::MissingEvidence, format!("`{id}` requires `{name}`, which was withdrawn")),
            (_, Some(Setback::Unproven(why))) => {
                (HaltCause::MissingEvidence, format!("`{id}` is not shown to be done: {why}"))
            }
            (_, Some(Setback::Stale(why) | Setback::Abandoned(why))) => {
                (HaltCause::BudgetSpent, format!("`{id}` needs another attempt, and has none left: {why}"))
            }
            (_, None) => (HaltCause::BudgetSpent, format!("no attempt is left for `{id}`")),
        };
        let ids = || self.steps.iter().map(|step| step.id.clone());
        Some(Halt {
            step: id.clone(),
            cause,
            question,
            inputs: self.inputs.clone(),
            stale: ids().filter(|id| matches!(self.setbacks.get(id), Some(Setback::Stale(_)))).collect(),
            spent: ids().map(|id| (id.clone(), self.ledger.spent(&id))).collect(),
        })
    }

    fn stuck_step(&self) -> Option<&Step> {
        let is_stuck = |step: &&Step| self.own_status(step) == Status::Spent || self.withdrawn_input(step).is_some();
        // The step that was tried says more than one that the plan's whole budget never reached.
        self.steps.iter().filter(is_stuck).min_by_key(|step| !self.setbacks.contains_key(&step.id))
    }

    fn withdrawn_input<'a>(&self, step: &'a Step) -> Option<&'a String> {
        let has_source =
            |name: &String| self.inputs.contains_key(name) || self.steps.iter().any(|s| s.yields.contains(name));
        step.requires.iter().find(|name| !has_source(name))
    }

    fn own_status(&self, step: &Step) -> Status {
        let is_supplied = step.needs.iter().all(|id| self.results.contains_key(id))
            && step.requires.iter().all(|name| self.value(name).is_some());
        match () {
            () if self.results.contains_key(&step.id) => Status::Accepted,
            () if self.open.contains_key(&step.id) => Status::Running,
            () if self.ledger.left_in_task(&step.id) == 0 => Status::Spent,
            () if !is_supplied => Status::Blocked,
            () if self.attempts_left(&step.id) == 0 => Status::Spent,
            () => Status::Ready,
        }
    }
}
