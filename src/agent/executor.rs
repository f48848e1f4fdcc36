//! The local executor. Its conversation is its own reports, the planner's guidance, and this attempt's actions.

use coact_browser::Action;
use coact_model::{Caller, Prompt, Role, fill};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::acting::{Actor, Manner};
use super::generalist::take_notes;
use super::memory::Trail;
use super::schema::{self, object, one_of, short_text};
use super::sequence::Sequence;
use super::{Asked, CoActSettings, Situation, prompts};

const MAX_REPORT_CHARS: usize = 600;

/// What the executor is asked to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Phase {
    #[serde(skip)]
    pub(super) label: String,
    pub(super) subtask: String,
    pub(super) expected_state: String,
    /// The names of the facts that its report must give.
    #[serde(skip)]
    pub(super) facts: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase", try_from = "&str")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Verdict {
    /// The phase is done.
    Move,
    /// The executor will try the phase another way.
    Revise,
    /// The executor wants a new plan.
    Request,
}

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

    pub(super) fn event(&self) -> Value {
        json!({ "event": "verdict", "verdict": self.verdict, "report": self.report })
    }
}

pub(super) struct Executor {
    actor: Actor,
    verdict_prompt: Option<String>,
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
    pub(super) fn new(settings: &CoActSettings) -> Self {
        let manner = if settings.as_published { Manner::InSequence } else { Manner::Briefly };
        Self {
            actor: Actor { role: Role::Executor, instructions: settings.executor.clone(), manner },
            verdict_prompt: settings.verdict_prompt.clone(),
            phase_actions: settings.phase_actions,
            trail: settings.memory.then(Trail::default),
            takes_notes: settings.takes_notes,
            notes: String::new(),
            attempt: Attempt::default(),
        }
    }

    pub(super) async fn act(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Action> {
        let action = self.choose(phase, situation, model).await?;
        match &action {
            Ok(stop @ Action::Stop { .. }) => {
                self.attempt.history.push(stop.to_string());
                self.attempt.has_stopped = true;
            }
            Ok(action) => {
                self.attempt.awaits_outcome = true;
                self.attempt.actions += 1;
                self.trail.iter_mut().for_each(|trail| trail.record(situation.page, action));
            }
            Err(_) => {}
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
            return Ok(Ok(action));
        }
        let question =
            if self.actor.manner == Manner::InSequence { prompts::ASK_SEQUENCE } else { prompts::ASK_ACTION };
        let turn = self.turn(phase, situation, &fill(model.text(question), &[("subtask", &phase.subtask)]), model);
        Ok(self.actor.choose(model, turn, situation.page).await?.map(|choice| {
            if self.takes_notes {
                take_notes(&choice.said, &mut self.notes);
            }
            if !choice.rest.is_empty() {
                self.attempt.sequence = Sequence::new(choice.rest, situation.page);
            }
            choice.first
        }))
    }

    pub(super) async fn report(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Report> {
        let (question, verdicts): (_, &[&str]) = match self.attempt.has_failed {
            true => (model.text(prompts::ASK_VERDICT_ON_FAILURE), &["revise", "request"]),
            false => (
                self.verdict_prompt.as_deref().unwrap_or(model.text(prompts::ASK_VERDICT)),
                &["move", "revise", "request"],
            ),
        };
        let mut question = question.to_owned();
        let mut fields = vec![("report", short_text(MAX_REPORT_CHARS)), ("verdict", one_of(verdicts))];
        if !phase.facts.is_empty() {
            question += &fill(model.text(prompts::ASK_FACTS), &[("facts", &json!(phase.facts).to_string())]);
            fields
                .push(("facts", object(phase.facts.iter().map(|name| (name.as_str(), short_text(MAX_REPORT_CHARS))))));
        }
        let system = self.actor.system_prompt(model, situation.page.notation.set);
        let prompt = Prompt {
            system,
            user: self.turn(phase, situation, &question, model),
            picture: prompts::picture(situation.page),
            schema: Some(object(fields)),
            ..Prompt::default()
        };
        Ok(schema::read(&model.ask(Role::Executor, prompt).await?))
    }

    /// Ends an attempt at the current phase, with a line to remember it by.
    pub(super) fn conclude(&mut self, note: String) {
        self.notes += &(note + "\n");
        self.attempt = Attempt::default();
    }

    pub(super) fn take_guidance(&mut self, guidance: &str) {
        self.notes += &format!("THE PLANNER KEEPS THE PLAN: {guidance}\n");
    }

    fn turn(&mut self, phase: &Phase, situation: &Situation<'_>, question: &str, model: &Caller<'_>) -> String {
        self.look(situation);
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
