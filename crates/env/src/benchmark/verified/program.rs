//! The evaluator's program on this machine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_base::process::Program;
use coact_task::{Id, Task};

use super::CONFIG;
use crate::benchmark::folder;

const NAME: &str = "webarena-verified";
const INSTALL: &str = "run `pip install webarena-verified==1.2.3` with Python 3.11 or later";
const EXPORT_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Installed(PathBuf);

impl Installed {
    /// Beside the Python that the user has named, or else on the search path.
    pub(super) fn find() -> Result<Self> {
        let beside = variable("COACT_PYTHON").map(|python| Path::new(&python).with_file_name(NAME));
        let found = beside.into_iter().chain([NAME.into()]).find_map(|program| which::which(program).ok());
        found.map(Self).ok_or_else(|| {
            let cause = format!("WebArena-Verified's tasks are scored by its program `{NAME}`, which is not installed");
            Error::new(cause, format!("{INSTALL}, and put it on the PATH or name that Python in COACT_PYTHON"))
        })
    }

    /// Where pip has put its package's data, given where it has put the program.
    pub(super) fn assets(&self) -> Vec<PathBuf> {
        let libraries = self.0.canonicalize().ok().and_then(|program| Some(program.parent()?.parent()?.join("lib")));
        let pythons = libraries.iter().flat_map(|libraries| folder::entries(libraries));
        let places = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
        places.map(|place| place.join("webarena_verified/assets")).filter(|assets| assets.is_dir()).collect()
    }

    /// It scores by its own copy of the tasks, so that must have these.
    pub(super) async fn check(&self, tasks: &[&Task]) -> Result<()> {
        let failed = |cause: String| Error::new(format!("{} {cause}", self.0.display()), INSTALL);
        let folder = tempfile::tempdir().map_err(|e| Error::unwritable(&std::env::temp_dir(), e))?;
        self.run(&["dataset-get", "--output", "tasks.json"], folder.path(), EXPORT_TIMEOUT).await.map_err(failed)?;
        let own = coact_task::load(&folder.path().join("tasks.json"), |_| true, drop)?;
        let intents: HashMap<&Id, &String> = own.iter().map(|task| (&task.task_id, &task.intent)).collect();
        if let Some(task) = tasks.iter().find(|task| intents.get(&task.task_id) != Some(&&task.intent)) {
            return Err(Error::new(
                format!(
                    "{} has another task {} than this run, and can score only its own",
                    self.0.display(),
                    task.task_id
                ),
                format!("take its tasks from `{NAME} dataset-get`, or for --tasks verified {INSTALL}"),
            ));
        }
        Ok(())
    }

    /// `folder` has the config, and the episode's files in a folder that is named for its task.
    pub(super) async fn evaluate(&self, folder: &Path, task: &Id, timeout: Duration) -> Result<(), String> {
        let arguments = ["eval-tasks", "--config", CONFIG, "--output-dir", ".", "--task-ids", &task.to_string()];
        match self.run(&arguments, folder, timeout).await {
            // Its result says more than its log.
            Err(_) if folder.join(task.to_string()).join(super::RESULT).exists() => Ok(()),
            outcome => outcome.map_err(|cause| format!("it {cause}")),
        }
    }

    async fn run(&self, arguments: &[&str], folder: &Path, timeout: Duration) -> Result<(), String> {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let program = Program { path: self.0.clone(), arguments, folder: folder.to_owned(), variables: Vec::new() };
        // Its home folder is not the user's, where `pip install --user` puts its packages.
        let users_own = dirs::home_dir().unwrap_or_default().join(".local");
        let program = program.with("PYTHONUSERBASE", users_own).passing(&["PYTHONUSERBASE", "PYTHONPATH"]);
        program.with("PYTHONUTF8", "1").output("", timeout).await.map(drop)
    }
}
