//! Where a plan's stored replies come from: a recording, or a run that is reused.

use coact_model::{Exchange, Origin};

use super::RunPlan;
use crate::runner::reuse::Reused;
use crate::store::{EpisodeId, Folder};

impl RunPlan {
    pub(in crate::runner) fn origin(&self) -> Origin {
        match (self.mode.recording(), self.usable()) {
            (Some(recording), _) => recording.folder.as_origin(&recording.manifest),
            (None, Some(reused)) => Origin::Reuse { folder: reused.folder.replies() },
            (None, None) => Origin::Live,
        }
    }

    /// The episode of the other run whose replies this one may have. A trial that a gate adds must be a new one.
    pub(in crate::runner) fn earlier(&self, id: &EpisodeId) -> Option<(&Folder, EpisodeId)> {
        let Some(reused) = self.usable() else { return Some((&self.mode.recording()?.folder, id.clone())) };
        let is_planned = id.trial <= self.config.run.trials.get().min(reused.manifest.trials);
        is_planned
            .then(|| (&reused.folder, EpisodeId { agent: reused.counterpart(&id.agent).to_owned(), ..id.clone() }))
    }

    /// Those of its agent, and those of its judge.
    pub(in crate::runner) fn earlier_exchanges(&self, id: &EpisodeId) -> Option<(Vec<Exchange>, Vec<Exchange>)> {
        let (folder, id) = self.earlier(id)?;
        let trace = folder.trace(&id).unwrap_or_default();
        let mut both = (Vec::from_iter(trace.turns.into_iter().flat_map(|turn| turn.exchanges)), trace.judge);
        self.env.secrets.restore(&mut both);
        Some(both)
    }

    fn usable(&self) -> Option<&Reused> {
        self.reused.as_ref().filter(|reused| reused.obstacle().is_none())
    }
}
