//! Hands out episodes so that one which writes has its sites to itself.

use std::collections::HashSet;

use tokio::sync::watch;

use super::plan::{Episode, Plan};

pub(super) struct Schedule<'a> {
    plan: &'a Plan,
    /// The episodes that have not ended, in the plan's order.
    open: watch::Sender<Vec<Entry<'a>>>,
}

struct Entry<'a> {
    episode: &'a Episode,
    started: bool,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(plan: &'a Plan, episodes: impl Iterator<Item = &'a Episode>) -> Self {
        Self { plan, open: watch::Sender::new(episodes.map(|episode| Entry { episode, started: false }).collect()) }
    }

    /// Waits for an episode that may start. Nothing once all have started.
    pub(super) async fn next(&self) -> Option<&'a Episode> {
        let mut changes = self.open.subscribe();
        loop {
            let (mut taken, mut any_waiting) = (None, false);
            self.open.send_if_modified(|open| {
                taken = self.take_first_free(open);
                any_waiting = open.iter().any(|entry| !entry.started);
                false
            });
            if taken.is_some() || !any_waiting {
                return taken;
            }
            changes.changed().await.ok()?;
        }
    }

    pub(super) fn finish(&self, episode: &Episode) {
        self.open.send_modify(|open| open.retain(|entry| !std::ptr::eq(entry.episode, episode)));
    }

    /// Starts no more episodes.
    pub(super) fn close(&self) {
        self.open.send_modify(|open| open.retain(|entry| entry.started));
    }

    /// An episode waits for every earlier one on the same replica, unless both only read.
    fn take_first_free(&self, open: &mut [Entry<'a>]) -> Option<&'a Episode> {
        let (mut claimed, mut written) = (HashSet::new(), HashSet::new());
        for entry in open {
            let replicas = || self.plan.changeable(entry.episode).map(std::ptr::from_ref);
            let in_the_way = if entry.episode.tenant.writes { &claimed } else { &written };
            if !entry.started && !replicas().any(|replica| in_the_way.contains(&replica)) {
                entry.started = true;
                return Some(entry.episode);
            }
            claimed.extend(replicas());
            written.extend(replicas().filter(|_| entry.episode.tenant.writes));
        }
        None
    }
}
