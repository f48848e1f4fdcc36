//! A benchmark's homepage, which lists its sites. No task needs it, and many deployments have none.

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use tokio::sync::OnceCell;

use super::config::{SiteConfig, SiteConfigs};
use super::known::KnownSites;
use super::replica::Replica;

pub struct Homepage {
    pub(crate) name: &'static str,
    config: SiteConfig,
    /// Found out once, so that all of a run's episodes are told the same.
    found: OnceCell<Result<Replica, String>>,
}

impl Homepage {
    /// Present if the user names one.
    pub(crate) fn among(known: &'static KnownSites, configs: &SiteConfigs) -> Option<Self> {
        let name = known.homepage()?;
        let mut config = known.complete(name, configs);
        config.url = Some(variable(&name.to_uppercase()).or(config.url)?);
        Some(Self { name, config, found: OnceCell::new() })
    }

    /// Or a warning. It is no error, as WebArena's own harness wants `HOMEPAGE` set even where nothing serves it.
    pub async fn find(&self) -> Result<&Replica, &str> {
        let left_out = |e: Error| format!("agents get no homepage, as {}", e.cause());
        let found = self.found.get_or_init(async || self.probe().await.map_err(left_out)).await;
        found.as_ref().map_err(String::as_str)
    }

    async fn probe(&self) -> Result<Replica> {
        let first = Replica::all_of(self.name, &self.config)?.into_iter().next();
        let replica = first.ok_or_else(|| Error::new("it has no address", "give it a `url`"))?;
        replica.probe(&[]).await.map(|()| replica)
    }
}
