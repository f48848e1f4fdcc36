//! The config file, and the environment variables that override it.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files::{self, variable};
use coact_base::words::any_case;
use coact_browser::BrowserConfig;
use coact_env::Sites;
use coact_env::benchmark::Source;
use coact_env::score::Rules;
use coact_env::site::{ResetPolicy, SiteConfigs};
use coact_model::{Api, ModelConfig, Prompts};
use coact_task::{Selection, Task};
use serde::{Deserialize, Serialize};

use super::agent::AgentConfig;
use super::limits::Limits;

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
    pub(crate) agents: BTreeMap<String, AgentConfig>,
    /// Those of the recording, in a replay.
    #[serde(skip)]
    pub(crate) prompts: Prompts,
}

/// The run whose recording stands in for the model.
#[derive(Debug, Clone)]
pub(crate) struct Replay {
    pub(crate) run: PathBuf,
    /// Its actions are taken again, and no agent is asked.
    pub(crate) actions_only: bool,
}

/// The `[run]` table.
#[derive(Debug, Clone, Serialize, Deserialize)]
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
    /// When a site that tasks change is put back: before each `agent`, or each `episode`.
    #[serde(deserialize_with = "any_case")]
    pub(crate) reset: ResetPolicy,
    /// The rules that the tables use: WebArena's own (`reference`), or with their known mistakes mended (`strict`).
    #[serde(deserialize_with = "any_case")]
    pub(crate) scoring: Rules,
    /// Difficulty as labelled beforehand (`fixed`), or by the CoAct paper's rule from the results (`outcome`).
    #[serde(deserialize_with = "any_case")]
    pub(crate) tiers: TierRule,
    /// The US dollars that one command may spend; needs prices. Requests that are under way still finish.
    pub(crate) max_cost: Option<f64>,
    /// A limit on model calls, for all jobs and models together. The calls are evenly spaced.
    pub(crate) requests_per_minute: Option<NonZeroU32>,
    /// Keep a picture of each page, for the report.
    pub(crate) screenshots: bool,
    #[serde(skip)]
    pub(crate) replay: Option<Replay>,
    /// Its episodes are played by the clients of `coact env`.
    #[serde(skip)]
    pub(crate) is_served: bool,
    /// It tries out the tasks for `coact check`, so a task need not have a solution.
    #[serde(skip)]
    pub(crate) is_check: bool,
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
            scoring: Rules::default(),
            tiers: TierRule::default(),
            max_cost: None,
            requests_per_minute: None,
            screenshots: false,
            replay: None,
            is_served: false,
            is_check: false,
            published: false,
        }
    }
}

/// How tasks get their tiers in a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TierRule {
    /// As assigned before any run.
    #[default]
    Fixed,
    /// The paper's rule: easy as assigned, hard if neither react nor coact solved it, otherwise medium.
    Outcome,
}

impl TierRule {
    /// The two of a run's agents whose results decide [`Self::Outcome`].
    pub(crate) fn deciding_agents<'a>(agents: impl Iterator<Item = &'a str> + Clone) -> Option<[&'static str; 2]> {
        let is_in_run = |name: &&str| agents.clone().any(|agent| agent == *name);
        [["react", "coact"], ["react-paper", "coact-paper"]].into_iter().find(|pair| pair.iter().all(is_in_run))
    }
}

impl Config {
    /// The file's settings, or the defaults, under those of the environment.
    pub(crate) fn load(path: Option<&Path>) -> Result<Self> {
        path.map(Self::read).transpose().map(Option::unwrap_or_default).map(Self::under_environment)
    }

    pub(crate) fn under_environment(self) -> Self {
        let mut config = self;
        let (model, browser) = (&mut config.model, &mut config.browser);
        let compatible = variable("OPENAI_BASE_URL").filter(|_| model.api != Some(Api::Anthropic));
        model.base_url = compatible.or(model.base_url.take());
        model.name = variable("COACT_MODEL").or(model.name.take());
        browser.binary = variable("CHROMIUM").map(PathBuf::from).or(browser.binary.take());
        browser.driver = variable("CHROMEDRIVER").map(PathBuf::from).or(browser.driver.take());
        config
    }

    fn read(path: &Path) -> Result<Self> {
        let invalid = |cause: String| {
            Error::new(
                format!("{}: {}", path.display(), cause.trim_end()),
                "correct it; docs/reference.md lists every key",
            )
        };
        let text = files::read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|e| invalid(without_secrets(&e, &text)))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        config.tasks.source = Source::new(&config.tasks.source, folder).written();
        for path in config.tasks.tier_table.iter_mut().chain(&mut config.tasks.solutions).chain(&mut config.run.out) {
            *path = folder.join(&*path);
        }
        config.sites.values_mut().for_each(|site| site.folder = folder.to_owned());
        config.agents.values_mut().for_each(|agent| agent.folder = folder.to_owned());
        fold_case(&mut config.sites).and_then(|()| fold_case(&mut config.agents)).map_err(invalid)?;
        Ok(config)
    }

    /// Takes each site's address from the variable of its name, as WebArena does.
    pub(crate) fn read_site_variables(&mut self, tasks: &[Task]) {
        for site in Sites::names_used_by(tasks) {
            if let Some(url) = variable(&site.to_uppercase()) {
                let config = self.sites.entry(site).or_default();
                config.url = Some(url);
                config.start = None;
            }
        }
    }
}

fn fold_case<T>(tables: &mut BTreeMap<String, T>) -> Result<(), String> {
    std::mem::take(tables).into_iter().try_for_each(|(name, table)| match tables.insert(name.to_lowercase(), table) {
        Some(_) => Err(format!("`{name}` is configured twice")),
        None => Ok(()),
    })
}

/// The error's own display quotes the line, which may hold a password.
fn without_secrets(error: &toml::de::Error, text: &str) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let key =
        text.lines().nth(line).and_then(|line| line.split_once('=')).map(|(key, _)| format!(" (`{}`)", key.trim()));
    format!("line {}{}: {}", line + 1, key.unwrap_or_default(), error.message())
}
