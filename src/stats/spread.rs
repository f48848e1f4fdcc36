//! The 95% interval of a mean over tasks that come in templates.

use super::Z;

const HALVINGS: usize = 40;

/// For each template, its number of tasks and the sum of their values.
#[derive(Default)]
pub(super) struct Spread(pub(super) Vec<(f64, f64)>);

impl Spread {
    /// Of the templates' sizes, each to this power.
    pub(super) fn sum_of_sizes(&self, power: i32) -> f64 {
        self.0.iter().map(|(size, _)| size.powi(power)).sum()
    }

    pub(super) fn mean(&self) -> f64 {
        self.0.iter().map(|(_, sum)| sum).sum::<f64>() / self.sum_of_sizes(1)
    }

    /// The squares of the templates' distances from the mean, each with a weight for its size.
    pub(super) fn noise(&self, weight: impl Fn(f64) -> f64) -> f64 {
        let mean = self.mean();
        self.0.iter().map(|(size, sum)| weight(*size) * (sum - size * mean).powi(2)).sum()
    }

    /// The true means, from `least` to 1, under which the one that was seen is within `Z` standard errors. `variance`
    /// is that of one task under a true mean, which gives the interval a width even where all the tasks agree.
    pub(super) fn interval(&self, least: f64, variance: impl Fn(f64) -> f64) -> (f64, f64) {
        let mean = self.mean();
        let seen = variance(mean).max(0.0);
        let tasks = self.effective_tasks(seen);
        // Counts move in whole steps.
        let half_step = (0.5 / tasks).min(seen);
        let fits = |truth: f64| (mean - truth).abs() - half_step <= Z * (variance(truth).max(0.0) / tasks).sqrt();
        let end = |limit: f64| {
            let halve = |(inside, outside): (f64, f64), _| {
                let middle = inside.midpoint(outside);
                if fits(middle) { (middle, outside) } else { (inside, middle) }
            };
            (0..HALVINGS).fold((mean, limit), halve).1
        };
        (end(least), end(1.0))
    }

    /// As many independent tasks of this variance as would give the noise that was seen between the templates.
    fn effective_tasks(&self, variance: f64) -> f64 {
        let [tasks, squares, fourths] = [1, 2, 4].map(|power| self.sum_of_sizes(power));
        // The jackknife's weights, as a large template pulls the mean towards itself.
        let noise = if self.0.len() > 1 { self.noise(|size| (tasks / (tasks - size)).powi(2)) } else { f64::INFINITY };
        // Few templates, or little variance, say little of the noise. It then leans to that of tasks which all go
        // with their template.
        let doubt = fourths / squares.powi(2);
        tasks * tasks / ((noise + doubt * squares) / (variance + doubt)).min(squares).max(tasks)
    }
}
