//! What is kept of an episode. Every other file of a run folder can be rebuilt from these.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use coact_base::files::sha256;
use coact_browser::{Action, Observation, Point, fingerprint};
use coact_env::StopReason;
use coact_env::score::{Capture, Rules, Verdict};
use coact_model::{Exchange, Usage};
use coact_task::Id;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cause::Cause;
use super::imported::{Effort, Imported};

const PROGRESS_DIGITS: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct EpisodeId {
    pub(crate) task_id: Id,
    pub(crate) agent: String,
    /// From 1.
    pub(crate) trial: u32,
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
    /// Its site may have held another agent's changes.
    pub(crate) exposed: bool,
    /// Why it failed, if it did.
    #[serde(default)]
    pub(crate) cause: Option<Cause>,
    /// Of the program that played it. Records of the first release have only those in `run.json`.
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
    /// Played, and waiting for an outside evaluator.
    Unscored,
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
            seconds: 0.0,
            attempts: 0,
            submissions: Vec::new(),
            blocked: BTreeMap::new(),
            cut_off: 0,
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
    pub(crate) fn find_cause(&self, trace: &Trace) -> Option<Cause> {
        let has_passed = [Rules::Reference, Rules::Strict].map(|rules| self.under(rules).0) == [Status::Success; 2];
        (!has_passed).then(|| self.first_cause_that_fits(trace))
    }

    fn first_cause_that_fits(&self, trace: &Trace) -> Cause {
        let plans = trace.turns.iter().flat_map(|turn| &turn.events).filter(|event| event["event"] == "plan").count();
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
            _ => Cause::WrongAnswer,
        }
    }

    /// Why its file could not be read, if it stands for one that is damaged. Any other error took an attempt.
    pub(crate) fn damage(&self) -> Option<&str> {
        (self.stop_reason == StopReason::Error && self.attempts == 0).then(|| self.under(Rules::Reference).1)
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

/// `trace.json`
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    pub(crate) objective: String,
    pub(crate) turns: Vec<Turn>,
    /// The first release did not keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) last_page: Option<LastPage>,
    pub(crate) capture: Option<Capture>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) judge: Vec<Exchange>,
}

/// The page as the agent left it to be scored.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastPage {
    pub(crate) url: String,
    pub(crate) observation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screenshot: Option<String>,
    /// Why it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<String>,
}

/// One decision of an agent.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub(crate) url: String,
    pub(crate) observation: String,
    /// The name of a PNG file in the episode's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screenshot: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) exchanges: Vec<Exchange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) events: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) action: Option<Action>,
    /// The role and name of the action's element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) element: Option<String>,
    /// Which of the elements with that role and name it was, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrence: Option<usize>,
    /// The same two for each further element that the action names, such as the end of a drag.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_elements: Vec<(String, usize)>,
    /// A hash of the page with its scroll position and selection, equal where the action has got nowhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<String>,
    /// Where its pointer landed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) point: Option<Point>,
    /// Why the action failed, or the reply could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<String>,
}

impl Trace {
    /// The agent's, without the judge's.
    pub(crate) fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.turns.iter().flat_map(|turn| &turn.exchanges)
    }

    /// The first turn whose action was taken three times on the same page, in a row or not.
    pub(crate) fn looping_turn(&self) -> Option<&Turn> {
        let acted = self.turns.iter().filter(|turn| !matches!(turn.action, None | Some(Action::Wait { .. })));
        let acted: Vec<_> = acted.map(|turn| (turn, turn.progress.clone().unwrap_or_else(|| turn.page()))).collect();
        let times = |turn: &Turn, page: &String| {
            acted.iter().filter(|(other, seen)| other.action == turn.action && seen == page).count()
        };
        acted.iter().find(|(turn, page)| times(turn, page) >= 3).map(|(turn, _)| *turn)
    }
}

impl Turn {
    pub(crate) fn on(
        page: &Observation,
        screenshot: Option<String>,
        exchanges: Vec<Exchange>,
        events: Vec<Value>,
    ) -> Self {
        Self { url: page.url.clone(), observation: page.text.clone(), screenshot, exchanges, events, ..Self::default() }
    }

    pub(crate) fn note_action(&mut self, action: &Action, page: &Observation) {
        self.action = Some(action.clone());
        self.progress = Some(sha256(page.progress(action))[..PROGRESS_DIGITS].to_owned());
        let mut targets = action.element_ids().into_iter().map_while(|id| {
            let element = page.element(id)?.to_string();
            let place = page.ids_of(&element).position(|other| other == id)?;
            Some((element, place + 1))
        });
        (self.element, self.occurrence) = targets.next().unzip();
        self.other_elements = targets.collect();
    }

    /// The role and name of each of its action's elements that was there, and which of those it was.
    pub(crate) fn targets(&self) -> Vec<(String, usize)> {
        let first = self.element.iter().zip(self.action.as_ref().and_then(Action::element_id)).map(|(element, id)| {
            (element.clone(), self.occurrence.unwrap_or_else(|| occurrence_in(&self.observation, element, id)))
        });
        first.chain(self.other_elements.iter().cloned()).collect()
    }

    /// With an action of ours, or as a program that drives the browser.
    fn has_acted(&self) -> bool {
        let is_deed = |event: &Value| matches!(event["event"].as_str(), Some("navigate" | "click" | "type" | "press"));
        self.action.is_some() || self.events.iter().any(is_deed)
    }

    pub(crate) fn page(&self) -> String {
        fingerprint(&self.url, &self.observation)
    }
}

/// The first release did not store it, so it is counted in the text of either of its observations.
fn occurrence_in(observation: &str, element: &str, id: u32) -> usize {
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[\d+\] ?").expect("valid pattern"));
    static END_OF_LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n| \| | = | \(").expect("valid pattern"));
    let Some((before, from_own)) = observation.split_once(&format!("[{id}] ")) else { return 1 };
    let label = |text| END_OF_LABEL.split(ID.split(text).next().unwrap_or_default()).next().map(str::trim);
    let is_alike = |other| {
        if from_own.starts_with(element) { str::starts_with(other, element) } else { label(other) == label(from_own) }
    };
    1 + ID.split(before).skip(1).filter(|other| is_alike(other)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_elements_occurrence_is_found_in_both_observations_of_the_first_release() {
        let full = "[1] link 'Edit'\n\t[2] link 'Edit all'\n\t[3] button 'Edit'\n\t[4] link 'Edit' focused: True\n";
        assert_eq!([1, 4].map(|id| occurrence_in(full, "link 'Edit'", id)), [1, 2]);
        let compact = "Ann | [1] Edit | 3\n[2] Edit all [3] button Edit\nBo | [4] Edit (focused) [5] Edit";
        assert_eq!([1, 4, 5].map(|id| occurrence_in(compact, "link 'Edit'", id)), [1, 2, 3]);
    }
}
