//! The run whose replies this one may have: all of them in a replay, and otherwise those to the same requests.

use coact_base::error::Result;
use coact_model::{Exchange, Origin};

use super::plan::RunPlan;
use crate::store::{EpisodeId, Folder, Manifest};

pub(crate) struct Reused {
    pub(super) folder: Folder,
    pub(super) manifest: Manifest,
    /// The one whose replies every agent is offered, if one was named.
    agent: Option<String>,
}

impl Reused {
    /// `RUN` or `RUN:AGENT`
    pub(crate) fn named(run: &str) -> Result<Self> {
        let (folder, agent) = Folder::with_agent(run);
        let manifest = folder.manifest()?;
        agent.iter().try_for_each(|agent| manifest.require_agent(agent, &folder.path.display().to_string()))?;
        Ok(Self { folder, manifest, agent })
    }

    pub(super) fn counterpart<'a>(&'a self, agent: &'a str) -> &'a str {
        self.agent.as_deref().unwrap_or(self.manifest.counterpart(agent))
    }

    /// Why none of its replies can be used, if none can.
    pub(super) fn obstacle(&self) -> Option<&'static str> {
        let imported = self.manifest.imported.as_ref().map(|_| "it is imported");
        imported.or(self
            .manifest
            .migrated_from
            .map(|_| "an earlier release played it, which did not record whose model replied"))
    }
}

impl RunPlan {
    pub(super) fn origin(&self) -> Origin {
        match (self.mode.recording(), self.usable()) {
            (Some(recording), _) => recording.folder.as_origin(&recording.manifest),
            (None, Some(reused)) => Origin::Reuse { folder: reused.folder.replies() },
            (None, None) => Origin::Live,
        }
    }

    /// The episode of the other run whose replies this one may have. A trial that a gate adds must be a new one.
    pub(super) fn earlier(&self, id: &EpisodeId) -> Option<(&Folder, EpisodeId)> {
        let Some(reused) = self.usable() else { return Some((&self.mode.recording()?.folder, id.clone())) };
        let is_planned = id.trial <= self.config.run.trials.get().min(reused.manifest.trials);
        is_planned
            .then(|| (&reused.folder, EpisodeId { agent: reused.counterpart(&id.agent).to_owned(), ..id.clone() }))
    }

    /// Those of its agent, and those of its judge.
    pub(super) fn earlier_exchanges(&self, id: &EpisodeId) -> Option<(Vec<Exchange>, Vec<Exchange>)> {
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
