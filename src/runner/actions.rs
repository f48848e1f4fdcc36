//! Which set of actions a run has, and the observation that goes with it.

use coact_base::error::{Error, Result};
use coact_browser::{ActionSet, View};
use coact_env::benchmark;
use coact_task::{Step, Task};

use crate::agent::AgentSpec;
use crate::config::{Config, Player};

/// Takes the tasks' own where none is given, and makes sure that their files can be uploaded.
pub(crate) fn settle(config: &mut Config, agents: &[Player], tasks: &[Task]) -> Result<()> {
    let has_computer = agents.iter().any(|agent| matches!(agent.spec, AgentSpec::Computer {}));
    if has_computer && !config.browser.view().has_picture() {
        let is_control =
            |agent: &&Player| matches!(agent.spec, AgentSpec::Computer {} | AgentSpec::Oracle {} | AgentSpec::Noop {});
        if let Some(other) = agents.iter().find(|agent| !is_control(agent)) {
            let cause = format!("computer needs screenshots, and shares its observation with {}", other.name);
            return Err(Error::new(cause, "add --observation screenshot, or run it alone"));
        }
        config.browser.observation = Some(View::SCREENSHOT);
    }
    let prescribed = tasks.iter().find_map(|task| benchmark::of(task).observation);
    config.browser.observation.get_or_insert(prescribed.unwrap_or_default());
    let acts_at_points = has_computer || !config.browser.view().has_ids();
    if acts_at_points && *config.browser.actions.get_or_insert(ActionSet::Full) == ActionSet::Webarena {
        let cause = "agents that see only a screenshot act at points, which WebArena's actions cannot";
        return Err(Error::new(cause, "use --actions full, or give ids with --observation marks"));
    }
    let is_beyond = |step: &Step| match step {
        Step::Act { action, .. } => ActionSet::Webarena.read(&action.replace("[?]", "[1]")).is_err(),
        _ => false,
    };
    let needs_full = |task: &Task| {
        // A file of solutions must not change how a benchmark is played.
        let by_solution = config.tasks.solutions.is_none() && task.solution.iter().any(is_beyond);
        benchmark::of(task).actions == ActionSet::Full || !task.upload_files.is_empty() || by_solution
    };
    let usual = tasks.iter().any(needs_full).then_some(ActionSet::Full);
    let set = *config.browser.actions.get_or_insert(usual.unwrap_or_default());
    for task in tasks {
        if !task.files_to_upload()?.is_empty() && set == ActionSet::Webarena {
            let cause = format!("task {} has `upload_files`, and WebArena's actions cannot upload", task.task_id);
            return Err(Error::new(cause, "add --actions full, or set actions = \"full\" under [browser]"));
        }
    }
    Ok(())
}
