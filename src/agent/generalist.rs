//! A stronger baseline: ReAct with its earlier actions, notes of its own, and a check before it stops.

use std::sync::LazyLock;

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_browser::Action;
use coact_model::{Caller, Role};
use regex::Regex;

use super::acting::{Actor, Manner};
use super::brief::Brief;
use super::contract::{Agent, Asked, Decision, Situation};
use super::prompts;

pub(super) struct Generalist {
    actor: Actor,
    notes: String,
    history: String,
    /// The stop that it is about to be asked to check.
    proposed: Option<Action>,
    /// It is asked once, so that a model which always doubts still ends.
    has_checked: bool,
}

impl Generalist {
    pub(super) fn new(brief: &Brief<'_>, model: &Caller<'_>) -> Result<Self, Fault> {
        let actor = Actor::new(Role::React, Manner::Briefly, brief, model)?;
        Ok(Self { actor, notes: String::new(), history: String::new(), proposed: None, has_checked: false })
    }
}

#[async_trait]
impl Agent for Generalist {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let ask = |stop: Action| model.fill(prompts::ASK_CHECK, &[("stop", &stop.to_string())]);
        let question = self.proposed.take().map(ask).transpose()?.unwrap_or_default();
        let slots = [("notes", &*self.notes), ("history", &self.history), ("question", &question)];
        let turn = prompts::turn(prompts::GENERALIST_TURN, situation, &slots, model)?;
        let choice = self.actor.choose(model, turn, situation.page).await;
        choice.iter().for_each(|choice| take_notes(&choice.said, &mut self.notes));
        match choice.map(|choice| choice.first) {
            Ok(stop @ Action::Stop { .. }) if !self.has_checked => {
                self.proposed = Some(stop);
                self.has_checked = true;
                Ok(Decision::Think)
            }
            action => {
                self.history.extend(situation.previous.map(|previous| format!("EARLIER ACTION: {previous}\n")));
                action.map(Decision::from)
            }
        }
    }
}

/// Adds the new notes of a reply. In a reply in JSON they are in its thought.
pub(super) fn take_notes(said: &str, notes: &mut String) {
    static NOTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)\bNOTE:\**(.*?)(?:```|$)").expect("valid pattern"));
    let reply: serde_json::Value = serde_json::from_str(said).unwrap_or_default();
    for found in NOTE.captures_iter(reply["thought"].as_str().unwrap_or(said)) {
        let line = format!("YOUR NOTE: {}\n", found[1].trim());
        if !found[1].trim().is_empty() && !notes.contains(&line) {
            *notes += &line;
        }
    }
}
