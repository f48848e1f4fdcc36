//! Finds the tasks that a selection names.

use serde_json::json;

use crate::error::{Error, Result};
use crate::files::sha256;
use crate::practice;
use crate::task::{self, NamedSource, Selection, Task};

/// Every task of the source, before any choice by site, id or sample.
pub(crate) async fn all_tasks(selection: &Selection) -> Result<Vec<Task>> {
    let mut tasks = match selection.named_source() {
        Some(NamedSource::Practice) => practice::tasks(),
        Some(NamedSource::Webarena) => task::load(&task::official_tasks().await?)?,
        None if selection.source.exists() => task::load(&selection.source)?,
        None => {
            let cause = format!("there is no task file or folder {}", selection.source.display());
            return Err(Error::new(cause, "correct the path, or use `practice` or `webarena`"));
        }
    };
    if let Some(table) = &selection.tier_table {
        task::apply_tier_table(table, &mut tasks)?;
    }
    Ok(tasks)
}

pub(crate) async fn selected_tasks(selection: &Selection, notice: impl FnMut(String)) -> Result<Vec<Task>> {
    selection.apply(all_tasks(selection).await?, notice)
}

/// A tier only sorts results, so runs with other tiers still have the same tasks.
pub(super) fn tasks_hash(tasks: &[Task]) -> String {
    let untiered: Vec<Task> = tasks.iter().map(|task| Task { tier: None, ..task.clone() }).collect();
    sha256(json!(untiered).to_string())
}
