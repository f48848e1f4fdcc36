//! Reads a task file, or a folder of them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use serde_json::Value;

use super::{Id, Task, doubts, relatives, tidy};

const FORMAT_HINT: &str = "a task needs task_id, sites, intent, start_url and eval, as in WebArena's test.raw.json";
/// WebArena's folder of task files also holds these two, which repeat all the others.
const COLLECTIONS: [&str; 2] = ["test.json", "test.raw.json"];

/// The tasks in id order.
pub fn load(path: &Path, is_published: fn(&Task) -> bool, notice: impl Fn(String)) -> Result<Vec<Task>> {
    let paths = if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] };
    let (mut tasks, mut origins) = (Vec::new(), HashMap::new());
    let mut doubted: BTreeMap<String, Vec<Id>> = BTreeMap::new();
    for file in &paths {
        for (task, doubts) in read(file, is_published)? {
            doubts.into_iter().for_each(|doubt| doubted.entry(doubt).or_default().push(task.task_id.clone()));
            if let Some(first) = origins.insert(task.task_id.clone(), file) {
                let also = if first == file { String::new() } else { format!(" and {}", first.display()) };
                let cause = format!("duplicate task id {} in {}{also}", task.task_id, file.display());
                return Err(Error::new(cause, "give every task an id of its own"));
            }
            tasks.push(task);
        }
    }
    if tasks.is_empty() {
        return Err(Error::new(
            format!("{} holds no tasks", path.display()),
            "name a JSON task file, or a folder of them",
        ));
    }
    for (doubt, mut ids) in doubted {
        ids.dedup();
        let more = if ids.len() > 1 { format!(" and {} more", ids.len() - 1) } else { String::new() };
        notice(format!("warning: {}, task {}{more}: {doubt}", path.display(), ids[0]));
    }
    tasks.sort_by_key(|task| task.task_id.clone());
    Ok(tasks)
}

/// Those of a folder that hold tasks.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|e| Error::unreadable(folder, e))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    paths.retain(|path| name(path).ends_with(".json") && !name(path).starts_with('.'));
    if paths.iter().any(|path| name(path) == "0.json") {
        paths.retain(|path| !COLLECTIONS.contains(&name(path).as_str()));
    }
    paths.sort();
    Ok(paths)
}

/// Each task, with the doubts about it.
fn read(file: &Path, is_published: fn(&Task) -> bool) -> Result<Vec<(Task, Vec<String>)>> {
    let mut tasks = Vec::new();
    for (entry, number) in files::read_entries(file)?.iter().zip(1..) {
        let invalid =
            |id: &str, cause| Error::new(format!("{}, entry {number}{id}: {cause}", file.display()), FORMAT_HINT);
        let (written, mut entry) = (entry, tidy(entry).map_err(|cause| invalid("", cause))?);
        let id = entry.get("task_id").map(|id| format!(" (task {id})")).unwrap_or_default();
        relatives::adapt(&mut entry, written).map_err(|cause| invalid(&id, cause))?;
        let task = parse(&entry).map_err(|cause| invalid(&id, cause))?;
        let doubts = doubts::of(&task, &entry, is_published(&task));
        tasks.push((Task { folder: file.parent().map(Path::to_owned).unwrap_or_default(), ..task }, doubts));
    }
    Ok(tasks)
}

/// One entry of a task file, once it is [tidy].
pub fn parse(entry: &Value) -> Result<Task, String> {
    let mut task: Task = serde_path_to_error::deserialize(entry).map_err(|e| match e.path().iter().len() {
        0 => e.inner().to_string(),
        _ => format!("`{}`: {}", e.path(), e.inner()),
    })?;
    task.sites.iter_mut().for_each(|site| *site = site.trim().to_lowercase());
    task.sites.dedup();
    let blank = [
        ("sites", task.sites.is_empty() || task.sites.iter().any(String::is_empty)),
        ("intent", task.intent.trim().is_empty()),
        ("start_url", task.start_url.trim().is_empty()),
    ];
    match blank.iter().find(|(_, is_blank)| *is_blank) {
        Some((field, _)) => Err(format!("`{field}` is empty")),
        None => Ok(task),
    }
}
