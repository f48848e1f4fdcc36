//! `run.json`: what was run, with what, and what a resume may not change.

use coact_base::error::{Error, Result};
use coact_env::benchmark::{self, Suite};
use coact_env::score::Rules;
use coact_task::{Id, Shard, Task, Tier};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::against::Against;
use super::imported::Provenance;
use super::record::EpisodeId;
use crate::config::TierRule;

/// A run that holds nothing new to version 2 is written as version 1, which earlier releases open too.
pub(crate) const FORMAT_VERSION: u32 = 2;

/// The settings that can change an episode's result.
const BINDING: &[&str] = &[
    "/agents",
    "/variants",
    "/replay_of",
    "/replays_actions",
    "/trials",
    "/shard/part",
    "/task_ids",
    "/tasks_sha256",
    "/prompts_sha256",
    "/suite",
    "/model",
    "/judge",
    "/config/limits",
    "/config/run/reset",
    "/config/browser/observation",
    "/config/browser/max_observation_tokens",
    "/config/browser/allow",
];
const BINDING_OF_A_MODEL: &[&str] = &["format", "temperature", "top_p", "reasoning_effort", "max_tokens", "extra"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) format_version: u32,
    /// When the run began. Each episode's record has its own.
    pub(crate) coact_version: String,
    pub(crate) browser_version: String,
    pub(crate) started: jiff::Timestamp,
    /// The run whose recorded replies stood in for the model.
    #[serde(default)]
    pub(crate) replay_of: Option<String>,
    /// That run's actions were taken again, and no agent was asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) replays_actions: bool,
    /// Present if another harness played it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) imported: Option<Provenance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) against: Option<Against>,
    pub(crate) model: Option<String>,
    pub(crate) judge: Option<String>,
    /// How requests were fitted to the models, and what else their trial calls showed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) model_notes: Vec<String>,
    pub(crate) agents: Vec<String>,
    /// How each agent was set up.
    #[serde(default)]
    pub(crate) variants: serde_json::Map<String, Value>,
    pub(crate) trials: u32,
    pub(crate) seed: u64,
    pub(crate) task_ids: Vec<Id>,
    pub(crate) tasks_sha256: String,
    pub(crate) shard: Option<Share>,
    /// How many shards the folder was put together from, if nothing was played in it since.
    pub(crate) merged_shards: Option<usize>,
    pub(crate) prompts_sha256: String,
    /// Present when any task is on the practice sites.
    pub(crate) suite: Option<Suite>,
    pub(crate) scoring: Rules,
    pub(crate) tiers: TierRule,
    pub(crate) published: bool,
    pub(crate) warnings: Vec<String>,
    /// Only a replay reads settings back from it, so that any later release can open the run.
    pub(crate) config: Value,
    pub(crate) tasks: Vec<TaskLabel>,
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

impl Manifest {
    /// Every planned episode, by task, then agent, then trial.
    pub(crate) fn episodes(&self) -> impl Iterator<Item = (&TaskLabel, EpisodeId)> {
        self.tasks.iter().flat_map(move |task| {
            self.agents.iter().flat_map(move |agent| {
                (1..=self.trials)
                    .map(move |trial| (task, EpisodeId { task_id: task.task_id.clone(), agent: agent.clone(), trial }))
            })
        })
    }

    /// The tasks that count, if a decision has stopped the run before its end.
    pub(crate) fn stopped_after(&self) -> Option<&[Id]> {
        Some(self.against.as_ref()?.task_ids.as_slice()).filter(|played| played.len() < self.task_ids.len())
    }

    /// `run` is the name of its folder.
    pub(crate) fn require_agent(&self, agent: &str, run: &str) -> Result<()> {
        if self.agents.iter().any(|own| own == agent) {
            return Ok(());
        }
        let hint = format!("write it as {run}:AGENT, with one of {}", self.agents.join(", "));
        Err(Error::new(format!("{run} has no agent `{agent}`"), hint))
    }

    /// The binding settings in which `self` differs from the run that it would resume.
    pub(crate) fn differences(&self, earlier: &Self) -> Vec<String> {
        let used = [("model", &self.model), ("judge", &self.judge)].into_iter().filter(|(_, name)| name.is_some());
        let of_models =
            used.flat_map(|(role, _)| BINDING_OF_A_MODEL.iter().map(move |key| format!("/config/{role}/{key}")));
        let pointers = BINDING.iter().map(ToString::to_string).chain(of_models);
        let (now, before) = (json!(self), json!(earlier));
        let mut found = Vec::new();
        for pointer in pointers {
            let name = pointer.trim_start_matches("/config").trim_start_matches('/').trim_end_matches("_sha256");
            let [now, before] = [&now, &before].map(|manifest| manifest.pointer(&pointer).unwrap_or(&Value::Null));
            describe(&name.replace('/', "."), now, before, &mut found);
        }
        found
    }
}

fn describe(name: &str, now: &Value, before: &Value, found: &mut Vec<String>) {
    const MAX_QUOTED_BYTES: usize = 60;
    match (now.as_object(), before.as_object()) {
        _ if now == before => {}
        (Some(fields), Some(earlier)) if fields.keys().eq(earlier.keys()) => {
            fields.iter().for_each(|(key, value)| describe(&format!("{name}.{key}"), value, &before[key], found));
        }
        _ if [now, before].iter().any(|value| value.to_string().len() > MAX_QUOTED_BYTES) => {
            found.push(name.to_owned())
        }
        _ => found.push(format!("{name} (was {before}, now {now})")),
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
