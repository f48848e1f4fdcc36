//! What a finished episode's checks can read.

use std::path::Path;
use std::time::Duration;

use coact_base::process::Program;
use coact_browser::{Aliases, Session};
use coact_task::{Addresses, Id};

use super::Ruling;
use crate::site::{Access, SiteConfigs};

pub(crate) struct Sources<'a> {
    pub(crate) session: &'a Session,
    pub(crate) addresses: &'a Addresses,
    /// Puts addresses that a command can reach in place of those.
    pub(crate) for_commands: &'a Aliases,
    /// How to reach a site, by its name.
    pub(crate) http: &'a (dyn Fn(&str) -> &'a Access + Sync),
    pub(crate) configs: &'a SiteConfigs,
    pub(crate) task_id: &'a Id,
    /// The task's.
    pub(crate) folder: &'a Path,
    /// The benchmark's own verdict.
    pub(crate) ruling: Option<Ruling>,
    /// The task's `command`, and how long it may take.
    pub(crate) command: Option<(Program, Duration)>,
}
