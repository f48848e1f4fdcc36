//! Plays and scores one attempt at an episode.

use std::time::Instant;

use super::limits::{Limits, Spending};
use super::plan::Episode;
use super::record::{Outcome, Record, Trace, Turn};
use super::verified::Evidence;
use super::{Cause, Run};
use crate::agent::{Agent, Decision, Ending, Situation, StopReason, prompts};
use crate::browser::{Action, Browser, Observation, Session, Setting};
use crate::error::Fault;
use crate::model::{Caller, Role};
use crate::score::{Rules, Sources};
use crate::site::Lease;
use crate::task::expand;

pub(super) struct Attempt {
    pub(super) record: Record,
    pub(super) trace: Trace,
    pub(super) fault: Option<Fault>,
    pub(super) evidence: Option<Evidence>,
    spending: Spending,
}

/// What the loop works with.
struct Stage<'a> {
    session: &'a Session<'a>,
    lease: &'a Lease<'a>,
    limits: &'a Limits,
}

impl Attempt {
    pub(super) async fn at(episode: &Episode, run: &Run, browser: Result<&Browser, Fault>) -> Self {
        let record = Record::not_run(episode.id.clone());
        let mut attempt =
            Self { record, trace: Trace::default(), fault: None, evidence: None, spending: Spending::default() };
        if let Err(fault) = async { attempt.hold_sites(episode, run, browser?).await }.await {
            (attempt.record.stop_reason, attempt.record.outcome) =
                (StopReason::Error, Outcome::Error(fault.to_string()));
            attempt.fault = Some(fault);
        }
        let exchanges = attempt.trace.turns.iter().flat_map(|turn| &turn.exchanges);
        attempt.record.usage = exchanges.map(|exchange| exchange.reply.usage).sum();
        (attempt.record.steps, attempt.record.model_calls) = (attempt.spending.steps, attempt.spending.model_calls);
        attempt
    }

    async fn hold_sites(&mut self, episode: &Episode, run: &Run, browser: &Browser) -> Result<(), Fault> {
        let task = &run.plan.tasks[episode.task];
        let lease = run.plan.sites.lease(task, episode.tenant, &episode.booking, browser).await?;
        let started = Instant::now();
        let pages: Vec<String> = task.start_urls().map(|url| expand(url, &lease.addresses)).collect();
        let setting = Setting { is_recorded: task.is_verified(), ..lease.setting.clone() };
        let session = Session::open(browser, setting, &pages).await?;
        let stage = Stage { session: &session, lease: &lease, limits: &run.plan.config.limits };
        let outcome = self.play_and_score(episode, run, &stage).await;
        self.record.seconds = (started.elapsed().as_secs_f64() * 1000.0).round() / 1000.0;
        self.record.exposed = lease.is_exposed();
        // A link can change a site too, so a writer counts once it has done anything.
        if !self.record.submissions.is_empty() || (task.writes() && self.spending.actions > 0) {
            lease.note_change(outcome.is_err());
        }
        outcome
    }

    async fn play_and_score(&mut self, episode: &Episode, run: &Run, stage: &Stage<'_>) -> Result<(), Fault> {
        let (task, checks) = (&run.plan.tasks[episode.task], &run.plan.checks[episode.task]);
        let (aliases, addresses) = (stage.session.aliases(), &stage.lease.addresses);
        let caller = |models| Caller::new(models, &run.replies, task.task_id, episode.id.trial);
        self.trace.objective = aliases.hide(&expand(&task.intent, addresses));
        if task.is_verified() {
            self.trace.objective += &format!(" {}", prompts::VERIFIED_ANSWER.trim_end());
        }
        let variant = &run.plan.agents[episode.agent];
        let mut agent = variant.agent(task, &self.trace.objective, stage.limits, &run.folder.replies()).await?;
        let mut models = caller(run.models.cast(variant.models(&run.plan.config.model)));
        let ending = self.play(agent.as_mut(), &mut models, stage).await;
        self.record.submissions = stage.session.submissions();
        Ending { reason: self.record.stop_reason, answer: self.record.answer } = ending?;
        self.record.cause = Some(Cause::of(&self.record, &self.trace));
        self.evidence = Evidence::gather(&self.record, stage.session, &run.plan.sites).await;

        let sites = &run.plan.sites;
        let shop_admin = (sites.shop_admin.0.as_str(), sites.shop_admin.1.as_str());
        let sources = Sources { session: stage.session, addresses, http: &sites.http, shop_admin };
        let capture = self.trace.capture.insert(checks.capture(&self.record.answer, &sources).await?);
        let mut judge = caller(run.judge.iter().map(|judge| (Role::Judge, judge)).collect());
        let consulted = checks.consult(capture, &mut judge, |text| aliases.hide(text)).await;
        self.trace.judge = judge.take_exchanges();
        consulted?;
        let [reference, strict] = [Rules::Reference, Rules::Strict].map(|rules| checks.verdict(capture, rules));
        self.record.outcome = Outcome::Scored { reference, strict };
        Ok(())
    }

    /// The loop that every agent shares. An agent's mistakes become feedback; only faults use `?`.
    async fn play(
        &mut self,
        agent: &mut dyn Agent,
        model: &mut Caller<'_>,
        stage: &Stage<'_>,
    ) -> Result<Ending, Fault> {
        let mut page = stage.session.observe().await?;
        let (mut previous, mut previous_failed): (Option<String>, bool) = (None, false);
        loop {
            if let Some(reason) = self.spending.limit_reached(stage.limits) {
                return Ok(Ending::without_answer(reason));
            }
            let situation = Situation {
                objective: &self.trace.objective,
                page: &page,
                previous: previous.as_deref(),
                previous_failed,
            };
            let decision = agent.step(&situation, model).await;
            let (url, observation, exchanges) = (page.url.clone(), page.text.clone(), model.take_exchanges());
            self.spending.model_calls += exchanges.len() as u32;
            let turn = self.trace.turns.push_mut(Turn {
                url,
                observation,
                exchanges,
                events: agent.take_events(),
                ..Turn::default()
            });
            match decision? {
                Decision::End(ending) => return Ok(ending),
                Decision::Think => self.spending.think(),
                Decision::Unreadable(problem) => {
                    self.spending.garble();
                    previous = Some(format!("None, as your reply could not be read. {problem}"));
                    turn.problem = Some(problem);
                }
                Decision::Refused(action, reason) => {
                    self.spending.act(&action, &page);
                    previous = Some(turn.note(action, &page, Some(reason)));
                }
                Decision::Act(action) => {
                    self.spending.act(&action, &page);
                    let problem = stage.session.perform(turn.action.insert(action.clone()), &page).await?;
                    previous = Some(turn.note(action, &page, problem));
                    if !stage.session.submissions().is_empty() {
                        stage.lease.note_change(false);
                    }
                    page = stage.session.observe().await?;
                }
            }
            previous_failed = turn.problem.is_some();
        }
    }
}

impl Turn {
    /// Notes an action and what came of it. Returns the same for the agent.
    fn note(&mut self, action: Action, page: &Observation, problem: Option<String>) -> String {
        let failure = problem.as_ref().map(|problem| format!(" failed. {problem}")).unwrap_or_default();
        let restated = page.describe(&action) + &failure;
        (self.element, self.problem) = (page.target_of(&action).map(ToString::to_string), problem);
        self.action = Some(action);
        restated
    }
}
