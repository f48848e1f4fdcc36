//! The agents of a run: the built-in ones, and variants of them from `[agents.NAME]`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Config;
use crate::agent::prompts;
use crate::error::{Error, Result};
use crate::files::{self, sha256};
use crate::knowledge::{Lessons, Search};
use crate::model::{ModelConfig, Role};
use crate::process::{CommandLine, Program};
use crate::task::Task;

const BUILT_IN: [&str; 8] =
    ["react", "coact", "coact-fs", "oracle", "noop", "coact-evidence", "coact-search", "coact-memory"];
/// A table must mean the paper's agents and the controls by these names.
const FIXED: &[&str] = BUILT_IN.split_at(5).0;
const DEFAULT_TIMEOUT_SECONDS: u32 = 300;
const DEFAULT_ATTEMPTS: u32 = 3;

/// An `[agents.NAME]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentConfig {
    /// The built-in agent that it starts from.
    kind: Option<String>,
    /// Or a program that speaks the agent protocol, and how long it may take over a reply.
    command: Option<CommandLine>,
    timeout_seconds: Option<NonZeroU32>,
    prompts: BTreeMap<Role, PathBuf>,
    /// For each role, the keys in which its model differs from `[model]`.
    models: BTreeMap<Role, Map<String, Value>>,
    max_exchanges: Option<u32>,
    evidence: Option<bool>,
    attempts: Option<NonZeroU32>,
    search: Option<String>,
    memory: Option<bool>,
    lessons: Option<PathBuf>,
    /// What its paths are relative to.
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    React,
    Coact,
    Evidence,
    Oracle,
    Noop,
    External,
}

/// An agent with every setting resolved, and its files read.
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(super) kind: Kind,
    pub(super) parts: BTreeMap<Role, Part>,
    pub(super) max_exchanges: Option<u32>,
    /// For each step of a plan with evidence.
    pub(super) attempts: u32,
    pub(super) memory: bool,
    pub(super) search: Option<Search>,
    pub(super) lessons: Option<Lessons>,
    pub(super) program: Option<(Program, Duration)>,
}

/// How a role is played.
pub(super) struct Part {
    pub(super) instructions: String,
    /// Unless it is the run's.
    pub(super) own_model: Option<ModelConfig>,
}

impl Variant {
    pub(crate) fn all(config: &Config, tasks: &[Task]) -> Result<Vec<Self>> {
        if let Some(name) = config.agents.keys().find(|name| FIXED.contains(&name.as_str())) {
            return Err(Error::new(
                format!("[agents.{name}] would change a fixed agent"),
                format!("give it a new name, and kind = \"{name}\""),
            ));
        }
        let mut variants: Vec<Self> = Vec::new();
        for name in config.run.agents.iter().map(|name| name.trim().to_lowercase()) {
            if variants.iter().any(|variant| variant.name == name) {
                return Err(Error::new(
                    format!("the agent {name} is named twice"),
                    "name it once, and use --trials to run it again",
                ));
            }
            variants.push(match config.agents.get(&name) {
                Some(own) => Self::new(&name, own, config, tasks).map_err(|e| e.about(&format!("[agents.{name}]")))?,
                None => Self::new(&name, &AgentConfig::default(), config, tasks)?,
            });
        }
        if variants.is_empty() {
            Err(Error::new("no agent is named", "pass --agents react,coact,coact-fs"))
        } else {
            Ok(variants)
        }
    }

    fn new(name: &str, own: &AgentConfig, config: &Config, tasks: &[Task]) -> Result<Self> {
        let base = own.kind.as_deref().unwrap_or(name).to_lowercase();
        let kind = own.kind(name, &base)?;
        let usual: &[(Role, &str)] = match kind {
            Kind::React => &[(Role::React, prompts::REACT)],
            Kind::Coact => &[(Role::Planner, prompts::PLANNER), (Role::Executor, prompts::EXECUTOR)],
            Kind::Evidence => &[(Role::Planner, prompts::EVIDENCE_PLANNER), (Role::Executor, prompts::EXECUTOR)],
            Kind::Oracle | Kind::Noop | Kind::External => &[],
        };
        if let Some(role) =
            own.prompts.keys().chain(own.models.keys()).find(|role| usual.iter().all(|(own, _)| own != *role))
        {
            return Err(Error::new(
                format!("{base} has no role `{role}`"),
                "react has `react`; the CoAct kinds have `planner` and `executor`",
            ));
        }
        let parts = usual.iter().map(|(role, instructions)| Ok((*role, own.part(*role, instructions, &config.model)?)));
        let search = own.search.as_deref().or((base == "coact-search").then_some("practice"));
        let known_sites: Vec<String> =
            tasks.iter().flat_map(Task::sites_used).chain(config.sites.keys().cloned()).collect();
        Ok(Self {
            name: name.to_owned(),
            program: own.program()?,
            kind,
            parts: parts.collect::<Result<_>>()?,
            max_exchanges: own.max_exchanges.or((base == "coact-fs").then_some(config.limits.max_exchanges)),
            attempts: own.attempts.map_or(DEFAULT_ATTEMPTS, NonZeroU32::get),
            memory: own.memory.unwrap_or(base == "coact-memory"),
            search: search.map(|source| Search::open(source, &own.folder, tasks, &known_sites)).transpose()?,
            lessons: own.lessons.as_ref().map(|path| Lessons::read(&own.folder.join(path))).transpose()?,
        })
    }

    /// The model of each of its roles.
    pub(crate) fn models<'a>(&'a self, usual: &'a ModelConfig) -> impl Iterator<Item = (Role, &'a ModelConfig)> {
        self.parts.iter().map(move |(role, part)| (*role, part.own_model.as_ref().unwrap_or(usual)))
    }

    pub(super) fn instructions(&self, role: Role) -> String {
        self.parts.get(&role).map(|part| part.instructions.clone()).unwrap_or_default()
    }

    /// What can change its results, for `run.json`.
    pub(super) fn identity(&self) -> Value {
        let part = |(role, part): (&Role, &Part)| {
            (
                role.to_string(),
                json!({ "prompt": sha256(&part.instructions), "model": part.own_model.as_ref().map(ModelConfig::identity) }),
            )
        };
        json!({
            "kind": self.kind,
            "roles": self.parts.iter().map(part).collect::<Map<_, _>>(),
            "max_exchanges": self.max_exchanges,
            "attempts": (self.kind == Kind::Evidence).then_some(self.attempts),
            "memory": self.memory,
            // Arguments may hold a key.
            "command": self.program.as_ref().map(|(program, _)| sha256(format!("{:?}{:?}", program.path.file_name(), program.arguments))),
            "search": self.search.as_ref().map(Search::identity),
            "lessons": self.lessons.as_ref().map(|lessons| sha256(json!(lessons).to_string())),
        })
    }

    /// What makes its comparison with the others less than like for like.
    pub(super) fn warnings(&self, tasks: &[Task]) -> Vec<String> {
        let name = &self.name;
        let overlap = self.lessons.as_ref().map_or(0, |lessons| lessons.templates_among(tasks));
        let leak = (overlap > 0).then(|| {
            format!("the lessons of {name} come from {overlap} of the templates being tested, so its rate overstates what it does on new tasks")
        });
        let other_model = |(role, part): (&Role, &Part)| {
            let model = part.own_model.as_ref()?.name.as_deref().map(|model| format!(" ({model})")).unwrap_or_default();
            Some(format!(
                "the {role} of {name} has model settings of its own{model}, so a difference may be the model's"
            ))
        };
        self.parts.iter().filter_map(other_model).chain(leak).collect()
    }
}

impl AgentConfig {
    fn kind(&self, name: &str, base: &str) -> Result<Kind> {
        let plans = self.evidence.is_some() || self.max_exchanges.is_some() || self.memory.is_some();
        let needs_planner = plans || self.attempts.is_some() || self.search.is_some() || self.lessons.is_some();
        let has_evidence = self.evidence.unwrap_or(base == "coact-evidence");
        let (cause, hint) = match base {
            _ if self.command.is_some() && (self.kind.is_some() || needs_planner) => (
                "an agent with a `command` has no `kind` or planner".to_owned(),
                "keep only `command` and `timeout_seconds`".to_owned(),
            ),
            _ if self.command.is_none() && !BUILT_IN.contains(&base) => (
                format!("unknown agent `{base}`"),
                format!("choose from {}, or give [agents.NAME] one of those as its `kind`", BUILT_IN.join(", ")),
            ),
            // It names files.
            _ if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) => {
                (format!("`{name}` is no name for an agent"), "use letters, digits, - and _".to_owned())
            }
            _ if self.command.is_some() => return Ok(Kind::External),
            "react" | "oracle" | "noop" if needs_planner => (
                format!("{base} has no planner, so only `prompts` and `models` apply"),
                "use kind = \"coact\"".to_owned(),
            ),
            _ if self.attempts.is_some() && !has_evidence => {
                ("`attempts` needs evidence".to_owned(), "set evidence = true".to_owned())
            }
            "react" => return Ok(Kind::React),
            "oracle" => return Ok(Kind::Oracle),
            "noop" => return Ok(Kind::Noop),
            _ => return Ok(if has_evidence { Kind::Evidence } else { Kind::Coact }),
        };
        Err(Error::new(cause, hint))
    }

    fn program(&self) -> Result<Option<(Program, Duration)>> {
        let program = self.command.as_ref().map(|line| line.in_folder(&self.folder)).transpose();
        let program = program.map_err(|e| Error::new(e, "correct `command`; it runs in the config file's folder"))?;
        let timeout = Duration::from_secs(self.timeout_seconds.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU32::get).into());
        Ok(program.map(|program| (program, timeout)))
    }

    fn part(&self, role: Role, usual_instructions: &str, usual_model: &ModelConfig) -> Result<Part> {
        let written = self.prompts.get(&role).map(|path| files::read_text(&self.folder.join(path))).transpose()?;
        let own_model = self.models.get(&role).map(|keys| usual_model.with(keys)).transpose();
        Ok(Part {
            instructions: written.map_or(usual_instructions.to_owned(), |text| text.replace("\r\n", "\n")),
            own_model: own_model.map_err(|e| Error::new(format!("models.{role}: {e}"), "use the keys of [model]"))?,
        })
    }
}
