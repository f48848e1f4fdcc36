//! Two agents on the same tasks. Tasks of one template tend to pass or fail together, so the template is the unit.

use std::collections::BTreeMap;

use super::Z;
use super::significance::{mcnemar, sign_flip};
use super::spread::Spread;

/// With fewer, even a loss on every template has a p-value above 0.05.
pub(crate) const MIN_TEMPLATES: usize = 6;

/// The least that a table shows, 0.1 points.
const LEAST_SHOWN: f64 = 0.001;
/// The normal distribution's 80th percentile.
const Z_POWER: f64 = 0.841_621_233_572_914_3;

/// How many trials of one task each side solved.
pub(crate) struct TaskPair<T = u64> {
    pub(crate) template: Option<T>,
    pub(crate) base: u32,
    pub(crate) new: u32,
}

/// New minus base, on each task's mean across trials.
#[derive(Default)]
pub(crate) struct Differences {
    pub(crate) wins: usize,
    pub(crate) losses: usize,
    clusters: Vec<Cluster>,
    /// What a whole task counts as. Sums are whole numbers, so that ties are exact.
    unit: f64,
    /// The sum of the squares of the tasks' differences.
    squared: f64,
}

#[derive(Default, Clone, Copy)]
struct Cluster {
    tasks: usize,
    sum: i64,
}

impl Differences {
    pub(crate) fn new<T: Ord>(tasks: impl IntoIterator<Item = TaskPair<T>>, base_trials: u32, new_trials: u32) -> Self {
        let mut all = Self { unit: f64::from(base_trials) * f64::from(new_trials), ..Self::default() };
        let mut templates: BTreeMap<T, Cluster> = BTreeMap::new();
        for task in tasks {
            let change = i64::from(task.new) * i64::from(base_trials) - i64::from(task.base) * i64::from(new_trials);
            all.squared += (change as f64 / all.unit).powi(2);
            all.wins += usize::from(change > 0);
            all.losses += usize::from(change < 0);
            let cluster = match task.template {
                Some(template) => templates.entry(template).or_default(),
                None => all.clusters.push_mut(Cluster::default()),
            };
            *cluster = Cluster { tasks: cluster.tasks + 1, sum: cluster.sum + change };
        }
        all.clusters.extend(templates.into_values());
        all
    }

    /// A task with no template counts as one.
    pub(crate) fn templates(&self) -> usize {
        self.clusters.len()
    }

    pub(crate) fn mean(&self) -> f64 {
        let (tasks, sum) = self.clusters.iter().fold((0, 0), |(tasks, sum), own| (tasks + own.tasks, sum + own.sum));
        sum as f64 / (tasks as f64 * self.unit)
    }

    /// Of the sign-flip test over templates.
    pub(crate) fn p_value(&self) -> f64 {
        sign_flip(&self.clusters.iter().map(|cluster| cluster.sum).collect::<Vec<_>>())
    }

    pub(crate) fn mcnemar_p_value(&self) -> f64 {
        mcnemar(self.wins, self.losses)
    }

    /// The 95% interval, which leaves out 0 just if the difference `is_significant`. Nothing for too few templates.
    pub(crate) fn interval(&self, is_significant: bool) -> Option<(f64, f64)> {
        let mean = Some(self.mean()).filter(|_| self.templates() >= MIN_TEMPLATES)?;
        let spread = self.spread();
        let squared = self.squared / spread.sum_of_sizes(1);
        // A mean nearer to 0 needs only wins that are losses. Any other needs further tasks that differ.
        let further = |truth: f64| (truth - truth.clamp(mean.min(0.0), mean.max(0.0))).abs();
        let (low, high) = spread.interval(-1.0, |truth| squared + further(truth) - truth * truth);
        // The test is exact and allows for other pairs, so it has the last word on 0.
        let beside_zero = LEAST_SHOWN.min(mean.abs());
        Some(match is_significant {
            false => (low.min(-LEAST_SHOWN), high.max(LEAST_SHOWN)),
            true if mean > 0.0 => (low.max(beside_zero), high),
            true => (low, high.min(-beside_zero)),
        })
    }

    /// What the test finds at least 4 times in 5, even if it strikes whole templates, given the noise seen here.
    ///
    /// Such a difference `d` adds `d * squares` to the variance of the sum, so that two sides which agree on every
    /// task still have a limit. This solves `d * tasks = (Z + Z_POWER) * sqrt(noise + d * squares)`.
    pub(crate) fn detectable(&self) -> Option<f64> {
        let spread = self.spread();
        detectable(spread.sum_of_sizes(1), spread.sum_of_sizes(2), spread.noise(|_| 1.0))
    }

    fn spread(&self) -> Spread {
        Spread(self.clusters.iter().map(|cluster| (cluster.tasks as f64, cluster.sum as f64 / self.unit)).collect())
    }
}

/// As [`Differences::detectable`], before a run on `times` as many templates as those of these sizes. Two agents are
/// taken to disagree on a quarter of the tasks by chance.
pub(crate) fn detectable_in_advance(sizes: &[usize], times: f64) -> Option<f64> {
    let sum = |power| times * sizes.iter().map(|size| (*size as f64).powi(power)).sum::<f64>();
    detectable(sum(1), sum(2), sum(1) / 4.0)
}

fn detectable(tasks: f64, squares: f64, noise: f64) -> Option<f64> {
    let factor = ((Z + Z_POWER) / tasks).powi(2);
    let half = factor * squares / 2.0;
    Some(half + (half * half + factor * noise).sqrt()).filter(|difference| *difference <= 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::assert_near;

    fn all_lost(templates: impl IntoIterator<Item = Option<u64>>, trials: u32) -> Differences {
        let lost = templates.into_iter().map(|template| TaskPair { template, base: trials, new: 0 });
        Differences::new(lost, trials, trials)
    }

    #[test]
    fn neither_trials_nor_tasks_of_one_template_count_as_more_evidence() {
        assert_eq!(all_lost([None; 6], 1).p_value(), 2.0 / 64.0);
        assert_eq!(all_lost([None; 6], 10).p_value(), 2.0 / 64.0);
        let two_templates = all_lost([1, 2, 1, 2, 1, 2].map(Some), 1);
        assert_eq!(
            (two_templates.p_value(), two_templates.interval(false), two_templates.detectable()),
            (0.5, None, None)
        );
        assert_near(two_templates.mcnemar_p_value(), 2.0 / 64.0, 1e-12);
    }

    #[test]
    fn sides_with_unequal_trials_are_compared_by_their_means() {
        let tasks = [(1, 2), (2, 3), (0, 4), (1, 3)].map(|(base, new)| TaskPair { template: None::<u64>, base, new });
        let differences = Differences::new(tasks, 2, 4);
        assert_eq!((differences.wins, differences.losses, differences.mean()), (2, 1, 0.25));
    }

    /// Tango's score interval ends at `z² / (n + z²)` where all `n` pairs agree, and at `(n - z²) / (n + z²)` where
    /// all differ one way.
    #[test]
    fn templates_that_all_changed_alike_have_tangos_interval() {
        let same = Differences::new((0..60).map(|_| TaskPair { template: None::<u64>, base: 1, new: 1 }), 1, 1);
        let (low, high) = same.interval(false).unwrap();
        assert_near(high, Z * Z / (60.0 + Z * Z), 1e-9);
        assert_near(low, -high, 1e-9);
        let (low, high) = all_lost([None; 8], 1).interval(true).unwrap();
        assert_eq!(low, -1.0);
        assert_near(high, -(8.0 - Z * Z) / (8.0 + Z * Z), 1e-9);
    }

    /// Six templates must flip, and `binom(100, d).sf(5)` is 0.8 at this `d`.
    #[test]
    fn sides_that_agree_on_every_task_still_have_a_limit() {
        let same =
            Differences::new((0..100).map(|i| TaskPair { template: None::<u64>, base: i % 2, new: i % 2 }), 1, 1);
        assert_near(same.detectable().unwrap(), 0.0779, 0.002);
    }
}
