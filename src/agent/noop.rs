//! The control that does nothing. A task that it solves is no test of an agent.

use async_trait::async_trait;
use coact_env::{Ending, StopReason};
use coact_model::Caller;

use super::contract::{Agent, Asked, Decision, Situation};

pub(super) struct Noop;

#[async_trait]
impl Agent for Noop {
    async fn step(&mut self, _: &Situation<'_>, _: &mut Caller<'_>) -> Asked<Decision> {
        Ok(Decision::End(Ending::without_answer(StopReason::Answered)))
    }
}
