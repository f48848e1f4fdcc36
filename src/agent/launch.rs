//! How an outside agent is started: its settings, its variables, and what is hidden from it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use coact_base::error::Error;
use coact_base::files::variable;
use coact_base::process::{Group, Keeping, Program};
use coact_base::secrets::{Secrets, secret_variables};
use coact_base::words::any_case;
use coact_env::PictureFile;
use coact_model::Clock;
use serde::{Deserialize, Serialize};
use tokio::process::Command;

const REPLY_SECONDS: u32 = 300;
const EPISODE_SECONDS: u32 = 900;

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProgramSpec {
    /// How it acts: by the line `protocol` (the default), on the `browser` itself, or through `mcp`.
    #[serde(deserialize_with = "any_case")]
    pub(crate) drives: Drives,
    /// The time that it has for a reply (300), or for the episode if it drives the browser or uses MCP (900). The
    /// time of its model calls through `coact` does not count.
    timeout_seconds: Option<NonZeroU32>,
    /// Whether its model calls go through `coact`, which counts and records them. By default they do, except on the
    /// line protocol.
    proxy: Option<bool>,
    /// Whether it gets your home folder and not an empty one. By default it does only on the line protocol.
    keep_home: Option<bool>,
    /// Variables with secrets that it needs, and would not get otherwise.
    pass_env: Vec<String>,
    /// Do not hide the tasks, their checks and the run folders from it, as when it needs `sudo`. The report says so.
    pub(crate) sees_answers: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Drives {
    #[default]
    Protocol,
    Browser,
    Mcp,
}

impl ProgramSpec {
    pub(crate) fn has_proxy(&self) -> bool {
        self.proxy.unwrap_or(self.drives != Drives::Protocol)
    }

    /// `known` names the variables with the run's secrets, and `own` those of them that the program may need.
    pub(crate) fn start(
        &self,
        program: &Program,
        known: &BTreeSet<String>,
        own: &BTreeSet<String>,
        hidden: Option<Vec<PathBuf>>,
        clock: Clock,
    ) -> Start {
        let has_protocol = self.drives == Drives::Protocol;
        let usual = if has_protocol { REPLY_SECONDS } else { EPISODE_SECONDS };
        // Behind the proxy it needs no key.
        let secret = BTreeSet::from_iter(secret_variables().chain(known.clone()).chain(self.pass_env.clone()));
        let mut needless = if self.has_proxy() { secret.clone() } else { known - own };
        needless.retain(|name| !self.pass_env.contains(name));
        let ours = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        Start {
            program: program.clone(),
            timeout: Duration::from_secs(self.timeout_seconds.map_or(usual, NonZeroU32::get).into()),
            environment: ours.filter(|(name, _)| !needless.contains(name) && name != "TMPDIR").collect(),
            keeps_home: self.keep_home.unwrap_or(has_protocol),
            secret,
            clock,
            hidden,
            pictures: Vec::new(),
        }
    }
}

pub(crate) struct Start {
    program: Program,
    /// For each reply of the line protocol, and otherwise for the episode.
    pub(super) timeout: Duration,
    pub(super) clock: Clock,
    environment: BTreeMap<String, OsString>,
    /// The names of the variables that hold secrets.
    secret: BTreeSet<String>,
    keeps_home: bool,
    hidden: Option<Vec<PathBuf>>,
    pictures: Vec<PictureFile>,
}

impl Start {
    /// Tells it of a server of ours, which it must reach past any proxy of the network.
    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        let others = ["NO_PROXY", "no_proxy"].into_iter().find_map(variable).map(|others| others + ",");
        let direct = others.unwrap_or_default() + "127.0.0.1,localhost";
        let variables = [(name, value), ("NO_PROXY", &direct), ("no_proxy", &direct)];
        self.environment.extend(variables.map(|(name, value)| (name.to_owned(), value.into())));
        self
    }

    /// The task's pictures.
    pub(crate) fn given(self, pictures: &[PictureFile]) -> Self {
        Self { pictures: pictures.to_vec(), ..self }
    }

    pub(super) fn failed(&self, cause: &io::Error) -> Error {
        let cause = format!("cannot start the agent {}: {cause}", self.program.path.display());
        Error::new(cause, "check that its command runs")
    }

    pub(super) fn check_started(&self, group: &Group) -> Result<(), Error> {
        group.unstarted().map_or(Ok(()), |cause| Err(self.failed(&cause)))
    }

    pub(super) fn command(&self, group: &Group) -> io::Result<Command> {
        let mut program = Program { variables: self.environment.clone().into_iter().collect(), ..self.program.clone() };
        if let Some(home) = std::env::home_dir().filter(|_| !self.keeps_home) {
            // Python must still find the packages of `pip install --user`.
            let packages = std::env::var_os("PYTHONUSERBASE").unwrap_or(home.join(".local").into());
            program = program.with("HOME", group.folder()).with("PYTHONUSERBASE", packages);
        }
        // Copies, as the task's own files are hidden from it.
        let mut paths = Vec::new();
        for (place, picture) in self.pictures.iter().enumerate() {
            let path = group.folder().join(picture.file_name(place));
            std::fs::write(paths.push_mut(path.display().to_string()), &*picture.bytes)?;
        }
        let program = program.with("COACT_PICTURES", paths.join("\n"));
        group.kept(&program, self.hidden.as_deref().map_or(Keeping::Command, Keeping::Hiding))
    }

    /// Those that it is given, and so may print.
    pub(super) fn secrets(&self) -> Secrets {
        let secrets = Secrets::default();
        for (name, value) in &self.environment {
            if self.secret.contains(name) {
                secrets.add(&format!("variable:{name}"), &value.to_string_lossy());
            }
        }
        secrets
    }
}
