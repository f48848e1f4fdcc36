//! One agent's success rates.

use std::collections::BTreeMap;

use super::Z;

/// Tasks, each with its share of solved trials, grouped by template.
#[derive(Default)]
pub(crate) struct Sample {
    /// For each template, its number of tasks and the sum of their shares.
    templates: Vec<(f64, f64)>,
}

impl Sample {
    pub(crate) fn of<T: Ord>(tasks: impl IntoIterator<Item = (T, f64)>) -> Self {
        let mut templates: BTreeMap<T, (f64, f64)> = BTreeMap::new();
        for (template, share) in tasks {
            let (size, solved) = templates.entry(template).or_default();
            *size += 1.0;
            *solved += share;
        }
        Self { templates: templates.into_values().collect() }
    }

    pub(crate) fn templates(&self) -> usize {
        self.templates.len()
    }

    pub(crate) fn rate(&self) -> f64 {
        self.sum(|_, solved| solved) / self.tasks()
    }

    /// Wilson's interval for as many independent tasks as would give the variance seen between templates, and never
    /// more than there are. A rate of 0 or 1 shows no variance, so the tasks of a template are taken to go together.
    pub(crate) fn interval(&self) -> (f64, f64) {
        let (rate, tasks) = (self.rate(), self.tasks());
        let design_effect = match rate * (1.0 - rate) {
            0.0 => self.sum(|size, _| size * size) / tasks,
            spread => self.sum(|size, solved| (solved - size * rate).powi(2)) / (tasks * spread),
        };
        wilson(rate, tasks / design_effect.max(1.0))
    }

    fn tasks(&self) -> f64 {
        self.sum(|size, _| size)
    }

    fn sum(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.templates.iter().map(|&(size, solved)| term(size, solved)).sum()
    }
}

/// Wilson's 95% interval for a proportion `rate` seen in `n` independent cases.
fn wilson(rate: f64, n: f64) -> (f64, f64) {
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
            let found = wilson(f64::from(successes) / size as f64, size as f64);
            assert_near(found.0, low, 1e-9);
            assert_near(found.1, high, 1e-9);
        }
    }

    #[test]
    fn the_clustered_interval_covers_the_true_rate_where_the_plain_one_does_not() {
        use rand::RngExt;

        let (mut random, mut covered) = (crate::stats::generator(), [0, 0]);
        for _ in 0..2000 {
            // Half of the templates are solved 9 times in 10, and the others once.
            let chances: Vec<f64> = (0..40).map(|_| if random.random_bool(0.5) { 0.9 } else { 0.1 }).collect();
            let tasks = (0..40).flat_map(|template| std::iter::repeat_n(template, 1 + template % 8));
            let sample = Sample::of(tasks.map(|template| (template, f64::from(random.random_bool(chances[template])))));
            for (count, (low, high)) in
                covered.iter_mut().zip([wilson(sample.rate(), sample.tasks()), sample.interval()])
            {
                *count += u32::from(low <= 0.5 && 0.5 <= high);
            }
        }
        assert!(covered[0] < 1500 && (1860..1940).contains(&covered[1]), "{covered:?}");
    }

    #[test]
    fn with_nothing_solved_a_template_counts_once() {
        assert_eq!(Sample::of((0..50).map(|task| (task % 10, 0.0))).interval(), wilson(0.0, 10.0));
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
