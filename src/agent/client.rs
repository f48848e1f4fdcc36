//! An agent that is a client of `coact env`. It is told what an outside agent is told.

use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_env::{Ending, StopReason};
use coact_model::{Caller, Usage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::contract::{Agent, Asked, Decision, Setback, Situation};
use super::event::{Event, Trouble};
use super::external::message;
use crate::protocol::Observation;

pub(crate) struct Client {
    pages: UnboundedSender<Shown>,
    moves: UnboundedReceiver<Move>,
    timeout: Duration,
    usage: Usage,
    events: Vec<Event>,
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
    async fn step(&mut self, situation: &Situation<'_>, _: &mut Caller<'_>) -> Asked<Decision> {
        _ = self.pages.send(Shown::ToActOn(message(situation)));
        let Ok(heard) = tokio::time::timeout(self.timeout, self.moves.recv()).await else {
            let problem = format!("no step in {} s", self.timeout.as_secs());
            self.events.push(Event::AgentTimedOut(Trouble { problem, ..Trouble::default() }));
            return Ok(Decision::End(Ending::without_answer(StopReason::AgentTimedOut)));
        };
        // The network may be at fault, so this is no failure of the agent's.
        let Move { action, thought, prompt_tokens, completion_tokens, .. } = heard.ok_or(Fault::ClientLeft)?;
        self.usage = [self.usage, Usage::new(prompt_tokens, completion_tokens)].into_iter().sum();
        self.events.extend(thought.map(|text| Event::Thought { text }));
        situation.page.actions.read(&action).map(Decision::from).map_err(Setback::Unreadable)
    }

    async fn leave(&mut self, end: Option<&Situation<'_>>, _: &mut Caller<'_>) -> Result<(), Fault> {
        if let Some(end) = end {
            _ = self.pages.send(Shown::Last(message(end)));
        }
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    fn own_usage(&self) -> Usage {
        self.usage
    }
}
