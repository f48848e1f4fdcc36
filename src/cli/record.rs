//! `coact record`

use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files::{self, variable};
use coact_browser::ActionSet;
use coact_env::benchmark::{Source, selected_tasks};
use coact_task::{Id, IdList, Task};
use serde_json::json;

use super::check::prove;
use super::flags::ImageFlags;
use super::{Exit, interruption, notice, printable};
use crate::config::{Config, Layers};
use crate::record::{Draft, add_task, set_solution, solution_of};
use crate::runner::Studio;
use crate::store::{EpisodeId, Folder, Status};

const USUAL_CONFIG: &str = "coact.toml";
const ID_WORDS: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What an agent will be told to do
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    intent: Option<String>,
    /// The config file with the site and the task file [default: coact.toml]
    #[arg(long, value_name = "CONFIG.toml")]
    config: Option<PathBuf>,
    /// The tasks, in place of the config's
    #[arg(long, value_name = "SOURCE")]
    tasks: Option<PathBuf>,
    /// The site, if the config has several
    #[arg(long, conflicts_with = "from")]
    site: Option<String>,
    /// The page on which the task starts
    #[arg(long, value_name = "PATH", default_value = "/", conflicts_with = "from")]
    start: String,
    /// The new task's id [default: the first words of its intent]
    #[arg(long, value_name = "ID", conflicts_with = "from")]
    task_id: Option<Id>,
    /// Open no window, but give each task that has no solution that of an episode of this run, RUN or RUN:AGENT
    #[arg(long, value_name = "RUN")]
    from: Option<String>,
    /// Only these tasks, also if they have a solution
    #[arg(long, value_name = "IDS", requires = "from")]
    task_ids: Option<IdList>,
    /// Write the solutions to this file, for --solutions, and not into the tasks
    #[arg(long, value_name = "FILE", requires = "from")]
    to: Option<PathBuf>,
    #[command(flatten)]
    images: ImageFlags,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let Arguments { intent, config, tasks, site, start, task_id, from, task_ids, to, images } = arguments;
    let file = config.or(Some(PathBuf::from(USUAL_CONFIG)).filter(|usual| usual.exists()));
    let config = images.over(Layers::new(file.as_deref())?).set("tasks.source", tasks).config()?;
    let interrupted = interruption()?;
    let recording = async {
        match from {
            Some(run) => from_run(config, &run, task_ids, to).await,
            None => from_person(config, &intent.unwrap_or_default(), site, &start, task_id).await,
        }
    };
    tokio::select! {
        exit = recording => exit,
        () = interrupted => Ok(Exit::Interrupted),
    }
}

async fn from_person(config: Config, intent: &str, site: Option<String>, start: &str, id: Option<Id>) -> Result<Exit> {
    if cfg!(target_os = "linux") && ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().all(|name| variable(name).is_none()) {
        return Err(Error::new(
            "there is no display on which to open a window",
            "write the task without a solution, let any agent solve it, and take its way with `coact record --from RUN`",
        ));
    }
    if config.browser.webdriver.is_some() {
        return Err(Error::new("a recording needs a browser on this machine", "remove `webdriver` under [browser]"));
    }
    let source = own_tasks(&config).ok_or_else(|| {
        Error::new("the config names no task file of your own", "run `coact init`, or pass --tasks FILE")
    })?;
    let folder = if source.is_dir() { &source } else { source.parent().unwrap_or(Path::new("")) };
    let only = config.sites.keys().next().filter(|_| config.sites.len() == 1).cloned();
    let site = site
        .or(only)
        .ok_or_else(|| Error::new("it is not clear which site is meant", "name one of the config's with --site"))?;
    let mut draft = Draft::new(&free_id(id, intent, &source)?, &site, intent, start);

    let studio = Studio::open(with_all_actions(&config), vec![draft.task(folder)?], notice).await?;
    let obstacle = draft.record(&studio, folder, notice).await?;
    studio.close().await;
    obstacle.iter().for_each(|obstacle| notice(format!("warning: {}", printable(obstacle))));
    let file = add_task(&source, &draft.entry)?;
    notice(format!(
        "wrote task {} to {}, with this check: {}",
        files::plain(&draft.entry["task_id"]),
        file.display(),
        draft.entry["eval"]
    ));
    Ok(prove_all(config, &[draft.task(folder)?]).await?.0)
}

async fn from_run(mut config: Config, run: &str, ids: Option<IdList>, to: Option<PathBuf>) -> Result<Exit> {
    let (run, agent) = Folder::with_agent(run);
    run.refuse_import("record", "name a run that coact played")?;
    let manifest = run.manifest()?;
    agent.iter().try_for_each(|agent| manifest.require_agent(agent, &run.path.display().to_string()))?;
    let no_file =
        || Error::new("these tasks are a benchmark's, and take no solution", "name a file for them with --to");
    let source = to.or(own_tasks(&config)).ok_or_else(no_file)?;
    let is_named = ids.is_some();
    (config.tasks.seed, config.tasks.sample, config.tasks.shard, config.tasks.solutions, config.tasks.ids) =
        (manifest.seed, None, None, None, ids);
    // Its elements are named as its agent saw them.
    config.browser.observation = Some(manifest.browser.observation);
    let shortest = |task: &Task| {
        let is_its = |id: &EpisodeId| {
            id.task_id == task.task_id
                && agent.as_ref().is_none_or(|agent| *agent == id.agent)
                && (id.trial == 1 || task.eval.instance_seed.is_none())
        };
        let records = manifest.episodes().filter(|(_, id)| is_its(id)).map(|(_, id)| run.record(&id));
        Some(
            records
                .filter(|record| record.under(manifest.scoring).0 == Status::Success)
                .min_by_key(|record| record.steps)?
                .id,
        )
    };
    let wanted =
        selected_tasks(&config.tasks, &notice).await?.into_iter().filter(|task| is_named || task.solution.is_empty());
    let (mut tasks, episodes): (Vec<Task>, Vec<EpisodeId>) =
        wanted.filter_map(|task| shortest(&task).map(|id| (task, id))).unzip();
    if tasks.is_empty() {
        let cause = format!("{} has solved no task that needs a solution", run.path.display());
        return Err(Error::new(
            cause,
            "name another run, or with --task-ids the tasks whose solutions are to be replaced",
        ));
    }

    let studio = Studio::open(with_all_actions(&config), tasks.clone(), notice).await?;
    for (task, id) in tasks.iter_mut().zip(&episodes) {
        let solution = solution_of(&run, id, task, &studio).await?;
        solution
            .obstacle
            .iter()
            .for_each(|obstacle| notice(format!("warning: task {}: {}", id.task_id, printable(obstacle))));
        task.solution = solution.steps;
    }
    studio.close().await;
    let seed = config.tasks.seed;
    let (exit, sound) = prove_all(config, &tasks).await?;
    for task in tasks.iter().filter(|task| sound.contains(&task.task_id)) {
        let file = set_solution(&source, &task.task_id, task.eval.instance_seed.map(|_| seed), &task.solution)?;
        notice(format!("wrote the solution of task {} to {}", task.task_id, file.display()));
    }
    Ok(exit)
}

/// A task that is left without a solution fails too.
async fn prove_all(config: Config, tasks: &[Task]) -> Result<(Exit, Vec<Id>)> {
    let (exit, sound) = prove(config, tasks.to_vec(), None).await?;
    Ok((if matches!(exit, Exit::Done) && sound.len() < tasks.len() { Exit::GateFailed } else { exit }, sound))
}

fn own_tasks(config: &Config) -> Option<PathBuf> {
    let source = Source::new(&config.tasks.source, Path::new(""));
    source.path.filter(|_| source.benchmark.is_none())
}

/// A solution that needs them gives its run the full set.
fn with_all_actions(config: &Config) -> Config {
    let mut config = config.clone();
    config.browser.actions = config.browser.actions.or(own_tasks(&config).map(|_| ActionSet::Full));
    config
}

/// It also finds a task file that is broken before anything is done for nothing.
fn free_id(given: Option<Id>, intent: &str, source: &Path) -> Result<Id> {
    let has_tasks = source.is_file() && !files::read_entries(source)?.is_empty()
        || source.is_dir() && !coact_task::files_in(source)?.is_empty();
    let tasks = if has_tasks { coact_task::load(source, |_| false, drop)? } else { Vec::new() };
    let is_free = |id: &Id| tasks.iter().all(|task| task.task_id != *id);
    if let Some(id) = given {
        let taken = Error::new(
            format!("{} has a task {id}", source.display()),
            "choose another --task-id, or remove that task",
        );
        return Some(id).filter(is_free).ok_or(taken);
    }
    let words = intent.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = Vec::from_iter(words.take(ID_WORDS)).join("-");
    let names = [stem.clone()]
        .into_iter()
        .chain((2..tasks.len() + 3).flat_map(|number| [format!("{stem}-{number}"), number.to_string()]));
    let mut ids = names.filter_map(|name| serde_json::from_value::<Id>(json!(name)).ok());
    ids.find(is_free).ok_or_else(|| Error::new("no id could be made of the intent", "give one with --task-id"))
}
