//! What the reader of a run's results must be told of its plan.

use std::collections::BTreeSet;

use super::RunPlan;
use crate::config::Player;

impl RunPlan {
    /// What makes this run's comparison less than fair.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let unresettable =
            BTreeSet::from_iter(self.written().filter(|replica| !replica.can_reset()).map(|replica| &*replica.site));
        let warning = |site: &str| {
            format!("{site} is not reset, so an episode may meet what earlier ones or earlier runs changed there")
        };
        let of_agents = self.agents.iter().flat_map(|agent| agent.warnings(&self.tasks));
        let of_shards = self.whole.warnings(&self.env.sites);
        let exposures = self.agents.iter().filter_map(Player::exposure);
        let of_sites = unresettable.into_iter().map(warning).chain(self.other_suite()).chain(self.other_images());
        of_sites.chain(of_agents).chain(exposures).chain(of_shards).collect()
    }

    /// A recording brings its tasks, but not the sites that it was played on.
    fn other_suite(&self) -> Option<String> {
        let then = self.mode.recording()?.manifest.suite.as_ref()?.version;
        let now = self.whole.suite.as_ref()?.version;
        (then != now).then(|| {
            format!(
                "the recording was played on practice suite version {then}, and this replay has its tasks on the \
                 sites of version {now}, so prompts and scores may differ"
            )
        })
    }

    pub(in crate::runner) fn other_images(&self) -> Option<String> {
        let (then, now) = (&self.mode.recording()?.manifest.images, self.env.sites.images());
        let (site, _) = now.iter().find(|(site, now)| then.get(*site) != Some(now))?;
        Some(format!("the recording was not played on this replay's image of {site}, so prompts and scores may differ"))
    }
}
