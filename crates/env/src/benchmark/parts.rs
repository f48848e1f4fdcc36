//! What a benchmark is made of: its tasks, its sites, its defaults and its scorer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Fault, Result};
use coact_base::secrets::Secrets;
use coact_browser::{ActionSet, Session, Setting, View};
use coact_model::Prompts;
use coact_task::{Addresses, Id, Task};
use serde::{Deserialize, Serialize};

use super::flaws::Flaw;
use crate::ending::Ending;
use crate::score::{Rules, Ruling, Verdict};
use crate::site::{Access, Host, ImageSet, KnownSites, ListedSite};

/// A new one gives what differs from [`OWN`], or from the benchmark that it is built on.
pub struct Benchmark {
    /// For `--tasks`, and a task's `origin` in `run.json`.
    pub name: &'static str,
    /// As a report names it.
    pub title: &'static str,
    pub(super) claims: fn(&Task) -> bool,
    /// Present if `--tasks NAME` gives its tasks.
    pub(super) catalogue: Option<&'static dyn Catalogue>,
    /// What BrowserGym calls a task, where that is not the benchmark's name and the task's id.
    pub gym_name: fn(&Task) -> Option<String>,
    /// Adds to a task what its published file leaves out.
    pub(super) label: Option<fn(&mut Task)>,
    pub(super) sites: SiteSource,
    /// Those of a run that names none, where its sites have several.
    pub(crate) images: ImageSet,
    /// Those of a run that names none.
    pub actions: ActionSet,
    /// Present if its published protocol or its tasks need another than the default.
    pub observation: Option<View>,
    /// The step budget of a run that sets none.
    pub max_steps: u32,
    pub flaws: &'static [Flaw],
    pub(crate) conduct: &'static dyn Conduct,
    pub scorer: Scorer,
}

/// A user's task file in WebArena's format, on sites that the config names.
pub(super) const OWN: Benchmark = Benchmark {
    name: "own",
    title: "your own task file",
    claims: |_| true,
    catalogue: None,
    gym_name: |_| None,
    label: None,
    sites: SiteSource::Configured,
    images: ImageSet::Original,
    actions: ActionSet::Webarena,
    observation: None,
    max_steps: 30,
    flaws: &[],
    conduct: &Plain,
    scorer: Scorer::Checks,
};

pub(super) enum SiteSource {
    Configured,
    /// They are started from its images, unless the user gives their addresses.
    Known(&'static KnownSites),
    Hosted(&'static dyn Host),
}

#[derive(Clone, Copy)]
pub enum Scorer {
    /// Those in the task's `eval`.
    Checks,
    Own(&'static dyn Verifier),
    Outside(&'static dyn Evaluator),
}

impl Benchmark {
    pub fn host(&self) -> Option<&'static dyn Host> {
        if let SiteSource::Hosted(host) = self.sites { Some(host) } else { None }
    }

    pub fn known_sites(&self) -> Option<&'static KnownSites> {
        if let SiteSource::Known(known) = self.sites { Some(known) } else { None }
    }

    pub fn outside_evaluator(&self) -> Option<&'static dyn Evaluator> {
        if let Scorer::Outside(evaluator) = self.scorer { Some(evaluator) } else { None }
    }

    pub(crate) fn keeps_no_state(&self) -> bool {
        self.host().is_some_and(Host::keeps_no_state)
    }
}

impl Scorer {
    /// What decides its episodes, where that is not the run's rules.
    pub fn title(self, rules: Rules) -> Option<&'static str> {
        match self {
            Self::Checks => None,
            Self::Own(verifier) => Some(verifier.title(rules)),
            Self::Outside(evaluator) => Some(evaluator.title()),
        }
    }
}

/// Tells the user of something that they might not expect.
pub type Notice<'a> = &'a (dyn Fn(String) + Sync);

#[async_trait]
pub(super) trait Catalogue: Sync {
    /// Whether `--tasks NAME:DIR` can name a folder that has it.
    fn has_folder(&self) -> bool {
        true
    }

    /// Present if it is built into `coact`, and so changes with it.
    fn suite(&self) -> Option<Suite> {
        None
    }

    async fn tasks(&self, folder: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>>;

    /// Readies its selected tasks for a run with this seed, and finds out whether this machine can play them.
    async fn prepare(&self, _tasks: &mut [&mut Task], _seed: u64, _notice: Notice<'_>) -> Result<()> {
        Ok(())
    }

    /// Gets or finds what only playing these tasks takes, and listing them does not.
    async fn provide(&self, _tasks: &[&Task], _notice: Notice<'_>) -> Result<()> {
        Ok(())
    }
}

/// What a benchmark does on its pages while an episode goes on.
#[async_trait]
pub(crate) trait Conduct: Sync {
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
}

struct Plain;

impl Conduct for Plain {}

/// Gives a benchmark's own verdict on an episode that has just ended.
#[async_trait]
pub trait Verifier: Sync {
    fn title(&self, rules: Rules) -> &'static str;

    async fn rule(&self, context: &Context<'_>) -> Result<Ruling, Fault>;
}

/// A program that scores an episode from files. A run keeps them in a folder of the evaluator's own.
#[async_trait]
pub trait Evaluator: Sync {
    fn title(&self) -> &'static str;

    /// That folder's name in a run folder.
    fn folder(&self) -> &'static str;

    /// Its own copies of the tasks on this machine, which an agent must not read.
    fn folders_with_answers(&self) -> Vec<PathBuf>;

    /// Writes what it must know of the whole run, whose sites have these addresses.
    fn configure(&self, folder: &Path, sites: BTreeMap<String, Vec<&str>>) -> Result<()>;

    /// Does the same for a run that is merged from the shards' folders.
    fn join(&self, folder: &Path, shards: &[&Path]) -> Result<()>;

    /// Its verdict on an episode that has just ended, with the files that it has read and written.
    async fn rule(&self, context: &Context<'_>, ending: &Ending) -> Result<(Ruling, Vec<EvaluatorFile>), Fault>;

    /// For an episode that was stored unscored: the verdict in its folder, or why it has none. Nothing if it has not run.
    fn verdict(&self, episode: &Path, task_id: &Id) -> Option<Result<Verdict, String>>;
}

pub struct EvaluatorFile {
    pub name: &'static str,
    pub contents: String,
}

/// An episode, as its benchmark sees it.
pub struct Context<'a> {
    pub task: &'a Task,
    /// From 1.
    pub trial: u32,
    pub session: &'a Session,
    pub addresses: &'a Addresses,
    pub sites: &'a [ListedSite],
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

/// A task of a benchmark's catalogue, from its fields as a task file would have them.
pub(super) fn task_from(fields: serde_json::Value, file: &Path) -> Result<Task> {
    let invalid = |e| Error::new(format!("{}: {e}", file.display()), "restore the benchmark's own file");
    coact_task::parse(&fields).map_err(invalid)
}
