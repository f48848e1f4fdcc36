//! An `[agents.NAME]` table of a config file, over the built-in one that it starts from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use coact_base::error::{Error, Result};
use coact_base::process::CommandLine;
use coact_model::Role;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::agent::AgentSpec;

type Table = Map<String, Value>;

/// A table must mean the paper's agents and the controls by these names.
pub(super) const FIXED: [&str; 5] = ["react", "coact", "coact-fs", "oracle", "noop"];

static PRESETS: LazyLock<BTreeMap<String, Table>> = LazyLock::new(|| {
    let file: Result<BTreeMap<String, _>, _> = toml::from_str(include_str!("../agent/presets.toml"));
    file.ok().and_then(|mut file| file.remove("agents")).expect("the bundled agents are valid")
});

/// The keys that name files and models. The others are those of its [`AgentSpec`].
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub(crate) struct AgentConfig {
    /// The built-in agent that it starts from; by default the one of its name.
    kind: Option<String>,
    /// Or a program of your own (the kind `program`): a shell command, or a list of the program and its arguments.
    pub(super) command: Option<CommandLine>,
    /// The files and folders that the program is made of, after an edit of which a run is not resumed. By default
    /// they are those that `command` names, and the code beside them that they import.
    pub(super) files: Option<Vec<PathBuf>>,
    /// A file of instructions for each role (`react`, `planner`, `executor` or `computer`), as
    /// `{ react = "mine.txt" }`.
    pub(super) prompts: BTreeMap<Role, PathBuf>,
    /// A file with the question that asks a CoAct agent's executor for its report and verdict. It is then asked after
    /// each `stop` too.
    pub(super) verdict_prompt: Option<PathBuf>,
    /// For each role, the keys in which its model differs from `[model]`.
    pub(super) models: BTreeMap<Role, Table>,
    /// Where the planner looks up the site, as in `coact-search`: `practice`, a folder of guides, or the address of a
    /// SearXNG.
    pub(super) search: Option<String>,
    /// A file from `coact learn`, whose lessons the planner is given.
    pub(super) lessons: Option<PathBuf>,
    #[serde(flatten)]
    settings: Table,
}

impl AgentConfig {
    /// `own` is the config file's table for it, which may be empty.
    pub(super) fn read(name: &str, own: &Table) -> Result<(Self, AgentSpec)> {
        let invalid = |cause: String| Error::new(cause, "correct it; docs/reference.md lists every key");
        let table = match (own.contains_key("command"), own.get("kind").and_then(Value::as_str)) {
            (true, Some(_)) => return Err(Error::new("an agent with a `command` has no `kind`", "keep one of them")),
            (true, None) => own.clone(),
            (false, kind) => over_preset(&kind.unwrap_or(name).to_lowercase(), own)?,
        };
        let mut config: Self =
            serde_path_to_error::deserialize(Value::from(table)).map_err(|e| invalid(e.to_string()))?;
        let kind = config.kind.take().unwrap_or("program".to_owned());
        config.settings.insert("kind".to_owned(), kind.clone().into());
        let spec = AgentSpec::deserialize(&config.settings).map_err(|e| invalid(format!("as a {kind} agent, {e}")))?;
        spec.check()?;
        if config.files.is_some() && config.command.is_none() {
            return Err(Error::new("`files` is for a program", "add its `command`"));
        }
        if (config.search.is_some() || config.lessons.is_some()) && !matches!(spec, AgentSpec::Coact(_)) {
            return Err(Error::new(format!("a {kind} agent has no planner to be briefed"), "use kind = \"coact\""));
        }
        Ok((config, spec))
    }
}

/// As a list in words.
pub(crate) fn built_in_names() -> String {
    Vec::from_iter(AgentSpec::built_in().chain(PRESETS.keys().map(|name| name.as_str()))).join(", ")
}

/// `own` over the built-in agent of this name.
fn over_preset(name: &str, own: &Table) -> Result<Table> {
    let mut table = match PRESETS.get(name) {
        Some(preset) => over_preset(preset["kind"].as_str().unwrap_or_default(), preset)?,
        None if AgentSpec::built_in().any(|kind| kind == name) => Table::from_iter([("kind".to_owned(), name.into())]),
        None => {
            let hint = format!("choose from {}, or give [agents.NAME] one of those as its `kind`", built_in_names());
            return Err(Error::new(format!("unknown agent `{name}`"), hint));
        }
    };
    table.extend(own.clone().into_iter().filter(|(key, _)| key != "kind"));
    Ok(table)
}
