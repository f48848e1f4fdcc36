//! A success rate with the counts behind it.

use std::fmt;

use crate::stats::Sample;
use crate::store::{Status, TaskLabel};

pub(super) struct Rate {
    pub(super) tasks: usize,
    /// Those that were played, also if they ended in an error.
    pub(super) episodes: usize,
    /// No other figure counts them.
    pub(super) unplayed: usize,
    pub(super) successes: usize,
    pub(super) errors: usize,
    pub(super) unscored: usize,
    /// Those that were not solved, and had a reply cut off at the limit on tokens.
    pub(super) cut_off: usize,
    /// Those that were not solved, and had a refusal for a reply.
    pub(super) refused: usize,
    /// Its run stopped when the results said so, which no plain interval allows for.
    pub(super) is_biased: bool,
    sample: Sample,
}

impl Rate {
    /// A task's trials are next to each other.
    pub(super) fn of<'a>(episodes: impl Iterator<Item = (&'a TaskLabel, Status)>, trials: u32) -> Self {
        let episodes: Vec<(&TaskLabel, Status)> = episodes.collect();
        let count = |wanted| episodes.iter().filter(|(_, status)| *status == wanted).count();
        Self {
            tasks: episodes.chunk_by(|a, b| a.0.task_id == b.0.task_id).count(),
            episodes: episodes.len(),
            unplayed: 0,
            successes: count(Status::Success),
            errors: count(Status::Error),
            unscored: count(Status::Unscored),
            cut_off: 0,
            refused: 0,
            is_biased: false,
            sample: Sample::of(
                episodes.iter().map(|(task, status)| (task.template(), f64::from(*status == Status::Success))),
                trials,
            ),
        }
    }

    pub(super) fn planned(&self) -> usize {
        self.episodes + self.unplayed
    }

    pub(super) fn templates(&self) -> usize {
        self.sample.templates()
    }

    /// Nothing while an episode waits for its score.
    pub(super) fn percent(&self) -> Option<f64> {
        (self.episodes > 0 && self.unscored == 0).then(|| 100.0 * self.successes as f64 / self.episodes as f64)
    }

    /// What stands in the place of a percentage that there is not.
    pub(super) fn lack(&self) -> &'static str {
        if self.episodes == 0 && self.unplayed > 0 { "not played" } else { "unscored" }
    }

    /// In percent. Neither more trials of a task nor tasks that go with their template narrow it.
    pub(super) fn interval(&self) -> Option<(f64, f64)> {
        let (low, high) = self.sample.interval();
        self.percent().filter(|_| !self.is_biased).map(|_| (100.0 * low, 100.0 * high))
    }

    pub(super) fn interval_text(&self) -> String {
        self.interval().map_or("-".to_owned(), |(low, high)| format!("{low:.1} to {high:.1}"))
    }

    pub(super) fn with_interval(&self) -> String {
        self.interval().map_or(self.to_string(), |_| format!("{self}, {}", self.interval_text()))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut errors = match self.errors {
            0 => String::new(),
            1 => ", 1 error".to_owned(),
            count => format!(", {count} errors"),
        };
        if self.cut_off > 0 {
            errors += &format!(", {} cut off", self.cut_off);
        }
        if self.refused > 0 {
            errors += &format!(", {} refused", self.refused);
        }
        if self.unplayed > 0 {
            errors += &format!(", {} not played", self.unplayed);
        }
        match self.percent() {
            Some(percent) => write!(f, "{percent:.1} ({}/{}{errors})", self.successes, self.episodes),
            None if self.planned() == 0 => f.write_str("-"),
            None if self.episodes == 0 => write!(f, "- ({} not played)", self.unplayed),
            None => write!(f, "unscored ({}/{}{errors})", self.unscored, self.episodes),
        }
    }
}
