//! A run's settings, from their layers, and the agents that they describe.

mod agent;
mod file;
mod layers;
mod mode;
mod player;

#[cfg(test)]
pub(crate) use agent::AgentConfig;
pub(crate) use agent::built_in_names;
pub(crate) use file::{Config, RunConfig};
pub(crate) use layers::Layers;
pub(crate) use mode::{Mode, Recording};
pub(crate) use player::Player;
