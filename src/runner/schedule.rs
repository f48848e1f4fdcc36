//! Hands out episodes in the plan's order, so that what a site holds for each does not depend on `--jobs`.

use std::collections::HashSet;

use tokio::sync::watch;

/// What the schedule knows of an episode.
pub(super) struct Claim {
    /// Its place among those that are played.
    pub(super) episode: usize,
    /// The replicas that it could change, by site and address.
    pub(super) replicas: Vec<(String, String)>,
    pub(super) writes: bool,
}

pub(super) struct Schedule {
    /// The episodes that have not ended, in the plan's order.
    open: watch::Sender<Vec<Entry>>,
}

struct Entry {
    claim: Claim,
    started: bool,
}

impl Schedule {
    pub(super) fn new(claims: impl IntoIterator<Item = Claim>) -> Self {
        Self { open: watch::Sender::new(claims.into_iter().map(|claim| Entry { claim, started: false }).collect()) }
    }

    /// Waits for an episode that may start. Nothing once all have started.
    pub(super) async fn next(&self) -> Option<usize> {
        let mut changes = self.open.subscribe();
        loop {
            let (mut taken, mut any_waiting) = (None, false);
            self.open.send_if_modified(|open| {
                taken = take_first_free(open);
                any_waiting = open.iter().any(|entry| !entry.started);
                false
            });
            if taken.is_some() || !any_waiting {
                return taken;
            }
            changes.changed().await.ok()?;
        }
    }

    pub(super) fn finish(&self, episode: usize) {
        self.open.send_modify(|open| open.retain(|entry| entry.claim.episode != episode));
    }

    /// Starts no more episodes.
    pub(super) fn close(&self) {
        self.open.send_modify(|open| open.retain(|entry| entry.started));
    }
}

/// An episode waits for every earlier one on the same replica, unless both only read.
fn take_first_free(open: &mut [Entry]) -> Option<usize> {
    let (mut claimed, mut written) = (HashSet::new(), HashSet::new());
    for Entry { claim, started } in open {
        let in_the_way = if claim.writes { &claimed } else { &written };
        if !*started && !claim.replicas.iter().any(|replica| in_the_way.contains(replica)) {
            *started = true;
            return Some(claim.episode);
        }
        claimed.extend(&claim.replicas);
        written.extend(claim.replicas.iter().filter(|_| claim.writes));
    }
    None
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    /// Each episode as its sites, one letter each, in upper case if it writes.
    fn schedule(episodes: &[&str]) -> Schedule {
        Schedule::new(episodes.iter().enumerate().map(|(episode, sites)| Claim {
            episode,
            replicas: sites.to_lowercase().chars().map(|site| (site.to_string(), String::new())).collect(),
            writes: sites.contains(char::is_uppercase),
        }))
    }

    fn startable(schedule: &Schedule) -> Vec<usize> {
        std::iter::from_fn(|| schedule.next().now_or_never().flatten()).collect()
    }

    #[test]
    fn a_writer_waits_for_all_before_it_on_its_sites_and_none_overtakes_it() {
        let schedule = schedule(&["a", "a", "A", "a", "B", "AB", ""]);

        assert_eq!(startable(&schedule), [0, 1, 4, 6]);
        schedule.finish(0);
        schedule.finish(4);
        assert_eq!(startable(&schedule), [0; 0]);
        for (ended, next) in [(1, 2), (2, 3), (3, 5)] {
            schedule.finish(ended);
            assert_eq!(startable(&schedule), [next]);
        }
        assert_eq!(schedule.next().now_or_never(), Some(None));
    }

    #[test]
    fn closing_frees_a_job_that_waits() {
        let schedule = schedule(&["A", "A"]);
        assert_eq!(startable(&schedule), [0]);
        let mut waiting = Box::pin(schedule.next());
        assert_eq!(waiting.as_mut().now_or_never(), None);

        schedule.close();

        assert_eq!(waiting.now_or_never(), Some(None));
    }
}
