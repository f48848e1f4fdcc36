//! The tables of a config file.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use coact_base::error::Result;
use coact_base::words::any_case;
use coact_browser::BrowserConfig;
use coact_env::Sites;
use coact_env::score::Rules;
use coact_env::site::{ImageSet, ResetPolicy, SiteConfig, SiteConfigs};
use coact_model::{ModelConfig, key_variables};
use coact_task::{Selection, Task};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::experiment::Limits;
use crate::store::TierRule;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub(crate) tasks: Selection,
    pub(crate) run: RunConfig,
    pub(crate) limits: Limits,
    pub(crate) model: ModelConfig,
    pub(crate) judge: Option<ModelConfig>,
    pub(crate) browser: BrowserConfig,
    pub(crate) sites: SiteConfigs,
    /// `run.json` has them as they were resolved.
    #[serde(skip_serializing)]
    pub(crate) agents: BTreeMap<String, Map<String, Value>>,
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
}

/// The `[run]` table.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RunConfig {
    /// Built-in agents, and those of `[agents.NAME]`.
    pub(crate) agents: Vec<String>,
    /// Episodes for each agent and task.
    pub(crate) trials: NonZeroU32,
    /// Episodes at once, each with a browser.
    pub(crate) jobs: NonZeroUsize,
    /// The run folder; by default `runs/` and the time.
    pub(crate) out: Option<PathBuf>,
    /// How often an episode in error is started again.
    pub(crate) retries: u32,
    /// The time for a task's `command` or `setup_command`, or for a benchmark's verifier.
    pub(crate) check_timeout_seconds: NonZeroU32,
    /// When a site that tasks change is put back: before each `episode`, before each `agent`, or `never`.
    #[serde(deserialize_with = "any_case")]
    pub(crate) reset: ResetPolicy,
    /// The images that WebArena's sites are started from: `original`, or WebArena-Verified's smaller ones (`verified`). By default, the benchmark's own.
    #[serde(deserialize_with = "any_case")]
    pub(crate) images: Option<ImageSet>,
    /// Download the images and data that the sites lack without asking, as `--yes` does.
    pub(crate) download: bool,
    /// The rules that the tables use: the benchmark's own (`reference`), or with their known mistakes mended (`strict`).
    #[serde(deserialize_with = "any_case")]
    pub(crate) scoring: Rules,
    /// Difficulty as labelled beforehand (`fixed`), or by the CoAct paper's rule from the results (`outcome`).
    #[serde(deserialize_with = "any_case")]
    pub(crate) tiers: TierRule,
    /// The US dollars that one command may spend; needs prices. Requests that are under way still finish.
    pub(crate) max_cost: Option<f64>,
    /// A limit on model calls, for all jobs and models together. The calls are evenly spaced.
    pub(crate) requests_per_minute: Option<NonZeroU32>,
    /// Regular expressions for text that may differ between two requests that count as the same, as `['order #\d+']`.
    pub(crate) ignore: Vec<String>,
    /// Keep a picture of each page, for the report.
    pub(crate) screenshots: bool,
    /// Show the CoAct paper's figures beside the run's own.
    pub(crate) published: bool,
}

impl Default for RunConfig {
    fn default() -> Self {
        Self {
            agents: ["react", "coact", "coact-fs"].map(String::from).into(),
            trials: NonZeroU32::MIN,
            jobs: NonZeroUsize::MIN,
            out: None,
            retries: 1,
            check_timeout_seconds: const { NonZeroU32::new(60).unwrap() },
            reset: ResetPolicy::default(),
            images: None,
            download: false,
            scoring: Rules::default(),
            tiers: TierRule::default(),
            max_cost: None,
            requests_per_minute: None,
            ignore: Vec::new(),
            screenshots: false,
            published: false,
        }
    }
}

impl Config {
    /// What its paths are relative to.
    pub(super) fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Decides where the sites of `tasks` are.
    pub(crate) fn settle_sites(&mut self, tasks: &[Task]) -> Result<()> {
        Sites::settle(&mut self.sites, tasks, self.run.images)?;
        self.browser.is_beside_containers = self.sites.values().any(SiteConfig::is_in_containers);
        Ok(())
    }

    /// The names of those that hold a key or a password of the run.
    pub(crate) fn secret_variables(&self) -> BTreeSet<String> {
        let of_roles = self.agents.values().filter_map(|agent| agent.get("models")?.as_object()).flatten();
        let of_roles = of_roles.filter_map(|(_, model)| model["api_key_env"].as_str().map(str::to_owned));
        let of_sites = self.sites.values().flat_map(SiteConfig::secret_variables).cloned();
        let of_models = key_variables([&self.model].into_iter().chain(&self.judge));
        of_models.into_iter().chain(of_roles).chain(of_sites).chain(["COACT_ENV_TOKEN".to_owned()]).collect()
    }
}
