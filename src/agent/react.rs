//! The baseline: one model sees the page and its previous action, reasons, and acts.

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_model::{Caller, Role};
use serde::{Deserialize, Serialize};

use super::acting::{Actor, Manner};
use super::brief::Brief;
use super::contract::{Agent, Asked, Decision, Situation};
use super::prompts;

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReActSpec {
    /// Whether it sees all that it has said and done, as in `react-history`.
    pub(crate) history: bool,
    /// Whether it reasons step by step after worked examples, as in `react-paper`.
    pub(super) as_published: bool,
}

impl ReActSpec {
    pub(super) fn instructions(&self) -> &'static str {
        if self.as_published { include_str!("prompts/react_paper.txt") } else { include_str!("prompts/react.txt") }
    }
}

pub(super) struct ReAct {
    actor: Actor,
    /// For the control that remembers: what it has said, and what came of it.
    history: Option<String>,
}

impl ReAct {
    pub(super) fn new(spec: &ReActSpec, brief: &Brief<'_>, model: &Caller<'_>) -> Result<Self, Fault> {
        let manner = if spec.as_published { Manner::StepByStep } else { Manner::Briefly };
        Ok(Self { actor: Actor::new(Role::React, manner, brief, model)?, history: spec.history.then(String::new) })
    }
}

#[async_trait]
impl Agent for ReAct {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let turn = match &self.history {
            None => prompts::turn(prompts::REACT_TURN, situation, &[], model)?,
            Some(history) => prompts::turn(prompts::REACT_HISTORY_TURN, situation, &[("history", history)], model)?,
        };
        let choice = self.actor.choose(model, turn, situation.page).await;
        if let Some(history) = &mut self.history {
            history.extend(situation.previous.map(|previous| format!("EARLIER ACTION: {previous}\n")));
            let said = choice.iter().map(|choice| &choice.said).filter(|said| !said.is_empty());
            history.extend(said.map(|said| format!("YOU SAID: {said}\n")));
        }
        Ok(choice?.first.into())
    }
}
