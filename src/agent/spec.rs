//! The kinds of agent. Each is listed here, with its settings, its built-in texts and how it starts.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use coact_base::error::{Error, Fault, Result};
use coact_model::{Caller, Role};
use coact_task::Step;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::brief::{Brief, Speech};
use super::coact::{CoActLimits, CoActSpec};
use super::computer::Computer;
use super::contract::Agent;
use super::external::External;
use super::generalist::Generalist;
use super::launch::{Drives, ProgramSpec, Start};
use super::mcp::Mcp;
use super::noop::Noop;
use super::oracle::Oracle;
use super::react::{ReAct, ReActSpec};

/// A kind's fields are keys of `[agents.NAME]`.
#[derive(Debug, Clone, Serialize, Deserialize, strum::VariantNames, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum AgentSpec {
    React(ReActSpec),
    Generalist {},
    Coact(CoActSpec),
    Computer {},
    Oracle {},
    Noop {},
    Program(ProgramSpec),
    /// A client of `coact env`.
    #[schemars(skip)]
    Client {
        timeout_seconds: Option<NonZeroU32>,
    },
    /// It played elsewhere: its results are imported, or its recorded actions are taken again.
    Absent {},
}

/// What an agent may need to begin an episode.
pub(crate) struct Kit<'a> {
    pub(crate) brief: Brief<'a>,
    pub(crate) limits: CoActLimits,
    /// Lines that a planner is given about the site.
    pub(crate) briefing: &'a str,
    pub(crate) program: Option<Start>,
    /// For `oracle` alone.
    pub(crate) solution: &'a [Step],
}

impl Default for AgentSpec {
    fn default() -> Self {
        Self::Absent {}
    }
}

impl AgentSpec {
    /// The kinds that `--agents` can name.
    pub(crate) fn built_in() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().copied().filter(|kind| !["program", "client", "absent"].contains(kind))
    }

    /// It rises with each change to the agent's code that can change a result. Its prompts are recorded as they are.
    pub(crate) fn edition(&self) -> u32 {
        *self.replayable_editions().end()
    }

    /// Those that asked the model what today's asks, so that their recorded replies fit.
    pub(crate) fn replayable_editions(&self) -> RangeInclusive<u32> {
        match self {
            Self::React(spec) if !spec.as_published => 1..=2,
            Self::Generalist {} | Self::Coact(_) => 2..=2,
            _ => 1..=1,
        }
    }

    /// Only then do their editions count the same thing.
    pub(crate) fn is_same_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::React(own), Self::React(other)) => own.as_published == other.as_published,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Refuses settings that do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        if let Self::Coact(spec) = self { spec.check() } else { Ok(()) }
    }

    /// Those that it has unless the user gives others. It has the roles that it has instructions for.
    pub(crate) fn texts(&self) -> Vec<(Speech, &'static str)> {
        match self {
            Self::React(spec) => vec![(Role::React.into(), spec.instructions())],
            Self::Generalist {} => vec![(Role::React.into(), include_str!("prompts/generalist.txt"))],
            Self::Coact(spec) => spec.texts(),
            Self::Computer {} => vec![(Role::Computer.into(), include_str!("prompts/computer.txt"))],
            _ => Vec::new(),
        }
    }

    pub(crate) async fn start(&self, kit: Kit<'_>, model: &Caller<'_>) -> Result<Box<dyn Agent>, Fault> {
        let brief = &kit.brief;
        Ok(match (self, kit.program) {
            (Self::React(spec), _) => Box::new(ReAct::new(spec, brief, model)?),
            (Self::Generalist {}, _) => Box::new(Generalist::new(brief, model)?),
            (Self::Coact(spec), _) => spec.start(kit.limits, kit.briefing, brief, model)?,
            (Self::Computer {}, _) => Box::new(Computer::new(brief)?),
            (Self::Oracle {}, _) => Box::new(Oracle::new(kit.solution, brief.sites)),
            (Self::Noop {}, _) => Box::new(Noop),
            (Self::Program(ProgramSpec { drives: Drives::Mcp, .. }), Some(start)) => {
                Box::new(Mcp::start(start, brief.objective, brief.actions).await?)
            }
            (Self::Program(_), Some(start)) => Box::new(External::start(start)?),
            (Self::Program(_) | Self::Client { .. } | Self::Absent {}, _) => {
                return Err(Error::new("the agent is not one that coact starts", "name it in a config file").into());
            }
        })
    }

    pub(crate) fn program(&self) -> Option<&ProgramSpec> {
        if let Self::Program(spec) = self { Some(spec) } else { None }
    }
}
