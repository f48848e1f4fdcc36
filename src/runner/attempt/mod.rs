//! One attempt at an episode: the loop that every agent shares, and the record that it leaves.

mod handover;
mod pages;

use std::collections::HashMap;

use coact_base::error::{Error, Fault};
use coact_base::files;
use coact_browser::Observation;
use coact_env::benchmark::EvaluatorInput;
use coact_env::{Ending, Episode, Finished, StopReason, Verdicts};
use coact_model::{Caller, Exchange, Halt, Quota, Relay, Role, Usage};
use futures_util::future::OptionFuture;

use super::plan::PlannedEpisode;
use super::setup::Run;
use super::{agents, recording};
use crate::agent::{Agent, Decision, Situation};
use crate::config::{Drives, Kind};
use crate::store::{Folder, Outcome, Record, Trace, Turn};

pub(super) struct Attempt<'a> {
    run: &'a Run,
    planned: &'a PlannedEpisode,
    pub(super) record: Record,
    pub(super) trace: Trace,
    pub(super) fault: Option<Fault>,
    pub(super) evaluator_inputs: Vec<EvaluatorInput>,
    /// What the agent has spent other than through the run's models.
    own_usage: Usage,
    relay: Option<Relay>,
    /// The file that shows the current page.
    screenshot: Option<String>,
    /// The file of each picture so far, by its hash.
    pictures: HashMap<String, String>,
}

impl<'a> Attempt<'a> {
    pub(super) async fn play(run: &'a Run, planned: &'a PlannedEpisode) -> Self {
        let mut attempt = Self {
            run,
            planned,
            record: Record::not_run(planned.id.clone()),
            trace: Trace::default(),
            fault: None,
            evaluator_inputs: Vec::new(),
            own_usage: Usage::default(),
            relay: None,
            screenshot: None,
            pictures: HashMap::new(),
        };
        attempt.record.coact_version = Some(env!("CARGO_PKG_VERSION").to_owned());
        if let Err(fault) = attempt.play_and_score().await {
            attempt.record.stop_reason = StopReason::Error;
            attempt.record.outcome = Outcome::Error(run.plan.env.secrets.hide(&fault.to_string()));
            attempt.fault = Some(fault);
        }
        attempt
    }

    async fn play_and_score(&mut self) -> Result<(), Fault> {
        let (run, planned) = (self.run, self.planned);
        let (plan, id) = (&run.plan, &planned.id);
        let caller = |models| Caller::new(models, &run.replies, &plan.config.prompts, &id.task_id, id.trial);
        let mut model = caller(run.models.by_role(plan.agents[planned.agent].models(&plan.config.model)));
        let mut judge = caller(run.models.by_role(run.judge.iter().map(|judge| (Role::Judge, judge))));

        let mut episode = match plan.agents[planned.agent].drives(Drives::Browser) {
            true => plan.env.reset_to_hand_over(&planned.task, id.trial, &planned.booking).await?,
            false => plan.env.reset(&planned.task, id.trial, &planned.booking).await?,
        };
        self.record.browser_version = Some(episode.browser_version().to_owned());
        episode.objective().clone_into(&mut self.trace.objective);
        let finished = match self.let_agent_play(&mut episode, &mut model).await {
            Ok(ending) => episode.finish(ending, &mut judge).await,
            Err(fault) => {
                let fault = self.explained(fault, &model, episode.steps());
                episode.abandon(fault).await
            }
        };
        self.trace.judge = judge.take_exchanges();
        self.write_down(finished)
    }

    async fn let_agent_play(&mut self, episode: &mut Episode, model: &mut Caller<'_>) -> Result<Ending, Fault> {
        let variant = &self.run.plan.agents[self.planned.agent];
        self.relay = agents::relay(self.run, self.planned, episode).await?;
        if variant.kind == Kind::External {
            episode.expect_changes();
        }
        let ending = if variant.drives(Drives::Browser) {
            self.hand_over(episode).await
        } else {
            let mut agent = agents::make(self.run, self.planned, episode, self.relay.as_ref()).await?;
            let ending = self.drive(agent.as_mut(), episode, model).await;
            _ = tokio::join!(agent.take_leave(), self.close_relay());
            ending
        };
        // A program that a failing service has brought down is not at fault.
        let served = self.close_relay().await;
        let late = self.count(Vec::new());
        self.trace.turns.last_mut().into_iter().for_each(|last| last.exchanges.extend(late.clone()));
        served.and(ending)
    }

    async fn close_relay(&self) -> Result<(), Fault> {
        OptionFuture::from(self.relay.as_ref().map(Relay::close)).await.unwrap_or(Ok(()))
    }

    /// Returns when the program's model calls are spent, or its service has failed.
    async fn halted(&self) -> Result<Ending, Fault> {
        let Some(relay) = &self.relay else { return std::future::pending().await };
        match relay.halted().await {
            Halt::CallsSpent => Ok(Ending::without_answer(StopReason::MaxModelCalls)),
            Halt::Fault(fault) => Err(fault),
        }
    }

    /// An agent's mistakes become feedback; only faults use `?`.
    async fn drive(
        &mut self,
        agent: &mut dyn Agent,
        episode: &mut Episode,
        model: &mut Caller<'_>,
    ) -> Result<Ending, Fault> {
        let mut requested_screenshot: Option<Vec<u8>> = None;
        self.keep_screenshot(episode).await?;
        while let Some(page) = episode.observation() {
            if self.relay.is_none() && self.record.model_calls >= self.run.plan.config.limits.model_calls() {
                return Ok(Ending::without_answer(StopReason::MaxModelCalls));
            }
            let screenshot = requested_screenshot.take();
            let situation = Situation { screenshot: screenshot.as_deref(), ..situation(episode, page) };
            let decision = self.decide(agent, &situation, model).await;
            let mut turn =
                Turn::on(page, self.screenshot.clone(), self.count(model.take_exchanges()), agent.take_events());
            if let Ok(Decision::Act(action) | Decision::Refused(action, _)) = &decision {
                turn.note_action(action, page);
            }
            let outcome = self.carry_out(decision, episode, &mut turn, &mut requested_screenshot).await;
            self.add(turn)?;
            if let Some(ending) = outcome? {
                return Ok(ending);
            }
        }
        if let Some(page) = episode.page_at_limit() {
            agent.see_end(&situation(episode, page));
        }
        Ok(Ending::without_answer(episode.stop_reason().unwrap_or(StopReason::MaxSteps)))
    }

    /// An outside agent's tokens cost what those of the run's model do.
    async fn decide(
        &mut self,
        agent: &mut dyn Agent,
        situation: &Situation<'_>,
        model: &mut Caller<'_>,
    ) -> Result<Decision, Fault> {
        let (plan, quota) = (&self.run.plan, &self.run.models.quota);
        if plan.agents[self.planned.agent].kind == Kind::External && !quota.has_money() {
            return Err(Fault::ModelClosed(Quota::SPENT.to_owned()));
        }
        let decision = tokio::select! {
            biased;
            ending = self.halted() => ending.map(Decision::End),
            decision = agent.step(situation, model) => decision,
        };
        // The proxy has counted what the program may also report.
        if self.relay.is_some() {
            return decision;
        }
        let [before, now] =
            [self.own_usage, agent.own_usage()].map(|usage| plan.config.model.cost(usage).unwrap_or_default());
        quota.spend(now - before);
        self.own_usage = agent.own_usage();
        decision
    }

    /// Gives the ending, if the agent has chosen one.
    async fn carry_out(
        &mut self,
        decision: Result<Decision, Fault>,
        episode: &mut Episode,
        turn: &mut Turn,
        requested_screenshot: &mut Option<Vec<u8>>,
    ) -> Result<Option<Ending>, Fault> {
        match decision? {
            Decision::End(ending) => return Ok(Some(ending)),
            Decision::Look => {
                *requested_screenshot = Some(episode.screenshot().await?);
                return Ok(None);
            }
            Decision::Think => episode.pass(),
            Decision::Unreadable(problem) => episode.reject(problem),
            Decision::Refused(action, reason) => episode.refuse(&action, reason),
            Decision::Act(action) => {
                episode.step(&action).await?;
                turn.point = episode.feedback().and_then(|feedback| feedback.point);
                self.keep_screenshot(episode).await?;
            }
        }
        turn.problem = episode.feedback().and_then(|feedback| feedback.problem.clone());
        Ok(None)
    }

    /// With those of a program since the last time.
    fn count(&mut self, mut exchanges: Vec<Exchange>) -> Vec<Exchange> {
        exchanges.extend(self.relay.iter().flat_map(Relay::take_exchanges));
        self.record.model_calls += exchanges.len() as u32;
        exchanges
    }

    fn add(&mut self, turn: Turn) -> Result<(), Fault> {
        let (turn, secrets) = (&*self.trace.turns.push_mut(turn), &self.run.plan.env.secrets);
        let action = turn.action.as_ref().map(|action| secrets.hide(&action.to_string()));
        let problem = turn.problem.as_ref().map(|problem| secrets.hide(problem));
        tracing::debug!(model_calls = turn.exchanges.len(), action, problem, "turn");
        self.run.folder.append_turn(&self.planned.id, turn, secrets).map_err(Fault::Storage)
    }

    /// In place of those of an earlier attempt.
    fn keep_downloads(&self, downloads: &[(String, Vec<u8>)]) -> Result<(), Error> {
        let folder = self.run.folder.episode(&self.planned.id).join("downloads");
        files::remove_folder(&folder)?;
        downloads.iter().try_for_each(|(name, contents)| files::write(&folder.join(name), contents))
    }

    /// Says where a replay has parted from its recording.
    fn explained(&self, fault: Fault, model: &Caller<'_>, steps: u32) -> Fault {
        match (&fault, &self.run.plan.config.run.replay, model.unanswered()) {
            (Fault::Replay(_), Some(replay), Some(asked)) => {
                recording::divergence(&Folder::at(&replay.run), &self.planned.id, &self.trace, steps, asked)
            }
            _ => fault,
        }
    }

    fn write_down(&mut self, finished: Finished) -> Result<(), Fault> {
        self.keep_downloads(&finished.downloads).map_err(Fault::Storage)?;
        finished.last_page.into_iter().try_for_each(|page| self.keep_last_page(page))?;
        let (record, trace) = (&mut self.record, &mut self.trace);
        trace.capture = finished.capture;
        record.steps = finished.steps;
        record.submissions = finished.submissions;
        record.blocked = finished.blocked;
        record.cut_off = trace.exchanges().filter(|exchange| exchange.reply.cut_off).count() as u32;
        record.exposed = finished.exposed;
        record.seconds = finished.duration.as_millis() as f64 / 1000.0;
        record.usage = trace.exchanges().map(|exchange| exchange.reply.usage).chain([self.own_usage]).sum();
        let own_cost = self.run.plan.config.model.cost(self.own_usage).or(self.own_usage.is_zero().then_some(0.0));
        record.cost = trace.exchanges().map(|exchange| exchange.cost).chain([own_cost]).sum();
        if let Some(ending) = finished.ending {
            record.stop_reason = ending.reason;
            record.answer = ending.answer;
        }
        let Verdicts { reference, strict } = finished.verdicts?;
        record.outcome = Outcome::Scored { reference, strict };
        record.cause = record.find_cause(trace);
        self.evaluator_inputs = finished.evaluator_inputs;
        Ok(())
    }
}

fn situation<'a>(episode: &'a Episode, page: &'a Observation) -> Situation<'a> {
    Situation {
        objective: episode.objective(),
        page,
        previous: episode.feedback().map(|feedback| feedback.text.as_str()),
        previous_failed: episode.feedback().is_some_and(|feedback| feedback.problem.is_some()),
        screenshot: None,
    }
}
