//! A plan on the plan graph: a step is done when the page shows it, not when the executor says so.

mod check;
mod phrase;
mod proposal;
mod sighting;
mod work;

use coact_base::error::Fault;
use coact_browser::{Action, Observation};
use coact_env::StopReason;
use coact_model::{Caller, Prompt};
use serde_json::{Value, json};
use work::Work;

use super::agenda::{Agenda, Team};
use super::planner::{Collation, Questions, complaint};
use super::report::Report;
use crate::agent::contract::Situation;
use crate::agent::event::{Event, Proposed};
use crate::agent::phase::{Phase, Proposal, Verdict};
use crate::agent::prompts;
use crate::plan::{Attempt, HaltCause};

pub(super) struct WithEvidence {
    /// For each step.
    attempts: u32,
    /// Nothing before the first valid plan.
    work: Option<Work>,
    current: Option<(Attempt, Phase)>,
}

impl WithEvidence {
    pub(super) fn new(attempts: u32) -> Self {
        Self { attempts, work: None, current: None }
    }

    fn evidence(&self) -> String {
        self.work.as_ref().map(Work::evidence).unwrap_or_default()
    }
}

impl Agenda for WithEvidence {
    type Item = Proposal;

    fn questions(&self) -> Questions {
        Questions {
            plan: prompts::ASK_STEPS,
            review: prompts::ASK_STEPS_REVIEW,
            review_holds_plan: true,
            review_holds_answer: false,
        }
    }

    fn field(&self, at_least: usize, at_most: usize) -> (&'static str, Value) {
        proposal::schema(at_least, at_most)
    }

    fn adopt(&mut self, steps: Vec<Proposal>, team: &mut Team) -> Result<Proposed, String> {
        let listed = json!(steps);
        match &mut self.work {
            Some(work) => work.replan(steps.clone(), self.attempts),
            None => Work::new(steps.clone(), self.attempts, team.max_phases).map(|work| self.work = Some(work)),
        }
        .map_err(|reason| format!("The plan {listed} is invalid: {reason}."))?;
        team.planner.note(format!("YOUR PLAN: {listed}"));
        team.executor.notes = self.evidence();
        Ok(Proposed::Steps(steps))
    }

    fn take_stock(&mut self, page: &Observation, team: &mut Team) {
        let Some(work) = &mut self.work else { return };
        work.see(page);
        let Some(change) = work.notice_changes(page) else { return };
        team.planner.note(format!("CHANGED: {change}"));
        // Its old notes hold the old value.
        team.executor.notes = work.evidence();
        if self.current.take_if(|(attempt, _)| !work.plan.is_current(attempt)).is_some() {
            team.executor.leave_phase();
        }
        team.executor.notes += &format!("CHANGED: {change}\n");
    }

    fn halt(&self) -> Option<(StopReason, Event)> {
        let halt = self.work.as_ref()?.plan.halt()?;
        let lacks_evidence = halt.cause == HaltCause::MissingEvidence;
        Some((if lacks_evidence { StopReason::MissingEvidence } else { StopReason::BudgetSpent }, Event::Halt { halt }))
    }

    fn current(&mut self) -> Option<&Phase> {
        let work = self.work.as_mut()?;
        if self.current.is_none() {
            let next = work.plan.ready().next()?.id.clone();
            let attempt = work.plan.begin(&next).ok()?;
            self.current = work.proposal(&attempt).map(|proposal| (attempt, proposal.phase()));
        }
        self.current.as_ref().map(|(_, phase)| phase)
    }

    fn authorise(&mut self, action: &Action) -> Result<(), String> {
        let Some((work, (attempt, _))) = self.work.as_mut().zip(self.current.as_ref()) else { return Ok(()) };
        work.authorise(attempt, proposal::planned_kind(action.kind())).map_err(|refusal| refusal.to_string())
    }

    fn hear(&mut self, report: &Report, page: &Observation, team: &mut Team) -> bool {
        let Some((work, (attempt, _))) = self.work.as_mut().zip(self.current.clone()) else { return false };
        let line = report.line(attempt.step());
        let (line, is_accepted) = match report.verdict {
            Verdict::Move => match work.complete(&attempt, &report.facts, page) {
                Ok(()) => (format!("PHASE {} IS DONE.", attempt.step()), true),
                Err(refusal) => (format!("{line} NOT ACCEPTED: {refusal}."), false),
            },
            Verdict::Continue => (line, false),
            Verdict::Revise | Verdict::Request => {
                _ = work.plan.abandon(&attempt, &report.report);
                (line, false)
            }
        };
        self.current.take_if(|_| report.verdict != Verdict::Continue);
        if is_accepted {
            team.executor.notes = work.evidence();
        }
        team.planner.note(&line);
        team.executor.conclude(line);
        is_accepted
    }

    /// The planner sees no page and no report here, so nothing stale or unchecked can reach the answer.
    fn collation(
        &self,
        preface: &str,
        _: &Team,
        situation: &Situation<'_>,
        model: &Caller<'_>,
    ) -> Result<Collation, Fault> {
        let evidence = self.evidence() + &complaint(situation) + preface;
        let user =
            model.fill(prompts::COLLATE_EVIDENCE, &[("objective", situation.objective), ("evidence", &evidence)])?;
        Ok(Collation { turn: Prompt { user, ..Prompt::default() }, sums_up: false })
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.work.iter_mut().flat_map(Work::take_audit).map(Event::Audit).collect()
    }
}
