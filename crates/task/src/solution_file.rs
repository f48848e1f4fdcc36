//! A file of solutions for tasks that come without any.

use std::collections::HashMap;
use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use serde::Deserialize;

use super::entry::unread_keys;
use super::{Id, Step, Task, tidy};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `task_id` and `solution`")]
struct Entry {
    task_id: Id,
    /// The run's seed that it was written for, where a task depends on that.
    seed: Option<u64>,
    solution: Vec<Step>,
}

/// Keeps the tasks that the file solves for this seed, each with its solution.
pub fn with_solutions(file: &Path, mut tasks: Vec<Task>, seed: u64) -> Result<Vec<Task>> {
    let hint = r#"give each task once, as {"task_id": ..., "solution": [...]}, and name its source with --tasks"#;
    let mut solutions = HashMap::new();
    let mut other_seed = None;
    for (entry, number) in files::read_entries(file)?.iter().zip(1..) {
        let invalid = |cause: String| Error::new(format!("{}, entry {number}: {cause}", file.display()), hint);
        let written = tidy(entry).map_err(invalid)?;
        let entry: Entry = serde_path_to_error::deserialize(&written).map_err(|e| invalid(e.to_string()))?;
        if let Some(key) = unread_keys(&written["solution"], &entry.solution).first() {
            return Err(invalid(format!("a step has the unknown key `{key}`")));
        }
        other_seed = other_seed.or(entry.seed);
        if !tasks.iter().any(|task| task.task_id == entry.task_id) {
            return Err(invalid(format!("there is no task {}", entry.task_id)));
        }
        let is_for_this_run = entry.seed.is_none_or(|own| own == seed);
        if is_for_this_run && solutions.insert(entry.task_id.clone(), entry.solution).is_some() {
            return Err(invalid(format!("task {} already has a solution", entry.task_id)));
        }
    }
    if solutions.is_empty() {
        let hint = other_seed.map_or(hint.to_owned(), |seed| format!("run with --seed {seed}"));
        return Err(Error::new(format!("{} has no solution for the seed {seed}", file.display()), hint));
    }
    tasks.retain_mut(|task| solutions.remove(&task.task_id).map(|solution| task.solution = solution).is_some());
    Ok(tasks)
}
