//! Who speaks next: plan, work, review and collate, with the forced stop.

use async_trait::async_trait;
use coact_browser::Action;
use coact_env::{Ending, StopReason};
use coact_model::Caller;

use super::agenda::{Agenda, Team};
use crate::agent::contract::{Agent, Asked, Decision, NOT_CARRIED_OUT, Setback, Situation};
use crate::agent::event::{Event, Reviewed};
use crate::agent::phase::Verdict;

pub(super) struct CoAct<A> {
    agenda: A,
    team: Team,
    turn: Turn,
    /// The reports so far that have not ended their phase.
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
        if !(1..=most).contains(&items.len()) {
            return Err(Setback::Unreadable(format!("A plan needs from 1 to {most} phases.")));
        }
        let proposed = self.agenda.adopt(items, &mut self.team).map_err(Setback::Unreadable)?;
        self.record(Event::Plan(proposed));
        self.pass_to(Turn::Work)
    }

    async fn work(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let (Some(phase), executor) = (self.agenda.current(), &mut self.team.executor) else {
            return self.collate(StopReason::Answered, situation, model).await;
        };
        executor.look(situation);
        if !executor.must_report() {
            let action = executor.act(phase, situation, model).await?;
            return Ok(match self.agenda.authorise(&action) {
                Err(refusal) => Decision::Refused(action, format!("{NOT_CARRIED_OUT}: {refusal}.")),
                // It ends only the phase.
                Ok(()) if matches!(action, Action::Stop { .. }) => Decision::Think,
                Ok(()) => Decision::Act(action),
            });
        }
        let report = executor.report(phase, situation, model).await?;
        self.record(Event::Verdict { verdict: report.verdict, report: report.report.clone() });
        self.exchanges += u32::from(!self.agenda.hear(&report, situation.page, &mut self.team));
        if self.max_exchanges.is_some_and(|cap| self.exchanges > cap) {
            self.record(Event::ForcedStop);
            return self.pass_to(Turn::Collate(StopReason::ForcedStop));
        }
        self.pass_to(if report.verdict == Verdict::Request { Turn::Review } else { Turn::Work })
    }

    async fn review(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        let questions = self.agenda.questions();
        let field = questions.review_holds_plan.then(|| self.agenda.field(0, self.team.max_phases));
        let (reviewed, items) = self.team.planner.review(questions.review, field, situation, model).await?;
        self.record(Event::Review(reviewed.clone()));
        match reviewed {
            Reviewed::Revise if questions.review_holds_plan => self.adopt(items),
            Reviewed::Revise => self.pass_to(Turn::Plan),
            Reviewed::Overrule { guidance } => {
                self.team.executor.take_guidance(&guidance);
                self.pass_to(Turn::Work)
            }
        }
    }

    async fn collate(
        &mut self,
        reason: StopReason,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Asked<Decision> {
        let collation = self.agenda.collation(&self.team, situation, model)?;
        let answer = self.team.planner.collate(collation, model).await?;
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
