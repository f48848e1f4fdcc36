//! How the tasks of two runs differ.

use std::collections::{BTreeMap, BTreeSet};

use coact_base::words::listed;
use coact_task::{Id, Task};
use serde_json::{Value, json};

use super::folder::Folder;
use super::manifest::Manifest;

/// A run's tasks, as far as they are known.
pub(crate) struct TaskSet {
    name: String,
    /// Null where the run has lost its `tasks.json`.
    tasks: BTreeMap<Id, Value>,
}

pub(crate) struct Mismatch {
    /// Each side's name, and the tasks that only it has.
    only_in: [(String, Vec<Id>); 2],
    /// The tasks that both have under one id, each with a field in which they differ.
    edited: BTreeMap<Id, String>,
    /// Those that both have alike.
    pub(crate) shared: BTreeSet<Id>,
}

impl TaskSet {
    pub(crate) fn new(name: &str, tasks: &[Task]) -> Self {
        // A tier only sorts results.
        let entry = |task: &Task| (task.task_id.clone(), json!(Task { tier: None, ..task.clone() }));
        Self { name: name.to_owned(), tasks: tasks.iter().map(entry).collect() }
    }

    pub(crate) fn of_run(folder: &Folder, manifest: &Manifest) -> Self {
        let mut stored = Self::new(&folder.path.display().to_string(), &folder.tasks().unwrap_or_default());
        let ids = manifest.tasks.iter().map(|task| task.task_id.clone());
        stored.tasks = ids.map(|id| (id.clone(), stored.tasks.remove(&id).unwrap_or_default())).collect();
        stored
    }
}

impl Mismatch {
    pub(crate) fn between(one: &TaskSet, other: &TaskSet) -> Self {
        let only_in = [(one, other), (other, one)].map(|(own, other)| {
            (own.name.clone(), own.tasks.keys().filter(|id| !other.tasks.contains_key(id)).cloned().collect())
        });
        let mut mismatch = Self { only_in, edited: BTreeMap::new(), shared: BTreeSet::new() };
        for (id, task, twin) in one.tasks.iter().filter_map(|(id, task)| Some((id, task, other.tasks.get(id)?))) {
            match first_difference(task, twin).filter(|_| !task.is_null() && !twin.is_null()) {
                Some(path) => _ = mismatch.edited.insert(id.clone(), path.join(".")),
                None => _ = mismatch.shared.insert(id.clone()),
            }
        }
        mismatch
    }

    /// Nothing if the tasks are the same, as far as they are known.
    pub(crate) fn describe(&self) -> Option<String> {
        let unshared = self.only_in.iter().filter(|(_, ids)| !ids.is_empty());
        let unshared = unshared.map(|(name, ids)| format!("only in {name}: {}", listed(ids.iter().map(Id::to_string))));
        let edited = listed(self.edited.iter().map(|(id, field)| format!("task {id} has another `{field}`")));
        let parts: Vec<String> = unshared.chain(Some(edited).filter(|text| !text.is_empty())).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}

fn first_difference(one: &Value, other: &Value) -> Option<Vec<String>> {
    match (one.as_object(), other.as_object()) {
        _ if one == other => None,
        (Some(fields), Some(others)) => fields.keys().chain(others.keys()).find_map(|key| {
            let rest = first_difference(&one[key], &other[key])?;
            Some([vec![key.clone()], rest].concat())
        }),
        _ => Some(Vec::new()),
    }
}
