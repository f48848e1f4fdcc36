//! The run folder: its records, which are the truth, and all that reads or joins them.

mod against;
mod archive;
mod cause;
mod evaluation;
mod folder;
mod imported;
mod learn;
mod manifest;
mod merge;
mod migrate;
mod mismatch;
mod record;
mod spending;
mod trace;

pub(crate) use against::Against;
pub(crate) use cause::Cause;
pub(crate) use folder::Folder;
pub(crate) use imported::{Effort, Imported, Provenance};
pub(crate) use learn::{is_learned, learn};
pub(crate) use manifest::{Manifest, TaskLabel, TierRule};
pub(crate) use merge::merge;
pub(crate) use mismatch::{Mismatch, TaskSet};
pub(crate) use record::{EpisodeId, Outcome, Record, Status, check_agent_name};
pub(crate) use spending::Spending;
pub(crate) use trace::{LastPage, Trace, Turn};
