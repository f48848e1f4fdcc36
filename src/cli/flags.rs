//! The flags that several commands share. They override the environment and the config file.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;
use coact_base::error::Result;
use coact_browser::{ActionSet, View};
use coact_env::score::Rules;
use coact_env::site::{ImageSet, ResetPolicy};
use coact_model::Format;
use coact_task::{IdList, Shard};

use crate::config::{Config, Layers, Mode, built_in_names};
use crate::store::TierRule;

#[derive(Args)]
pub(super) struct TaskFlags {
    /// A config file, as those in configs/
    #[arg(value_name = "CONFIG.toml")]
    config: Option<PathBuf>,
    /// `practice` (the default), `webarena`, `lite`, `chore`, `visual`, `verified`, `verified-hard`, `infinity` or
    /// `miniwob`, where NAME:DIR reads one from a folder; or a task file or a folder of them
    #[arg(long, value_name = "SOURCE", help_heading = "Tasks")]
    tasks: Option<PathBuf>,
    /// Only these sites; `multi` is the tasks that span sites, and `all` is every task
    #[arg(long, value_delimiter = ',', value_name = "SITE,...", help_heading = "Tasks")]
    sites: Option<Vec<String>>,
    /// Only these tasks, as 1,5-9 or click-button,enter-text
    #[arg(long, value_name = "IDS", help_heading = "Tasks")]
    task_ids: Option<IdList>,
    /// This many tasks from each site
    #[arg(long, value_name = "N", help_heading = "Tasks", value_parser = above_zero::<NonZeroUsize>)]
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
    /// Also take the benchmark's tasks that no agent can do, or that every agent passes
    #[arg(long, help_heading = "Tasks")]
    include_broken: bool,
    /// Only the Ith of N equal parts of the tasks, from 1; `coact report` merges the parts
    #[arg(long, value_name = "I/N", help_heading = "Tasks")]
    shard: Option<Shard>,
}

#[derive(Args)]
pub(super) struct RunFlags {
    #[command(flatten)]
    tasks: TaskFlags,
    #[arg(long, value_delimiter = ',', value_name = "AGENT,...", help_heading = "Agents")]
    #[arg(help = format!("From {} and the config's own [default: react,coact,coact-fs]", built_in_names()))]
    agents: Option<Vec<String>>,
    /// Episodes for each agent and task [default: 1]
    #[arg(long, value_name = "K", help_heading = "Agents", value_parser = above_zero::<NonZeroU32>)]
    trials: Option<NonZeroU32>,
    /// Browser actions and unparsable replies that an episode may spend [default: the benchmark's own]
    #[arg(long, value_name = "N", help_heading = "Agents", value_parser = above_zero::<NonZeroU32>)]
    max_steps: Option<NonZeroU32>,
    /// Reports of a failed phase that coact-fs allows before its planner must answer [default: 3]
    #[arg(long, value_name = "N", help_heading = "Agents")]
    max_exchanges: Option<u32>,
    /// The model's name at its endpoint [env: COACT_MODEL]
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    model: Option<String>,
    /// An OpenAI-compatible endpoint, as http://localhost:8000/v1 [default: OPENAI_BASE_URL]
    #[arg(long, value_name = "URL", help_heading = "Model")]
    base_url: Option<String>,
    /// How the model writes its replies [default: text]
    #[arg(long, value_name = "FORMAT", help_heading = "Model")]
    reply_format: Option<Format>,
    /// Stop, resumably, after spending this much; needs prices in the config
    #[arg(long, value_name = "USD", help_heading = "Model")]
    max_cost: Option<f64>,
    /// Episodes at once, each with a browser [default: 1]
    #[arg(long, value_name = "N", value_parser = above_zero::<NonZeroUsize>)]
    jobs: Option<NonZeroUsize>,
    /// When a site that tasks change is reset [default: episode]
    #[arg(long, value_name = "PER")]
    reset: Option<ResetPolicy>,
    #[command(flatten)]
    images: ImageFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    browser: BrowserFlags,
}

#[derive(Args)]
pub(super) struct ImageFlags {
    /// The images that WebArena's sites are started from [default: the benchmark's own]
    #[arg(long, value_name = "SET")]
    images: Option<ImageSet>,
    /// Download the images and data that the sites lack, without asking
    #[arg(long)]
    yes: bool,
}

#[derive(Args)]
pub(super) struct ReportFlags {
    /// How tasks get their tiers [default: fixed]
    #[arg(long, value_name = "RULE", help_heading = "Report")]
    pub(super) tiers: Option<TierRule>,
    /// Which of an episode's two scores the tables use [default: strict, or a stored run's own]
    #[arg(long, value_name = "RULES", help_heading = "Report")]
    pub(super) scoring: Option<Rules>,
}

#[derive(Args)]
pub(super) struct BrowserFlags {
    /// What agents are shown: a text (webarena, compact or page), a picture (screenshot or marks), or one of each,
    /// as marks+compact [default: compact, or webarena for WebArena and MiniWoB++]
    #[arg(long, value_name = "STYLE", help_heading = "Browser")]
    observation: Option<View>,
    /// What agents can do [default: full for miniwob, infinity, visual and uploads, else webarena]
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

pub(super) fn above_zero<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number above 0")
}

impl TaskFlags {
    pub(super) fn config(self) -> Result<Config> {
        self.layers(&Mode::Play)?.config()
    }

    fn layers(self, mode: &Mode) -> Result<Layers> {
        let mut layers = Layers::new(self.config.as_deref())?;
        if let Some(recording) = mode.recording() {
            layers = layers.under(recording, self.tasks.is_some())?;
        }
        Ok(layers
            .set("tasks.source", self.tasks)
            .set("tasks.sites", self.sites)
            .set("tasks.ids", self.task_ids)
            .set("tasks.sample", self.sample)
            .set("tasks.seed", self.seed)
            .set("tasks.tier_table", self.tier_table)
            .set("tasks.solutions", self.solutions)
            .set("tasks.include_broken", self.include_broken.then_some(true))
            .set("tasks.shard", self.shard))
    }
}

impl RunFlags {
    pub(super) fn config(self, mode: &Mode) -> Result<Config> {
        self.browser
            .over(self.images.over(self.tasks.layers(mode)?))
            .set("run.agents", self.agents)
            .set("run.trials", self.trials)
            .set("run.jobs", self.jobs)
            .set("run.reset", self.reset)
            .set("run.max_cost", self.max_cost)
            .set("run.tiers", self.report.tiers)
            .set("run.scoring", self.report.scoring)
            .set("limits.max_steps", self.max_steps)
            .set("limits.max_exchanges", self.max_exchanges)
            .set("model.name", self.model)
            .set("model.base_url", self.base_url)
            .set("model.format", self.reply_format)
            .config()
    }
}

impl ImageFlags {
    pub(super) fn over(self, layers: Layers) -> Layers {
        layers.set("run.images", self.images).set("run.download", self.yes.then_some(true))
    }
}

impl BrowserFlags {
    pub(super) fn over(self, layers: Layers) -> Layers {
        layers
            .set("browser.observation", self.observation)
            .set("browser.actions", self.actions)
            .set("browser.webdriver", self.webdriver)
            .set("browser.headed", self.headed.then_some(true))
            .add("browser.allow", &self.allow)
    }
}
