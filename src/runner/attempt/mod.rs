//! One attempt at an episode: it is begun, driven and scored, and leaves a record.

mod handover;
mod journal;
mod turns;

use coact_base::error::{Error, Fault};
use coact_base::files;
use coact_env::benchmark::{self, EvaluatorFile};
use coact_env::{Driver, Ending, Episode, Finished, PictureFile, StopReason, Verdicts};
use coact_model::{Caller, Role, Usage};
use journal::Journal;

use super::plan::PlannedEpisode;
use super::setup::Run;
use super::uploads::Files;
use super::{agents, replay};
use crate::agent::Client;
use crate::store::{Outcome, Record, Spending};

pub(super) struct Attempt<'a> {
    run: &'a Run,
    planned: &'a PlannedEpisode,
    journal: Journal<'a>,
    pub(super) record: Record,
    pub(super) fault: Option<Fault>,
    evaluator_files: Vec<EvaluatorFile>,
    /// What the agent has spent other than through the run's models.
    own_usage: Usage,
}

impl<'a> Attempt<'a> {
    pub(super) async fn play(run: &'a Run, planned: &'a PlannedEpisode, client: Option<Client>) -> Self {
        let mut attempt = Self {
            run,
            planned,
            journal: Journal::new(run, &planned.id),
            record: Record::not_run(planned.id.clone()),
            fault: None,
            evaluator_files: Vec::new(),
            own_usage: Usage::default(),
        };
        attempt.record.coact_version = Some(env!("CARGO_PKG_VERSION").to_owned());
        if let Err(fault) = attempt.play_and_score(client).await {
            attempt.record.stop_reason = StopReason::Error;
            attempt.record.outcome = Outcome::Error(attempt.hide(&fault.to_string()));
            attempt.fault = Some(fault);
        }
        attempt
    }

    pub(super) fn keep(&self) -> Result<(), Error> {
        let (folder, journal) = (&self.run.folder, &self.journal);
        if let Some(evaluator) = benchmark::of(&self.planned.task).outside_evaluator() {
            folder.keep_for(evaluator, &self.planned.id, &self.evaluator_files)?;
        }
        folder.keep(&self.record, &journal.trace, &journal.secrets)
    }

    /// Masks the run's secrets, and the passwords that were typed in this attempt.
    pub(super) fn hide(&self, text: &str) -> String {
        self.journal.secrets.hide(text)
    }

    async fn play_and_score(&mut self, client: Option<Client>) -> Result<(), Fault> {
        let (run, planned) = (self.run, self.planned);
        let (plan, player, id) = (&run.plan, &run.plan.agents[planned.agent], &planned.id);
        let caller = |models| Caller::new(models, &run.replies, &plan.prompts, &id.task_id, id.trial);
        let (of_agent, of_judge) = plan.earlier_exchanges(id).unzip();
        let mut model = caller(run.models.by_role(player.models(&plan.config.model))).after(of_agent);
        let mut judge = caller(run.models.by_role(plan.judge.iter().map(|judge| (Role::Judge, judge)))).after(of_judge);

        // Where each trial is another problem, an added one repeats that which was lost.
        let problem = if plan.is_added(id) { 1 } else { id.trial };
        let mut episode = plan.env.reset(&planned.task, problem, &planned.booking, player.driver()).await?;
        self.record.browser_version = Some(episode.browser_version().to_owned());
        model.show(episode.pictures().iter().map(PictureFile::for_model).collect());
        if let Err(fault) = self.journal.keep_task(&episode) {
            return self.write_down(episode.abandon(fault).await);
        }
        let driven = match player.driver() {
            Driver::Browser | Driver::Person => self.hand_over(&mut episode).await,
            Driver::Harness | Driver::Program => self.take_turns(client, &mut episode, &mut model).await,
        };
        let finished = match self.journal.mind_passwords(&episode).and(driven) {
            Ok(ending) => episode.finish(ending, &mut judge).await,
            Err(fault) => {
                let fault = self.explained(fault, &model, episode.steps());
                episode.abandon(fault).await
            }
        };
        self.journal.trace.judge = judge.take_exchanges();
        self.write_down(finished)
    }

    async fn take_turns(
        &mut self,
        client: Option<Client>,
        episode: &mut Episode,
        model: &mut Caller<'_>,
    ) -> Result<Ending, Fault> {
        let mut agent = agents::make(self.run, self.planned, client, episode, model).await?;
        let max_calls = self.run.plan.config.limits.model_calls();
        let ending = turns::play(agent.as_mut(), episode, model, max_calls, &mut self.journal).await;
        let end = episode.page_at_limit().filter(|_| ending.is_ok()).map(|page| turns::situation(episode, page, None));
        let left = agent.leave(end.as_ref(), model).await;
        self.journal.add_to_last_turn(model.take_exchanges());
        self.own_usage = agent.own_usage();
        left.and(ending)
    }

    async fn hand_over(&mut self, episode: &mut Episode) -> Result<Ending, Fault> {
        let files = Files::of(&self.planned.task)?;
        let proxy = agents::proxy(self.run, self.planned, episode, &files).await?;
        let start = agents::start(self.run, &self.run.plan.agents[self.planned.agent], &proxy, episode);
        let start = start.ok_or_else(|| Fault::browser("no program was named"))?;
        let ending = handover::watch(start, &files, &proxy, episode, &mut self.journal).await;
        let served = proxy.close().await;
        self.journal.add_to_last_turn(proxy.take_exchanges());
        proxy.excuse(served.and(ending)?)
    }

    /// In place of those of an earlier attempt.
    fn keep_downloads(&self, downloads: &[(String, Vec<u8>)]) -> Result<(), Error> {
        let folder = self.run.folder.episode(&self.planned.id).join("downloads");
        files::remove_folder(&folder)?;
        downloads.iter().try_for_each(|(name, contents)| files::write(&folder.join(name), contents))
    }

    /// Says where a replay has parted from its recording.
    fn explained(&self, fault: Fault, model: &Caller<'_>, steps: u32) -> Fault {
        match (&fault, self.run.plan.mode.recording(), model.unanswered()) {
            (Fault::Replay(_), Some(recording), Some(asked)) => replay::divergence(
                recording,
                &self.planned.id,
                &self.journal.trace,
                steps,
                asked,
                &self.journal.secrets,
            ),
            _ => fault,
        }
    }

    fn write_down(&mut self, finished: Finished) -> Result<(), Fault> {
        self.keep_downloads(&finished.downloads).map_err(Fault::Storage)?;
        finished.last_page.into_iter().try_for_each(|page| self.journal.keep_last_page(page))?;
        let (record, trace) = (&mut self.record, &mut self.journal.trace);
        trace.capture = finished.capture;
        record.steps = finished.steps;
        record.model_calls = trace.exchanges().count() as u32;
        record.submissions = finished.submissions;
        record.blocked = finished.blocked;
        record.cut_off = trace.exchanges().filter(|exchange| exchange.reply.cut_off).count() as u32;
        record.refusals = trace.exchanges().filter_map(|exchange| exchange.reply.refusal.clone()).collect();
        record.models = trace.exchanges().filter_map(|exchange| exchange.model.clone()).collect();
        record.exposed = finished.exposed;
        record.seconds = finished.duration.as_millis() as f64 / 1000.0;
        record.usage = trace.exchanges().map(|exchange| exchange.reply.usage).chain([self.own_usage]).sum();
        let own_cost = self.run.plan.config.model.cost(self.own_usage).or(self.own_usage.is_zero().then_some(0.0));
        record.cost = trace.exchanges().map(|exchange| exchange.cost).chain([own_cost]).sum();
        record.spending = Some(Spending::of(trace, self.run.plan.agents.len() > 1, self.own_usage, own_cost));
        if let Some(ending) = finished.ending {
            record.stop_reason = ending.reason;
            record.answer = ending.answer;
        }
        let Verdicts { reference, strict, miss } = finished.verdicts?;
        record.outcome = Outcome::Scored { reference, strict };
        record.cause = record.find_cause(trace, miss);
        self.evaluator_files = finished.evaluator_files;
        Ok(())
    }
}
