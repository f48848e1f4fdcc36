//! Copies of a task's files to upload, for a program that drives the browser and so needs their paths.

use coact_base::error::{Error, Result};
use coact_base::process::Group;
use coact_task::Task;

/// Stands for their folder in recorded calls, as it is another in each episode.
const FIXED_NAME: &str = "/coact-files-to-upload";

#[derive(Default)]
pub(super) struct Files {
    pub(super) paths: Vec<String>,
    group: Option<Group>,
}

impl Files {
    pub(super) fn of(task: &Task) -> Result<Self> {
        let originals = task.files_to_upload()?;
        if originals.is_empty() {
            return Ok(Self::default());
        }
        let group = Group::scratch()?;
        let paths = originals.iter().map(|(name, original)| {
            let copy = group.folder().join(name);
            std::fs::copy(original, &copy)
                .map(|_| copy.display().to_string())
                .map_err(|e| Error::unreadable(original, e))
        });
        Ok(Self { paths: paths.collect::<Result<_>>()?, group: Some(group) })
    }

    pub(super) fn told_in(&self, objective: &str) -> String {
        match self.paths.is_empty() {
            true => objective.to_owned(),
            false => format!("{objective}\nFiles to upload: {}", self.paths.join(", ")),
        }
    }

    /// What puts the fixed name for their folder, and what puts the folder back.
    pub(super) fn renamers(&self) -> [impl Fn(String) -> String + use<>; 2] {
        let folder = self.group.as_ref().map_or(FIXED_NAME.to_owned(), |group| group.folder().display().to_string());
        [(folder.clone(), FIXED_NAME.to_owned()), (FIXED_NAME.to_owned(), folder)]
            .map(|(from, to)| move |text: String| text.replace(&from, &to))
    }
}
