//! The run that `--reuse` or `--against` names, whose replies this one may have for the same requests.

use coact_base::error::Result;

use crate::store::{Folder, Manifest};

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
