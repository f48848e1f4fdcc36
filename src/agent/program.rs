//! An agent that runs by itself from start to end, with the browser or with our tools.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use coact_base::process::{Group, Program};
use coact_base::sync::locked;
use coact_env::{Ending, StopReason};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::Instant;

const MAX_OUTPUT_BYTES: usize = 8000;
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// How an outside agent is started.
#[derive(Clone)]
pub(crate) struct Start {
    pub(crate) program: Program,
    /// For each reply of the line protocol, and otherwise for the episode.
    pub(crate) timeout: Duration,
    /// Set in its environment, or with no value removed.
    pub(crate) variables: Vec<(String, Option<String>)>,
    pub(crate) keeps_home: bool,
}

/// It is killed, with its children, when this is dropped.
pub(crate) struct Running {
    child: Child,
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
    pub(crate) fn start(start: &Start, objective: &str) -> io::Result<Self> {
        let (group, output) = (Group::start()?, Tail::default());
        let (mut command, answer_file) = (start.command(&group), group.folder().join("answer.txt"));
        command.env("COACT_OBJECTIVE", objective.replace('\0', "")).env("COACT_ANSWER_FILE", &answer_file);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        output.follow(child.stdout.take());
        output.follow(child.stderr.take());
        Ok(Self {
            child,
            deadline: Instant::now() + start.timeout,
            seconds: start.timeout.as_secs(),
            answer_file,
            output,
            _group: group,
        })
    }

    /// Waits until it ends or its time is up. Gives the ending, and an event for the trace.
    pub(crate) async fn ended(&mut self) -> (Ending, Value) {
        let (reason, problem) = match tokio::time::timeout_at(self.deadline, self.child.wait()).await {
            Ok(Ok(status)) if status.success() => match self.answer() {
                Ok(answer) => {
                    return (
                        Ending { reason: StopReason::Answered, answer },
                        json!({ "event": "exit", "output": self.output.text() }),
                    );
                }
                Err(e) => (StopReason::AgentCrashed, format!("its answer file cannot be read: {e}")),
            },
            Ok(Ok(status)) => (StopReason::AgentCrashed, format!("it ended with {status}")),
            Ok(Err(e)) => (StopReason::AgentCrashed, e.to_string()),
            Err(_) => (StopReason::AgentTimedOut, format!("it did not end within {} s", self.seconds)),
        };
        (Ending::without_answer(reason), json!({ "event": reason, "problem": problem, "output": self.output.text() }))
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
