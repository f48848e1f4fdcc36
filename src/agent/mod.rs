//! The agents. Each sees an objective and a page, and never the driver or a task's checks.

mod acting;
mod client;
mod coact;
mod computer;
mod evidence;
mod executor;
mod external;
mod generalist;
mod mcp;
mod memory;
mod noop;
mod oracle;
mod planning;
mod program;
pub(crate) mod prompts;
mod react;
mod rerun;
mod schema;
mod sequence;
mod trial;

pub(crate) use acting::{Actor, Manner};
use async_trait::async_trait;
pub(crate) use client::{Client, Line, Move, Shown};
pub(crate) use coact::CoAct;
use coact_base::error::Fault;
use coact_browser::{Action, Observation};
use coact_env::{Ending, StopReason};
use coact_model::{Caller, Usage};
pub(crate) use computer::{Computer, MAX_ROUNDS};
pub(crate) use evidence::EvidenceCoAct;
pub(crate) use external::External;
pub(crate) use generalist::Generalist;
pub(crate) use mcp::Mcp;
pub(crate) use noop::Noop;
pub(crate) use oracle::Oracle;
pub(crate) use program::{Running, Start};
pub(crate) use react::ReAct;
pub(crate) use rerun::{RecordedStep, Rerun};
use serde_json::Value;
pub(crate) use trial::trial_prompt;

#[async_trait]
pub(crate) trait Agent: Send {
    /// Decides what to do next, with at most one call to the model.
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Result<Decision, Fault>;

    /// Shows what came of the step at which a stop rule ended the episode.
    fn see_end(&mut self, _situation: &Situation<'_>) {}

    /// After its last step.
    async fn take_leave(&mut self) {}

    /// What it has decided since the last time besides actions, such as a plan, for the trace.
    fn take_events(&mut self) -> Vec<Value> {
        Vec::new()
    }

    /// The tokens that it has spent other than through the run's models.
    fn own_usage(&self) -> Usage {
        Usage::default()
    }
}

/// All that an agent is told.
pub(crate) struct Situation<'a> {
    pub(crate) objective: &'a str,
    pub(crate) page: &'a Observation,
    /// The last action with what came of it, or what was wrong with the last reply.
    pub(crate) previous: Option<&'a str>,
    /// Whether that action or reply was refused.
    pub(crate) previous_failed: bool,
    /// A PNG file, after [`Decision::Look`].
    pub(crate) screenshot: Option<&'a [u8]>,
}

impl Situation<'_> {
    /// A line on what went wrong last, if anything did, for a role that is not told of every action.
    fn problem(&self) -> String {
        self.previous
            .filter(|_| self.previous_failed)
            .map(|problem| format!("PROBLEM: {problem}\n"))
            .unwrap_or_default()
    }
}

/// What a model gave, or else why its reply could not be used.
type Asked<T> = Result<Result<T, String>, Fault>;

/// For the agents that have a planner and an executor.
pub(crate) struct CoActSettings {
    /// Each role's standing instructions.
    pub(crate) planner: String,
    pub(crate) executor: String,
    /// In place of the built-in question for a report and a verdict.
    pub(crate) verdict_prompt: Option<String>,
    /// Lines that the planner is given about the site.
    pub(crate) briefing: String,
    pub(crate) max_phases: usize,
    /// The actions after which the executor must give a verdict.
    pub(crate) phase_actions: u32,
    /// For the forced stop: how many reports that do not move on the planner answers.
    pub(crate) max_exchanges: Option<u32>,
    /// For each step of a plan with evidence.
    pub(crate) attempts: u32,
    /// Whether the executor is reminded of what it has tried.
    pub(crate) memory: bool,
    /// Whether the executor keeps notes, as the generalist does.
    pub(crate) takes_notes: bool,
    /// As in the code of its authors: a comprehensive plan, whole sequences of actions, and a summary at the end.
    pub(crate) as_published: bool,
}

impl CoActSettings {
    fn check_length(&self, phases: usize) -> Result<(), String> {
        let fits = (1..=self.max_phases).contains(&phases);
        if fits { Ok(()) } else { Err(format!("A plan needs from 1 to {} phases.", self.max_phases)) }
    }

    fn is_past_cap(&self, exchanges: u32) -> bool {
        self.max_exchanges.is_some_and(|cap| exchanges > cap)
    }
}

/// Begins the reason of a [`Decision::Refused`], by which a recording shows that nothing was done.
pub(crate) const NOT_CARRIED_OUT: &str = "It was not carried out";

pub(crate) enum Decision {
    /// Spends a step.
    Act(Action),
    /// Spends a step: the agent's own rules forbid the action, for this reason.
    Refused(Action, String),
    /// Spends a step: the reply could not be read, for this reason.
    Unreadable(String),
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
