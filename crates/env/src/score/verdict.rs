//! Decides from a capture alone. Nothing here touches a site or a model.

use serde::{Deserialize, Serialize};

use super::checks::{Check, Checks};
use super::reading::{Finding, Reading};
use super::{Capture, Rules};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    /// Nothing where the capture lacks what a check needs.
    pub passed: Option<bool>,
    pub reason: String,
    /// What its benchmark's authors count a failure as, where that is more than 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<f64>,
}

/// What a failed check has looked at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Miss {
    Answer,
    Address,
    /// Of the site.
    State,
}

impl Verdict {
    pub fn new(passed: Option<bool>, reason: impl Into<String>) -> Self {
        Self { passed, reason: reason.into(), credit: None }
    }
}

impl Checks {
    /// Of the first check that fails under either set of rules.
    pub fn miss(&self, capture: &Capture) -> Miss {
        let fails = |(place, check): &(usize, &Check)| {
            let under = |rules| Reading { checks: self, capture, rules }.check(*place, check);
            [Rules::Strict, Rules::Reference].into_iter().any(|rules| matches!(under(rules), Ok(Err(_))))
        };
        match self.list.iter().enumerate().find(fails) {
            Some((_, Check::Answer(_) | Check::Judged(_))) => Miss::Answer,
            Some((_, Check::Url(..))) => Miss::Address,
            _ => Miss::State,
        }
    }

    pub fn verdict(&self, capture: &Capture, rules: Rules) -> Verdict {
        let reading = Reading { checks: self, capture, rules };
        let findings: Vec<Finding> =
            self.list.iter().enumerate().map(|(place, check)| reading.check(place, check)).collect();
        let failure = findings.iter().find_map(|finding| finding.clone().ok()?.err());
        let fault = self.reference_fault.as_ref().filter(|_| rules == Rules::Reference);
        let failure =
            failure.or(fault.map(|fault| format!("the benchmark's own evaluator fails on this task, as {fault}")));
        let (passed, reason) = match (failure, findings.iter().find_map(|finding| finding.as_ref().err())) {
            (Some(reason), _) => (Some(false), reason),
            (None, Some(lacking)) => (None, format!("needs {lacking}")),
            (None, None) => {
                let is_ruled = matches!(self.list[..], [Check::Command(_) | Check::Benchmark(_) | Check::Verified]);
                let given = reading.ruling(0).map(|ruling| ruling.reason).filter(|given| is_ruled && !given.is_empty());
                (Some(true), given.unwrap_or_else(|| "every check passed".to_owned()))
            }
        };
        let verdict = Verdict { passed, reason, credit: reading.partial_credit() };
        if rules == Rules::Strict { verdict.without_partial_reward(&self.task_id) } else { verdict }
    }
}
