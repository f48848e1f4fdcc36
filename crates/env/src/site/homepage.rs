//! WebArena's homepage, which lists its sites. No task needs it, and many deployments have none.

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_task::Task;
use tokio::sync::OnceCell;

use super::access::Access;
use super::{Replica, SiteConfig};

pub(crate) const HOMEPAGE: &str = "homepage";

pub struct Homepage {
    config: SiteConfig,
    http: Access,
    /// Found out once, so that all of a run's episodes are told the same.
    found: OnceCell<Result<Replica, String>>,
}

impl Homepage {
    /// Present if the user names one, and some task is WebArena's.
    pub(crate) fn for_tasks(tasks: &[Task], config: Option<&SiteConfig>, http: &Access) -> Option<Self> {
        let mut config = config.cloned().unwrap_or_default();
        config.url = variable(&HOMEPAGE.to_uppercase()).or(config.url);
        let is_wanted = config.url.is_some() && tasks.iter().any(coact_task::is_official);
        is_wanted.then(|| Self { config, http: http.clone(), found: OnceCell::new() })
    }

    /// Or a warning. It is no error, as WebArena's own harness wants `HOMEPAGE` set even where nothing serves it.
    pub async fn find(&self) -> Result<&Replica, &str> {
        let left_out =
            |e: Error| format!("agents get no homepage, as {}", e.to_string().lines().next().unwrap_or_default());
        let found = self.found.get_or_init(async || self.probe().await.map_err(left_out)).await;
        found.as_ref().map_err(String::as_str)
    }

    async fn probe(&self) -> Result<Replica> {
        let first = self.config.clone().into_replicas(HOMEPAGE, &self.http)?.into_iter().next();
        let replica = first.ok_or_else(|| Error::new("it has no address", "set HOMEPAGE"))?;
        replica.probe(&[]).await.map(|()| replica)
    }
}
