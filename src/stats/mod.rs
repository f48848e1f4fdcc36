//! Intervals and paired tests. Pure, and seeded, so the same results always give the same figures.

pub(crate) mod gate;
mod paired;
mod rates;
mod sequential;
mod significance;
#[cfg(test)]
mod simulation;
mod spread;

pub(crate) use paired::{Differences, MIN_TEMPLATES, TaskPair, detectable_in_advance};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
pub(crate) use rates::{Sample, pass_all, pass_any};
pub(crate) use significance::{ALPHA, holm};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

fn generator() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

#[cfg(test)]
#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
