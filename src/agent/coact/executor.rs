//! The local executor. Its conversation is its own reports, the planner's guidance, and this attempt's actions.

use serde::{Deserialize, Serialize};

use super::planner::Phase;
use crate::agent::schema::{self, object, one_of, short_text};
use crate::agent::{Situation, acting, prompts};
use crate::browser::Action;
use crate::error::Fault;
use crate::model::{Caller, Prompt};

const MAX_REPORT_CHARS: usize = 600;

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
}

#[derive(Default)]
pub(super) struct Executor {
    phases_done: usize,
    notes: String,
    /// This attempt's actions, each with what came of it once that is known.
    history: Vec<String>,
    awaits_outcome: bool,
    actions_taken: u32,
}

impl Executor {
    pub(super) async fn act(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Result<Result<Action, String>, Fault> {
        let turn = self.turn(phase, situation, "");
        let action = acting::choose(model, "executor", prompts::EXECUTOR, turn, situation.page).await?;
        match &action {
            Ok(stop @ Action::Stop { .. }) => self.history.push(stop.to_string()),
            Ok(_) => (self.awaits_outcome, self.actions_taken) = (true, self.actions_taken + 1),
            Err(_) => {}
        }
        Ok(action)
    }

    pub(super) async fn report(
        &mut self,
        phase: &Phase,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Result<Result<Report, String>, Fault> {
        let prompt = Prompt {
            system: acting::system_prompt(prompts::EXECUTOR, model.format()),
            user: self.turn(phase, situation, prompts::ASK_VERDICT),
            schema: Some(object([
                ("report", short_text(MAX_REPORT_CHARS)),
                ("verdict", one_of(["move", "revise", "request"])),
            ])),
        };
        Ok(schema::read(&model.ask("executor", prompt).await?))
    }

    /// Ends an attempt at the current phase.
    pub(super) fn conclude(&mut self, report: &Report) {
        self.notes +=
            &format!("YOUR REPORT ON PHASE {} ({}): {}\n", self.phase_number(), report.verdict, report.report);
        self.phases_done += usize::from(report.verdict == Verdict::Move);
        self.history.clear();
        self.actions_taken = 0;
    }

    pub(super) fn take_guidance(&mut self, guidance: &str) {
        self.notes += &format!("THE PLANNER KEEPS THE PLAN: {guidance}\n");
    }

    pub(super) fn phase_number(&self) -> usize {
        self.phases_done + 1
    }

    pub(super) fn actions_taken(&self) -> u32 {
        self.actions_taken
    }

    fn turn(&mut self, phase: &Phase, situation: &Situation<'_>, question: &str) -> String {
        if std::mem::take(&mut self.awaits_outcome) {
            self.history.extend(situation.previous.map(str::to_owned));
        }
        let mut actions: Vec<&str> = self.history.iter().map(String::as_str).collect();
        // An unreadable reply is no action, but the executor must hear of it.
        actions
            .extend(situation.previous.filter(|problem| situation.previous_failed && actions.last() != Some(problem)));
        let previous = actions.pop().unwrap_or("None");
        let history: String = actions.iter().map(|action| format!("EARLIER ACTION: {action}\n")).collect();
        let slots = [
            ("notes", self.notes.as_str()),
            ("number", &self.phase_number().to_string()),
            ("subtask", &phase.subtask),
            ("expected_state", &phase.expected_state),
            ("history", &history),
            ("previous", previous),
            ("question", question),
        ];
        prompts::turn(prompts::EXECUTOR_TURN, situation, &slots)
    }
}
