//! The plan, as the parameter of CoAct's state machine.

use coact_base::error::Fault;
use coact_browser::{Action, Observation};
use coact_env::StopReason;
use coact_model::Caller;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::executor::Executor;
use super::planner::{Collation, Planner, Questions};
use super::report::Report;
use crate::agent::contract::Situation;
use crate::agent::event::{Event, Proposed};
use crate::agent::phase::Phase;

pub(super) struct Team {
    pub(super) planner: Planner,
    pub(super) executor: Executor,
    pub(super) max_phases: usize,
}

pub(super) trait Agenda: Send + Sync {
    /// What the planner writes a list of.
    type Item: DeserializeOwned + Send;

    fn questions(&self) -> Questions;

    /// The name and the schema of that list in a reply.
    fn field(&self, at_least: usize, at_most: usize) -> (&'static str, Value);

    /// An error is addressed to the planner.
    fn adopt(&mut self, items: Vec<Self::Item>, team: &mut Team) -> Result<Proposed, String>;

    /// Brings it up to date with the page, before each turn.
    fn take_stock(&mut self, _page: &Observation, _team: &mut Team) {}

    /// Why the work cannot go on, if it cannot.
    fn halt(&self) -> Option<(StopReason, Event)> {
        None
    }

    /// The phase to work on. Nothing once all are done.
    fn current(&mut self) -> Option<&Phase>;

    /// An error says why the current phase does not allow it.
    fn authorise(&mut self, _action: &Action) -> Result<(), String> {
        Ok(())
    }

    /// Takes a report on the current phase, and says whether that phase is done.
    fn hear(&mut self, report: &Report, page: &Observation, team: &mut Team) -> bool;

    /// `preface` has lines that go before the question.
    fn collation(
        &self,
        preface: &str,
        team: &Team,
        situation: &Situation<'_>,
        model: &Caller<'_>,
    ) -> Result<Collation, Fault>;

    /// What it has recorded by itself since the last time.
    fn take_events(&mut self) -> Vec<Event> {
        Vec::new()
    }
}
