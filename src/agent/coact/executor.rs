//! The local executor. Its conversation is its own reports, the planner's guidance, and this attempt's actions.

use coact_base::error::Fault;
use coact_browser::Action;
use coact_model::{Caller, Prompt, Role};
use serde::Deserialize;
use serde_json::{Value, json};

use super::memory::Trail;
use crate::agent::acting::{Actor, Manner};
use crate::agent::contract::{Asked, Setback, Situation};
use crate::agent::generalist::take_notes;
use crate::agent::phase::{Phase, Verdict};
use crate::agent::prompts;
use crate::agent::schema::{self, object, one_of, short_text};
use crate::agent::sequence::Sequence;

const MAX_REPORT_CHARS: usize = 600;

#[derive(Deserialize)]
pub(super) struct Report {
    #[serde(default)]
    pub(super) report: String,
    pub(super) verdict: Verdict,
    #[serde(default)]
    pub(super) facts: Value,
}

impl Report {
    pub(super) fn line(&self, phase: &str) -> String {
        format!("REPORT ON PHASE {phase} ({}): {}", self.verdict, self.report)
    }
}

pub(super) struct Executor {
    actor: Actor,
    /// Asks for its report.
    question: String,
    phase_actions: u32,
    trail: Option<Trail>,
    takes_notes: bool,
    /// Lines that outlast an attempt.
    pub(super) notes: String,
    attempt: Attempt,
}

#[derive(Default)]
struct Attempt {
    /// Its actions, each with what came of it once that is known.
    history: Vec<String>,
    awaits_outcome: bool,
    actions: u32,
    has_stopped: bool,
    /// Of an executor that writes its actions at once: those left, the next one, and whether they broke off.
    sequence: Sequence,
    next: Option<Action>,
    has_failed: bool,
}

impl Executor {
    pub(super) fn new(actor: Actor, question: String, phase_actions: u32, remembers: bool, takes_notes: bool) -> Self {
        let (trail, notes) = (remembers.then(Trail::default), String::new());
        Self { actor, question, phase_actions, trail, takes_notes, notes, attempt: Attempt::default() }
    }

    pub(super) async fn act(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Action> {
        let action = self.choose(phase, situation, model).await?;
        if matches!(action, Action::Stop { .. }) {
            self.attempt.history.push(action.to_string());
            self.attempt.has_stopped = true;
        } else {
            self.attempt.awaits_outcome = true;
            self.attempt.actions += 1;
            self.trail.iter_mut().for_each(|trail| trail.record(situation.page, &action));
        }
        Ok(action)
    }

    /// Whether it has stopped, spent the phase's actions, or come to the end of its sequence.
    pub(super) fn must_report(&self) -> bool {
        let attempt = &self.attempt;
        let is_spent = match self.actor.manner {
            Manner::InSequence => attempt.actions > 0 && attempt.sequence.is_empty() && attempt.next.is_none(),
            _ => attempt.actions >= self.phase_actions,
        };
        attempt.has_stopped || attempt.has_failed || is_spent
    }

    /// Takes note of what came of its last action.
    pub(super) fn look(&mut self, situation: &Situation<'_>) {
        let attempt = &mut self.attempt;
        if !std::mem::take(&mut attempt.awaits_outcome) {
            return;
        }
        attempt.history.extend(situation.previous.map(str::to_owned));
        attempt.has_failed = self.actor.manner == Manner::InSequence && situation.previous_failed;
        match attempt.sequence.next(situation.page).filter(|_| !attempt.has_failed) {
            Some(Ok(action)) => attempt.next = Some(action),
            Some(Err(problem)) => {
                attempt.history.push(problem);
                attempt.has_failed = true;
            }
            None => {}
        }
    }

    async fn choose(&mut self, phase: &Phase, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Action> {
        if let Some(action) = self.attempt.next.take() {
            return Ok(action);
        }
        let question =
            if self.actor.manner == Manner::InSequence { prompts::ASK_SEQUENCE } else { prompts::ASK_ACTION };
        let turn = self.turn(phase, situation, &model.fill(question, &[("subtask", &phase.subtask)])?, model)?;
        let choice = self.actor.choose(model, turn, situation.page).await?;
        if self.takes_notes {
            take_notes(&choice.said, &mut self.notes);
        }
        if !choice.rest.is_empty() {
            self.attempt.sequence = Sequence::new(choice.rest, situation.page);
        }
        Ok(choice.first)
    }

    pub(super) async fn report(
        &self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Report> {
        let (mut question, verdicts): (_, &[&str]) = match self.attempt.has_failed {
            true => (model.text(prompts::ASK_VERDICT_ON_FAILURE).to_owned(), &["revise", "request"]),
            false => (format!("{}\n", self.question), &["move", "revise", "request"]),
        };
        let mut fields = vec![("report", short_text(MAX_REPORT_CHARS)), ("verdict", one_of(verdicts))];
        if !phase.facts.is_empty() {
            question += &model.fill(prompts::ASK_FACTS, &[("facts", &json!(phase.facts).to_string())])?;
            fields
                .push(("facts", object(phase.facts.iter().map(|name| (name.as_str(), short_text(MAX_REPORT_CHARS))))));
        }
        let prompt = Prompt {
            system: self.actor.system.clone(),
            user: self.turn(phase, situation, &question, model)?,
            picture: prompts::picture(situation.page),
            schema: Some(object(fields)),
            ..Prompt::default()
        };
        schema::read(&model.ask(Role::Executor, prompt).await?).map_err(Setback::Unreadable)
    }

    /// Ends an attempt at the current phase, with a line to remember it by.
    pub(super) fn conclude(&mut self, note: String) {
        self.notes += &(note + "\n");
        self.attempt = Attempt::default();
    }

    pub(super) fn take_guidance(&mut self, guidance: &str) {
        self.notes += &format!("THE PLANNER KEEPS THE PLAN: {guidance}\n");
    }

    fn turn(
        &self,
        phase: &Phase,
        situation: &Situation<'_>,
        question: &str,
        model: &Caller<'_>,
    ) -> Result<String, Fault> {
        let mut actions: Vec<&str> = self.attempt.history.iter().map(String::as_str).collect();
        // An unreadable reply is no action, but the executor must hear of it.
        actions
            .extend(situation.previous.filter(|problem| situation.previous_failed && actions.last() != Some(problem)));
        let previous = actions.pop().unwrap_or("None");
        let history: String = actions.iter().map(|action| format!("EARLIER ACTION: {action}\n")).collect();
        let reminder = self.trail.as_ref().map(|trail| trail.reminder(situation.page)).unwrap_or_default();
        let slots = [
            ("notes", self.notes.as_str()),
            ("number", &phase.label),
            ("subtask", &phase.subtask),
            ("expected_state", &phase.expected_state),
            ("history", &history),
            ("previous", previous),
            ("question", &(reminder + question)),
        ];
        prompts::turn(prompts::EXECUTOR_TURN, situation, &slots, model)
    }
}
