//! An episode as its client has it: pages, and at the end a score without its reason.

use coact_env::StopReason;
use serde::Serialize;
use tokio::sync::oneshot::Receiver;

use crate::agent::{Line, Move, Shown};
use crate::protocol::Observation;
use crate::runner::plan::PlannedEpisode;
use crate::store::{EpisodeId, Status};

/// If it is dropped, the episode ends unscored.
pub(crate) struct Play {
    pub(crate) id: EpisodeId,
    line: Line,
    last: Option<Observation>,
    ended: Option<Receiver<Result<Score, Refusal>>>,
}

pub(crate) enum Progress {
    Page(Observation),
    /// With the page after the last step, if a stop rule has ended it.
    Ended(Score, Option<Observation>),
}

#[derive(Serialize)]
pub(crate) struct Score {
    #[serde(skip)]
    pub(crate) reward: Option<f64>,
    pub(super) status: Status,
    pub(super) stop_reason: StopReason,
    /// Its site may have held another episode's changes.
    pub(super) exposed: bool,
}

/// Why a client gets neither a page nor a score.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("no episode is under way; reset first")]
    NoEpisode,
    #[error("the run has no such episode left to play; with --out, each task is played once for each of --trials")]
    NoneLeft,
    #[error("{0}")]
    Busy(String),
    #[error("another episode holds {0}, and a task that changes a site has it alone; give it more replicas")]
    SiteHeld(String),
    #[error("the episode ended after {0} s with no step; reset, and raise --timeout if that is too short")]
    TimedOut(u64),
    #[error("the episode has no score, through no fault of the agent; {0}")]
    Fault(String),
}

impl Play {
    pub(super) fn new(planned: &PlannedEpisode, line: Line, ended: Receiver<Result<Score, Refusal>>) -> Self {
        Self { id: planned.id.clone(), line, last: None, ended: Some(ended) }
    }

    /// If the future is dropped, the next call goes on waiting.
    pub(crate) async fn next(&mut self) -> Result<Progress, Refusal> {
        while let Some(shown) = self.line.pages.recv().await {
            match shown {
                Shown::ToActOn(page) => return Ok(Progress::Page(page)),
                Shown::Last(page) => self.last = Some(page),
            }
        }
        let ended = self.ended.as_mut().ok_or(Refusal::NoEpisode)?.await;
        self.ended = None;
        let score = ended.map_err(|_| Refusal::Fault("the server cut it off".to_owned()))??;
        Ok(Progress::Ended(score, self.last.take()))
    }

    /// What comes of it is [`Self::next`].
    pub(crate) fn act(&self, action: Move) {
        // If it has timed out, its ending says so.
        _ = self.line.moves.send(action);
    }

    pub(crate) fn is_over(&self) -> bool {
        self.line.moves.is_closed()
    }
}
