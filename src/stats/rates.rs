//! One agent's success rates.

use std::collections::BTreeMap;

use super::spread::Spread;

/// Tasks, each with its share of solved trials, grouped by template.
#[derive(Default)]
pub(crate) struct Sample(Spread);

impl Sample {
    /// Each of the `shares` counts as one in `parts` of a task.
    pub(crate) fn of<T: Ord>(shares: impl IntoIterator<Item = (T, f64)>, parts: u32) -> Self {
        let mut templates: BTreeMap<T, (f64, f64)> = BTreeMap::new();
        for (template, share) in shares {
            let (size, solved) = templates.entry(template).or_default();
            *size += 1.0;
            *solved += share;
        }
        let parts = f64::from(parts.max(1));
        Self(Spread(templates.into_values().map(|(size, solved)| (size / parts, solved / parts)).collect()))
    }

    pub(crate) fn templates(&self) -> usize {
        self.0.0.len()
    }

    pub(crate) fn rate(&self) -> f64 {
        self.0.mean()
    }

    /// Wilson's, with a correction for continuity, for the effective number of tasks.
    pub(crate) fn interval(&self) -> (f64, f64) {
        self.0.interval(0.0, |rate| rate * (1.0 - rate))
    }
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

    /// `binomtest(successes, size).proportion_ci(method="wilsoncc")`, and `method="wilson"` where all tasks agree
    #[test]
    fn the_interval_of_independent_tasks_agrees_with_scipy() {
        for (successes, size, low, high) in
            [(0, 10, 0.0, 0.2775327999), (47, 500, 0.0705541337, 0.1238761796), (7, 7, 0.6456695649, 1.0)]
        {
            let found = Sample::of((0..size).map(|task| (task, f64::from(task < successes))), 1).interval();
            assert_near(found.0, low, 1e-9);
            assert_near(found.1, high, 1e-9);
        }
    }

    #[test]
    fn with_nothing_solved_a_template_counts_once() {
        assert_near(Sample::of((0..50).map(|task| (task % 10, 0.0)), 1).interval().1, 0.2775327999, 1e-9);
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
