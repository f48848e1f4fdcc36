//! What sets one CoAct agent apart from another.

use std::num::NonZeroU32;

use coact_base::error::{Error, Fault, Result};
use coact_model::{Caller, Role};
use serde::{Deserialize, Serialize};

use super::agenda::Team;
use super::evidence::WithEvidence;
use super::executor::Executor;
use super::machine::CoAct;
use super::phases::Phases;
use super::planner::Planner;
use crate::agent::acting::{Actor, MAX_SEQUENCE, Manner};
use crate::agent::brief::{Brief, Speech};
use crate::agent::contract::Agent;
use crate::agent::prompts;

const DEFAULT_ATTEMPTS: u32 = 3;

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CoActSpec {
    /// Whether the planner must answer after `max_exchanges` of `[limits]`, as in `coact-fs`.
    forced_stop: bool,
    /// Gives it the forced stop, after this many exchanges.
    max_exchanges: Option<u32>,
    /// Whether it follows its authors' code, with whole sequences of actions and a summary, as in `coact-paper`.
    as_published: bool,
    /// Whether each step of a plan must show evidence that it is done, as in `coact-evidence`.
    evidence: bool,
    /// With evidence, the tries at each step; 3 by default.
    attempts: Option<NonZeroU32>,
    /// Whether the executor is reminded of what it has already tried on a page, as in `coact-memory`.
    memory: bool,
    /// Whether the executor keeps notes, as in `coact-generalist`.
    notes: bool,
}

/// Those of a run.
#[derive(Clone, Copy)]
pub(crate) struct CoActLimits {
    pub(crate) max_exchanges: u32,
    pub(crate) max_phases: usize,
    pub(crate) phase_actions: u32,
}

impl CoActSpec {
    pub(in crate::agent) fn check(&self) -> Result<()> {
        if self.evidence && self.as_published {
            return Err(Error::new("the paper's agents have no evidence", "use kind = \"coact-evidence\""));
        }
        if self.attempts.is_some() && !self.evidence {
            return Err(Error::new("`attempts` needs evidence", "set evidence = true"));
        }
        Ok(())
    }

    pub(in crate::agent) fn texts(&self) -> Vec<(Speech, &'static str)> {
        let planner = match self {
            Self { as_published: true, .. } => include_str!("../prompts/planner_paper.txt"),
            Self { evidence: true, .. } => include_str!("../prompts/evidence_planner.txt"),
            _ => include_str!("../prompts/planner.txt"),
        };
        let executor = match self {
            Self { as_published: true, .. } => include_str!("../prompts/executor_paper.txt"),
            Self { notes: true, .. } => include_str!("../prompts/generalist_executor.txt"),
            _ => include_str!("../prompts/executor.txt"),
        };
        vec![(Role::Planner.into(), planner), (Role::Executor.into(), executor)]
    }

    /// `briefing` is what the planner is told of the site.
    pub(in crate::agent) fn start(
        &self,
        limits: CoActLimits,
        briefing: &str,
        brief: &Brief<'_>,
        model: &Caller<'_>,
    ) -> Result<Box<dyn Agent>, Fault> {
        let (manner, most_actions) = match self.as_published {
            true => (Manner::InSequence, MAX_SEQUENCE),
            false => (Manner::Briefly, limits.phase_actions as usize),
        };
        let actor = Actor::new(Role::Executor, manner, brief, model)?;
        let own_question =
            brief.texts.contains_key(&Speech::Verdict).then(|| brief.instructions(Speech::Verdict, None));
        let attempts = self.attempts.map_or(DEFAULT_ATTEMPTS, NonZeroU32::get);
        // Not the limit on exchanges: up to it, an agent with the forced stop must ask what one without it asks.
        let [phases, actions] = [limits.max_phases, most_actions].map(|limit| limit.to_string());
        let tries = if self.evidence { attempts.to_string() } else { String::new() };
        let told =
            model.fill(prompts::PLANNER_LIMITS, &[("phases", &phases), ("actions", &actions), ("tries", &tries)])?;
        let team = Team {
            planner: Planner::new(brief.instructions(Role::Planner.into(), None)?, &format!("{told}\n{briefing}")),
            executor: Executor::new(actor, own_question.transpose()?, most_actions, self.memory, self.notes),
            max_phases: limits.max_phases,
        };
        let max_exchanges = self.max_exchanges.or(self.forced_stop.then_some(limits.max_exchanges));
        Ok(match self.evidence {
            true => Box::new(CoAct::new(WithEvidence::new(attempts), team, max_exchanges)),
            false => Box::new(CoAct::new(Phases::new(self.as_published), team, max_exchanges)),
        })
    }
}
