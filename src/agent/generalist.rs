//! A stronger baseline: ReAct with its earlier actions, notes of its own, several actions in a reply,
//! and a check before it stops.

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
use super::sequence::Sequence;

pub(super) struct Generalist {
    actor: Actor,
    notes: String,
    history: String,
    /// What is left of its last reply.
    sequence: Sequence,
    /// A line on the actions of that reply that were not taken.
    dropped: String,
    /// The stop that it is about to be asked to check.
    proposed: Option<Action>,
    /// It is asked once, so that a model which always doubts still ends.
    has_checked: bool,
}

impl Generalist {
    pub(super) fn new(brief: &Brief<'_>, model: &Caller<'_>) -> Result<Self, Fault> {
        let actor = Actor::new(Role::React, Manner::OneOrMore, brief, model)?;
        let (notes, history, sequence, dropped) = Default::default();
        Ok(Self { actor, notes, history, sequence, dropped, proposed: None, has_checked: false })
    }

    /// The next action of its last reply, while the page is the one that the model saw.
    fn go_on(&mut self, situation: &Situation<'_>) -> Option<Action> {
        let reason = if situation.problem.is_some() {
            "the action before it failed"
        } else if !situation.page.has_same_outline(&self.sequence.written_on) {
            "the page has changed"
        } else if let Some(action) = self.sequence.next(situation.page) {
            return Some(action);
        } else {
            "its element is not known on this page"
        };
        self.dropped.extend(self.sequence.break_off(reason).map(|line| format!("DROPPED: {line}\n")));
        None
    }

    async fn ask(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Action> {
        let ask = |stop: Action| model.fill(prompts::ASK_CHECK, &[("stop", &stop.to_string())]);
        let question = self.dropped.clone() + &self.proposed.take().map(ask).transpose()?.unwrap_or_default();
        let slots = [("notes", &*self.notes), ("history", &self.history), ("question", &question)];
        let turn = prompts::turn(prompts::GENERALIST_TURN, situation, &slots, model)?;
        let choice = self.actor.choose(model, turn, situation.page).await?;
        take_notes(&choice.said, &mut self.notes);
        self.sequence = Sequence::new(choice.rest, situation.page);
        Ok(choice.first)
    }
}

#[async_trait]
impl Agent for Generalist {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let action = match self.go_on(situation) {
            Some(action) => Ok(action),
            None => self.ask(situation, model).await,
        };
        match action {
            Ok(stop @ Action::Stop { .. }) if !self.has_checked => {
                (self.proposed, self.has_checked, self.sequence) = (Some(stop), true, Sequence::default());
                Ok(Decision::Think)
            }
            action => {
                self.history.extend(situation.previous.map(|previous| format!("EARLIER ACTION: {previous}\n")));
                self.history += &std::mem::take(&mut self.dropped);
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
