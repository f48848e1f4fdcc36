//! An agent that runs by itself from start to end, with the browser or with our tools.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use coact_base::error::Result;
use coact_base::process::Group;
use coact_base::secrets::Secrets;
use coact_base::sync::locked;
use coact_env::{Ending, StopReason};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Child;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::event::{Event, Trouble};
use super::launch::Start;

const MAX_OUTPUT_BYTES: usize = 8000;
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// It is killed, with its children, when this is dropped.
pub(crate) struct Running {
    child: Child,
    deadline: Instant,
    start: Arc<Start>,
    answer_file: PathBuf,
    output: Tail,
    group: Group,
}

/// The end of what a program has printed.
#[derive(Clone)]
pub(super) struct Tail(Arc<Mutex<VecDeque<u8>>>, Arc<Secrets>);

impl Running {
    pub(crate) fn start(start: Start, objective: &str) -> Result<Self> {
        let start = Arc::new(start);
        Self::spawn(Arc::clone(&start), objective).map_err(|e| start.failed(&e))
    }

    fn spawn(start: Arc<Start>, objective: &str) -> io::Result<Self> {
        let (group, output) = (Group::start()?, Tail::of(&start));
        let (mut command, answer_file) = (start.command(&group)?, group.folder().join("answer.txt"));
        command.env("COACT_OBJECTIVE", objective.replace('\0', "")).env("COACT_ANSWER_FILE", &answer_file);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        output.follow(child.stdout.take());
        output.follow(child.stderr.take());
        Ok(Self { child, deadline: start.clock.now() + start.timeout, start, answer_file, output, group })
    }

    /// Waits until it ends or its time is up. Gives the ending, and an event for the trace.
    pub(crate) async fn ended(&mut self) -> Result<(Ending, Event)> {
        let waited = self.start.clock.timeout_at(self.deadline, self.child.wait()).await;
        self.start.check_started(&self.group)?;
        let trouble = |problem| Trouble { problem, stderr: None, output: Some(self.output.text()) };
        let problem = match waited {
            Ok(Ok(status)) if status.success() => match self.answer() {
                Ok(answer) => {
                    return Ok((
                        Ending { reason: StopReason::Answered, answer },
                        Event::Exit { output: self.output.text() },
                    ));
                }
                Err(e) => format!("its answer file cannot be read: {e}"),
            },
            Ok(Ok(status)) => format!("it ended with {status}"),
            Ok(Err(e)) => e.to_string(),
            Err(_) => {
                let trouble = trouble(format!("it did not end within {} s", self.start.timeout.as_secs()));
                return Ok((Ending::without_answer(StopReason::AgentTimedOut), Event::AgentTimedOut(trouble)));
            }
        };
        Ok((Ending::without_answer(StopReason::AgentCrashed), Event::AgentCrashed(trouble(problem))))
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
    pub(super) fn of(start: &Start) -> Self {
        Self(Arc::default(), Arc::new(start.secrets()))
    }

    /// An empty one that masks the same secrets.
    pub(super) fn fresh(&self) -> Self {
        Self(Arc::default(), Arc::clone(&self.1))
    }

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
        let is_cut = kept.len() == MAX_OUTPUT_BYTES;
        let text = String::from_utf8_lossy(kept.make_contiguous());
        // The end of a secret would not be known for one.
        let whole_words = text.split_once(char::is_whitespace).filter(|_| is_cut).map_or(&*text, |(_, rest)| rest);
        self.1.hide(whole_words.trim())
    }
}
