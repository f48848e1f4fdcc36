//! The config file, and the environment variables that override it.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::limits::Limits;
use crate::browser::BrowserConfig;
use crate::error::{Error, Result};
use crate::files::{self, variable};
use crate::model::ModelConfig;
use crate::score::Rules;
use crate::site::{ResetPolicy, SiteConfigs, Sites};
use crate::task::{Selection, Task};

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
}

/// The `[run]` table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RunConfig {
    pub(crate) agents: Vec<AgentKind>,
    pub(crate) trials: NonZeroU32,
    pub(crate) jobs: NonZeroUsize,
    pub(crate) out: Option<PathBuf>,
    /// How often an episode in error is started again.
    pub(crate) retries: u32,
    pub(crate) reset: ResetPolicy,
    pub(crate) scoring: Rules,
    pub(crate) tiers: TierRule,
    /// In US dollars.
    pub(crate) max_cost: Option<f64>,
    /// Shows the paper's figures beside the run's own.
    pub(crate) published: bool,
}

impl Default for RunConfig {
    fn default() -> Self {
        Self {
            agents: vec![AgentKind::React, AgentKind::Coact, AgentKind::CoactFs],
            trials: NonZeroU32::MIN,
            jobs: NonZeroUsize::MIN,
            out: None,
            retries: 1,
            reset: ResetPolicy::default(),
            scoring: Rules::default(),
            tiers: TierRule::default(),
            max_cost: None,
            published: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, VariantNames)]
#[serde(rename_all = "kebab-case", try_from = "String")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum AgentKind {
    React,
    Coact,
    CoactFs,
    Oracle,
    Noop,
}

impl AgentKind {
    pub(crate) fn uses_model(self) -> bool {
        !matches!(self, Self::Oracle | Self::Noop)
    }
}

impl TryFrom<String> for AgentKind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let all = [Self::React, Self::Coact, Self::CoactFs, Self::Oracle, Self::Noop];
        let known = all.into_iter().find(|kind| kind.to_string() == name.trim().to_lowercase().replace('_', "-"));
        known.ok_or_else(|| format!("unknown agent `{name}`; choose from {}", Self::VARIANTS.join(", ")))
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

impl Config {
    /// The file's settings, or the defaults, under those of the environment.
    pub(crate) fn load(path: Option<&Path>) -> Result<Self> {
        let mut config = path.map(Self::read).transpose()?.unwrap_or_default();
        let (model, browser) = (&mut config.model, &mut config.browser);
        model.base_url = variable("OPENAI_BASE_URL").or(model.base_url.take());
        model.name = variable("COACT_MODEL").or(model.name.take());
        browser.binary = variable("CHROMIUM").map(PathBuf::from).or(browser.binary.take());
        browser.driver = variable("CHROMEDRIVER").map(PathBuf::from).or(browser.driver.take());
        Ok(config)
    }

    fn read(path: &Path) -> Result<Self> {
        let invalid = |cause: String| {
            Error::new(
                format!("{}: {}", path.display(), cause.trim_end()),
                "correct it; docs/configuration.md lists every key",
            )
        };
        let text = files::read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|e| invalid(without_secrets(&e, &text)))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let source = config.tasks.named_source().is_none().then_some(&mut config.tasks.source);
        for path in source.into_iter().chain(&mut config.tasks.tier_table).chain(&mut config.run.out) {
            *path = folder.join(&*path);
        }
        for (name, mut site) in std::mem::take(&mut config.sites) {
            site.folder = folder.to_owned();
            if config.sites.insert(name.to_lowercase(), site).is_some() {
                return Err(invalid(format!("the site {name} is configured twice")));
            }
        }
        Ok(config)
    }

    /// Takes each site's address from the variable of its name, as WebArena does.
    pub(crate) fn read_site_variables(&mut self, tasks: &[Task]) {
        for site in Sites::names_used_by(tasks) {
            if let Some(url) = variable(&site.to_uppercase()) {
                self.sites.entry(site).or_default().url = Some(url);
            }
        }
    }
}

/// The error's own display quotes the line, which may hold a password.
fn without_secrets(error: &toml::de::Error, text: &str) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let key =
        text.lines().nth(line).and_then(|line| line.split_once('=')).map(|(key, _)| format!(" (`{}`)", key.trim()));
    format!("line {}{}: {}", line + 1, key.unwrap_or_default(), error.message())
}
