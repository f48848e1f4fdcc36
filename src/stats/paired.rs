//! Two agents on the same tasks. Tasks of one template tend to pass or fail together, so the template is the unit.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rand::RngExt;

use super::significance::{mcnemar, sign_flip};
use super::{Z, generator};

/// With fewer, even a loss on every template has a p-value above 0.05.
pub(crate) const MIN_TEMPLATES: usize = 6;

const RESAMPLES: usize = 10_000;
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
    interval: OnceCell<Option<(f64, f64)>>,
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
        self.mean_of(self.clusters.iter().copied())
    }

    /// Of the sign-flip test over templates.
    pub(crate) fn p_value(&self) -> f64 {
        sign_flip(&self.clusters.iter().map(|cluster| cluster.sum).collect::<Vec<_>>())
    }

    pub(crate) fn mcnemar_p_value(&self) -> f64 {
        mcnemar(self.wins, self.losses)
    }

    /// The 95% percentile interval of a bootstrap over templates. Nothing where so few would make it look certain.
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        *self.interval.get_or_init(|| self.bootstrap())
    }

    fn bootstrap(&self) -> Option<(f64, f64)> {
        let (count, mut generator) = (self.templates(), generator());
        if count < MIN_TEMPLATES {
            return None;
        }
        let resample = |_| self.mean_of((0..count).map(|_| self.clusters[generator.random_range(0..count)]));
        let mut means: Vec<f64> = (0..RESAMPLES).map(resample).collect();
        means.sort_by(f64::total_cmp);
        let tail = RESAMPLES / 40;
        Some((means[tail], means[RESAMPLES - 1 - tail]))
    }

    /// What the test finds at least 4 times in 5, even if it strikes whole templates, given the noise seen here.
    ///
    /// Such a difference `d` adds `d * squares` to the variance of the sum, so that two sides which agree on every
    /// task still have a limit. This solves `d * tasks = (Z + Z_POWER) * sqrt(noise + d * squares)`.
    pub(crate) fn detectable(&self) -> Option<f64> {
        let (mean, mut tasks, mut squares, mut noise) = (self.mean(), 0.0, 0.0, 0.0);
        for cluster in &self.clusters {
            let size = cluster.tasks as f64;
            tasks += size;
            squares += size * size;
            noise += (cluster.sum as f64 / self.unit - size * mean).powi(2);
        }
        detectable(tasks, squares, noise)
    }

    fn mean_of(&self, clusters: impl Iterator<Item = Cluster>) -> f64 {
        let (tasks, sum) = clusters.fold((0, 0), |(tasks, sum), cluster| (tasks + cluster.tasks, sum + cluster.sum));
        sum as f64 / (tasks as f64 * self.unit)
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
        assert_eq!((two_templates.p_value(), two_templates.interval(), two_templates.detectable()), (0.5, None, None));
        assert_near(two_templates.mcnemar_p_value(), 2.0 / 64.0, 1e-12);
    }

    #[test]
    fn sides_with_unequal_trials_are_compared_by_their_means() {
        let tasks = [(1, 2), (2, 3), (0, 4), (1, 3)].map(|(base, new)| TaskPair { template: None::<u64>, base, new });
        let differences = Differences::new(tasks, 2, 4);
        assert_eq!((differences.wins, differences.losses, differences.mean()), (2, 1, 0.25));
    }

    /// `bootstrap((sums, sizes), ratio_of_totals, paired=True, method="percentile", n_resamples=1_000_000)`
    #[test]
    fn the_interval_agrees_with_scipy() {
        let tasks = (0..40_u32).flat_map(|t| {
            (0..=t % 5).map(move |i| TaskPair { template: Some(t), base: (t + i / 3) % 4, new: t * t % 7 % 4 })
        });
        let differences = Differences::new(tasks, 3, 3);
        let (low, high) = differences.interval().unwrap();
        assert_near(differences.mean(), -0.1944444444, 1e-9);
        assert_near(low, -0.3381, 0.005);
        assert_near(high, -0.048, 0.005);
        assert_eq!(differences.bootstrap(), Some((low, high)), "a second bootstrap draws the same resamples");
    }

    /// Six templates must flip, and `binom(100, d).sf(5)` is 0.8 at this `d`.
    #[test]
    fn sides_that_agree_on_every_task_still_have_a_limit() {
        let same =
            Differences::new((0..100).map(|i| TaskPair { template: None::<u64>, base: i % 2, new: i % 2 }), 1, 1);
        assert_near(same.detectable().unwrap(), 0.0779, 0.002);
    }
}
