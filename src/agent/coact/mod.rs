//! CoAct: a global planner splits the task into phases, and a local executor carries them out.

mod agenda;
mod evidence;
mod executor;
mod machine;
mod memory;
mod phases;
mod planner;
mod report;
mod spec;

pub(crate) use spec::{CoActLimits, CoActSpec};
