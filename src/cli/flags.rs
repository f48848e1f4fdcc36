//! The flags that several commands share. They override the environment and the config file.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::Args;
use coact_base::error::Result;
use coact_browser::{ActionSet, View};
use coact_env::score::Rules;
use coact_env::site::ResetPolicy;
use coact_model::Format;
use coact_task::{IdList, Shard};

use crate::config::{Config, Replay, TierRule};
use crate::runner::{fill_from_recording, make_replay, recorded_config};

#[derive(Args)]
pub(super) struct TaskFlags {
    /// A config file, as those in configs/
    #[arg(value_name = "CONFIG.toml")]
    config: Option<PathBuf>,
    /// `practice` (the default), `webarena`, `infinity[:DIR]`, `miniwob[:DIR]`, a task file or a folder of them
    #[arg(long, value_name = "SOURCE", help_heading = "Tasks")]
    tasks: Option<PathBuf>,
    /// Only these sites; `multi` is the tasks that span sites, and `all` is every task
    #[arg(long, value_delimiter = ',', value_name = "SITE,...", help_heading = "Tasks")]
    sites: Option<Vec<String>>,
    /// Only these tasks, as 1,5-9 or click-button,enter-text
    #[arg(long, value_name = "IDS", help_heading = "Tasks")]
    task_ids: Option<IdList>,
    /// This many tasks from each site
    #[arg(long, value_name = "N", help_heading = "Tasks")]
    sample: Option<NonZeroUsize>,
    /// Decides the sample, and MiniWoB's problems [default: 0]
    #[arg(long, value_name = "S", help_heading = "Tasks")]
    seed: Option<u64>,
    /// A CSV file of tiers, by task_id or intent_template_id
    #[arg(long, value_name = "FILE", help_heading = "Tasks")]
    tier_table: Option<PathBuf>,
    /// A JSON file of solutions for oracle; only the tasks that it solves are taken
    #[arg(long, value_name = "FILE", help_heading = "Tasks")]
    solutions: Option<PathBuf>,
    /// Only the Ith of N equal parts of the tasks, from 1; `coact report` merges the parts
    #[arg(long, value_name = "I/N", help_heading = "Tasks")]
    shard: Option<Shard>,
}

#[derive(Args)]
pub(super) struct RunFlags {
    #[command(flatten)]
    tasks: TaskFlags,
    /// From react, coact, coact-fs, react-paper, coact-paper, coact-fs-paper, react-history, coact-evidence,
    /// coact-search, coact-memory, generalist, coact-generalist, computer, oracle, noop and the config's own
    /// [default: react,coact,coact-fs]
    #[arg(long, value_delimiter = ',', value_name = "AGENT,...", help_heading = "Agents")]
    agents: Option<Vec<String>>,
    /// Episodes for each agent and task [default: 1]
    #[arg(long, value_name = "K", help_heading = "Agents")]
    trials: Option<NonZeroU32>,
    /// Browser actions and unparsable replies that an episode may spend [default: 30]
    #[arg(long, value_name = "N", help_heading = "Agents")]
    max_steps: Option<NonZeroU32>,
    /// Reports of a failed phase that coact-fs allows before its planner must answer [default: 3]
    #[arg(long, value_name = "N", help_heading = "Agents")]
    max_exchanges: Option<u32>,
    /// The model's name at its endpoint [env: COACT_MODEL]
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    model: Option<String>,
    /// An OpenAI-compatible endpoint, as http://localhost:8000/v1 [env: OPENAI_BASE_URL]
    #[arg(long, value_name = "URL", help_heading = "Model")]
    base_url: Option<String>,
    /// How the model writes its replies [default: text]
    #[arg(long, value_name = "FORMAT", help_heading = "Model")]
    reply_format: Option<Format>,
    /// Stop, resumably, after spending this much; needs prices in the config
    #[arg(long, value_name = "USD", help_heading = "Model")]
    max_cost: Option<f64>,
    /// Episodes at once, each with a browser [default: 1]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// When a site that tasks change is reset [default: agent]
    #[arg(long, value_name = "PER")]
    reset: Option<ResetPolicy>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    browser: BrowserFlags,
}

#[derive(Args)]
pub(super) struct ReportFlags {
    /// How tasks get their tiers [default: fixed]
    #[arg(long, value_name = "RULE", help_heading = "Report")]
    pub(super) tiers: Option<TierRule>,
    /// Which of an episode's two scores the tables use [default: reference]
    #[arg(long, value_name = "RULES", help_heading = "Report")]
    pub(super) scoring: Option<Rules>,
}

#[derive(Args)]
pub(super) struct BrowserFlags {
    /// What agents are shown: a text (webarena, compact or page), a picture (screenshot or marks), or one of each,
    /// as marks+compact [default: webarena]
    #[arg(long, value_name = "STYLE", help_heading = "Browser")]
    observation: Option<View>,
    /// What agents can do [default: full for miniwob and infinity, else webarena]
    #[arg(long, value_name = "SET", help_heading = "Browser")]
    actions: Option<ActionSet>,
    /// A running chromedriver or Selenium Grid, instead of a driver of our own
    #[arg(long, value_name = "URL", help_heading = "Browser")]
    webdriver: Option<String>,
    /// Show the browser's window
    #[arg(long, help_heading = "Browser")]
    headed: bool,
    /// Hosts that pages may reach besides the task's sites, as cdn.example.com or *.example.com:8080
    #[arg(long, value_delimiter = ',', value_name = "HOST,...", help_heading = "Browser")]
    allow: Vec<String>,
}

fn set<T>(setting: &mut T, flag: Option<impl Into<T>>) {
    if let Some(value) = flag {
        *setting = value.into();
    }
}

impl TaskFlags {
    pub(super) fn config(self) -> Result<Config> {
        self.config_or_recorded(None)
    }

    /// With no config file, a replay starts from the settings of its recording.
    fn config_or_recorded(self, recording: Option<&Path>) -> Result<Config> {
        let mut config = match recording.filter(|_| self.config.is_none()) {
            Some(run) => recorded_config(run, self.tasks.as_deref())?.under_environment(),
            None => Config::load(self.config.as_deref())?,
        };
        if recording.is_some() && self.config.is_none() && self.tasks.is_some() {
            config.tasks.sites.clear();
        }
        if let Some(run) = recording.filter(|_| self.config.is_some()) {
            let by_flags = [&self.tasks, &self.tier_table, &self.solutions].iter().any(|path| path.is_some())
                || (self.sites.is_some() || self.task_ids.is_some() || self.sample.is_some() || self.shard.is_some());
            fill_from_recording(&mut config, run, by_flags)?;
        }
        let selection = &mut config.tasks;
        set(&mut selection.source, self.tasks);
        set(&mut selection.sites, self.sites);
        set(&mut selection.ids, self.task_ids);
        set(&mut selection.sample, self.sample);
        set(&mut selection.seed, self.seed);
        set(&mut selection.tier_table, self.tier_table);
        set(&mut selection.solutions, self.solutions);
        set(&mut selection.shard, self.shard);
        Ok(config)
    }
}

impl RunFlags {
    pub(super) fn config(self, replay: Option<Replay>) -> Result<Config> {
        let mut config = self.tasks.config_or_recorded(replay.as_ref().map(|replay| replay.run.as_path()))?;
        set(&mut config.run.agents, self.agents);
        set(&mut config.run.trials, self.trials);
        set(&mut config.run.jobs, self.jobs);
        set(&mut config.run.reset, self.reset);
        set(&mut config.run.max_cost, self.max_cost);
        set(&mut config.run.tiers, self.report.tiers);
        set(&mut config.run.scoring, self.report.scoring);
        set(&mut config.limits.max_steps, self.max_steps);
        set(&mut config.limits.max_exchanges, self.max_exchanges);
        set(&mut config.model.name, self.model);
        set(&mut config.model.base_url, self.base_url);
        set(&mut config.model.format, self.reply_format);
        self.browser.apply(&mut config);
        replay.into_iter().try_for_each(|replay| make_replay(&mut config, replay))?;
        Ok(config)
    }
}

impl BrowserFlags {
    pub(super) fn apply(self, config: &mut Config) {
        set(&mut config.browser.observation, self.observation);
        set(&mut config.browser.actions, self.actions);
        set(&mut config.browser.webdriver, self.webdriver);
        config.browser.headed |= self.headed;
        config.browser.allow.extend(self.allow);
    }
}
