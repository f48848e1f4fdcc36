//! Which set of actions a run has, and the observation that goes with it.

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_browser::{ActionSet, View};
use coact_env::benchmark;
use coact_task::Task;
use serde::Deserialize;

use crate::config::{Config, Kind, Variant};
use crate::store::{Folder, Manifest};

/// A run that names none is from before there were two.
pub(super) fn recorded(manifest: &Manifest) -> ActionSet {
    ActionSet::deserialize(&manifest.config["browser"]["actions"]).unwrap_or(ActionSet::Webarena)
}

/// A resume or a replay goes on as its run began, unless the user says otherwise.
pub(super) fn follow(config: &mut Config, manifest: &Manifest) {
    config.browser.actions.get_or_insert(recorded(manifest));
}

pub(crate) fn keep_on_resume(config: &mut Config, out: &Path) {
    // Whatever is wrong with the folder is told when it is opened.
    Folder::at(out).manifest().iter().for_each(|manifest| follow(config, manifest));
}

/// Takes the tasks' own set where none is given, and makes sure that their files can be uploaded.
pub(crate) fn settle(config: &mut Config, agents: &[Variant], tasks: &[Task]) -> Result<()> {
    let has_computer = agents.iter().any(|agent| agent.kind == Kind::Computer);
    if has_computer && !config.browser.observation.has_picture() {
        let is_control = |agent: &&Variant| matches!(agent.kind, Kind::Computer | Kind::Oracle | Kind::Noop);
        if let Some(other) = agents.iter().find(|agent| !is_control(agent)) {
            let cause = format!("computer needs screenshots, and shares its observation with {}", other.name);
            return Err(Error::new(cause, "add --observation screenshot, or run it alone"));
        }
        config.browser.observation = View::SCREENSHOT;
    }
    let acts_at_points = has_computer || !config.browser.observation.has_ids();
    if acts_at_points && *config.browser.actions.get_or_insert(ActionSet::Full) == ActionSet::Webarena {
        let cause = "agents that see only a screenshot act at points, which WebArena's actions cannot";
        return Err(Error::new(cause, "use --actions full, or give ids with --observation marks"));
    }
    let usual = tasks.iter().map(|task| benchmark::of(task).actions).find(|set| *set == ActionSet::Full);
    let set = *config.browser.actions.get_or_insert(usual.unwrap_or_default());
    for task in tasks {
        if !task.files_to_upload()?.is_empty() && set == ActionSet::Webarena {
            let cause = format!("task {} has `upload_files`, and WebArena's actions cannot upload", task.task_id);
            return Err(Error::new(cause, "add --actions full, or set actions = \"full\" under [browser]"));
        }
    }
    Ok(())
}
