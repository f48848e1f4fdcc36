//! The agents of a run: the built-in ones, and variants of them from `[agents.NAME]`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files::{self, sha256};
use coact_model::{Format, ModelConfig, Role, Template};
use coact_task::Task;
use serde_json::{Map, Value, json};

use super::agent::{AS_PUBLISHED, AgentConfig, Drives, FIXED, Kind, Outside};
use super::file::Config;
use crate::agent::{Start, prompts};
use crate::knowledge::{Lessons, Search};

const DEFAULT_ATTEMPTS: u32 = 3;
const VERDICT: &str = "verdict";

/// An agent with every setting resolved, and its files read.
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) parts: BTreeMap<Role, Part>,
    /// Unless it is the built-in one.
    pub(crate) verdict_prompt: Option<String>,
    pub(crate) max_exchanges: Option<u32>,
    /// For each step of a plan with evidence.
    pub(crate) attempts: u32,
    pub(crate) memory: bool,
    pub(crate) history: bool,
    pub(crate) takes_notes: bool,
    pub(crate) as_published: bool,
    pub(crate) search: Option<Search>,
    pub(crate) lessons: Option<Lessons>,
    pub(crate) program: Option<Outside>,
}

/// How a role is played.
pub(crate) struct Part {
    pub(crate) instructions: String,
    /// Unless it is the run's.
    pub(crate) own_model: Option<ModelConfig>,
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
            // It names files.
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
                return Err(Error::new(format!("`{name}` is no name for an agent"), "use letters, digits, - and _"));
            }
            variants.push(match config.agents.get(&name) {
                _ if config.run.replay.as_ref().is_some_and(|replay| replay.actions_only) => Self::rerun(name),
                _ if config.run.is_served => Self { kind: Kind::External, ..Self::rerun(name) },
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
        let kind = own.kind(&base)?;
        let as_published = kind != Kind::External && base.ends_with(AS_PUBLISHED);
        let takes_notes = kind != Kind::External && base.ends_with("generalist");
        let usual: &[(Role, Template)] = match kind {
            Kind::React if as_published => &[(Role::React, prompts::REACT_PAPER)],
            Kind::Coact if as_published => {
                &[(Role::Planner, prompts::PLANNER_PAPER), (Role::Executor, prompts::EXECUTOR_PAPER)]
            }
            Kind::Coact if takes_notes => {
                &[(Role::Planner, prompts::PLANNER), (Role::Executor, prompts::GENERALIST_EXECUTOR)]
            }
            Kind::Evidence if takes_notes => {
                &[(Role::Planner, prompts::EVIDENCE_PLANNER), (Role::Executor, prompts::GENERALIST_EXECUTOR)]
            }
            Kind::Generalist => &[(Role::React, prompts::GENERALIST)],
            Kind::React => &[(Role::React, prompts::REACT)],
            Kind::Coact => &[(Role::Planner, prompts::PLANNER), (Role::Executor, prompts::EXECUTOR)],
            Kind::Evidence => &[(Role::Planner, prompts::EVIDENCE_PLANNER), (Role::Executor, prompts::EXECUTOR)],
            Kind::Computer => &[(Role::Computer, prompts::COMPUTER)],
            Kind::Oracle | Kind::Noop | Kind::External | Kind::Rerun => &[],
        };
        if let Some(role) =
            own.prompts.keys().chain(own.models.keys()).find(|role| usual.iter().all(|(own, _)| own != *role))
        {
            return Err(Error::new(
                format!("{base} has no role `{role}`"),
                "react and generalist have `react`, and computer has `computer`; the CoAct kinds have `planner` and `executor`",
            ));
        }
        let parts = usual.iter().map(|(role, usual)| Ok((*role, Part::new(name, *role, *usual, own, config)?)));
        let search = own.search.as_deref().or((base == "coact-search").then_some("practice"));
        let known_sites: Vec<String> =
            tasks.iter().flat_map(Task::sites_used).chain(config.sites.keys().cloned()).collect();
        Ok(Self {
            name: name.to_owned(),
            program: own.program()?,
            kind,
            parts: parts.collect::<Result<_>>()?,
            verdict_prompt: own_prompt(&prompt_name(name, VERDICT), own.verdict_prompt.as_ref(), own, config)?,
            max_exchanges: own
                .max_exchanges
                .or(matches!(&*base, "coact-fs" | "coact-fs-paper").then_some(config.limits.max_exchanges)),
            attempts: own.attempts.map_or(DEFAULT_ATTEMPTS, NonZeroU32::get),
            memory: own.memory.unwrap_or(base == "coact-memory"),
            history: own.history.unwrap_or(kind == Kind::React && base == "react-history"),
            takes_notes,
            as_published,
            search: search.map(|source| Search::open(source, &own.folder, tasks, &known_sites)).transpose()?,
            lessons: own.lessons.as_ref().map(|path| Lessons::read(&own.folder.join(path))).transpose()?,
        })
    }

    fn rerun(name: String) -> Self {
        Self {
            name,
            kind: Kind::Rerun,
            parts: BTreeMap::new(),
            verdict_prompt: None,
            max_exchanges: None,
            attempts: DEFAULT_ATTEMPTS,
            memory: false,
            history: false,
            takes_notes: false,
            as_published: false,
            search: None,
            lessons: None,
            program: None,
        }
    }

    /// Each role's instructions and its own question for a verdict, under their names in a recording.
    pub(crate) fn prompts(&self) -> impl Iterator<Item = (String, String)> {
        let verdict = self.verdict_prompt.clone().map(|text| (prompt_name(&self.name, VERDICT), text));
        self.parts.iter().map(|(role, part)| (prompt_name(&self.name, role), part.instructions.clone())).chain(verdict)
    }

    /// The built-in prompts that it uses besides those of every run.
    pub(crate) fn templates(&self, config: &Config) -> Vec<Template> {
        let has_tools = self.models(&config.model).any(|(_, model)| model.format == Format::Tools);
        let groups = [
            (self.as_published, prompts::OF_THE_PAPER),
            (self.as_published, &[prompts::action_list(config.browser.action_set())]),
            (self.history, prompts::OF_HISTORY),
            (self.takes_notes, prompts::OF_THE_GENERALIST),
            (config.browser.observation.has_picture() && !self.parts.is_empty(), prompts::OF_PICTURES),
            (self.kind == Kind::Computer, prompts::OF_COMPUTER),
            (has_tools, prompts::OF_TOOLS),
        ];
        groups.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, group)| group).copied().collect()
    }

    /// The model of each of its roles.
    pub(crate) fn models<'a>(&'a self, usual: &'a ModelConfig) -> impl Iterator<Item = (Role, &'a ModelConfig)> {
        self.parts.iter().map(move |(role, part)| (*role, part.own_model.as_ref().unwrap_or(usual)))
    }

    pub(crate) fn instructions(&self, role: Role) -> String {
        self.parts.get(&role).map(|part| part.instructions.clone()).unwrap_or_default()
    }

    /// What can change its results, for `run.json`.
    pub(crate) fn identity(&self) -> Value {
        let part = |(role, part): (&Role, &Part)| {
            (
                role.to_string(),
                json!({ "prompt": sha256(&part.instructions), "model": part.own_model.as_ref().map(ModelConfig::identity) }),
            )
        };
        let mut identity = json!({
            "kind": self.kind,
            "roles": self.parts.iter().map(part).collect::<Map<_, _>>(),
            "max_exchanges": self.max_exchanges,
            "attempts": (self.kind == Kind::Evidence).then_some(self.attempts),
            "memory": self.memory,
            // Arguments may hold a key.
            "command": self.program.as_ref().map(|Outside { start: Start { program, .. }, .. }| sha256(format!("{:?}{:?}", program.path.file_name(), program.arguments))),
            "search": self.search.as_ref().map(Search::identity),
            "lessons": self.lessons.as_ref().map(|lessons| sha256(json!(lessons).to_string())),
        });
        // What is not used leaves no mark, so that older runs resume.
        for (key, _) in [("history", self.history), ("notes", self.takes_notes), ("as_published", self.as_published)]
            .iter()
            .filter(|(_, is_on)| *is_on)
        {
            identity[key] = json!(true);
        }
        if let Some(text) = &self.verdict_prompt {
            identity["verdict_prompt"] = json!(sha256(text));
        }
        if let Some(outside) = self.program.as_ref().filter(|own| own.has_proxy || own.drives != Drives::Protocol) {
            identity["drives"] = json!(outside.drives);
            identity["proxy"] = json!(outside.has_proxy);
        }
        identity
    }

    pub(crate) fn drives(&self, way: Drives) -> bool {
        self.program.as_ref().is_some_and(|outside| outside.drives == way)
    }

    /// Whether it is a program whose model calls go through us.
    pub(crate) fn has_proxy(&self) -> bool {
        self.program.as_ref().is_some_and(|outside| outside.has_proxy)
    }

    /// What makes its comparison with the others less than like for like.
    pub(crate) fn warnings(&self, tasks: &[Task]) -> Vec<String> {
        let name = &self.name;
        let overlap = self.lessons.as_ref().map_or(0, |lessons| lessons.templates_among(tasks));
        let leak = (overlap > 0).then(|| {
            format!("the lessons of {name} come from {overlap} of the templates being tested, so its rate overstates what it does on new tasks")
        });
        let idle = self.lessons.as_ref().and_then(|lessons| lessons.idle_site(tasks));
        let idle =
            idle.map(|site| format!("the lessons of {name} are for other sites, such as {site}, so none is used"));
        let other_model = |(role, part): (&Role, &Part)| {
            let model = part.own_model.as_ref()?.name.as_deref().map(|model| format!(" ({model})")).unwrap_or_default();
            Some(format!(
                "the {role} of {name} has model settings of its own{model}, so a difference may be the model's"
            ))
        };
        let own_ways = self.drives(Drives::Browser).then(|| {
            format!(
                "{name} drives the browser itself, with its own observation and actions and no budget of steps, so its \
                 steps are not comparable with those of the other agents"
            )
        });
        self.parts.iter().filter_map(other_model).chain(leak).chain(idle).chain(own_ways).collect()
    }
}

impl Part {
    fn new(agent: &str, role: Role, usual: Template, own: &AgentConfig, config: &Config) -> Result<Self> {
        let instructions = own_prompt(&prompt_name(agent, role), own.prompts.get(&role), own, config)?
            .unwrap_or_else(|| config.prompts.text(usual).to_owned());
        let own_model = own.models.get(&role).map(|keys| config.model.with(keys)).transpose();
        let own_model = own_model.map_err(|e| Error::new(format!("models.{role}: {e}"), "use the keys of [model]"))?;
        Ok(Self { instructions, own_model })
    }
}

/// The recorded text in a replay, or else that of the user's file.
fn own_prompt(name: &str, file: Option<&PathBuf>, own: &AgentConfig, config: &Config) -> Result<Option<String>> {
    match config.prompts.0.get(name) {
        Some(recorded) => Ok(Some(recorded.clone())),
        None => file.map(|file| read_prompt(&own.folder.join(file))).transpose(),
    }
}

fn read_prompt(path: &Path) -> Result<String> {
    let text = files::read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
    if text.trim().is_empty() {
        return Err(Error::new(format!("{} is empty", path.display()), "write the agent's instructions in it"));
    }
    Ok(text)
}

/// In a recording.
fn prompt_name(agent: &str, part: impl Display) -> String {
    format!("agents.{agent}.{part}")
}
