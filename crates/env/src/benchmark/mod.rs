//! The seam between the runner and what it runs. A benchmark says what its tasks are, how an episode's sites start
//! and reset, and how the end is judged.

mod folder;
mod infinity;
mod miniwob;
mod practice;
mod python;
mod source;
mod verified;
mod webarena;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Fault, Result};
use coact_base::secrets::Secrets;
use coact_browser::{ActionSet, Aliases, Session, Setting};
use coact_model::Prompts;
use coact_task::{Addresses, Id, Task};
use serde::{Deserialize, Serialize};
pub use source::{Source, all_tasks, needs_source, selected_tasks};
pub(crate) use verified::ANSWER_FORM;

use crate::ending::Ending;
use crate::score::{Ruling, Verdict};
use crate::site::Access;
use crate::site::Host;

/// A task belongs to the first that claims it, or else it is the user's own.
const KNOWN: [&dyn Benchmark; 5] =
    [&practice::Practice, &infinity::Infinity, &miniwob::MiniWob, &verified::Verified, &webarena::WebArena];

/// The defaults suit tasks in WebArena's format, on sites that the config names.
#[async_trait]
pub trait Benchmark: Sync {
    /// A task's `origin` in `run.json`.
    fn name(&self) -> &'static str;

    /// As a report names it.
    fn title(&self) -> &'static str;

    fn claims(&self, task: &Task) -> bool;

    /// Present if `--tasks NAME` gives its tasks.
    fn catalogue(&self) -> Option<&dyn Catalogue> {
        None
    }

    /// Present if it brings its own sites.
    fn host(&self) -> Option<&dyn Host> {
        None
    }

    /// Present if a program scores its episodes after the run.
    fn evaluator(&self) -> Option<&dyn Evaluator> {
        None
    }

    /// What decides its episodes, where that is not WebArena's rules.
    fn scorer(&self) -> Option<&'static str> {
        None
    }

    /// Whether its pages are files that store nothing, so that one server and one tab can serve many episodes.
    fn keeps_no_state(&self) -> bool {
        false
    }

    /// Those of a run that names none.
    fn actions(&self) -> ActionSet {
        ActionSet::Webarena
    }

    /// What `coact` cannot do on its pages with these actions, which a reader of its rates must know.
    fn limitation(&self, _actions: ActionSet) -> Option<&'static str> {
        None
    }

    /// Present if it is built into `coact`, and so changes with it.
    fn suite(&self) -> Option<Suite> {
        None
    }

    /// Readies its selected tasks for a run with this seed, and finds out whether this machine can play them.
    async fn prepare(&self, _tasks: &mut [&mut Task], _seed: u64, _notice: Notice<'_>) -> Result<()> {
        Ok(())
    }

    /// The address under which agents see a site.
    fn alias(&self, site: &str) -> String {
        Aliases::alias_of(site, self.host().is_some())
    }

    /// Changes the browser's world before the first page loads.
    fn adjust(&self, _task: &Task, _setting: &mut Setting) {}

    /// Begins an episode on its loaded start pages, and gives the agent's objective.
    async fn begin(&self, context: &Context<'_>) -> Result<String, Fault> {
        Ok(context.task.intent.clone())
    }

    /// Called after each action, before the page is observed.
    async fn after_action(&self, _context: &Context<'_>) -> Result<Flow, Fault> {
        Ok(Flow::GoesOn)
    }

    /// Its own verdict on an episode that has ended.
    async fn rule(&self, _context: &Context<'_>) -> Result<Option<Ruling>, Fault> {
        Ok(None)
    }
}

/// Tells the user of something that they might not expect.
pub type Notice<'a> = &'a (dyn Fn(String) + Sync);

#[async_trait]
pub trait Catalogue: Sync {
    /// Whether its pages and checks are files on this machine, whose folder `--tasks NAME:DIR` can name.
    fn has_folder(&self) -> bool {
        false
    }

    async fn tasks(&self, folder: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>>;
}

/// Scores episodes later, from files that a run leaves in a folder of the evaluator's own.
#[async_trait]
pub trait Evaluator: Sync {
    /// That folder's name in a run folder.
    fn folder(&self) -> &'static str;

    /// Writes what it must know of the whole run, whose sites have these addresses.
    fn configure(&self, folder: &Path, sites: BTreeMap<String, Vec<&str>>) -> Result<()>;

    /// Does the same for a run that is merged from the shards' folders.
    fn join(&self, folder: &Path, shards: &[&Path]) -> Result<()>;

    /// What it reads of one episode.
    async fn inputs(&self, context: &Context<'_>, ending: &Ending) -> Vec<EvaluatorInput>;

    /// What it has left in an episode's folder: a verdict, or why it has none. Nothing if it has not run.
    fn verdict(&self, episode: &Path, task_id: &Id) -> Option<Result<Verdict, String>>;
}

pub struct EvaluatorInput {
    pub file_name: &'static str,
    pub contents: String,
}

/// An episode, as its benchmark sees it.
pub struct Context<'a> {
    pub task: &'a Task,
    /// From 1.
    pub trial: u32,
    pub session: &'a Session,
    pub addresses: &'a Addresses,
    pub http: &'a Access,
    /// Those of all the run's sites.
    pub passwords: &'a [String],
    pub prompts: &'a Prompts,
    pub secrets: &'a Secrets,
    pub check_timeout: Duration,
}

#[derive(PartialEq)]
pub enum Flow {
    GoesOn,
    Ended,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Suite {
    pub version: u32,
    pub sha256: String,
}

impl Suite {
    /// Nothing if results on the one hold for the other.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.version != other.version {
            return Some(format!("other practice suite versions ({} and {})", self.version, other.version));
        }
        (self.sha256 != other.sha256).then(|| format!("other builds of practice suite version {}", self.version))
    }
}

/// A user's task file.
struct Own;

impl Benchmark for Own {
    fn name(&self) -> &'static str {
        "own"
    }

    fn title(&self) -> &'static str {
        "your own task file"
    }

    fn claims(&self, _: &Task) -> bool {
        true
    }
}

pub fn of(task: &Task) -> &'static dyn Benchmark {
    KNOWN.into_iter().find(|benchmark| benchmark.claims(task)).unwrap_or(&Own)
}

pub fn named(origin: &str) -> &'static dyn Benchmark {
    KNOWN.into_iter().find(|benchmark| benchmark.name() == origin).unwrap_or(&Own)
}

/// That of the first task which has one.
pub fn suite_of(tasks: &[Task]) -> Option<Suite> {
    tasks.iter().find_map(|task| of(task).suite())
}

pub fn evaluators() -> impl Iterator<Item = &'static dyn Evaluator> {
    KNOWN.into_iter().filter_map(Benchmark::evaluator)
}

/// A task of a benchmark's catalogue, from its fields as a task file would have them.
fn task_from(fields: serde_json::Value, file: &Path) -> Result<Task> {
    let invalid = |e| Error::new(format!("{}: {e}", file.display()), "restore the benchmark's own file");
    coact_task::parse(&fields).map_err(invalid)
}
