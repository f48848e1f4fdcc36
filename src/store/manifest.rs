//! `run.json`: a run's experiment, and what else is known of it.

use std::collections::BTreeSet;
use std::ops::Deref;

use coact_base::error::{Error, Result};
use coact_env::benchmark::{self, Flaw};
use coact_env::score::Rules;
use coact_task::{Id, Task, Tier};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::against::Against;
use super::imported::Provenance;
use super::migrate::{self, FORMAT_VERSION};
use super::record::EpisodeId;
use crate::agent::{AgentSpec, Drives, ProgramSpec};
use crate::experiment::{Differences, Experiment, Variant};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format_version: u32,
    /// The earlier format in which its episodes were played.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) migrated_from: Option<u32>,
    /// When the run began. Each episode's record has its own.
    pub(crate) coact_version: String,
    pub(crate) browser_version: String,
    pub(crate) started: jiff::Timestamp,
    #[serde(flatten)]
    pub(crate) experiment: Experiment,
    /// Present if another harness played it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) imported: Option<Provenance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) against: Option<Against>,
    /// The run whose replies it took where it could.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reuses: Option<std::path::PathBuf>,
    /// How requests were fitted to the models, and what else their trial calls showed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) model_notes: Vec<String>,
    pub(crate) seed: u64,
    /// How many shards the folder was put together from, if nothing was played in it since.
    pub(crate) merged_shards: Option<usize>,
    pub(crate) scoring: Rules,
    pub(crate) tiers: TierRule,
    pub(crate) published: bool,
    pub(crate) warnings: Vec<String>,
    /// Where and how it ran. It is for a reader, so any later release can open the run whatever its keys.
    pub(crate) config: Value,
    pub(crate) tasks: Vec<TaskLabel>,
}

impl Deref for Manifest {
    type Target = Experiment;

    fn deref(&self) -> &Experiment {
        &self.experiment
    }
}

/// What a report needs to know of a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TaskLabel {
    pub(crate) task_id: Id,
    pub(crate) site: String,
    pub(crate) tier: Tier,
    pub(crate) intent_template_id: Option<Id>,
    pub(crate) writes: bool,
    /// Its benchmark's name, or `own`.
    pub(crate) origin: String,
}

/// How tasks get their tiers in a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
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

impl Manifest {
    /// Of a run that begins now.
    pub(crate) fn new(experiment: Experiment, tasks: &[Task]) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            coact_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: jiff::Timestamp::now(),
            experiment,
            tasks: tasks.iter().map(TaskLabel::of).collect(),
            ..Self::default()
        }
    }

    /// Every planned episode, by task, then agent, then trial.
    pub(crate) fn episodes(&self) -> impl Iterator<Item = (&TaskLabel, EpisodeId)> {
        self.tasks.iter().flat_map(move |task| {
            self.agents.keys().flat_map(move |agent| {
                (1..=self.trials)
                    .map(move |trial| (task, EpisodeId { task_id: task.task_id.clone(), agent: agent.clone(), trial }))
            })
        })
    }

    /// The tasks that count, if a decision has stopped the run before its end.
    pub(crate) fn stopped_after(&self) -> Option<&[Id]> {
        Some(self.against.as_ref()?.task_ids.as_slice()).filter(|played| played.len() < self.task_ids.len())
    }

    /// Its agent that another run's agent of this name is held against, if none is named.
    pub(crate) fn counterpart<'a>(&'a self, agent: &'a str) -> &'a str {
        self.agents.keys().next().filter(|_| self.agents.len() == 1).map_or(agent, String::as_str)
    }

    /// `run` is the name of its folder.
    pub(crate) fn require_agent(&self, agent: &str, run: &str) -> Result<()> {
        if self.agents.contains_key(agent) {
            return Ok(());
        }
        let hint = format!("write it as {run}:AGENT, with one of {}", self.agent_names().join(", "));
        Err(Error::new(format!("{run} has no agent `{agent}`"), hint))
    }

    /// Each flaw of its tasks' benchmarks, with the benchmark's name.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = (&str, &'static Flaw)> {
        let origins = BTreeSet::from_iter(self.tasks.iter().map(|task| task.origin.as_str()));
        origins.into_iter().flat_map(|origin| benchmark::named(origin).flaws.iter().map(move |flaw| (origin, flaw)))
    }

    /// The stored ones, and those that follow from its tasks and settings.
    pub(crate) fn all_warnings(&self) -> Vec<String> {
        let has_own_means =
            |agent: &Variant| matches!(agent.spec, AgentSpec::Program(ProgramSpec { drives: Drives::Browser, .. }));
        let has_ours = self.imported.is_none() && !self.agents.values().all(has_own_means);
        let means = has_ours.then_some((self.browser.actions, self.browser.observation));
        let of_tasks = self.flaws().filter_map(|(origin, flaw)| {
            flaw.warning(self.tasks.iter().filter(|task| task.origin == origin).map(|task| &task.task_id), means)
        });
        self.warnings.iter().cloned().chain(of_tasks).collect()
    }

    /// The rules under which it is held against a run that is scored by `others`. Only the reference rules are like
    /// for like with the verdicts of another harness.
    pub(crate) fn scoring_against(&self, others: Rules) -> Rules {
        if self.imported.is_some() && self.scoring == Rules::Reference { Rules::Reference } else { others }
    }

    /// How its experiment differs from an earlier run's, as far as both are known.
    pub(crate) fn differences(&self, earlier: &Self) -> Differences {
        Differences::between(earlier, self).only(|difference| {
            [self, earlier].iter().all(|run| match run {
                Self { imported: Some(_), .. } => difference.is_under(Differences::TASKS),
                Self { migrated_from: Some(_), .. } => migrate::is_certain(difference),
                _ => true,
            })
        })
    }
}

impl TaskLabel {
    /// What groups it with its kind. A task with no template is one of its own.
    pub(crate) fn template(&self) -> (bool, &Id) {
        self.intent_template_id.as_ref().map_or((false, &self.task_id), |template| (true, template))
    }

    pub(crate) fn of(task: &Task) -> Self {
        Self {
            task_id: task.task_id.clone(),
            site: task.category().to_owned(),
            tier: task.tier(),
            intent_template_id: task.intent_template_id.clone(),
            writes: task.writes(),
            origin: benchmark::of(task).name.to_owned(),
        }
    }
}
