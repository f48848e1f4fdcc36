//! An agent in another process, which speaks JSON Lines. Whatever it does wrong costs its own episode alone.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::Error;
use coact_base::process::Group;
use coact_env::{Ending, StopReason};
use coact_model::{Caller, Usage};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use super::contract::{Agent, Asked, Decision, Setback, Situation};
use super::event::{Event, Trouble};
use super::launch::Start;
use super::program::Tail;
use crate::protocol::{self, Element, Observation, Reply};

/// For a reply and what is skipped before it.
const MAX_REPLY_BYTES: u64 = 1 << 20;
/// For the last words of a program that has ended to arrive.
const LAST_WORDS: Duration = Duration::from_millis(500);
const FORM: &str = r#"Reply with one line, as {"action": "click [3]"}"#;

pub(super) struct External {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Its standard error.
    log: Tail,
    logging: JoinHandle<()>,
    start: Arc<Start>,
    usage: Usage,
    events: Vec<Event>,
    group: Group,
}

impl External {
    pub(super) fn start(start: Start) -> Result<Self, Error> {
        let start = Arc::new(start);
        Self::spawn(Arc::clone(&start)).map_err(|e| start.failed(&e))
    }

    fn spawn(start: Arc<Start>) -> io::Result<Self> {
        let (group, log) = (Group::start()?, Tail::of(&start));
        let mut command = start.command(&group)?;
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.zip(child.stdout).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            input,
            output: BufReader::new(output),
            logging: log.follow(child.stderr),
            log,
            start,
            usage: Usage::default(),
            events: Vec::new(),
            group,
        })
    }

    /// Sends a message, and reads the next line that is a JSON object. Taking any other line for the reply would put
    /// every later reply one observation behind.
    async fn exchange(&mut self, message: &Observation, skipped: &Tail) -> io::Result<Value> {
        // It may have answered and gone; if not, the read says so.
        _ = self.input.write_all(format!("{}\n", json!(message)).as_bytes()).await;
        let (mut line, mut output) = (Vec::new(), (&mut self.output).take(MAX_REPLY_BYTES));
        while output.read_until(b'\n', &mut line).await? > 0 {
            if !line.trim_ascii().is_empty() {
                match serde_json::from_str(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}')) {
                    Ok(object @ Value::Object(_)) => return Ok(object),
                    _ => skipped.add(&line),
                }
            }
            line.clear();
            // Lines that are already buffered would never let a timeout or a signal through.
            tokio::task::coop::consume_budget().await;
        }
        Err(io::Error::other(match output.limit() {
            0 => format!("it wrote {MAX_REPLY_BYTES} bytes without a reply"),
            _ => "it ended without a reply".to_owned(),
        }))
    }

    fn decide(&mut self, reply: Reply, situation: &Situation<'_>) -> Result<Decision, String> {
        let Reply { prompt_tokens, completion_tokens, .. } = reply;
        self.usage = [self.usage, Usage::new(prompt_tokens, completion_tokens)].into_iter().sum();
        self.events.extend(reply.thought.map(|text| Event::Thought { text }));
        match reply.action {
            Some(action) => situation.page.actions.read(&action).map(Decision::from),
            None if reply.screenshot && situation.screenshot.is_none() => Ok(Decision::Look),
            None => Err(format!("{FORM}.")),
        }
    }

    async fn trouble(&mut self, problem: String) -> Trouble {
        _ = tokio::time::timeout(LAST_WORDS, &mut self.logging).await;
        Trouble { problem, stderr: Some(self.log.text()), output: None }
    }
}

pub(super) fn message(situation: &Situation<'_>) -> Observation {
    let element = |e: &coact_browser::Element| Element {
        id: e.id,
        role: e.role.clone(),
        name: e.name.clone(),
        value: e.value.clone(),
    };
    Observation {
        protocol: protocol::VERSION,
        objective: situation.objective.to_owned(),
        pictures: situation.pictures.iter().map(|picture| picture.for_model().data_url()).collect(),
        url: situation.page.url.clone(),
        observation: situation.page.shown_text().to_owned(),
        elements: situation.page.elements.iter().filter(|_| situation.page.shows_elements()).map(element).collect(),
        actions: situation.page.actions.to_string(),
        previous: situation.previous.map(str::to_owned),
        previous_failed: situation.problem.is_some(),
        screenshot: situation
            .screenshot
            .or(situation.page.picture.as_deref().map(Vec::as_slice))
            .map(|png| BASE64_STANDARD.encode(png)),
    }
}

#[async_trait]
impl Agent for External {
    async fn step(&mut self, situation: &Situation<'_>, _: &mut Caller<'_>) -> Asked<Decision> {
        let (skipped, Start { clock, timeout, .. }) = (self.log.fresh(), &*Arc::clone(&self.start));
        let heard = clock.timeout_at(clock.now() + *timeout, self.exchange(&message(situation), &skipped)).await;
        self.start.check_started(&self.group)?;
        let skipped = Some(skipped.text()).filter(|text| !text.is_empty());
        let aside = if skipped.is_some() { "; what it wrote was no JSON object on a line of its own" } else { "" };
        self.events.extend(skipped.map(|text| Event::SkippedOutput { text }));
        let (reason, event) = match heard {
            Ok(Ok(object)) => {
                let reply = Reply::deserialize(object).map_err(|e| Setback::Unreadable(format!("{FORM}: {e}.")))?;
                if reply.protocol > protocol::VERSION {
                    let cause =
                        format!("the agent needs protocol version {}, which is newer than this coact", reply.protocol);
                    return Err(Error::new(cause, "upgrade coact").into());
                }
                return self.decide(reply, situation).map_err(Setback::Unreadable);
            }
            Ok(Err(problem)) => {
                (StopReason::AgentCrashed, Event::AgentCrashed(self.trouble(format!("{problem}{aside}")).await))
            }
            Err(_) => {
                let problem = format!("no reply in {} s{aside}", self.start.timeout.as_secs());
                (StopReason::AgentTimedOut, Event::AgentTimedOut(self.trouble(problem).await))
            }
        };
        self.events.push(event);
        Ok(Decision::End(Ending::without_answer(reason)))
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    fn own_usage(&self) -> Usage {
        self.usage
    }
}
