//! One agent's success rates.

use super::Z;

/// Wilson's 95% interval for a proportion `rate` seen in `size` independent cases.
pub(crate) fn wilson(rate: f64, size: usize) -> (f64, f64) {
    let n = size as f64;
    let centre = rate + Z * Z / (2.0 * n);
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    let scale = 1.0 + Z * Z / n;
    (((centre - spread) / scale).max(0.0), ((centre + spread) / scale).min(1.0))
}

/// pass^k of one task: the chance that `k` of its trials, drawn without replacement, all succeeded.
pub(crate) fn pass_all(successes: u32, trials: u32, k: u32) -> f64 {
    let share = |drawn| f64::from(successes.saturating_sub(drawn)) / f64::from(trials.saturating_sub(drawn).max(1));
    (0..k).map(share).product()
}

/// pass@k of one task: the chance that any of them did.
pub(crate) fn pass_any(successes: u32, trials: u32, k: u32) -> f64 {
    1.0 - pass_all(trials.saturating_sub(successes), trials, k)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    /// `proportion_confint(successes, size, method="wilson")`
    #[test]
    fn wilson_agrees_with_statsmodels() {
        for (successes, size, low, high) in
            [(0, 10, 0.0, 0.2775327999), (47, 500, 0.0714264086, 0.1227645559), (7, 7, 0.6456695649, 1.0)]
        {
            let found = wilson(f64::from(successes) / size as f64, size);
            assert_near(found.0, low, 1e-9);
            assert_near(found.1, high, 1e-9);
        }
    }

    /// `hypergeom(trials, successes, k)`: `sf(0)` and `pmf(k)`
    #[test]
    fn pass_rates_agree_with_scipy() {
        for (successes, trials, k, any, all) in
            [(3, 10, 2, 0.5333333333, 0.0666666667), (0, 4, 4, 0.0, 0.0), (4, 5, 3, 1.0, 0.4), (1, 3, 3, 1.0, 0.0)]
        {
            assert_near(pass_any(successes, trials, k), any, 1e-9);
            assert_near(pass_all(successes, trials, k), all, 1e-9);
        }
    }
}
