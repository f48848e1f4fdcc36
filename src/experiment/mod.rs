//! All that decides a run's results, apart from where it runs. Whether a run may be resumed, merged or held against
//! another, and what has changed between two, is one comparison of two of these.

mod difference;
mod files;
mod limits;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use coact_browser::{ActionSet, BrowserConfig, View};
use coact_container::Identity;
use coact_env::benchmark::Suite;
use coact_env::site::{ResetPolicy, SiteTerms};
use coact_model::{ModelSpec, Prompts, Role};
use coact_task::{Id, Shard};
pub(crate) use difference::{Difference, Differences};
pub(crate) use files::{Files, files_of_agent, files_of_tasks};
use indexmap::IndexMap;
pub(crate) use limits::Limits;
use serde::{Deserialize, Serialize};

use crate::agent::{AgentSpec, Speech};

/// The shards of a run differ only in the first three fields, and in the sites whose `images` they know.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Experiment {
    pub(crate) task_ids: Vec<Id>,
    pub(crate) tasks_sha256: String,
    pub(crate) shard: Option<Share>,
    /// Those that the tasks run or upload.
    pub(crate) task_files: Files,
    /// Present when any task is on the practice sites.
    pub(crate) suite: Option<Suite>,
    pub(crate) trials: u32,
    pub(crate) agents: IndexMap<String, Variant>,
    /// Present if any agent uses it.
    pub(crate) model: Option<ModelSpec>,
    pub(crate) judge: Option<ModelSpec>,
    /// Those that all agents share, and the judge's.
    pub(crate) prompts: Prompts,
    pub(crate) limits: Limits,
    pub(crate) browser: PageSettings,
    pub(crate) reset: ResetPolicy,
    pub(crate) sites: BTreeMap<String, SiteTerms>,
    /// Of the sites in containers that its own tasks use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) images: BTreeMap<String, Identity>,
    pub(crate) replay: Option<Replay>,
}

/// What a run that plays one shard knows of the whole.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Share {
    pub(crate) part: Shard,
    /// The number of tasks in all the shards together.
    pub(crate) selection_size: usize,
    /// The `tasks_sha256` of one run of all those tasks.
    pub(crate) selection_sha256: String,
}

/// One of a run's agents.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Variant {
    pub(crate) spec: AgentSpec,
    /// Of the code that played it.
    pub(crate) edition: u32,
    pub(crate) prompts: BTreeMap<Speech, String>,
    /// Of the roles that do not have the run's.
    pub(crate) models: BTreeMap<Role, ModelSpec>,
    #[serde(flatten)]
    pub(crate) sources: Sources,
}

/// Hashes of what an agent has from the machine that it runs on. A recording holds none of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sources {
    pub(crate) command: Option<String>,
    pub(crate) files: Files,
    pub(crate) search: Option<String>,
    pub(crate) lessons: Option<String>,
}

/// The keys of `[browser]` that decide what an agent sees and can do.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PageSettings {
    pub(crate) observation: View,
    pub(crate) actions: ActionSet,
    max_observation_tokens: usize,
    settle_seconds: u32,
    allow: BTreeSet<String>,
}

/// What is taken from the run in this folder, in place of a model.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Replay {
    RepliesOf(PathBuf),
    ActionsOf(PathBuf),
}

impl PageSettings {
    /// Every key is named here, so that a new one must be put on one side or the other.
    pub(crate) fn of(config: &BrowserConfig) -> Self {
        #[rustfmt::skip]
        let BrowserConfig {
            observation, actions, max_observation_tokens, settle_seconds, allow,
            binary: _, driver: _, webdriver: _, headed: _, timeout_seconds: _, full_tree: _, is_beside_containers: _,
        } = config.clone();
        let (actions, allow) = (actions.unwrap_or_default(), allow.into_iter().collect());
        Self { observation: observation.unwrap_or_default(), actions, max_observation_tokens, settle_seconds, allow }
    }
}

impl Replay {
    pub(crate) fn run(&self) -> &PathBuf {
        let (Self::RepliesOf(run) | Self::ActionsOf(run)) = self;
        run
    }
}

impl Experiment {
    pub(crate) fn agent_names(&self) -> Vec<&str> {
        self.agents.keys().map(String::as_str).collect()
    }
}
