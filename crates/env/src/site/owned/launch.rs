//! Starts one copy of a site, and waits until it is ready.

use std::sync::Arc;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::Program;
use coact_container::{NOT_READY_HINT, Size};
use tokio::time::Instant;

use super::containers::Containers;
use super::process::{self, Process};
use crate::site::access::Access;
use crate::site::config::SiteConfig;
use crate::site::replica::{Need, Replica, Server};

/// Between two looks at a copy that is starting: a fiftieth of the time so far, within these.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(1)];
/// For a copy whose memory is not known.
const GUESSES: (Size, Size) = (Size(256 << 20), Size(2 << 30));

/// How to start a site, and how it is then reset and logged in to.
#[derive(Clone)]
pub struct Launch {
    pub(crate) site: String,
    source: Source,
    pub(crate) config: SiteConfig,
    pub(crate) need: Option<Arc<dyn Need>>,
}

#[derive(Clone)]
enum Source {
    Command(Program),
    Containers(Arc<Containers>),
}

impl Launch {
    /// Present if the site has a `start`, or runs in containers.
    pub(crate) fn configured(site: &str, config: &SiteConfig) -> Result<Option<Self>> {
        let source = match config.recipe(site)? {
            Some(recipe) => Some(Source::Containers(Arc::new(Containers::new(recipe)))),
            None => config.start_program(site)?.map(Source::Command),
        };
        Ok(source.map(|source| Self { site: site.to_owned(), source, config: config.clone(), need: None }))
    }

    pub(crate) fn reset_by_post(site: &str, program: Program, path: &str) -> Self {
        let config = SiteConfig::reset_by_post(path);
        Self { site: site.to_owned(), source: Source::Command(program), config, need: None }
    }

    pub(crate) fn containers(&self) -> Option<&Containers> {
        if let Source::Containers(containers) = &self.source { Some(containers) } else { None }
    }

    /// Whether its copies serve in place of the other's.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.site == other.site
            && !matches!((&self.source, &other.source), (Source::Command(own), Source::Command(its)) if own != its)
    }

    /// What to allow for one copy. One that is in use takes more than one that has just started.
    pub(super) fn memory(&self) -> Size {
        let Some(containers) = self.containers() else { return GUESSES.0 };
        containers
            .recipe
            .main
            .memory
            .or(containers.measures().memory.map(|measured| Size(measured.0 / 2 * 3)))
            .unwrap_or(GUESSES.1)
    }

    /// At this address, which no server answers yet.
    pub(super) fn replica(&self, url: &str, http: &Access) -> Result<Replica> {
        let location = self.config.started_at(&self.site, url, http)?;
        Ok(Replica::new(&self.site, &self.config, location)?.needing(self.need.clone()))
    }

    pub(crate) async fn start(&self, http: &Access) -> Result<Replica> {
        let began = Instant::now();
        let started = async {
            match &self.source {
                Source::Command(program) => {
                    let process = Process::start(&self.site, program)?;
                    self.ready(self.replica(&process.url, http)?, process, began, &process::hint(program)).await
                }
                Source::Containers(containers) => {
                    let replica = self.replica(&containers.recipe.url, &Access::routed(&containers.recipe.url)?)?;
                    let copy = containers.boot().await?;
                    replica.http.lead_to(copy.address);
                    let ready = self.ready(replica, Arc::clone(&copy), began, NOT_READY_HINT).await?;
                    containers.measure(copy, began.elapsed());
                    Ok(ready)
                }
            }
        };
        started.await.map_err(|e: Error| e.about(&format!("the site {} did not start", self.site)))
    }

    async fn ready(
        &self,
        mut replica: Replica,
        server: impl Server + 'static,
        began: Instant,
        hint: &str,
    ) -> Result<Replica> {
        let (ready, timeout) = (self.config.readiness(&replica.url), self.config.start_timeout());
        let mut waiting_for = "no answer".to_owned();
        let wait = async {
            while let Err(cause) = ready.check(&replica.url, &replica.http).await {
                server.check_starting().await?;
                waiting_for = cause;
                tokio::time::sleep((began.elapsed() / 50).clamp(POLL_INTERVALS[0], POLL_INTERVALS[1])).await;
            }
            server.check_alive().await
        };
        let Ok(outcome) = tokio::time::timeout(timeout, wait).await else {
            let cause =
                format!("it was not ready after {} s ({waiting_for})\n{}", timeout.as_secs(), server.log().await);
            return Err(Error::new(cause.trim(), hint));
        };
        replica.server = Some(Box::new(server));
        outcome.map(|()| replica)
    }
}
