//! What every agent is told, and what it can answer.

use async_trait::async_trait;
use coact_base::error::{Error, Fault};
use coact_browser::{Action, Observation};
use coact_env::{Ending, PictureFile, StopReason};
use coact_model::{Caller, Usage};

use super::event::Event;

/// Tells a model that an action was refused, and so did nothing.
pub(super) const NOT_CARRIED_OUT: &str = "It was not carried out";

#[async_trait]
pub(crate) trait Agent: Send {
    /// Decides what to do next, with at most one call to the model.
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision>;

    /// After its last step. `end` is what came of that step, if a stop rule has ended the episode.
    async fn leave(&mut self, _end: Option<&Situation<'_>>, _model: &mut Caller<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// What it has decided since the last time besides actions, such as a plan, for the trace.
    fn take_events(&mut self) -> Vec<Event> {
        Vec::new()
    }

    /// The tokens that it says it has spent other than through the run's models.
    fn own_usage(&self) -> Usage {
        Usage::default()
    }
}

/// All that an agent is told.
pub(crate) struct Situation<'a> {
    pub(crate) objective: &'a str,
    /// Those that come with the task. A model that is asked through the episode's [`Caller`] is shown them anyway.
    pub(crate) pictures: &'a [PictureFile],
    pub(crate) page: &'a Observation,
    /// The last action with what came of it, or what was wrong with the last reply.
    pub(crate) previous: Option<&'a str>,
    /// Why that action or reply was refused, if it was.
    pub(crate) problem: Option<&'a str>,
    /// A PNG file, after [`Decision::Look`].
    pub(crate) screenshot: Option<&'a [u8]>,
}

pub(crate) enum Decision {
    /// Spends a step.
    Act(Action),
    /// Spends a step: the agent's own rules forbid the action, for this reason.
    Refused(Action, String),
    /// Spends none: the agent has planned or reported, and wants another turn on the same page.
    Think,
    /// Spends none: the agent wants the same turn again with a screenshot.
    Look,
    End(Ending),
}

impl From<Action> for Decision {
    fn from(action: Action) -> Self {
        match action {
            Action::Stop { answer } => Self::End(Ending { reason: StopReason::Answered, answer }),
            action => Self::Act(action),
        }
    }
}

pub(crate) type Asked<T> = Result<T, Setback>;

/// Why a turn has led to no decision.
pub(crate) enum Setback {
    /// The agent's mistake, which spends a step: its reply could not be used, for this reason.
    Unreadable(String),
    Fault(Fault),
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fault(error.into())
    }
}
