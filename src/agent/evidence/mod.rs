//! CoAct on the plan graph: a step is done when the page shows it, not when the executor says so.

mod page;
mod proposal;
mod work;

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_browser::{Action, Observation};
use coact_model::{Caller, Prompt, fill};
use proposal::Proposal;
use serde_json::{Value, json};
use work::Work;

use super::coact::Turn;
use super::executor::{Executor, Phase, Report, Verdict};
use super::planning::{Dialogue, Review};
use super::{Agent, Asked, CoActSettings, Decision, Ending, NOT_CARRIED_OUT, Situation, StopReason, prompts};
use crate::plan::{Attempt, HaltCause};

pub(crate) struct EvidenceCoAct {
    settings: CoActSettings,
    planner: Dialogue,
    executor: Executor,
    /// Nothing before the first valid plan.
    work: Option<Work>,
    current: Option<(Attempt, Phase)>,
    turn: Turn,
    exchanges: u32,
    events: Vec<Value>,
}

impl EvidenceCoAct {
    pub(crate) fn new(settings: CoActSettings) -> Self {
        let (planner, executor) = (Dialogue::new(&settings.planner, &settings.briefing), Executor::new(&settings));
        Self {
            settings,
            planner,
            executor,
            work: None,
            current: None,
            turn: Turn::Plan,
            exchanges: 0,
            events: Vec::new(),
        }
    }

    /// Brings the plan up to date with the page, and finds the step to work on. Says so if work must stop.
    fn take_stock(&mut self, page: &Observation) -> Option<StopReason> {
        let work = self.work.as_mut()?;
        if let Some(change) = work.notice_changes(page) {
            self.planner.note(format!("CHANGED: {change}"));
            // Its old notes hold the old value.
            self.executor.notes = work.evidence();
            if self.current.take_if(|(attempt, _)| !work.plan.is_current(attempt)).is_some() {
                self.executor.conclude(format!("CHANGED: {change}"));
            }
        }
        if let Some(halt) = work.plan.halt().filter(|_| !matches!(self.turn, Turn::Collate(_))) {
            let reason = if halt.cause == HaltCause::MissingEvidence {
                StopReason::MissingEvidence
            } else {
                StopReason::BudgetSpent
            };
            self.record(json!({ "event": "halt", "halt": halt }));
            return Some(reason);
        }
        if self.current.is_none() && matches!(self.turn, Turn::Act | Turn::Report) {
            let next = work.plan.ready().next().map(|step| step.id.clone());
            let attempt = next.and_then(|id| work.plan.begin(&id).ok());
            let phase = attempt.as_ref().and_then(|attempt| work.proposal(attempt)).map(Proposal::phase);
            self.current = attempt.zip(phase);
            self.turn = Turn::Act;
        }
        None
    }

    async fn take_turn(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let steps_field = |at_least| proposal::schema(at_least, self.settings.max_phases);
        Ok(match (self.turn, &self.current) {
            (Turn::Plan, _) => {
                let steps = self.planner.plan(model.text(prompts::ASK_STEPS), steps_field(1), situation, model).await?;
                steps.and_then(|steps| self.adopt(steps))
            }
            (Turn::Act, Some((_, phase))) => {
                self.executor.act(phase, situation, model).await?.map(|action| self.act(action))
            }
            (Turn::Report, Some((_, phase))) => {
                self.executor.report(phase, situation, model).await?.map(|report| self.hear(&report, situation.page))
            }
            (Turn::Review, _) => {
                let review = self
                    .planner
                    .review(model.text(prompts::ASK_STEPS_REVIEW), Some(steps_field(0)), situation, model)
                    .await?;
                review.and_then(|review| self.follow(review))
            }
            (Turn::Collate(reason), _) => self.collate(reason, situation, model).await?,
            (Turn::Act | Turn::Report, None) => self.collate(StopReason::Answered, situation, model).await?,
        })
    }

    /// The planner sees no page and no report here, so nothing stale or unchecked can reach the answer.
    async fn collate(
        &mut self,
        reason: StopReason,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Decision> {
        let evidence = self.work.as_ref().map(Work::evidence).unwrap_or_default() + &situation.problem();
        let turn =
            fill(model.text(prompts::COLLATE_EVIDENCE), &[("objective", situation.objective), ("evidence", &evidence)]);
        Ok(self.planner.collate(Prompt { user: turn, ..Prompt::default() }, false, model).await?.map(|answer| {
            self.record(json!({ "event": "collate", "answer": answer }));
            Decision::End(Ending { reason, answer })
        }))
    }

    fn adopt(&mut self, steps: Vec<Proposal>) -> Result<Decision, String> {
        self.settings.check_length(steps.len())?;
        let (listed, CoActSettings { attempts, max_phases, .. }) = (json!(steps), &self.settings);
        match &mut self.work {
            Some(work) => work.replan(steps, *attempts),
            None => Work::new(steps, *attempts, *max_phases).map(|work| self.work = Some(work)),
        }
        .map_err(|reason| format!("The plan {listed} is invalid: {reason}."))?;
        self.planner.note(format!("YOUR PLAN: {listed}"));
        self.executor.notes = self.work.as_ref().map(Work::evidence).unwrap_or_default();
        self.record(json!({ "event": "plan", "steps": listed }));
        self.turn = Turn::Act;
        Ok(Decision::Think)
    }

    fn act(&mut self, action: Action) -> Decision {
        if self.executor.must_report() {
            self.turn = Turn::Report;
        }
        let allowed = self
            .work
            .as_mut()
            .zip(self.current.as_ref())
            .map(|(work, (attempt, _))| work.plan.authorise(attempt, proposal::planned_kind(action.kind())));
        match allowed {
            Some(Err(refusal)) => Decision::Refused(action, format!("{NOT_CARRIED_OUT}: {refusal}.")),
            _ if matches!(action, Action::Stop { .. }) => Decision::Think,
            _ => Decision::Act(action),
        }
    }

    fn hear(&mut self, report: &Report, page: &Observation) -> Decision {
        self.record(report.event());
        let Some((work, (attempt, _))) = self.work.as_mut().zip(self.current.take()) else { return Decision::Think };
        let line = report.line(attempt.step());
        let (line, is_accepted) = match report.verdict {
            Verdict::Move => match work.complete(&attempt, &report.facts, page) {
                Ok(()) => (format!("PHASE {} IS DONE.", attempt.step()), true),
                Err(refusal) => (format!("{line} NOT ACCEPTED: {refusal}."), false),
            },
            _ => {
                _ = work.plan.abandon(&attempt, &report.report);
                (line, false)
            }
        };
        if is_accepted {
            self.executor.notes = work.evidence();
        }
        self.planner.note(&line);
        self.executor.conclude(line);
        self.exchanges += u32::from(!is_accepted);
        self.turn = match report.verdict {
            _ if self.settings.is_past_cap(self.exchanges) => Turn::Collate(StopReason::ForcedStop),
            Verdict::Request => Turn::Review,
            _ => Turn::Act,
        };
        Decision::Think
    }

    fn follow(&mut self, review: Review<Proposal>) -> Result<Decision, String> {
        self.record(review.event());
        match review {
            Review::Revise(steps) => self.adopt(steps),
            Review::Overrule { guidance } => {
                self.executor.take_guidance(&guidance);
                self.turn = Turn::Act;
                Ok(Decision::Think)
            }
        }
    }

    /// Adds an event after what the plan has recorded so far.
    fn record(&mut self, event: Value) {
        self.events = self.take_events();
        self.events.push(event);
    }
}

#[async_trait]
impl Agent for EvidenceCoAct {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Result<Decision, Fault> {
        if let Some(reason) = self.take_stock(situation.page) {
            return Ok(Decision::End(Ending::without_answer(reason)));
        }
        Ok(self.take_turn(situation, model).await?.unwrap_or_else(Decision::Unreadable))
    }

    fn take_events(&mut self) -> Vec<Value> {
        let audited = self.work.as_mut().map(Work::take_events).unwrap_or_default();
        std::mem::take(&mut self.events).into_iter().chain(audited).collect()
    }
}
