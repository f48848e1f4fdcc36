//! The bundled practice suite. Each episode gets a fresh copy of its sites.

use std::path::Path;

use async_trait::async_trait;
use coact_base::error::{Error, Result};
use coact_practice::PracticeSite;
use coact_task::Task;

use super::parts::{Benchmark, Catalogue, Notice, OWN, SiteSource, Suite};
use crate::site::{Host, OwnSite, session_cookie};

pub(super) const PRACTICE: Benchmark = Benchmark {
    name: "practice",
    title: "the practice suite",
    claims: |task| task.practice,
    catalogue: Some(&Practice),
    sites: SiteSource::Hosted(&Practice),
    ..OWN
};

struct Practice;

#[async_trait]
impl Catalogue for Practice {
    fn has_folder(&self) -> bool {
        false
    }

    fn suite(&self) -> Option<Suite> {
        Some(Suite { version: coact_practice::SUITE_VERSION, sha256: coact_practice::suite_hash() })
    }

    async fn tasks(&self, _: Option<&Path>, _: Notice<'_>) -> Result<Vec<Task>> {
        Ok(coact_practice::tasks())
    }
}

#[async_trait]
impl Host for Practice {
    fn check(&self, task: &Task) -> Result<()> {
        let names = PracticeSite::names();
        match task.sites_used().into_iter().find(|site| !names.contains(&site.as_str())) {
            None => Ok(()),
            Some(site) => Err(Error::new(
                format!("task {} is a practice task, but `{site}` is no practice site", task.task_id),
                format!("use {}, or drop `practice`", names.join(", ")),
            )),
        }
    }

    async fn site(&self, _: &Task, name: &str) -> Result<OwnSite> {
        let copy = PracticeSite::start(name, 0).await?;
        Ok(OwnSite::Served { login: Some(session_cookie(&copy)), server: copy.into_server() })
    }
}
