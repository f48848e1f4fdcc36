//! The gate: whether one run, or one agent, did worse than another on the same tasks.

mod joined;
mod json;
mod markdown;
mod sides;
mod upshot;
mod why;

use coact_base::error::{Error, Result};
use serde::Serialize;
use upshot::Upshot;

use super::pairing::{Case, Finding, Pairing, Side, is_played, solved};
use super::{Report, Row};
use crate::stats::ALPHA;
use crate::stats::gate::{Contest, Decided, Tally, chance_of_losses};
use crate::store::{Against, Status};

/// A rate that meets a threshold exactly must not miss it by rounding.
const ROUNDING: f64 = 1e-9;
/// In points. A drop that is not significant counts as judged if the interval rules out a larger one than this.
const SMALL_DROP: f64 = 10.0;

/// `RUN` or `RUN:AGENT`
pub(crate) struct Entrant {
    pub(crate) report: Report,
    pub(crate) agent: Option<String>,
}

/// In percent and percentage points.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Thresholds {
    /// The drop that passes; by default none, or that of the run's own `--against`.
    pub(crate) margin: Option<f64>,
    pub(crate) min_success: Option<f64>,
    pub(crate) max_drop: Option<f64>,
    pub(crate) max_cost_increase: Option<f64>,
    pub(crate) max_token_increase: Option<f64>,
}

/// The worst pair's is the comparison's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Gate {
    Pass,
    /// It passes or fails according to how the undecided episodes turn out, or has a drop that could be chance.
    Open,
    Fail,
}

/// Why a pair fails.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Breach {
    Regression,
    MinSuccess,
    MaxDrop,
    MaxCostIncrease,
    MaxTokenIncrease,
}

pub(crate) struct Comparison<'a> {
    base: &'a Report,
    new: &'a Report,
    thresholds: Thresholds,
    pairings: Vec<Pairing<'a>>,
    /// That of the new side's own `--against`, if it was held against this base.
    verdict: Option<Against>,
    notes: Vec<String>,
}

/// A task on which the sides' means differ.
struct Flip<'a> {
    is_loss: bool,
    /// The trials solved by the base and by the new side.
    solved: [u32; 2],
    /// An episode that the side which did worse did not solve.
    miss: &'a Row,
}

impl Thresholds {
    /// A gate on a figure that is not known would pass everything.
    fn can_judge(&self, side: &Side<'_>) -> Result<()> {
        let (figure, hint) = if self.max_cost_increase.is_some() && side.effort.cost.is_none() {
            ("cost", "run both sides with input_price and output_price under [model], or use --max-token-increase")
        } else if self.max_token_increase.is_some() && side.effort.tokens().is_none() {
            ("number of tokens", "drop --max-token-increase")
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the {figure} of {}'s episodes is not known", side.agent), hint))
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        base: &'a mut Entrant,
        new: &'a mut Entrant,
        thresholds: Thresholds,
        only_shared_tasks: bool,
    ) -> Result<Self> {
        let verdict = sides::own_verdict(base, &new.report, thresholds.margin);
        let left_out = only_shared_tasks.then(|| sides::keep_shared_tasks(&mut base.report, &mut new.report));
        let (left_out, base, new) = (left_out.transpose()?.flatten(), &*base, &*new);
        // A gate has made sure of that before it played.
        if verdict.is_none() {
            sides::check_comparable(&base.report, &new.report, only_shared_tasks)?;
        }
        let agents = match verdict.as_ref().zip(new.report.manifest.agents.keys().next()) {
            Some((verdict, agent)) => Vec::from_iter(
                base.report
                    .manifest
                    .agents
                    .keys()
                    .filter(|own| verdict.is_against(own))
                    .map(|own| (own.as_str(), agent.as_str())),
            ),
            None => sides::paired_agents(base, new)?,
        };
        let sides = agents.iter().map(|(before, after)| (Side::of(&base.report, before), Side::of(&new.report, after)));
        let pairings = Pairing::family(sides);
        pairings
            .iter()
            .flat_map(|pairing| [&pairing.base, &pairing.new])
            .try_for_each(|side| thresholds.can_judge(side))?;
        let editions = sides::other_editions(&base.report, &new.report, &agents);
        let notes = left_out.into_iter().chain(editions).chain(sides::notes(base, new)).collect();
        Ok(Self { base: &base.report, new: &new.report, thresholds, pairings, verdict, notes })
    }

    pub(crate) fn gate(&self) -> Gate {
        self.pairings.iter().map(|pairing| self.gate_of(pairing)).max().unwrap_or(Gate::Pass)
    }

    fn gate_of(&self, pairing: &Pairing<'_>) -> Gate {
        match [&pairing.best, &pairing.worst].map(|case| self.breaches(pairing, case).is_empty()) {
            [true, true] if self.is_unjudged(pairing) => Gate::Open,
            [true, true] => Gate::Pass,
            [false, false] => Gate::Fail,
            _ => Gate::Open,
        }
    }

    fn is_worse(&self, pairing: &Pairing<'_>, case: &Case) -> bool {
        if let Some(verdict) = &self.verdict {
            return verdict.decided == Some(Decided::Worse);
        }
        -case.change() > self.thresholds.margin.unwrap_or(0.0) + ROUNDING
            && (case.finding() == Finding::Worse || self.has_broken_tasks(pairing))
    }

    fn has_broken_tasks(&self, pairing: &Pairing<'_>) -> bool {
        // The test on templates has the other half, as it is two-sided.
        chance_of_losses(&contests(pairing)) * self.pairings.len() as f64 <= ALPHA / 2.0
    }

    /// Whether a pair that does not fail has a drop that the user has not accepted, and that is not shown to be small.
    fn is_unjudged(&self, pairing: &Pairing<'_>) -> bool {
        let accepted = [self.thresholds.margin, self.thresholds.max_drop].into_iter().flatten().fold(0.0, f64::max);
        if let Some(verdict) = &self.verdict {
            return verdict.decided.is_none() && -pairing.worst.change() > accepted + ROUNDING;
        }
        -pairing.seen.change() > accepted + ROUNDING && pairing.interval().is_none_or(|(low, _)| -low > SMALL_DROP)
    }

    fn upshot(&self, pairing: &Pairing<'_>) -> Upshot {
        match (self.verdict.as_ref().map(|verdict| verdict.decided), Upshot::of(pairing)) {
            _ if self.is_worse(pairing, &pairing.best) => Upshot::Worse,
            (Some(Some(Decided::WithinMargin)), _) => Upshot::Passed,
            (Some(_), _) => Upshot::Undecided,
            (None, Upshot::NoDifferenceBeyond(_)) if self.is_unjudged(pairing) => Upshot::Undecided,
            (None, upshot) => upshot,
        }
    }

    /// What a pair fails on at best, or else what it could fail on.
    fn grounds(&self, pairing: &Pairing<'_>) -> Vec<Breach> {
        let certain = self.breaches(pairing, &pairing.best);
        if certain.is_empty() { self.breaches(pairing, &pairing.worst) } else { certain }
    }

    fn breaches(&self, pairing: &Pairing<'_>, case: &Case) -> Vec<Breach> {
        let Thresholds { margin: _, min_success, max_drop, max_cost_increase, max_token_increase } = self.thresholds;
        let (before, after) = (&pairing.base.effort, &pairing.new.effort);
        let rises = |most: Option<f64>, figures: Option<(f64, f64)>| {
            most.zip(figures).is_some_and(|(most, (before, after))| after > before * (1.0 + most / 100.0 + ROUNDING))
        };
        let checks = [
            (Breach::Regression, self.is_worse(pairing, case)),
            (Breach::MinSuccess, min_success.is_some_and(|least| case.new_percent < least - ROUNDING)),
            (Breach::MaxDrop, max_drop.is_some_and(|most| -case.change() > most + ROUNDING)),
            (Breach::MaxCostIncrease, rises(max_cost_increase, before.cost.zip(after.cost))),
            (Breach::MaxTokenIncrease, rises(max_token_increase, before.tokens().zip(after.tokens()))),
        ];
        checks.into_iter().filter_map(|(breach, applies)| applies.then_some(breach)).collect()
    }

    fn reason<'r>(&self, flip: &Flip<'r>) -> &'r str {
        flip.miss.record.under(self.new.manifest.scoring).1
    }
}

fn label(pairing: &Pairing<'_>) -> String {
    let (base, new) = (pairing.base.agent, pairing.new.agent);
    if base == new { new.to_owned() } else { format!("{base} → {new}") }
}

fn contests(pairing: &Pairing<'_>) -> Vec<Contest> {
    let tally = |trials: &[&Row]| {
        let mut tally = Tally::default();
        trials.iter().for_each(|row| tally.add(row.status.passed()));
        tally
    };
    let tasks = pairing.base.tasks.values().zip(pairing.new.tasks.values());
    tasks.map(|(before, after)| Contest { base: tally(before), new: tally(after), ..Contest::default() }).collect()
}

/// In order of id.
fn flips<'a>(pairing: &Pairing<'a>) -> Vec<Flip<'a>> {
    let (base, new) = (&pairing.base, &pairing.new);
    let flip = |(before, after): (&Vec<&'a Row>, &Vec<&'a Row>)| {
        let solved = [solved(before), solved(after)];
        let order =
            (u64::from(solved[1]) * u64::from(base.trials)).cmp(&(u64::from(solved[0]) * u64::from(new.trials)));
        let miss = if order.is_lt() { after } else { before }.iter().find(|row| row.status != Status::Success)?;
        order.is_ne().then_some(Flip { is_loss: order.is_lt(), solved, miss })
    };
    let tasks = base.tasks.values().zip(new.tasks.values());
    tasks.filter(|(before, after)| is_played(before) && is_played(after)).filter_map(flip).collect()
}
