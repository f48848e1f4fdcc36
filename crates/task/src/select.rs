//! Chooses a run's tasks by site, id and seeded sample.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use coact_base::error::{Error, Result};
use coact_base::files::sha256;
use serde::{Deserialize, Serialize};

use super::{IdList, MULTI, Shard, Task};

const PAPER_SITES: [&str; 5] = ["shopping", "shopping_admin", "reddit", "gitlab", "map"];

/// The `[tasks]` table of a config file.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// A benchmark's name, such as `practice`, `webarena` or `lite`; a task file; or a folder of them.
    pub source: PathBuf,
    /// Only these sites. `multi` is the tasks that span sites, and `all` is every task.
    pub sites: Vec<String>,
    /// Only these tasks, as `"1,5-9"` or `["click-button", "enter-text"]`.
    #[schemars(with = "Option<String>")]
    pub ids: Option<IdList>,
    /// This many tasks from each site: those with the lowest SHA-256 of `SEED:TASK_ID`, so a larger sample extends a
    /// smaller one. It leaves out `multi` unless `sites` or `ids` asks for it.
    pub sample: Option<NonZeroUsize>,
    /// Decides the sample, and the problems that MiniWoB++ makes up.
    pub seed: u64,
    /// A CSV file of difficulty tiers, with the columns `tier` and `task_id` or `intent_template_id`.
    pub tier_table: Option<PathBuf>,
    /// A JSON file of solutions for `oracle`. Only the tasks that it solves are taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solutions: Option<PathBuf>,
    /// Also take the benchmark's tasks that no agent can do, or that every agent passes. `ids` takes any that it names.
    pub include_broken: bool,
    /// Play only one part of the selection, as `"2/4"`.
    pub shard: Option<Shard>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            source: "practice".into(),
            sites: Vec::new(),
            ids: None,
            sample: None,
            seed: 0,
            tier_table: None,
            solutions: None,
            include_broken: false,
            shard: None,
        }
    }
}

/// Sorts categories as the paper's columns, then a user's sites, then `multi`.
pub fn site_order(category: &str) -> (usize, bool, String) {
    let place = PAPER_SITES.iter().position(|site| *site == category).unwrap_or(PAPER_SITES.len());
    (place, category == MULTI, category.to_owned())
}

impl Selection {
    pub fn takes_broken(&self) -> bool {
        self.include_broken || self.ids.is_some()
    }

    /// The chosen tasks in id order. `notice` hears of what the user might not expect.
    pub fn apply(&self, mut tasks: Vec<Task>, mut notice: impl FnMut(String)) -> Result<Vec<Task>> {
        let wanted = self.categories(&tasks, &mut notice)?;
        if let Some(ids) = &self.ids {
            ids.check(&tasks)?;
            tasks.retain(|task| ids.contains(&task.task_id));
        }
        let mut groups: BTreeMap<String, Vec<Task>> = BTreeMap::new();
        for task in tasks.into_iter().filter(|task| wanted.iter().any(|site| site == task.category())) {
            groups.entry(task.category().to_owned()).or_default().push(task);
        }
        if let Some(size) = self.sample.map(NonZeroUsize::get) {
            for (site, group) in &mut groups {
                if group.len() < size {
                    notice(format!(
                        "{site} has only {} tasks, fewer than the sample of {size}; taking all",
                        group.len()
                    ));
                }
                // A hash, not a generator: no library's version can change it, and a larger sample extends a smaller.
                group.sort_by_cached_key(|task| sha256(format!("{}:{}", self.seed, task.task_id)));
                group.truncate(size);
            }
        }
        let mut chosen: Vec<Task> = groups.into_values().flatten().collect();
        chosen.sort_by_key(|task| task.task_id.clone());
        if chosen.is_empty() {
            return Err(Error::new("none of the given task ids is on the given sites", "drop --sites or --task-ids"));
        }
        Ok(chosen)
    }

    fn categories(&self, tasks: &[Task], notice: &mut impl FnMut(String)) -> Result<Vec<String>> {
        let mut known: Vec<String> = tasks.iter().map(|task| task.category().to_owned()).collect();
        known.sort_by_cached_key(|site| site_order(site));
        known.dedup();
        let asked: Vec<String> = self.sites.iter().map(|site| site.trim().to_lowercase()).collect();
        if let Some(unknown) = asked.iter().find(|site| *site != "all" && !known.contains(site)) {
            let hint = format!("choose from {}, or `all`", known.join(", "));
            return Err(Error::new(format!("unknown site `{unknown}`: no task is on it alone"), hint));
        }
        let follows_paper = self.sample.is_some() || tasks.iter().all(|task| task.practice);
        if asked.is_empty() && self.ids.is_none() && follows_paper && known.len() > 1 {
            if known.pop_if(|site| site == MULTI).is_some() {
                notice(format!("tasks that span sites are left out; `--sites all` or `--sites {MULTI}` takes them"));
            }
            return Ok(known);
        }
        Ok(if asked.is_empty() || asked.iter().any(|site| site == "all") { known } else { asked })
    }
}
