//! A success rate with the counts behind it.

use std::fmt;

use crate::run::Status;
use crate::stats::wilson;

#[derive(Default)]
pub(super) struct Rate {
    pub(super) tasks: usize,
    /// Those in error included.
    pub(super) episodes: usize,
    pub(super) successes: usize,
    pub(super) errors: usize,
    pub(super) unscored: usize,
}

impl Rate {
    pub(super) fn of(statuses: impl Iterator<Item = Status>, trials: u32) -> Self {
        let mut rate = Self::default();
        for status in statuses {
            rate.episodes += 1;
            rate.successes += usize::from(status == Status::Success);
            rate.errors += usize::from(status == Status::Error);
            rate.unscored += usize::from(status == Status::Unscored);
        }
        Self { tasks: rate.episodes / trials.max(1) as usize, ..rate }
    }

    /// Nothing while an episode waits for its score.
    pub(super) fn percent(&self) -> Option<f64> {
        (self.episodes > 0 && self.unscored == 0).then(|| 100.0 * self.successes as f64 / self.episodes as f64)
    }

    /// In percent. More trials of a task are not more tasks, so they do not narrow it.
    pub(super) fn interval(&self) -> Option<(f64, f64)> {
        let (low, high) = wilson(self.percent()? / 100.0, self.tasks);
        Some((100.0 * low, 100.0 * high))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = match self.errors {
            0 => String::new(),
            1 => ", 1 error".to_owned(),
            count => format!(", {count} errors"),
        };
        match self.percent() {
            Some(percent) => write!(f, "{percent:.1} ({}/{}{errors})", self.successes, self.episodes),
            None if self.episodes == 0 => f.write_str("-"),
            None => write!(f, "unscored ({}/{}{errors})", self.unscored, self.episodes),
        }
    }
}
