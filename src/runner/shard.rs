//! Narrows a run to one shard.

use std::collections::BTreeSet;
use std::path::PathBuf;

use coact_base::error::Result;
use coact_env::Sites;
use coact_env::benchmark::{self, Suite};
use coact_env::score::Checks;
use coact_env::site::Replica;
use coact_task::{Shard, Task};

use crate::experiment::{Files, Share, files_of_tasks};

/// What is true of all the selected tasks, and so the same in each shard.
pub(super) struct Whole {
    pub(super) share: Option<Share>,
    pub(super) suite: Option<Suite>,
    pub(super) files: Files,
    /// The code that the tasks run.
    pub(super) checks: BTreeSet<PathBuf>,
    /// Those that the user runs.
    pub(super) sites: BTreeSet<String>,
    pub(super) needs_judge: bool,
    /// Whether the judge is shown pictures.
    pub(super) judge_sees: bool,
    /// The sites that this shard and another both use, and that a task changes.
    contended: BTreeSet<String>,
}

impl Whole {
    /// Gives the shard's tasks, or all if there is no shard.
    pub(super) fn split(shard: Option<Shard>, tasks: Vec<Task>) -> Result<(Self, Vec<Task>)> {
        let share = |part| Share { part, selection_size: tasks.len(), selection_sha256: coact_task::hash(&tasks) };
        let (files, checks) = files_of_tasks(&tasks)?;
        let whole = Self {
            share: shard.map(share),
            suite: benchmark::suite_of(&tasks),
            files,
            checks,
            sites: Sites::names_used_by(&tasks),
            needs_judge: tasks.iter().any(|task| Checks::of(task).is_ok_and(|checks| checks.need_judge())),
            judge_sees: tasks.iter().any(|task| Checks::of(task).is_ok_and(|checks| checks.need_sight())),
            contended: BTreeSet::new(),
        };
        let Some(part) = shard else { return Ok((whole, tasks)) };
        let written = Sites::names_used_by(tasks.iter().filter(|task| task.writes()));
        let [own, others] = part.split(tasks)?;
        let contended = &(&Sites::names_used_by(&own) & &Sites::names_used_by(&others)) & &written;
        Ok((Self { contended, ..whole }, own))
    }

    /// A shard cannot see what those on other machines do, so this is a warning and not an error.
    pub(super) fn warnings(&self, sites: &Sites) -> Vec<String> {
        let is_safe = |replica: &Replica| replica.read_only || (replica.can_reset() && replica.is_on_this_machine());
        let is_changeable = |site: &&String| !sites.replicas_of(site).iter().all(|replica| is_safe(replica));
        let warning = |site: &String| {
            format!(
                "several shards use {site}, which tasks change; unless each shard has a copy of its own, they meet \
                 each other's changes and resets"
            )
        };
        self.contended.iter().filter(is_changeable).map(warning).collect()
    }
}
