//! How many spare copies of a site keep its episodes from waiting.

use std::time::Duration;

/// For boots that take longer than the quickest.
const MARGIN: f64 = 1.25;
/// Until a copy has been used up, nobody knows how long one lasts.
const FIRST_SPARES_PER_JOB: usize = 2;
const MOST_SPARES_PER_JOB: usize = 8;

/// What a run will ask of a site.
#[derive(Debug, Clone, Copy, Default)]
pub struct Demand {
    /// How often it will take a copy.
    pub copies: usize,
    /// How many of those it expects to change.
    pub changed: usize,
    pub at_once: usize,
    /// Whether its copies should be logged in to ahead of their episodes.
    pub logs_in: bool,
}

/// How the run has gone so far.
#[derive(Default)]
pub(super) struct Pace {
    /// The quickest. Boots slow each other down, and the mean would then call for still more of them.
    boot: Option<Duration>,
    held: Duration,
    returned: usize,
    used_up: usize,
}

impl Pace {
    pub(super) fn note_boot(&mut self, took: Duration) {
        self.boot = Some(self.boot.map_or(took, |quickest| quickest.min(took)));
    }

    pub(super) fn note_return(&mut self, held: Duration, is_used_up: bool) {
        self.held += held;
        self.returned += 1;
        self.used_up += usize::from(is_used_up);
    }

    /// As many as the jobs use up during one boot, unless the user has `chosen`, and none that no episode will take.
    /// `in_hand` are the copies that jobs have or wait for.
    pub(super) fn spares(&self, demand: Demand, chosen: Option<usize>, in_hand: usize) -> usize {
        let needed = match self.boot.filter(|_| self.used_up > 0) {
            Some(boot) => {
                (MARGIN * (demand.at_once * self.used_up) as f64 * boot.div_duration_f64(self.held)).ceil() as usize
            }
            None => demand.changed.min(FIRST_SPARES_PER_JOB * demand.at_once),
        };
        let spares = chosen.unwrap_or(needed.min(MOST_SPARES_PER_JOB * demand.at_once));
        spares.min(demand.copies.saturating_sub(self.returned + in_hand))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spares_cover_one_boot_and_end_with_the_episodes() {
        let (mut pace, demand) = (Pace::default(), Demand { copies: 20, changed: 20, at_once: 2, logs_in: false });
        assert_eq!(pace.spares(Demand { changed: 0, ..demand }, None, 2), 0);
        assert_eq!(pace.spares(demand, None, 2), 4);

        pace.note_boot(Duration::from_secs(6));
        pace.note_boot(Duration::from_secs(60));
        pace.note_return(Duration::from_secs(3), true);
        assert_eq!([None, Some(1)].map(|chosen| pace.spares(demand, chosen, 2)), [5, 1]);
        assert_eq!(pace.spares(Demand { copies: 4, ..demand }, Some(9), 2), 1);

        (0..9).for_each(|_| pace.note_return(Duration::from_secs(3), false));
        assert_eq!(pace.spares(demand, None, 2), 1);
    }
}
