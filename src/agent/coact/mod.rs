//! CoAct: a global planner splits the task into phases, and a local executor carries them out.

mod executor;
mod planner;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Agent, Decision, Ending, Situation, StopReason};
use crate::browser::Action;
use crate::error::Fault;
use crate::model::Caller;
use executor::{Executor, Report, Verdict};
use planner::{Phase, Planner, Review};

#[derive(Debug, Clone, Copy)]
pub(crate) struct CoActLimits {
    pub(crate) max_phases: usize,
    /// The actions after which the executor must give a verdict.
    pub(crate) phase_actions: u32,
    /// For the forced stop: how many reports other than *move* the planner answers.
    pub(crate) max_exchanges: Option<u32>,
}

pub(crate) struct CoAct {
    limits: CoActLimits,
    planner: Planner,
    executor: Executor,
    /// The current phase first.
    phases: Vec<Phase>,
    turn: Turn,
    exchanges: u32,
    events: Vec<Value>,
}

/// Who speaks next, and about what.
#[derive(Clone, Copy)]
enum Turn {
    Plan,
    Act,
    Report,
    Review,
    Collate(StopReason),
}

/// A turn's decision, unless the reply could not be read.
type Outcome = Result<Result<Decision, String>, Fault>;

impl CoAct {
    pub(crate) fn new(limits: CoActLimits) -> Self {
        let (planner, executor) = (Planner::new(limits.max_phases), Executor::default());
        Self { limits, planner, executor, phases: Vec::new(), turn: Turn::Plan, exchanges: 0, events: Vec::new() }
    }

    async fn take_turn(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Outcome {
        Ok(match (self.turn, self.phases.first()) {
            (Turn::Plan, _) => self.planner.plan(situation, model).await?.map(|phases| self.adopt(phases)),
            (Turn::Act, Some(phase)) => {
                self.executor.act(phase, situation, model).await?.map(|action| self.act(action))
            }
            (Turn::Report, Some(phase)) => self.executor.report(phase, situation, model).await?.map(|r| self.hear(&r)),
            (Turn::Review, _) => self.planner.review(situation, model).await?.map(|review| self.follow(review)),
            (Turn::Collate(reason), _) => self.collate(reason, situation, model).await?,
            (Turn::Act | Turn::Report, None) => self.collate(StopReason::Answered, situation, model).await?,
        })
    }

    async fn collate(&mut self, reason: StopReason, situation: &Situation<'_>, model: &mut Caller<'_>) -> Outcome {
        Ok(self.planner.collate(situation, model).await?.map(|answer| {
            self.events.push(json!({ "event": "collate", "answer": answer }));
            Decision::End(Ending { reason, answer })
        }))
    }

    fn adopt(&mut self, phases: Vec<Phase>) -> Decision {
        self.events.push(json!({ "event": "plan", "phases": phases }));
        self.phases = phases;
        self.pass_to(Turn::Act)
    }

    fn act(&mut self, action: Action) -> Decision {
        if matches!(action, Action::Stop { .. }) {
            return self.pass_to(Turn::Report);
        }
        if self.executor.actions_taken() >= self.limits.phase_actions {
            self.turn = Turn::Report;
        }
        Decision::Act(action)
    }

    fn hear(&mut self, report: &Report) -> Decision {
        self.events.push(json!({ "event": "verdict", "verdict": report.verdict, "report": report.report }));
        self.planner.read(self.executor.phase_number(), report);
        self.executor.conclude(report);
        if report.verdict != Verdict::Move {
            self.exchanges += 1;
        }
        match report.verdict {
            Verdict::Move => {
                self.phases.remove(0);
                self.pass_to(Turn::Act)
            }
            _ if self.limits.max_exchanges.is_some_and(|cap| self.exchanges > cap) => {
                self.events.push(json!({ "event": "forced_stop" }));
                self.pass_to(Turn::Collate(StopReason::ForcedStop))
            }
            Verdict::Revise => self.pass_to(Turn::Act),
            Verdict::Request => self.pass_to(Turn::Review),
        }
    }

    fn follow(&mut self, review: Review) -> Decision {
        match review {
            Review::Revise { phases } => {
                self.events.push(json!({ "event": "review", "decision": "revise" }));
                self.adopt(phases)
            }
            Review::Overrule { guidance } => {
                self.events.push(json!({ "event": "review", "decision": "overrule", "guidance": guidance }));
                self.executor.take_guidance(&guidance);
                self.pass_to(Turn::Act)
            }
        }
    }

    fn pass_to(&mut self, turn: Turn) -> Decision {
        self.turn = turn;
        Decision::Think
    }
}

#[async_trait]
impl Agent for CoAct {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Result<Decision, Fault> {
        Ok(self.take_turn(situation, model).await?.unwrap_or_else(Decision::Unreadable))
    }

    fn take_events(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.events)
    }
}
