//! The local executor. Its conversation is its own reports, the planner's guidance, and all that it has said and done
//! in this phase.

use coact_base::error::Fault;
use coact_browser::Action;
use coact_model::{Caller, Prompt, Role};
use serde_json::json;

use super::memory::Trail;
use super::report::Report;
use crate::agent::acting::{Actor, Manner};
use crate::agent::contract::{Asked, Setback, Situation};
use crate::agent::generalist::take_notes;
use crate::agent::phase::{Phase, Verdict};
use crate::agent::sequence::Sequence;
use crate::agent::{prompts, schema};

pub(super) struct Executor {
    actor: Actor,
    /// A user's, which asks for its report.
    own_question: Option<String>,
    /// Between two reports.
    most_actions: usize,
    trail: Option<Trail>,
    takes_notes: bool,
    /// Lines that outlast a phase.
    pub(super) notes: String,
    log: Log,
    attempt: Attempt,
}

/// What it has said and done in this phase.
#[derive(Clone, Default)]
struct Log {
    earlier: String,
    /// Its last action, with what came of it.
    previous: Option<String>,
}

/// Its work since its last report.
#[derive(Default)]
struct Attempt {
    awaits_outcome: bool,
    actions: usize,
    has_stopped: bool,
    /// Of an executor that writes its actions at once: those left, the next one, and whether they broke off.
    sequence: Sequence,
    next: Option<Action>,
    has_failed: bool,
}

impl Log {
    fn add_action(&mut self, action: Option<String>) {
        let before = std::mem::replace(&mut self.previous, action);
        self.earlier.extend(before.map(|action| format!("EARLIER ACTION: {action}\n")));
    }

    fn add_words(&mut self, said: &str) {
        self.add_action(None);
        self.earlier.extend((!said.is_empty()).then(|| format!("YOU SAID: {said}\n")));
    }
}

impl Executor {
    pub(super) fn new(
        actor: Actor,
        own_question: Option<String>,
        most_actions: usize,
        remembers: bool,
        takes_notes: bool,
    ) -> Self {
        let (trail, (notes, log, attempt)) = (remembers.then(Trail::default), Default::default());
        Self { actor, own_question, most_actions, trail, takes_notes, notes, log, attempt }
    }

    pub(super) async fn act(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Action> {
        let action = self.choose(phase, situation, model).await?;
        if matches!(action, Action::Stop { .. }) {
            self.log.add_action(Some(action.to_string()));
            self.attempt.has_stopped = true;
        } else {
            self.attempt.awaits_outcome = true;
            self.attempt.actions += 1;
            self.trail.iter_mut().for_each(|trail| trail.record(situation.page, &action));
        }
        Ok(action)
    }

    /// Whether it has stopped, spent its actions, or come to the end of its sequence.
    pub(super) fn must_report(&self) -> bool {
        let attempt = &self.attempt;
        let is_spent = match self.is_as_published() {
            true => attempt.actions > 0 && attempt.next.is_none(),
            false => attempt.actions >= self.most_actions,
        };
        attempt.has_stopped || attempt.has_failed || is_spent
    }

    /// Whether its `stop` may hold its report, which spares a second call on the same page.
    pub(super) fn reports_in_stop(&self) -> bool {
        !self.is_as_published() && self.own_question.is_none()
    }

    fn is_as_published(&self) -> bool {
        self.actor.manner == Manner::InSequence
    }

    /// Takes note of what came of its last action.
    pub(super) fn look(&mut self, situation: &Situation<'_>) {
        if !std::mem::take(&mut self.attempt.awaits_outcome) {
            return;
        }
        self.log.add_action(situation.previous.map(str::to_owned));
        self.attempt.has_failed = self.is_as_published() && situation.problem.is_some();
        let attempt = &mut self.attempt;
        if attempt.has_failed {
            return;
        }
        attempt.next = attempt.sequence.next(situation.page);
        if attempt.next.is_none() && !attempt.sequence.is_empty() {
            self.log.add_action(attempt.sequence.break_off("the page no longer shows that element"));
            attempt.has_failed = true;
        }
    }

    async fn choose(&mut self, phase: &Phase, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Action> {
        if let Some(action) = self.attempt.next.take() {
            return Ok(action);
        }
        let mut question = String::new();
        if self.reports_in_stop() {
            question += model.text(prompts::ASK_VERDICT_IN_STOP);
            question += &ask_for_facts(phase, "at the end of that answer", model)?;
        }
        let left = self.most_actions.saturating_sub(self.attempt.actions).to_string();
        let asking = if self.is_as_published() { prompts::ASK_SEQUENCE } else { prompts::ASK_ACTION };
        question += &model.fill(asking, &[("subtask", &phase.subtask), ("left", &left)])?;
        let turn = self.turn(phase, situation, &question, model)?;
        let choice = self.actor.choose(model, turn, situation.page).await?;
        self.log.add_words(&choice.said);
        if self.takes_notes {
            take_notes(&choice.said, &mut self.notes);
        }
        self.attempt.sequence = Sequence::new(choice.rest, situation.page);
        Ok(choice.first)
    }

    pub(super) async fn report(
        &self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Report> {
        use Verdict::{Continue, Move, Request, Revise};
        let (question, verdicts): (_, &[Verdict]) = match (self.attempt.has_failed, &self.own_question) {
            (true, _) => (model.text(prompts::ASK_VERDICT_ON_FAILURE), &[Revise, Request]),
            (_, own) => {
                (own.as_deref().unwrap_or(model.text(prompts::ASK_VERDICT)), &[Move, Continue, Revise, Request])
            }
        };
        let question = format!("{}\n{}", question.trim_end(), ask_for_facts(phase, "as \"facts\"", model)?);
        let prompt = Prompt {
            system: self.actor.system.clone(),
            user: self.turn(phase, situation, &question, model)?,
            picture: prompts::picture(situation.page),
            schema: Some(Report::schema(verdicts, phase)),
            ..Prompt::default()
        };
        let mut report: Report =
            schema::read(&model.ask(Role::Executor, prompt).await?).map_err(Setback::Unreadable)?;
        // To go on after a failure is to try again, whatever it is called.
        if self.attempt.has_failed && report.verdict == Continue {
            report.verdict = Revise;
        }
        Ok(report)
    }

    /// Ends an attempt at the current phase, with a line to remember it by.
    pub(super) fn conclude(&mut self, note: String) {
        self.notes += &(note + "\n");
        // The line says again what its `stop` said.
        if std::mem::take(&mut self.attempt).has_stopped {
            self.log.previous = Some("stop".to_owned());
        }
    }

    /// Only its notes are kept.
    pub(super) fn leave_phase(&mut self) {
        (self.log, self.attempt) = Default::default();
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
        let mut log = self.log.clone();
        // An unreadable reply is no action, but the executor must hear of it.
        if situation.problem.is_some() && situation.previous != log.previous.as_deref() {
            log.add_action(situation.previous.map(str::to_owned));
        }
        let reminder = self.trail.as_ref().map(|trail| trail.reminder(situation.page)).unwrap_or_default();
        let slots = [
            ("notes", self.notes.as_str()),
            ("number", &phase.label),
            ("subtask", &phase.subtask),
            ("expected_state", &phase.expected_state),
            ("history", &log.earlier),
            ("previous", log.previous.as_deref().unwrap_or("None")),
            ("question", &(reminder + question)),
        ];
        prompts::turn(prompts::EXECUTOR_TURN, situation, &slots, model)
    }
}

/// A line, if the phase has any.
fn ask_for_facts(phase: &Phase, place: &str, model: &Caller<'_>) -> Result<String, Fault> {
    if phase.facts.is_empty() {
        return Ok(String::new());
    }
    Ok(model.fill(prompts::ASK_FACTS, &[("facts", &json!(phase.facts).to_string()), ("where", place)])? + "\n")
}
