//! What every layout is read into, and how its names for tasks are matched with ours.

use std::collections::HashMap;
use std::sync::LazyLock;

use coact_env::benchmark;
use coact_task::{Id, Task};
use regex::Regex;

use crate::store::Imported;

/// One result, as its source has it.
#[derive(Default)]
pub(super) struct Entry {
    /// As the source names it.
    pub(super) task: String,
    /// Where it is in the source.
    pub(super) place: String,
    pub(super) agent: Option<String>,
    /// A trial's number or seed, which tells it from a doubled result.
    pub(super) trial: String,
    pub(super) intent: Option<String>,
    /// It shows where the source's site was.
    pub(super) start_url: Option<String>,
    pub(super) final_url: Option<String>,
    pub(super) result: Imported,
    /// Its cells of steps, tokens or cost that hold something other than a plain number.
    pub(super) unread_figures: Vec<String>,
}

pub(super) struct Source {
    /// Its kind, in words.
    pub(super) layout: String,
    pub(super) entries: Vec<Entry>,
    /// Whether a task's later entry replaces its earlier ones, as in a log.
    pub(super) is_log: bool,
}

/// The tasks by id.
pub(super) struct Known<'a>(HashMap<&'a Id, &'a Task>);

impl<'a> Known<'a> {
    pub(super) fn new(tasks: &'a [Task]) -> Self {
        Self(tasks.iter().map(|task| (&task.task_id, task)).collect())
    }

    /// Takes an id, `task_7`, the reference harness's `config_files/7.json`, or BrowserGym's `webarena.7`.
    pub(super) fn task(&self, name: &str) -> Option<&'a Task> {
        static FORMS: LazyLock<Regex> = LazyLock::new(|| {
            let forms = [
                r"(?:.*[/\\])?([^/\\]+)\.json()",
                r"task[ _-]?(\d+)()",
                r"(?:browsergym/)?(webarena_verified)\.\d+\.(\d+)\.\d+",
                r"(?:browsergym/)?([a-z]+)\.(.+)",
            ];
            Regex::new(&format!("^(?:{})$", forms.join("|"))).expect("valid pattern")
        });
        let by_id = |text: &str| self.0.get(&text.parse::<Id>().ok()?).copied();
        by_id(name).or_else(|| match FORMS.captures(&name.trim().to_lowercase())?.extract().1 {
            [id, ""] => by_id(id),
            // Task 7 of VisualWebArena is not task 7 of WebArena.
            [suite, id] => {
                by_id(id).filter(|task| [&suite.replace('_', "-"), "own"].contains(&benchmark::of(task).name))
            }
        })
    }
}
