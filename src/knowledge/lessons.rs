//! The memory file: lessons that runs read and never change.

use std::collections::BTreeSet;
use std::path::Path;

use coact_base::error::Result;
use coact_base::files;
use coact_task::Task;
use serde::{Deserialize, Serialize};

use super::ranked;

const FORMAT_VERSION: u32 = 1;
const MAX_RECALLED: usize = 3;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Lessons {
    format_version: u32,
    pub(crate) lessons: Vec<Lesson>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    /// It is recalled on these sites. None means on any.
    #[serde(default)]
    pub(crate) sites: Vec<String>,
    /// The template of the task that taught it, or its intent.
    #[serde(default)]
    pub(crate) learned_from: String,
    pub(crate) text: String,
}

impl Lessons {
    pub(crate) fn new(lessons: Vec<Lesson>) -> Self {
        Self { format_version: FORMAT_VERSION, lessons }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        files::read_versioned(path, FORMAT_VERSION, |_| {})
    }

    /// The few that best match the objective.
    pub(crate) fn recall(&self, objective: &str, sites: &[String]) -> Vec<&str> {
        let fitting: Vec<&Lesson> = self.lessons.iter().filter(|lesson| lesson.is_about(sites)).collect();
        let places = ranked(fitting.iter().map(|lesson| format!("{} {}", lesson.learned_from, lesson.text)), objective);
        places.into_iter().take(MAX_RECALLED).map(|place| fitting[place].text.as_str()).collect()
    }

    /// The first site that the lessons name, if no lesson is recalled for any of them.
    pub(crate) fn idle_site(&self, tasks: &[Task]) -> Option<&str> {
        let is_used = self.lessons.iter().any(|lesson| tasks.iter().any(|task| lesson.is_about(&task.sites)));
        self.lessons.iter().flat_map(|lesson| &lesson.sites).map(String::as_str).next().filter(|_| !is_used)
    }

    /// How many of the tasks' templates have taught one of the lessons.
    pub(crate) fn templates_among(&self, tasks: &[Task]) -> usize {
        let has_taught =
            |task: &&Task| self.lessons.iter().any(|l| l.learned_from == task.template() && l.is_about(&task.sites));
        tasks.iter().filter(has_taught).map(|task| (&task.sites, task.template())).collect::<BTreeSet<_>>().len()
    }
}

impl Lesson {
    fn is_about(&self, sites: &[String]) -> bool {
        self.sites.iter().all(|site| sites.contains(&site.trim().to_lowercase()))
    }
}
