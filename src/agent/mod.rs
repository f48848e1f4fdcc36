//! The agents. Each sees an objective and a page, and never the driver or a task's checks.

mod acting;
mod brief;
mod client;
mod coact;
mod computer;
mod contract;
mod event;
mod external;
mod generalist;
mod launch;
mod mcp;
mod noop;
mod oracle;
mod outside;
mod phase;
mod program;
pub(crate) mod prompts;
mod react;
mod rerun;
mod schema;
mod sequence;
mod spec;
mod trial;

pub(crate) use brief::{Brief, Speech};
pub(crate) use client::{Client, Line, Move, Shown};
pub(crate) use coact::CoActLimits;
pub(crate) use contract::{Agent, Asked, Decision, Setback, Situation};
pub(crate) use event::Event;
pub(crate) use launch::{Drives, ProgramSpec, Start};
pub(crate) use oracle::matches;
pub(crate) use outside::{Outside, Proxy};
pub(crate) use program::Running;
pub(crate) use rerun::{RecordedStep, Rerun};
pub(crate) use spec::{AgentSpec, Kit};
pub(crate) use trial::trial_prompt;
