//! What a plan asks of its sites.

use std::collections::BTreeMap;

use coact_env::site::{Demand, ResetPolicy, SiteUse};

use super::plan::{PlannedEpisode, RunPlan};
use crate::config::Mode;

impl RunPlan {
    /// For each site that can be reset, if every writer writes, no reader does, and nothing is retried.
    pub(crate) fn resets(&self) -> BTreeMap<&str, usize> {
        let mut resets: BTreeMap<&str, usize> = BTreeMap::new();
        for replica in self.env.sites.all().filter(|replica| replica.can_reset()) {
            let on_replica = self.episodes.iter().filter(|e| self.changeable(e).any(|own| std::ptr::eq(own, replica)));
            let mut writers: Vec<SiteUse> =
                on_replica.map(|episode| episode.booking.site_use).filter(|site_use| site_use.writes).collect();
            if self.config.run.reset == ResetPolicy::Agent {
                writers.dedup_by_key(|site_use| site_use.lane);
            }
            *resets.entry(&replica.site).or_default() += writers.len().max(1);
        }
        resets
    }

    /// On the sites that `coact` starts, of all its episodes.
    pub(crate) fn demands(&self) -> BTreeMap<String, Demand> {
        self.demands_of(self.episodes.iter())
    }

    pub(super) fn demands_of<'a>(
        &self,
        episodes: impl Iterator<Item = &'a PlannedEpisode> + Clone,
    ) -> BTreeMap<String, Demand> {
        let mut demands = self.env.sites.demands(episodes.map(|episode| &*episode.task), &self.resets());
        // A trainer asks for episodes without end.
        if matches!(self.mode, Mode::Serve { is_recorded: false, .. }) {
            demands.values_mut().for_each(|demand| {
                (demand.copies, demand.changed) = (usize::MAX, demand.changed.saturating_mul(usize::MAX))
            });
        }
        // A gate may add trials.
        if self.baseline.is_some() {
            demands.values_mut().for_each(|demand| demand.copies = usize::MAX);
        }
        demands
    }
}
