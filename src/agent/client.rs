//! An agent that is a client of `coact env`. It is told what an outside agent is told.

use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_model::{Caller, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::external::message;
use super::{Agent, Decision, Ending, Situation, StopReason};
use crate::protocol::Observation;

pub(crate) struct Client {
    pages: UnboundedSender<Shown>,
    moves: UnboundedReceiver<Move>,
    timeout: Duration,
    usage: Usage,
    events: Vec<Value>,
}

/// The server's end of a [`Client`]. Its pages end with the episode.
pub(crate) struct Line {
    pub(crate) pages: UnboundedReceiver<Shown>,
    pub(crate) moves: UnboundedSender<Move>,
}

pub(crate) enum Shown {
    ToActOn(Observation),
    /// A stop rule has ended the episode on it.
    Last(Observation),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Move {
    action: String,
    thought: Option<String>,
    #[serde(default)]
    prompt_tokens: u64,
    #[serde(default)]
    completion_tokens: u64,
    /// Every action of OpenEnv's has it.
    #[serde(default, rename = "metadata")]
    _metadata: IgnoredAny,
}

impl Move {
    pub(crate) fn stop() -> Self {
        Self { action: "stop []".to_owned(), ..Self::default() }
    }
}

impl Client {
    pub(crate) const LEFT: &str = "the client left in the middle of the episode";

    /// It may take `timeout` over each move.
    pub(crate) fn new(timeout: Duration) -> (Self, Line) {
        let ((pages, shown), (made, moves)) = (unbounded_channel(), unbounded_channel());
        (
            Self { pages, moves, timeout, usage: Usage::default(), events: Vec::new() },
            Line { pages: shown, moves: made },
        )
    }
}

#[async_trait]
impl Agent for Client {
    async fn step(&mut self, situation: &Situation<'_>, _: &mut Caller<'_>) -> Result<Decision, Fault> {
        _ = self.pages.send(Shown::ToActOn(message(situation)));
        let Ok(heard) = tokio::time::timeout(self.timeout, self.moves.recv()).await else {
            let (reason, problem) = (StopReason::AgentTimedOut, format!("no step in {} s", self.timeout.as_secs()));
            self.events.push(json!({ "event": reason, "problem": problem }));
            return Ok(Decision::End(Ending::without_answer(reason)));
        };
        // The network may be at fault, so this is no failure of the agent's.
        let Move { action, thought, prompt_tokens, completion_tokens, .. } =
            heard.ok_or_else(|| Fault::Model(Self::LEFT.to_owned()))?;
        self.usage = [self.usage, Usage { prompt_tokens, completion_tokens, cached_tokens: 0 }].into_iter().sum();
        self.events.extend(thought.map(|thought| json!({ "event": "thought", "text": thought })));
        Ok(situation.page.notation.read(&action).map_or_else(Decision::Unreadable, Decision::from))
    }

    fn see_end(&mut self, situation: &Situation<'_>) {
        _ = self.pages.send(Shown::Last(message(situation)));
    }

    fn take_events(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.events)
    }

    fn own_usage(&self) -> Usage {
        self.usage
    }
}
