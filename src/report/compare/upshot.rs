//! What a comparison shows, in the few words that head it.

use std::fmt;

use crate::report::pairing::{Finding, Pairing};

/// A bound beyond this many points rules out nothing that anyone would ask about.
const WIDEST_USEFUL_BOUND: u32 = 50;

/// In the order in which a reviewer must hear of them, the most pressing last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Upshot {
    /// In percentage points.
    NoDifferenceBeyond(u32),
    /// By the verdict of `--against`.
    Passed,
    Better,
    TooFewTasks,
    /// There is a drop, which could be chance.
    Undecided,
    Worse,
}

impl Upshot {
    pub(super) fn of(pairing: &Pairing<'_>) -> Self {
        match pairing.finding() {
            Some(Finding::Worse) => Self::Worse,
            Some(Finding::Better) => Self::Better,
            Some(Finding::NotSignificant) => bound(pairing).map_or(Self::TooFewTasks, Self::NoDifferenceBeyond),
            None => Self::TooFewTasks,
        }
    }
}

/// The far end of the 95% interval, and never less than the difference that the sample can detect.
fn bound(pairing: &Pairing<'_>) -> Option<u32> {
    let (low, high) = pairing.interval()?;
    let points = (100.0 * pairing.seen.differences.detectable()?).max(-low).max(high);
    Some(points.ceil() as u32).filter(|points| *points <= WIDEST_USEFUL_BOUND)
}

impl fmt::Display for Upshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDifferenceBeyond(1) => f.write_str("No difference beyond 1 point"),
            Self::NoDifferenceBeyond(points) => write!(f, "No difference beyond {points} points"),
            Self::Passed => f.write_str("No worse than the margin allows"),
            Self::Undecided => f.write_str("Undecided"),
            Self::Better => f.write_str("Better"),
            Self::TooFewTasks => f.write_str("Too few tasks to judge"),
            Self::Worse => f.write_str("Worse"),
        }
    }
}
