//! Two agents' episodes, set side by side task by task.

use std::collections::BTreeMap;

use coact_task::Id;
use serde::Serialize;

use super::effort::MeanEffort;
use super::{Rate, Report, Row};
use crate::stats::{ALPHA, Differences, TaskPair, holm};
use crate::store::Status;

/// One agent of one run.
pub(super) struct Side<'a> {
    pub(super) agent: &'a str,
    pub(super) trials: u32,
    pub(super) rate: Rate,
    pub(super) effort: MeanEffort,
    /// Each task's trials, by its id.
    pub(super) tasks: BTreeMap<&'a Id, Vec<&'a Row>>,
}

pub(super) struct Pairing<'a> {
    pub(super) base: Side<'a>,
    pub(super) new: Side<'a>,
    /// On the tasks that both sides have played, with undecided episodes as not solved, as in every rate.
    pub(super) seen: Case,
    /// With the new side's undecided episodes solved, and none of the base's.
    pub(super) best: Case,
    /// The other way round.
    pub(super) worst: Case,
}

/// The comparison, for one way in which the undecided episodes could turn out.
pub(super) struct Case {
    pub(super) differences: Differences,
    pub(super) new_percent: f64,
    /// After Holm's correction for the other pairs.
    pub(super) p_value: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Finding {
    Better,
    Worse,
    #[strum(to_string = "not significant")]
    NotSignificant,
}

impl<'a> Side<'a> {
    pub(super) fn of(report: &'a Report, agent: &'a str) -> Self {
        let mut tasks: BTreeMap<&Id, Vec<&Row>> = BTreeMap::new();
        for row in report.rows_of(agent) {
            tasks.entry(&row.task.task_id).or_default().push(row);
        }
        Self {
            agent,
            trials: report.manifest.trials,
            rate: report.rate(agent, None, None),
            effort: MeanEffort::of(report, agent),
            tasks,
        }
    }

    /// Episodes in error, not run or waiting for a score.
    pub(super) fn undecided(&self) -> usize {
        self.rate.errors + self.rate.unplayed + self.rate.unscored
    }
}

pub(super) fn is_played(trials: &[&Row]) -> bool {
    !trials.iter().any(|row| row.is_unplayed())
}

pub(super) fn solved(trials: &[&Row]) -> u32 {
    trials.iter().map(|row| u32::from(row.status == Status::Success)).sum()
}

fn not_failed(trials: &[&Row]) -> u32 {
    trials.iter().map(|row| u32::from(row.status != Status::Failure)).sum()
}

impl<'a> Pairing<'a> {
    /// The pairs, each as base and new on the same tasks, are corrected as one family.
    pub(super) fn family(pairs: impl IntoIterator<Item = (Side<'a>, Side<'a>)>) -> Vec<Self> {
        let pairing = |(base, new): (Side<'a>, Side<'a>)| Self {
            seen: Case::new(&base, solved, &new, solved, is_played),
            best: Case::new(&base, solved, &new, not_failed, |_| true),
            worst: Case::new(&base, not_failed, &new, solved, |_| true),
            base,
            new,
        };
        let mut family: Vec<Self> = pairs.into_iter().map(pairing).collect();
        correct(family.iter_mut().map(|pairing| &mut pairing.seen).collect());
        correct(family.iter_mut().map(|pairing| &mut pairing.best).collect());
        correct(family.iter_mut().map(|pairing| &mut pairing.worst).collect());
        family
    }

    /// Nothing if it hangs on the undecided episodes.
    pub(super) fn finding(&self) -> Option<Finding> {
        Some(self.best.finding()).filter(|best| *best == self.worst.finding())
    }

    /// The 95% interval in percentage points, however the undecided episodes turn out. So it holds 0 unless the
    /// finding is better or worse.
    pub(super) fn interval(&self) -> Option<(f64, f64)> {
        let of = |case: &Case| case.differences.interval(case.finding() != Finding::NotSignificant);
        Some((100.0 * of(&self.worst)?.0, 100.0 * of(&self.best)?.1))
    }
}

fn correct(cases: Vec<&mut Case>) {
    let adjusted = holm(&cases.iter().map(|case| case.p_value).collect::<Vec<_>>());
    cases.into_iter().zip(adjusted).for_each(|(case, p_value)| case.p_value = p_value);
}

type Count = fn(&[&Row]) -> u32;

impl Case {
    fn new(base: &Side<'_>, count_base: Count, new: &Side<'_>, count_new: Count, counts: fn(&[&Row]) -> bool) -> Self {
        let tasks =
            base.tasks.values().zip(new.tasks.values()).filter(|(before, after)| counts(before) && counts(after));
        let tasks = tasks.map(|(before, after)| TaskPair {
            template: before[0].task.intent_template_id.as_ref(),
            base: count_base(before),
            new: count_new(after),
        });
        let differences = Differences::new(tasks, base.trials, new.trials);
        let successes: f64 = new.tasks.values().map(|trials| f64::from(count_new(trials))).sum();
        let new_percent = 100.0 * successes / new.rate.planned() as f64;
        Self { p_value: differences.p_value(), differences, new_percent }
    }

    /// In percentage points. Not a number if it has no task.
    pub(super) fn change(&self) -> f64 {
        100.0 * self.differences.mean()
    }

    pub(super) fn change_text(&self) -> Option<String> {
        (self.differences.templates() > 0).then(|| format!("{:+.1}", self.change()))
    }

    pub(super) fn finding(&self) -> Finding {
        match (self.p_value <= ALPHA, self.change() < 0.0) {
            (false, _) => Finding::NotSignificant,
            (true, true) => Finding::Worse,
            (true, false) => Finding::Better,
        }
    }
}
