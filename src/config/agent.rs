//! An `[agents.NAME]` table of a config file.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use coact_base::words::any_case;
use coact_model::Role;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agent::Start;

const BUILT_IN: [&str; 15] = [
    "react",
    "coact",
    "coact-fs",
    "oracle",
    "noop",
    "coact-evidence",
    "coact-search",
    "coact-memory",
    "react-history",
    "react-paper",
    "coact-paper",
    "coact-fs-paper",
    "computer",
    "generalist",
    "coact-generalist",
];
/// Ends the name of an agent that follows its published prompts.
pub(super) const AS_PUBLISHED: &str = "-paper";
/// A table must mean the paper's agents and the controls by these names.
pub(super) const FIXED: &[&str] = BUILT_IN.split_at(5).0;
const DEFAULT_REPLY_SECONDS: u32 = 300;
const DEFAULT_EPISODE_SECONDS: u32 = 900;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentConfig {
    /// The built-in agent that it starts from; by default the one of its name.
    pub(super) kind: Option<String>,
    /// Or a program of your own: a shell command, or a list of the program and its arguments.
    command: Option<CommandLine>,
    /// The time that the program has for a reply (300), or for the episode if it drives the browser or uses MCP (900).
    timeout_seconds: Option<NonZeroU32>,
    /// How the program acts: by the line `protocol` (the default), on the `browser` itself, or through `mcp`.
    #[serde(deserialize_with = "any_case")]
    drives: Option<Drives>,
    /// Whether its model calls go through `coact`, which counts and records them. By default they do, except on the
    /// line protocol.
    proxy: Option<bool>,
    /// Whether it gets your home folder and not an empty one. By default it does only on the line protocol.
    keep_home: Option<bool>,
    /// A file of instructions for each role (`react`, `planner`, `executor` or `computer`), as `{ react = "mine.txt"
    /// }`.
    pub(super) prompts: BTreeMap<Role, PathBuf>,
    /// A file with the question that asks a CoAct agent's executor for its report and verdict.
    pub(super) verdict_prompt: Option<PathBuf>,
    /// For each role, the keys in which its model differs from `[model]`.
    pub(super) models: BTreeMap<Role, Map<String, Value>>,
    /// Gives a CoAct agent the forced stop, after this many exchanges.
    pub(super) max_exchanges: Option<u32>,
    /// Whether each step of a plan must show evidence that it is done, as in `coact-evidence`.
    evidence: Option<bool>,
    /// With evidence, the tries at each step; 3 by default.
    pub(super) attempts: Option<NonZeroU32>,
    /// Where the planner looks up the site, as in `coact-search`: `practice`, a folder of guides, or the address of a
    /// SearXNG.
    pub(super) search: Option<String>,
    /// Whether the executor is reminded of what it has already tried on a page, as in `coact-memory`.
    pub(super) memory: Option<bool>,
    /// Whether a ReAct agent sees all that it has said and done, as in `react-history`.
    pub(super) history: Option<bool>,
    /// A file from `coact learn`, whose lessons the planner is given.
    pub(super) lessons: Option<PathBuf>,
    /// What its paths are relative to.
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    React,
    Coact,
    Evidence,
    Generalist,
    Computer,
    Oracle,
    Noop,
    External,
    /// Takes the actions of a recording.
    Rerun,
}

/// How a program acts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Drives {
    /// By lines on its standard output.
    #[default]
    Protocol,
    /// Over the DevTools socket of a browser that it is handed.
    Browser,
    Mcp,
}

/// An agent in a program of its own.
pub(crate) struct Outside {
    pub(crate) start: Start,
    pub(crate) drives: Drives,
    pub(crate) has_proxy: bool,
}

impl AgentConfig {
    pub(super) fn kind(&self, base: &str) -> Result<Kind> {
        let plans = self.evidence.is_some() || self.max_exchanges.is_some() || self.memory.is_some();
        let is_briefed = self.search.is_some() || self.lessons.is_some();
        let needs_planner = plans || is_briefed || self.attempts.is_some() || self.verdict_prompt.is_some();
        let has_evidence = self.evidence.unwrap_or(base == "coact-evidence");
        let is_react = base.starts_with("react");
        let (cause, hint) = match base {
            _ if self.command.is_some() && (self.kind.is_some() || needs_planner) => (
                "an agent with a `command` has no `kind` or planner".to_owned(),
                "keep only `command` and `timeout_seconds`".to_owned(),
            ),
            _ if self.command.is_none()
                && (self.drives.is_some() || self.proxy.is_some() || self.keep_home.is_some()) =>
            {
                ("`drives`, `proxy` and `keep_home` are for a program".to_owned(), "add its `command`".to_owned())
            }
            _ if self.command.is_none() && !BUILT_IN.contains(&base) => (
                format!("unknown agent `{base}`"),
                format!("choose from {}, or give [agents.NAME] one of those as its `kind`", BUILT_IN.join(", ")),
            ),
            _ if self.command.is_some() => return Ok(Kind::External),
            _ if self.history.is_some() && !is_react => {
                (format!("`history` is for ReAct, and {base} has its own"), "use kind = \"react\"".to_owned())
            }
            _ if has_evidence && base.ends_with(AS_PUBLISHED) => {
                ("the paper's agents have no evidence".to_owned(), "use kind = \"coact-evidence\"".to_owned())
            }
            _ if needs_planner && !base.starts_with("coact") => (
                format!("{base} has no planner, so only `prompts` and `models` apply"),
                "use kind = \"coact\"".to_owned(),
            ),
            _ if self.attempts.is_some() && !has_evidence => {
                ("`attempts` needs evidence".to_owned(), "set evidence = true".to_owned())
            }
            _ if is_react => return Ok(Kind::React),
            "generalist" => return Ok(Kind::Generalist),
            "computer" => return Ok(Kind::Computer),
            "oracle" => return Ok(Kind::Oracle),
            "noop" => return Ok(Kind::Noop),
            _ => return Ok(if has_evidence { Kind::Evidence } else { Kind::Coact }),
        };
        Err(Error::new(cause, hint))
    }

    pub(super) fn program(&self) -> Result<Option<Outside>> {
        let program = self.command.as_ref().map(|line| line.in_folder(&self.folder)).transpose();
        let program = program.map_err(|e| Error::new(e, "correct `command`; it runs in the config file's folder"))?;
        let drives = self.drives.unwrap_or_default();
        let has_protocol = drives == Drives::Protocol;
        let usual = if has_protocol { DEFAULT_REPLY_SECONDS } else { DEFAULT_EPISODE_SECONDS };
        let timeout = Duration::from_secs(self.timeout_seconds.map_or(usual, NonZeroU32::get).into());
        let start = |program| Start {
            program,
            timeout,
            variables: Vec::new(),
            keeps_home: self.keep_home.unwrap_or(has_protocol),
        };
        Ok(program.map(|program| Outside {
            start: start(program),
            drives,
            has_proxy: self.proxy.unwrap_or(!has_protocol),
        }))
    }
}
