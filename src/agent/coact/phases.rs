//! CoAct's own plan: a list of phases, each done when the executor says so.

use std::collections::VecDeque;

use coact_base::error::Fault;
use coact_browser::Observation;
use coact_model::Caller;
use serde_json::Value;

use super::agenda::{Agenda, Team};
use super::planner::{Collation, MAX_SENTENCE_CHARS, Questions};
use super::report::Report;
use crate::agent::contract::Situation;
use crate::agent::event::Proposed;
use crate::agent::phase::{Phase, Verdict};
use crate::agent::prompts;
use crate::agent::schema::{list, object, short_text};

pub(super) struct Phases {
    /// The current one first.
    left: VecDeque<Phase>,
    done: usize,
    as_published: bool,
}

impl Phases {
    pub(super) fn new(as_published: bool) -> Self {
        Self { left: VecDeque::new(), done: 0, as_published }
    }
}

impl Agenda for Phases {
    type Item = Phase;

    fn questions(&self) -> Questions {
        let (plan, review) = match self.as_published {
            true => (prompts::ASK_WHOLE_PLAN, prompts::ASK_DECISION),
            false => (prompts::ASK_PLAN, prompts::ASK_REVIEW),
        };
        Questions { plan, review, review_holds_plan: !self.as_published, review_holds_answer: !self.as_published }
    }

    fn field(&self, at_least: usize, at_most: usize) -> (&'static str, Value) {
        let phase = object(["subtask", "expected_state"].map(|field| (field, short_text(MAX_SENTENCE_CHARS))));
        ("phases", list(phase, at_least, at_most))
    }

    fn adopt(&mut self, mut phases: Vec<Phase>, team: &mut Team) -> Result<Proposed, String> {
        team.planner.note("YOUR PLAN:");
        for (phase, number) in phases.iter_mut().zip(self.done + 1..) {
            phase.label = number.to_string();
            team.planner.note(format!("{number}. {} (expected: {})", phase.subtask, phase.expected_state));
        }
        self.left = phases.clone().into();
        Ok(Proposed::Phases(phases))
    }

    fn current(&mut self) -> Option<&Phase> {
        self.left.front()
    }

    fn hear(&mut self, report: &Report, _: &Observation, team: &mut Team) -> bool {
        let line = report.line(&(self.done + 1).to_string());
        team.planner.note(&line);
        team.executor.conclude(format!("YOUR {line}"));
        let is_done = self.left.pop_front_if(|_| report.verdict == Verdict::Move).is_some();
        self.done += usize::from(is_done);
        is_done
    }

    fn collation(
        &self,
        preface: &str,
        team: &Team,
        situation: &Situation<'_>,
        model: &Caller<'_>,
    ) -> Result<Collation, Fault> {
        let question = if self.as_published { prompts::ASK_SUMMARY } else { prompts::ASK_COLLATE };
        Ok(Collation {
            turn: team.planner.turn(&(preface.to_owned() + model.text(question)), situation, model)?,
            sums_up: self.as_published,
        })
    }
}
