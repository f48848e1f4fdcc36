//! Plays a run's episodes, `jobs` at a time, on all cores.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use coact_base::error::{Fault, Result};
use coact_base::sync::locked;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::{JoinSet, block_in_place};
use tracing::Instrument;

use super::attempt::Attempt;
use super::outage::Streaks;
use super::plan::PlannedEpisode;
use super::referee::Referee;
use super::schedule::Schedule;
use super::setup::Run;
use crate::store::{EpisodeId, Record};

/// Before an episode in error is played again. It doubles with each attempt.
const FIRST_PAUSE: Duration = Duration::from_millis(250);

pub(crate) enum Event {
    /// With the error of the attempt before.
    Retrying(EpisodeId, String),
    Finished(Box<Record>),
    /// A gate has added so many episodes.
    Added(usize),
}

/// Why a run has ended before its last episode.
pub(crate) enum Stop {
    Interrupted,
    Fault(String),
}

/// What the jobs share.
struct Workers {
    run: Arc<Run>,
    /// Each with whether an earlier process has left it in error.
    episodes: Vec<(PlannedEpisode, bool)>,
    schedule: Schedule,
    streaks: Mutex<Streaks>,
    stopped_by: OnceLock<String>,
}

impl Run {
    /// Plays what is unfinished, and then the trials that the referee adds. Dropping the future ends every job.
    pub(crate) async fn play(
        self: &Arc<Self>,
        mut referee: Option<&mut Referee>,
        mut show: impl FnMut(Event),
    ) -> Result<(), Stop> {
        let mut ended = match &self.outage {
            Some(fault) => Err(Stop::Fault(format!("a trial call failed, so nothing was played: {fault}"))),
            None => self.play_round(self.left(), self.finished(), referee.as_deref_mut(), &mut show).await,
        };
        while ended.is_ok()
            && let Some(round) = referee.as_mut().and_then(|referee| referee.next_round(&self.plan))
        {
            let earlier = Vec::from_iter(round.iter().map(|episode| self.folder.record_to_resume(&episode.id)));
            let left = round.into_iter().zip(&earlier).filter(|(_, record)| record.is_error());
            let left = Vec::from_iter(left.map(|(episode, _)| (episode, false)));
            show(Event::Added(left.len()));
            let finished = earlier.iter().filter(|record| !record.is_error());
            ended = self.play_round(left, finished, referee.as_deref_mut(), &mut show).await;
        }
        self.plan.env.close().await;
        ended
    }

    async fn play_round(
        self: &Arc<Self>,
        episodes: Vec<(PlannedEpisode, bool)>,
        finished: impl Iterator<Item = &Record>,
        mut referee: Option<&mut Referee>,
        show: &mut impl FnMut(Event),
    ) -> Result<(), Stop> {
        let claims = episodes.iter().enumerate().map(|(place, (episode, _))| self.plan.claim(place, episode));
        let workers = Arc::new(Workers {
            run: Arc::clone(self),
            schedule: Schedule::new(claims),
            episodes,
            streaks: Mutex::default(),
            stopped_by: OnceLock::new(),
        });
        let mut weigh = |record: &Record| {
            let Some(referee) = &mut referee else { return };
            referee.hear(record);
            if referee.has_ended() {
                workers.schedule.close();
            }
        };
        finished.for_each(&mut weigh);
        let ((events, mut heard), mut jobs) = (unbounded_channel(), JoinSet::new());
        for _ in 0..self.plan.config.run.jobs.get().min(workers.episodes.len()) {
            jobs.spawn(Arc::clone(&workers).work(events.clone()));
        }
        drop(events);
        loop {
            tokio::select! {
                Some(event) = heard.recv() => {
                    if let Event::Finished(record) = &event {
                        weigh(record);
                    }
                    show(event);
                }
                // The others could wait for ever for the episode of a job that has died.
                Some(ended) = jobs.join_next() => ended.unwrap_or_else(|e| workers.stop(format!("a job of coact failed: {e}"))),
                else => break,
            }
        }
        workers.stopped_by.get().cloned().map(Stop::Fault).map_or(Ok(()), Err)
    }
}

impl Workers {
    async fn work(self: Arc<Self>, events: UnboundedSender<Event>) {
        while let Some(place) = self.schedule.next().await {
            let episode = &self.episodes[place].0;
            let id = &episode.id;
            let span = tracing::debug_span!("episode", task = %id.task_id, agent = %id.agent, trial = id.trial);
            let (mut record, mut fault) = self.persist(episode, &events).instrument(span.clone()).await;
            // A task that was meant only to read has changed the site while this one was on it.
            if let Some(alone) = self.run.plan.alone(episode).filter(|_| record.exposed && fault.is_none()) {
                (record, fault) = self.persist(&alone, &events).instrument(span).await;
            }
            _ = events.send(Event::Finished(Box::new(record)));
            self.weigh(place, fault);
            self.schedule.finish(place);
        }
    }

    /// The first attempt with no fault, or the last one. Each is kept.
    async fn persist(&self, episode: &PlannedEpisode, events: &UnboundedSender<Event>) -> (Record, Option<Fault>) {
        let mut attempts = 1;
        loop {
            if let Err(error) = self.run.folder.set_aside(&episode.id) {
                return (Record::not_run(episode.id.clone()), Some(Fault::Storage(error)));
            }
            let mut attempt = Attempt::play(&self.run, episode, None).await;
            attempt.record.attempts = attempts;
            let (status, reason) = attempt.record.under(self.run.plan.config.run.scoring);
            let reason = attempt.hide(reason);
            tracing::debug!(%status, stop_reason = %attempt.record.stop_reason, seconds = attempt.record.seconds, reason, "ended");
            let fault = block_in_place(|| attempt.keep()).err().map(Fault::Storage).or(attempt.fault);
            if matches!(fault, Some(Fault::Site(_))) && self.stopped_by.get().is_none() {
                self.run.plan.env.sites.await_recovery(&episode.task, &episode.booking.replicas).await;
            }
            let may_pass = fault.as_ref().is_some_and(|fault| !fault.is_fatal() && !matches!(fault, Fault::Replay(_)));
            if !may_pass || attempts > self.run.plan.config.run.retries || self.stopped_by.get().is_some() {
                return (attempt.record, fault);
            }
            _ = events.send(Event::Retrying(episode.id.clone(), reason));
            tokio::time::sleep(FIRST_PAUSE * (1 << (attempts - 1).min(7))).await;
            attempts += 1;
        }
    }

    fn weigh(&self, place: usize, fault: Option<Fault>) {
        let (episode, has_erred_before) = &self.episodes[place];
        let reason = match fault {
            Some(fault) if fault.is_fatal() => return self.stop(fault.to_string()),
            // An episode that errs again says nothing new, and must not keep a resume from those not yet run.
            Some(_) if *has_erred_before => return,
            // A replay costs nothing, so it may as well show every episode that differs.
            Some(Fault::Replay(_)) | None => None,
            Some(fault) => Some(fault.to_string()),
        };
        let mut streaks = locked(&self.streaks);
        let outage = streaks.note(&episode.id.agent, episode.task.category(), reason.is_some());
        if let Some((outage, reason)) = outage.zip(reason) {
            self.stop(format!("{outage}; the last: {reason}"));
        }
    }

    fn stop(&self, reason: String) {
        _ = self.stopped_by.set(self.run.plan.env.secrets.hide(&reason));
        self.schedule.close();
    }
}
