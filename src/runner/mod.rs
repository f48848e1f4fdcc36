//! Plays a run: one client of the environment, which knows agents and models.

mod actions;
mod agents;
mod attempt;
mod consent;
mod demand;
mod estimate;
mod experiment;
mod hiding;
mod models;
mod outage;
mod plan;
mod referee;
mod replay;
mod reuse;
mod schedule;
mod served;
mod setup;
mod shard;
mod studio;
mod uploads;
mod workers;

pub(crate) use actions::settle;
pub(crate) use consent::agree_to;
pub(crate) use estimate::Estimate;
pub(crate) use models::Models;
pub(crate) use plan::RunPlan;
pub(crate) use referee::Referee;
pub(crate) use reuse::Reused;
pub(crate) use served::{Desk, Play, Progress, Refusal, Wish};
pub(crate) use setup::Run;
pub(crate) use studio::Studio;
pub(crate) use workers::{Event, Stop};
