//! An episode's outcome. Every other file of a run folder can be rebuilt from these.

use std::collections::{BTreeMap, BTreeSet};

use coact_base::error::{Error, Result};
use coact_env::StopReason;
use coact_env::score::{Miss, Rules, Verdict};
use coact_model::Usage;
use coact_task::Id;
use serde::{Deserialize, Serialize};

use super::cause::Cause;
use super::imported::{Effort, Imported};
use super::spending::Spending;
use super::trace::{Trace, Turn};
use crate::agent::Event;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct EpisodeId {
    pub(crate) task_id: Id,
    pub(crate) agent: String,
    /// From 1.
    pub(crate) trial: u32,
}

/// An agent's name is part of its episodes' paths.
pub(crate) fn check_agent_name(name: &str) -> Result<()> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Error::new(format!("`{name}` is no name for an agent"), "use letters, digits, - and _"));
    }
    Ok(())
}

/// `result.json`
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(flatten)]
    pub(crate) id: EpisodeId,
    pub(crate) stop_reason: StopReason,
    pub(crate) answer: String,
    pub(crate) outcome: Outcome,
    pub(crate) steps: u32,
    pub(crate) model_calls: u32,
    /// The agent's own tokens, shared replies included.
    #[serde(flatten)]
    pub(crate) usage: Usage,
    /// Of those tokens in US dollars, if the prices are known.
    #[serde(default)]
    pub(crate) cost: Option<f64>,
    /// Earlier releases did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) spending: Option<Spending>,
    pub(crate) seconds: f64,
    pub(crate) attempts: u32,
    /// Requests that may have changed a site, as "POST url".
    pub(crate) submissions: Vec<String>,
    /// How many requests to each host, as `name:port`, the containment refused.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) blocked: BTreeMap<String, u32>,
    /// How many of the agent's replies reached the limit on tokens.
    #[serde(default)]
    pub(crate) cut_off: u32,
    /// The reason for each of the agent's replies that was refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) refusals: Vec<String>,
    /// Those that the agent has called.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) models: BTreeSet<String>,
    /// Its site may have held another agent's changes.
    pub(crate) exposed: bool,
    /// Why it failed, if it did.
    #[serde(default)]
    pub(crate) cause: Option<Cause>,
    /// Of the program that played it. Where it is unknown, that in `run.json` stands.
    #[serde(default)]
    pub(crate) coact_version: Option<String>,
    #[serde(default)]
    pub(crate) browser_version: Option<String>,
    /// Present if another harness played it. Its figures are then those of [`Self::effort`] alone.
    #[serde(skip)]
    pub(crate) imported: Option<Box<Imported>>,
}

/// `result.json` in an imported run
#[derive(Serialize, Deserialize)]
pub(super) struct ImportedRecord {
    #[serde(flatten)]
    pub(super) id: EpisodeId,
    pub(super) imported: Imported,
}

impl From<ImportedRecord> for Record {
    fn from(ImportedRecord { id, imported }: ImportedRecord) -> Self {
        let outcome = match [Rules::Reference, Rules::Strict].map(|rules| imported.verdict(rules)) {
            [Ok(reference), Ok(strict)] => Outcome::Scored { reference, strict },
            [Err(error), _] | [_, Err(error)] => Outcome::Error(error),
        };
        Self {
            stop_reason: if imported.is_missing() { StopReason::NotRun } else { StopReason::Imported },
            answer: imported.answer.clone().unwrap_or_default(),
            outcome,
            imported: Some(Box::new(imported)),
            ..Self::not_run(id)
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Scored { reference: Verdict, strict: Verdict },
    Error(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Status {
    Success,
    /// The agent's own mistake.
    Failure,
    /// A fault of the browser, a site, the model service or the judge.
    Error,
    /// An import that gives too little for a verdict, or an episode that an earlier release left to an
    /// outside evaluator.
    Unscored,
}

impl Status {
    /// Nothing if it has no verdict.
    pub(crate) fn passed(self) -> Option<bool> {
        matches!(self, Self::Success | Self::Failure).then_some(self == Self::Success)
    }
}

impl Record {
    /// Stands for a planned episode that has no record yet.
    pub(crate) fn not_run(id: EpisodeId) -> Self {
        Self {
            id,
            stop_reason: StopReason::NotRun,
            answer: String::new(),
            outcome: Outcome::Error("not run yet".to_owned()),
            steps: 0,
            model_calls: 0,
            usage: Usage::default(),
            cost: None,
            spending: None,
            seconds: 0.0,
            attempts: 0,
            submissions: Vec::new(),
            blocked: BTreeMap::new(),
            cut_off: 0,
            refusals: Vec::new(),
            models: BTreeSet::new(),
            exposed: false,
            cause: None,
            coact_version: None,
            browser_version: None,
            imported: None,
        }
    }

    /// Stands for one whose files cannot be read.
    pub(super) fn damaged(id: &EpisodeId, damage: String) -> Self {
        Self { stop_reason: StopReason::Error, outcome: Outcome::Error(damage), ..Self::not_run(id.clone()) }
    }

    pub(crate) fn effort(&self) -> Effort {
        let own = Effort {
            steps: Some(self.steps.into()),
            model_calls: Some(self.model_calls.into()),
            prompt_tokens: Some(self.usage.prompt_tokens),
            completion_tokens: Some(self.usage.completion_tokens),
            cached_tokens: Some(self.usage.cached_tokens),
            cost: self.cost,
            seconds: Some(self.seconds),
        };
        self.imported.as_ref().map_or(own, |imported| imported.effort)
    }

    /// Nothing if it passed under both sets of rules.
    pub(crate) fn find_cause(&self, trace: &Trace, miss: Miss) -> Option<Cause> {
        let has_passed = [Rules::Reference, Rules::Strict].map(|rules| self.under(rules).0) == [Status::Success; 2];
        (!has_passed).then(|| self.first_cause_that_fits(trace, miss))
    }

    fn first_cause_that_fits(&self, trace: &Trace, miss: Miss) -> Cause {
        let plans = trace.events().filter(|event| matches!(event, Event::Plan(_))).count();
        let answer = self.answer.trim();
        let did_nothing = answer.is_empty() && !trace.turns.iter().any(Turn::has_acted);
        match self.stop_reason {
            StopReason::AgentCrashed | StopReason::AgentTimedOut => Cause::Crash,
            StopReason::UnparsableReplies => Cause::UnparsableReplies,
            StopReason::RepeatedAction => Cause::Loop,
            _ if trace.looping_turn().is_some() => Cause::Loop,
            StopReason::ForcedStop => Cause::ExchangeLimit,
            StopReason::MaxSteps | StopReason::MaxModelCalls => Cause::StepLimit,
            StopReason::BudgetSpent | StopReason::MissingEvidence | StopReason::SolutionStuck => Cause::PlanAbandoned,
            _ if plans > 1 => Cause::PlanAbandoned,
            _ if did_nothing || answer.eq_ignore_ascii_case("N/A") => Cause::GaveUp,
            _ => Cause::of_miss(miss, self.stop_reason),
        }
    }

    /// Why its file could not be read, if it stands for one that is damaged. Any other error took an attempt.
    pub(crate) fn damage(&self) -> Option<&str> {
        (self.stop_reason == StopReason::Error && self.attempts == 0).then(|| self.under(Rules::Reference).1)
    }

    /// Under the reference rules.
    pub(crate) fn partial_credit(&self) -> Option<f64> {
        if let Outcome::Scored { reference, .. } = &self.outcome { reference.credit } else { None }
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self.outcome, Outcome::Error(_))
    }

    /// Its status, and the reason for it.
    pub(crate) fn under(&self, rules: Rules) -> (Status, &str) {
        let verdict = match (&self.outcome, rules) {
            (Outcome::Error(message), _) => return (Status::Error, message),
            (Outcome::Scored { reference, .. }, Rules::Reference) => reference,
            (Outcome::Scored { strict, .. }, Rules::Strict) => strict,
        };
        let status =
            verdict.passed.map_or(Status::Unscored, |passed| if passed { Status::Success } else { Status::Failure });
        (status, &verdict.reason)
    }
}
