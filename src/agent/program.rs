//! An agent that runs by itself from start to end, with the browser or with our tools.

use std::collections::VecDeque;
use std::io;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::{Group, Program};
use coact_base::sync::locked;
use coact_base::words::any_case;
use coact_env::{Ending, StopReason};
use coact_model::Clock;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::event::{Event, Trouble};

const REPLY_SECONDS: u32 = 300;
const EPISODE_SECONDS: u32 = 900;
const MAX_OUTPUT_BYTES: usize = 8000;
const MAX_ANSWER_BYTES: u64 = 1 << 20;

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

    pub(crate) fn start(&self, program: &Program, variables: Vec<(String, Option<String>)>, clock: Clock) -> Start {
        let has_protocol = self.drives == Drives::Protocol;
        let usual = if has_protocol { REPLY_SECONDS } else { EPISODE_SECONDS };
        let timeout = Duration::from_secs(self.timeout_seconds.map_or(usual, NonZeroU32::get).into());
        Start {
            program: program.clone(),
            timeout,
            clock,
            variables,
            keeps_home: self.keep_home.unwrap_or(has_protocol),
        }
    }
}

/// How an outside agent is started.
pub(crate) struct Start {
    program: Program,
    /// For each reply of the line protocol, and otherwise for the episode.
    pub(super) timeout: Duration,
    pub(super) clock: Clock,
    /// Set in its environment, or with no value removed.
    variables: Vec<(String, Option<String>)>,
    keeps_home: bool,
}

/// It is killed, with its children, when this is dropped.
pub(crate) struct Running {
    child: Child,
    clock: Clock,
    deadline: Instant,
    seconds: u64,
    answer_file: PathBuf,
    output: Tail,
    _group: Group,
}

/// The end of what a program has printed.
#[derive(Clone, Default)]
pub(super) struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Start {
    pub(crate) fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), Some(value.to_owned())));
        self
    }

    pub(super) fn failed(&self, cause: &io::Error) -> Error {
        Error::new(
            format!("cannot start the agent {}: {cause}", self.program.path.display()),
            "check that its command runs",
        )
    }

    pub(super) fn command(&self, group: &Group) -> Command {
        let mut command = group.command(&self.program.path);
        command.args(&self.program.arguments).current_dir(&self.program.folder);
        if let Some(home) = std::env::home_dir().filter(|_| !self.keeps_home) {
            // Python must still find the packages of `pip install --user`.
            let packages = std::env::var_os("PYTHONUSERBASE").unwrap_or(home.join(".local").into());
            command.env("HOME", group.folder()).env("PYTHONUSERBASE", packages);
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if !self.variables.is_empty() {
            let direct = ["NO_PROXY", "no_proxy"].into_iter().find_map(coact_base::files::variable);
            let direct =
                direct.map_or("127.0.0.1,localhost".to_owned(), |others| format!("{others},127.0.0.1,localhost"));
            command.env("NO_PROXY", &direct).env("no_proxy", &direct);
        }
        command
    }
}

impl Running {
    pub(crate) fn start(start: &Start, objective: &str) -> Result<Self> {
        Self::spawn(start, objective).map_err(|e| start.failed(&e))
    }

    fn spawn(start: &Start, objective: &str) -> io::Result<Self> {
        let (group, output) = (Group::start()?, Tail::default());
        let (mut command, answer_file) = (start.command(&group), group.folder().join("answer.txt"));
        command.env("COACT_OBJECTIVE", objective.replace('\0', "")).env("COACT_ANSWER_FILE", &answer_file);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        output.follow(child.stdout.take());
        output.follow(child.stderr.take());
        Ok(Self {
            child,
            clock: start.clock.clone(),
            deadline: start.clock.now() + start.timeout,
            seconds: start.timeout.as_secs(),
            answer_file,
            output,
            _group: group,
        })
    }

    /// Waits until it ends or its time is up. Gives the ending, and an event for the trace.
    pub(crate) async fn ended(&mut self) -> (Ending, Event) {
        let waited = self.clock.timeout_at(self.deadline, self.child.wait()).await;
        let trouble = |problem| Trouble { problem, stderr: None, output: Some(self.output.text()) };
        let problem = match waited {
            Ok(Ok(status)) if status.success() => match self.answer() {
                Ok(answer) => {
                    return (
                        Ending { reason: StopReason::Answered, answer },
                        Event::Exit { output: self.output.text() },
                    );
                }
                Err(e) => format!("its answer file cannot be read: {e}"),
            },
            Ok(Ok(status)) => format!("it ended with {status}"),
            Ok(Err(e)) => e.to_string(),
            Err(_) => {
                let trouble = trouble(format!("it did not end within {} s", self.seconds));
                return (Ending::without_answer(StopReason::AgentTimedOut), Event::AgentTimedOut(trouble));
            }
        };
        (Ending::without_answer(StopReason::AgentCrashed), Event::AgentCrashed(trouble(problem)))
    }

    fn answer(&self) -> io::Result<String> {
        match std::fs::metadata(&self.answer_file) {
            Err(_) => Ok(String::new()),
            Ok(file) if !file.is_file() || file.len() > MAX_ANSWER_BYTES => {
                Err(io::Error::other("it is no file of up to 1 MiB"))
            }
            Ok(_) => coact_base::files::read_text(&self.answer_file)
                .map(|text| text.trim().to_owned())
                .map_err(io::Error::other),
        }
    }
}

impl Tail {
    /// The task ends when the pipe closes.
    pub(super) fn follow(&self, pipe: Option<impl AsyncRead + Unpin + Send + 'static>) -> JoinHandle<()> {
        let tail = self.clone();
        tokio::spawn(async move {
            let Some(mut pipe) = pipe else { return };
            let mut chunk = vec![0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut chunk).await {
                tail.add(&chunk[..count]);
            }
        })
    }

    pub(super) fn add(&self, bytes: &[u8]) {
        let mut kept = locked(&self.0);
        kept.extend(&bytes[bytes.len().saturating_sub(MAX_OUTPUT_BYTES)..]);
        let surplus = kept.len().saturating_sub(MAX_OUTPUT_BYTES);
        kept.drain(..surplus);
    }

    pub(super) fn text(&self) -> String {
        let mut kept = locked(&self.0);
        String::from_utf8_lossy(kept.make_contiguous()).trim().to_owned()
    }
}
