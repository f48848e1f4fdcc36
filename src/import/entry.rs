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

impl Entry {
    /// Whether it has a result or an error, and so is more than an empty row.
    pub(super) fn is_given(&self) -> bool {
        let Imported { score, answer, error, .. } = &self.result;
        score.is_some() || answer.is_some() || error.is_some() || self.final_url.is_some()
    }

    pub(super) fn has_result(&self) -> bool {
        self.is_given() && self.result.error.is_none()
    }
}

pub(super) struct Source {
    /// Its kind, in words.
    pub(super) layout: String,
    pub(super) entries: Vec<Entry>,
    /// Whether a task's later entry replaces its earlier ones, as in a log.
    pub(super) is_log: bool,
}

pub(super) struct Known<'a> {
    by_id: HashMap<&'a Id, &'a Task>,
    by_gym_name: HashMap<String, &'a Task>,
}

impl<'a> Known<'a> {
    pub(super) fn new(tasks: &'a [Task]) -> Self {
        Self {
            by_id: tasks.iter().map(|task| (&task.task_id, task)).collect(),
            by_gym_name: tasks.iter().filter_map(|task| Some(((benchmark::of(task).gym_name)(task)?, task))).collect(),
        }
    }

    /// The id of the task that an entry is for, where its source numbers each site's tasks anew, as VisualWebArena's
    /// harness does. Only its wording then tells which it is.
    pub(super) fn id_by_wording(&self, entry: &Entry) -> Option<String> {
        let intent = entry.intent.as_deref()?.trim();
        let is_meant = |task: &&&Task| {
            // A log has only the first line, and the source's addresses for the placeholders.
            let fixed = task.intent.split(['\n', '_']).next().unwrap_or_default().trim();
            task.main_site.as_ref().is_some_and(|site| task.task_id.to_string() == format!("{site}.{}", entry.task))
                && intent.starts_with(fixed)
        };
        let [only] = Vec::from_iter(self.by_id.values().filter(is_meant))[..] else { return None };
        Some(only.task_id.to_string())
    }

    /// An id, if they are not those of the benchmark's own files.
    pub(super) fn sample(&self) -> Option<&Id> {
        self.by_id.values().filter(|task| task.main_site.is_some()).map(|task| &task.task_id).min()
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
        let by_id = |text: &str| self.by_id.get(&text.parse::<Id>().ok()?).copied();
        let name = name.trim().to_lowercase();
        let by_gym_name = || self.by_gym_name.get(name.strip_prefix("browsergym/").unwrap_or(&name)).copied();
        by_id(&name).or_else(by_gym_name).or_else(|| match FORMS.captures(&name)?.extract().1 {
            [id, ""] => by_id(id),
            // Task 7 of VisualWebArena is not task 7 of WebArena.
            [suite, id] => {
                by_id(id).filter(|task| [&suite.replace('_', "-"), "own"].contains(&benchmark::of(task).name))
            }
        })
    }
}
