//! Who speaks next: plan, work, review and collate, with the forced stop.

use async_trait::async_trait;
use coact_browser::Action;
use coact_env::{Ending, StopReason};
use coact_model::Caller;

use super::agenda::{Agenda, Team};
use super::planner::Ruling;
use super::report::Report;
use crate::agent::contract::{Agent, Asked, Decision, NOT_CARRIED_OUT, Setback, Situation};
use crate::agent::event::{Event, Reviewed};
use crate::agent::phase::Verdict;
use crate::agent::prompts;

pub(super) struct CoAct<A> {
    agenda: A,
    team: Team,
    turn: Turn,
    /// The reports so far that a phase has failed.
    exchanges: u32,
    max_exchanges: Option<u32>,
    events: Vec<Event>,
}

#[derive(Clone, Copy)]
enum Turn {
    Plan,
    Work,
    Review,
    Collate(StopReason),
}

#[async_trait]
impl<A: Agenda> Agent for CoAct<A> {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        self.agenda.take_stock(situation.page, &mut self.team);
        match (self.turn, self.agenda.halt()) {
            (Turn::Collate(reason), _) => self.collate(reason, situation, model).await,
            (_, Some((reason, event))) => {
                self.record(event);
                Ok(Decision::End(Ending::without_answer(reason)))
            }
            (Turn::Plan, _) => self.plan(situation, model).await,
            (Turn::Work, _) => self.work(situation, model).await,
            (Turn::Review, _) => self.review(situation, model).await,
        }
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).chain(self.agenda.take_events()).collect()
    }
}

impl<A: Agenda> CoAct<A> {
    pub(super) fn new(agenda: A, team: Team, max_exchanges: Option<u32>) -> Self {
        Self { agenda, team, turn: Turn::Plan, exchanges: 0, max_exchanges, events: Vec::new() }
    }

    async fn plan(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let (question, field) = (self.agenda.questions().plan, self.agenda.field(1, self.team.max_phases));
        let items = self.team.planner.plan(question, field, situation, model).await?;
        self.adopt(items)
    }

    fn adopt(&mut self, items: Vec<A::Item>) -> Asked<Decision> {
        let most = self.team.max_phases;
        if items.len() > most {
            return Err(Setback::Unreadable(format!("A plan has at most {most} phases.")));
        }
        // Nothing is left to do, or nothing can be done.
        if items.is_empty() {
            return self.pass_to(Turn::Collate(StopReason::Answered));
        }
        let proposed = self.agenda.adopt(items, &mut self.team).map_err(Setback::Unreadable)?;
        self.team.executor.leave_phase();
        self.record(Event::Plan(proposed));
        self.pass_to(Turn::Work)
    }

    async fn work(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let (Some(phase), executor) = (self.agenda.current(), &mut self.team.executor) else {
            return self.collate(StopReason::Answered, situation, model).await;
        };
        executor.look(situation);
        let report = match executor.must_report() {
            true => Some(executor.report(phase, situation, model).await?),
            false => match executor.act(phase, situation, model).await? {
                // It ends only the phase.
                Action::Stop { answer } => Report::in_stop(&answer, phase).filter(|_| executor.reports_in_stop()),
                action => {
                    return Ok(match self.agenda.authorise(&action) {
                        Ok(()) => Decision::Act(action),
                        Err(refusal) => Decision::Refused(action, format!("{NOT_CARRIED_OUT}: {refusal}.")),
                    });
                }
            },
        };
        report.map_or(Ok(Decision::Think), |report| self.hear(&report, situation))
    }

    fn hear(&mut self, report: &Report, situation: &Situation<'_>) -> Asked<Decision> {
        self.record(Event::Verdict { verdict: report.verdict, report: report.report.clone() });
        if self.agenda.hear(report, situation.page, &mut self.team) {
            self.team.executor.leave_phase();
        } else if report.verdict != Verdict::Continue {
            self.exchanges += 1;
        }
        if self.max_exchanges.is_some_and(|cap| self.exchanges > cap) {
            self.record(Event::ForcedStop);
            return self.pass_to(Turn::Collate(StopReason::ForcedStop));
        }
        self.pass_to(if report.verdict == Verdict::Request { Turn::Review } else { Turn::Work })
    }

    async fn review(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let (questions, field) = (self.agenda.questions(), self.agenda.field(0, self.team.max_phases));
        match self.team.planner.review(&questions, field, situation, model).await? {
            Ruling::Revise { phases, guidance } => {
                self.record(Event::Review(Reviewed::Revise));
                self.team.planner.note(format!("YOU AGREED TO A NEW PLAN. {guidance}").trim_end());
                match phases.filter(|_| questions.review_holds_plan) {
                    Some(items) => self.adopt(items),
                    None => self.pass_to(Turn::Plan),
                }
            }
            Ruling::Overrule { guidance } => {
                self.team.planner.note(format!("YOU OVERRULED THE REQUEST: {guidance}"));
                self.team.executor.take_guidance(&guidance);
                self.record(Event::Review(Reviewed::Overrule { guidance }));
                self.pass_to(Turn::Work)
            }
            Ruling::Answer(answer) => {
                self.team.planner.note("YOU ENDED THE WORK.");
                self.record(Event::Review(Reviewed::Answer));
                match answer.filter(|_| questions.review_holds_answer) {
                    Some(answer) => self.end(StopReason::Answered, answer),
                    None => self.pass_to(Turn::Collate(StopReason::Answered)),
                }
            }
        }
    }

    async fn collate(
        &mut self,
        reason: StopReason,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Decision> {
        let preface = if reason == StopReason::ForcedStop { model.text(prompts::ASK_BEST_ANSWER) } else { "" };
        let collation = self.agenda.collation(preface, &self.team, situation, model)?;
        let answer = self.team.planner.collate(collation, model).await?;
        self.end(reason, answer)
    }

    fn end(&mut self, reason: StopReason, answer: String) -> Asked<Decision> {
        self.record(Event::Collate { answer: answer.clone() });
        Ok(Decision::End(Ending { reason, answer }))
    }

    fn pass_to(&mut self, turn: Turn) -> Asked<Decision> {
        self.turn = turn;
        Ok(Decision::Think)
    }

    /// After what the plan has recorded so far.
    fn record(&mut self, event: Event) {
        self.events.extend(self.agenda.take_events().into_iter().chain([event]));
    }
}
