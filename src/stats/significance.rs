//! Two-sided p-values, and their correction for several comparisons.

use std::f64::consts::LN_2;

use rand::RngExt;

use super::generator;

/// A p-value up to this is significant.
pub(crate) const ALPHA: f64 = 0.05;

/// Enough for all of WebArena's 190 templates.
const MAX_EXACT_TERMS: usize = 200;
/// Bounds the exact test's table, which grows with the trials.
const MAX_EXACT_SUM: u64 = 100_000;
const DRAWS: u32 = 20_000;

/// The chance of a sum at least as far from 0 as that of `terms`, were each term's sign a coin's toss.
pub(super) fn sign_flip(terms: &[i64]) -> f64 {
    let sizes: Vec<u64> = terms.iter().map(|term| term.unsigned_abs()).filter(|size| *size > 0).collect();
    let gains: u64 = terms.iter().map(|term| term.max(&0).unsigned_abs()).sum();
    // A sum is as extreme in one direction when the terms that oppose it come to no more than they did here.
    let opposed = gains.min(sizes.iter().sum::<u64>() - gains);
    let is_small = sizes.len() <= MAX_EXACT_TERMS && opposed <= MAX_EXACT_SUM;
    let tail = if is_small { exact_tail(&sizes, opposed) } else { sampled_tail(&sizes, opposed) };
    (2.0 * tail).min(1.0)
}

/// The share of the subsets of `sizes` whose sum is at most `limit`.
fn exact_tail(sizes: &[u64], limit: u64) -> f64 {
    let mut chances = vec![0.0; limit as usize + 1];
    chances[0] = 1.0;
    for size in sizes {
        for sum in (0..chances.len()).rev() {
            let with_it = sum.checked_sub(*size as usize).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with_it) / 2.0;
        }
    }
    chances.iter().sum()
}

/// The observed subset counts as a draw, which keeps the test from being too bold.
fn sampled_tail(sizes: &[u64], limit: u64) -> f64 {
    let (mut generator, mut sorted) = (generator(), sizes.to_vec());
    sorted.sort_unstable();
    // One random word tosses the coins of up to 64 equal terms.
    let groups = sorted.chunk_by(|a, b| a == b).flat_map(|equal| equal.chunks(u64::BITS as usize));
    let groups = Vec::from_iter(groups.map(|group| (group[0], u64::MAX >> (u64::BITS as usize - group.len()))));
    let mut draw = || {
        groups
            .iter()
            .map(|(size, coins)| size * u64::from((generator.random::<u64>() & coins).count_ones()))
            .sum::<u64>()
    };
    let within = (0..DRAWS).filter(|_| draw() <= limit).count();
    (within + 1) as f64 / f64::from(DRAWS + 1)
}

/// McNemar's exact test, which takes tasks as independent.
pub(super) fn mcnemar(wins: usize, losses: usize) -> f64 {
    let n = (wins + losses) as f64;
    // In logarithms, as 2^-n underflows from about a thousand tasks.
    let (mut log_chance, mut tail) = (-n * LN_2, 0.0);
    for k in (0..=wins.min(losses)).map(|k| k as f64) {
        tail += log_chance.exp();
        log_chance += ((n - k) / (k + 1.0)).ln();
    }
    (2.0 * tail).min(1.0)
}

/// Holm's adjusted p-values, in the order given.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|a, b| p_values[*a].total_cmp(&p_values[*b]));
    let (mut adjusted, mut highest) = (p_values.to_vec(), 0.0_f64);
    for (rank, place) in order.into_iter().enumerate() {
        highest = highest.max(p_values[place] * (p_values.len() - rank) as f64);
        adjusted[place] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    /// `permutation_test((terms,), np.sum, permutation_type="samples", n_resamples=np.inf)`
    #[test]
    fn the_exact_sign_flip_test_agrees_with_scipy() {
        let cases: [(&[i64], f64); 5] = [
            (&[0, 0], 1.0),
            (&[3, -3, 1], 1.0),
            (&[-1, -1, -1, -1, -1, -1], 0.03125),
            (&[-5, -3, 2, 0, -4, -1, 1, -2, -6, 0, -3], 0.046875),
            (&[4, 1, -2, 5, 3, -1, 2, 2, -3, 6, 1, 1, 0, 2], 0.0590820312),
        ];
        for (terms, expected) in cases {
            assert_near(sign_flip(terms), expected, 1e-9);
        }
    }

    /// The same with `n_resamples=1_000_000`, so both figures are estimates.
    #[test]
    fn the_sampled_sign_flip_test_agrees_with_scipy() {
        let terms: Vec<i64> = (0..300).map(|i| if i % 9 < 4 { 1 + i % 4 } else { -1 - i % 4 }).collect();
        assert!(terms.len() > MAX_EXACT_TERMS);
        assert_near(sign_flip(&terms), 0.1344, 0.008);
        assert_eq!(sign_flip(&terms), sign_flip(&terms));
        assert_eq!(sign_flip(&[-1; 300]), 2.0 / 20_001.0);
    }

    /// `mcnemar([[0, wins], [losses, 0]], exact=True)`
    #[test]
    fn mcnemar_agrees_with_statsmodels() {
        for (wins, losses, expected) in
            [(0, 0, 1.0), (3, 12, 0.03515625), (25, 11, 0.0288167197), (5, 5, 1.0), (1000, 1100, 0.0307207079)]
        {
            assert_near(mcnemar(wins, losses), expected, 1e-9);
        }
    }

    /// `multipletests(p_values, method="holm")`
    #[test]
    fn holm_agrees_with_statsmodels() {
        for (found, expected) in holm(&[0.04, 0.001, 0.7, 0.035, 0.6]).into_iter().zip([0.14, 0.005, 1.0, 0.14, 1.0]) {
            assert_near(found, expected, 1e-9);
        }
    }
}
