//! Plays episodes as clients ask for them, through the loop and the scoring of every other agent.

mod ledger;
mod play;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use coact_base::error::Fault;
use coact_base::files;
use coact_base::sync::locked;
use coact_env::StopReason;
pub(crate) use ledger::Wish;
use ledger::{Ledger, Ticket};
use play::Score;
pub(crate) use play::{Play, Progress, Refusal};
use tokio::sync::oneshot;
use tokio::task::{JoinSet, block_in_place};

use super::attempt::Attempt;
use super::plan::PlannedEpisode;
use super::setup::Run;
use crate::agent::Client;
use crate::store::Status;

/// Where clients get their episodes.
pub(crate) struct Desk {
    pub(crate) run: Run,
    /// The run's planned episodes are each played once, and kept. Otherwise there is no end of episodes.
    is_recorded: bool,
    /// For each of a client's moves.
    timeout: Duration,
    ledger: Mutex<Ledger>,
    playing: Mutex<JoinSet<()>>,
    notice: fn(String),
}

/// An episode's place in the ledger, which is given back however it ends.
struct Seat {
    desk: Arc<Desk>,
    ticket: Ticket,
    is_scored: bool,
}

impl Drop for Seat {
    fn drop(&mut self) {
        locked(&self.desk.ledger).give_back(self.ticket, self.is_scored);
    }
}

impl Desk {
    /// Fails if the judge gave no answer to its trial call.
    pub(crate) fn new(run: Run, is_recorded: bool, timeout: Duration, notice: fn(String)) -> Result<Self, Fault> {
        run.outage.clone().map_or(Ok(()), Err)?;
        let ledger = Mutex::new(Ledger::of(&run, is_recorded));
        Ok(Self { run, is_recorded, timeout, ledger, playing: Mutex::default(), notice })
    }

    /// Starts an episode, whose first page is [`Play::next`].
    pub(crate) fn begin(self: &Arc<Self>, wish: &Wish) -> Result<Play, Refusal> {
        let (ticket, planned) = locked(&self.ledger).take(&self.run.plan, wish)?;
        let mut seat = Seat { desk: Arc::clone(self), ticket, is_scored: false };
        let ((client, line), (tell, ended)) = (Client::new(self.timeout), oneshot::channel());
        let play = Play::new(&planned, line, ended);
        let mut playing = locked(&self.playing);
        while playing.try_join_next().is_some() {}
        playing.spawn(async move {
            let ending = seat.desk.play(&planned, client, seat.ticket.attempt, &mut seat.is_scored).await;
            // First, so that a client that has heard of the end finds the place free.
            drop(seat);
            _ = tell.send(ending);
        });
        Ok(play)
    }

    /// How many of a recorded run's episodes are still to be handed out.
    pub(crate) fn episodes_left(&self) -> Option<usize> {
        self.is_recorded.then(|| locked(&self.ledger).open(&self.run.plan).count())
    }

    /// Cuts off the episodes under way, as an interrupted run does.
    pub(crate) async fn close(&self) {
        let mut playing = std::mem::take(&mut *locked(&self.playing));
        playing.shutdown().await;
        self.run.plan.env.close().await;
    }

    async fn play(
        &self,
        planned: &PlannedEpisode,
        client: Client,
        attempts: u32,
        is_scored: &mut bool,
    ) -> Result<Score, Refusal> {
        let (run, id) = (&self.run, &planned.id);
        run.folder.set_aside(id).map_err(|error| self.withhold(planned, &Fault::Storage(error), false))?;
        let mut attempt = Attempt::play(run, planned, Some(client)).await;
        attempt.record.attempts = attempts;
        let stored = block_in_place(|| match self.is_recorded {
            true => attempt.keep(),
            false => files::remove_folder(&run.folder.episode(id)),
        });
        if let Some(fault) = stored.err().map(Fault::Storage).or(attempt.fault) {
            return Err(self.withhold(planned, &fault, attempt.record.browser_version.is_some()));
        }
        *is_scored = true;
        if attempt.record.stop_reason == StopReason::AgentTimedOut {
            return Err(Refusal::TimedOut(self.timeout.as_secs()));
        }
        let status = attempt.record.under(run.plan.config.run.scoring).0;
        let reward = (status != Status::Unscored).then_some(f64::from(status == Status::Success));
        Ok(Score { reward, status, stop_reason: attempt.record.stop_reason, exposed: attempt.record.exposed })
    }

    /// Once an episode has begun a fault may quote its checks, so the client hears only what was at fault.
    fn withhold(&self, planned: &PlannedEpisode, fault: &Fault, has_begun: bool) -> Refusal {
        let cause = self.run.plan.env.secrets.hide(&fault.to_string());
        // That is how training ends, and it spoils no result.
        if self.is_recorded || !matches!(fault, Fault::ClientLeft) {
            (self.notice)(format!("error: task {}, trial {}: {cause}", planned.id.task_id, planned.id.trial));
        }
        Refusal::Fault(if has_begun {
            format!("{}: the cause is on the server's standard error", fault.part())
        } else {
            cause
        })
    }
}
