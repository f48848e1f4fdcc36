//! One copy of a site: who has changed it since its last reset, and its session.

mod contact;
mod session;

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use backon::{ConstantBuilder, Retryable};
use coact_base::error::{Fault, Result};
use coact_base::sync::locked;
use tokio::sync::RwLock;

use super::access::Access;
use super::config::{Location, SiteConfig};
use super::listing::ListedSite;
use super::login::{Login, SignedIn};
use super::profile::Profile;
use super::reset::{Reset, ResetPolicy};

pub struct Replica {
    pub site: String,
    pub url: String,
    alias: String,
    pub read_only: bool,
    /// The config accepts that its changes stay.
    pub is_never_reset: bool,
    login: Option<Login>,
    reset: Option<Reset>,
    profile: Option<&'static Profile>,
    /// A task that only reads may still leave something there for the next.
    pub(crate) remembers_readers: bool,
    need: Option<Arc<dyn Need>>,
    pub(crate) http: Access,
    /// Present if `coact` has started it.
    pub(crate) server: Option<Box<dyn Server>>,
    /// Readers hold it shared; a writer or a reset holds it alone.
    gate: Arc<RwLock<()>>,
    changes: Mutex<Changes>,
    held: tokio::sync::Mutex<session::Held>,
    /// Those of 401, 403 and 404 with which its start pages rightly answer.
    start_statuses: Vec<u64>,
    /// It outlasted the last wait for it, so nobody waits again until it answers.
    is_down: AtomicBool,
}

/// What tasks need of a site besides a login. Its lack would otherwise show only after a paid episode.
#[async_trait]
pub(crate) trait Need: Send + Sync {
    async fn check_site(&self, _url: &str, _http: &Access) -> Result<()> {
        Ok(())
    }

    /// After each new login.
    async fn check_account(&self, _url: &str, _username: &str, _: &SignedIn, _http: &Access) -> Result<(), Fault> {
        Ok(())
    }
}

/// What serves a replica that `coact` has started. It ends when it is dropped.
#[async_trait]
pub(crate) trait Server: Send + Sync {
    async fn check_alive(&self) -> Result<()>;

    /// The same before it has been ready.
    async fn check_starting(&self) -> Result<()> {
        self.check_alive().await
    }

    /// The end of what it has printed.
    async fn log(&self) -> String {
        String::new()
    }

    /// What a task's commands are told of it.
    fn variables(&self) -> Vec<(&'static str, OsString)>;

    /// Present if a clean copy can take its place behind the same replica.
    fn renewal(&self) -> Option<&dyn Renewal> {
        None
    }
}

#[async_trait]
pub(crate) trait Renewal: Sync {
    /// Leads `http` to the new copy.
    async fn renew(&self, http: &Access) -> Result<()>;
}

/// A hold on a replica, which ends when it is dropped.
pub(crate) type Admission = Box<dyn Send + Sync>;

/// An episode, as far as a site's cleanliness goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SiteUse {
    /// Numbers the pairs of agent and trial.
    pub lane: usize,
    /// Its task's place in the run.
    pub task: usize,
    pub writes: bool,
}

#[derive(Default)]
struct Changes {
    changed_by: Vec<SiteUse>,
    /// An earlier run, or an attempt that failed, may have left changes.
    unknown: bool,
}

impl Changes {
    fn shows_to(&self, site_use: SiteUse, policy: ResetPolicy) -> bool {
        let is_foreign =
            |other: &SiteUse| other.lane != site_use.lane || (policy == ResetPolicy::Episode && *other != site_use);
        self.unknown || self.changed_by.iter().any(is_foreign)
    }

    /// Many sites filter and search by POST. Under a reset per agent, one for each such reader would cost hours.
    fn calls_for_reset(&self, site_use: SiteUse, policy: ResetPolicy) -> bool {
        let by_reader = self.changed_by.iter().any(|other| !other.writes);
        match (site_use.writes, policy) {
            (false, ResetPolicy::Agent) => self.unknown,
            _ => by_reader || self.shows_to(site_use, policy),
        }
    }
}

impl Replica {
    /// Those at the addresses in the site's table.
    pub(crate) fn all_of(site: &str, config: &SiteConfig) -> Result<Vec<Self>> {
        config.copies(site)?.into_iter().map(|location| Self::new(site, config, location)).collect()
    }

    pub(super) fn new(site: &str, config: &SiteConfig, Location { url, reset, http }: Location) -> Result<Self> {
        let read_only = config.is_read_only() && (reset.is_none() || config.read_only.is_some());
        Ok(Self {
            site: site.to_owned(),
            url,
            alias: config.alias(site),
            read_only,
            is_never_reset: config.is_never_reset(),
            login: config.login(site)?,
            changes: Mutex::new(Changes { unknown: reset.is_some() && !read_only, ..Changes::default() }),
            reset,
            profile: config.known,
            remembers_readers: config.remembers_readers(),
            need: None,
            server: None,
            http,
            gate: Arc::default(),
            held: Default::default(),
            start_statuses: config.start_statuses.clone(),
            is_down: AtomicBool::new(false),
        })
    }

    pub(crate) fn needing(self, need: Option<Arc<dyn Need>>) -> Self {
        Self { need, ..self }
    }

    pub fn can_reset(&self) -> bool {
        (self.reset.is_some() || (self.renewal().is_some() && !self.is_never_reset)) && !self.read_only
    }

    /// Whether `coact` starts it, so that no other run can be using it.
    pub fn is_owned(&self) -> bool {
        self.server.is_some()
    }

    pub(crate) async fn check_alive(&self) -> Result<()> {
        let Some(server) = &self.server else { return Ok(()) };
        server.check_alive().await
    }

    fn renewal(&self) -> Option<&dyn Renewal> {
        self.server.as_ref()?.renewal()
    }

    pub(crate) fn has_login(&self) -> bool {
        self.login.is_some()
    }

    pub(crate) fn lacks_login(&self) -> bool {
        self.login.is_none() && !self.read_only
    }

    pub(crate) fn listed_as(&self, logs_in: bool) -> ListedSite {
        ListedSite::described(
            ListedSite::own(&self.site, self.alias.clone(), logs_in && self.has_login()),
            self.profile,
            self.login.as_ref(),
        )
    }

    /// Runs the reset, if there is one, and once more if it fails. A copy of our own that does not run is started.
    pub async fn reset(&self) -> Result<()> {
        if let Some(renewal) = self.renewal()
            && ((self.can_reset() && self.reset.is_none()) || self.check_alive().await.is_err())
        {
            locked(&self.changes).unknown = true;
            renewal.renew(&self.http).await?;
            *locked(&self.changes) = Changes::default();
            return Ok(());
        }
        let Some(reset) = self.reset.as_ref().filter(|_| !self.read_only) else { return Ok(()) };
        locked(&self.changes).unknown = true;
        let run = || reset.run(&self.site, &self.url, &self.http);
        run.retry(ConstantBuilder::new().with_max_times(1)).await?;
        *locked(&self.changes) = Changes::default();
        Ok(())
    }

    /// Waits until the site is clean for this use, resetting it if need be. While the admission lives, no reset runs,
    /// and an episode that writes has the site to itself.
    pub(crate) async fn admit(&self, site_use: SiteUse, policy: ResetPolicy) -> Result<Admission> {
        let is_dirty = || self.can_reset() && locked(&self.changes).calls_for_reset(site_use, policy);
        let needs_reset = async || is_dirty() || self.check_alive().await.is_err();
        let is_writer = site_use.writes && !self.read_only;
        if !is_writer {
            let shared = Arc::clone(&self.gate).read_owned().await;
            if !needs_reset().await {
                return Ok(Box::new(shared));
            }
        }
        let alone = Arc::clone(&self.gate).write_owned().await;
        if needs_reset().await {
            self.reset().await?;
        }
        Ok(if is_writer { Box::new(alone) } else { Box::new(alone.downgrade()) })
    }

    /// Whether it may hold changes that `site_use` should not have met.
    pub(crate) fn exposes(&self, site_use: SiteUse, policy: ResetPolicy) -> bool {
        !self.read_only && locked(&self.changes).shows_to(site_use, policy)
    }

    pub(crate) fn note_change(&self, site_use: SiteUse) {
        let changed_by = &mut locked(&self.changes).changed_by;
        if !changed_by.contains(&site_use) {
            changed_by.push(site_use);
        }
    }

    /// Notes that nobody knows what state it is in.
    pub fn distrust(&self) {
        locked(&self.changes).unknown = true;
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn replica(read_only: bool) -> Replica {
        let config = serde_json::json!({ "url": "http://app.test", "read_only": read_only });
        Replica::all_of("app", &serde_json::from_value(config).unwrap()).unwrap().remove(0)
    }

    fn by(lane: usize, task: usize, writes: bool) -> SiteUse {
        SiteUse { lane, task, writes }
    }

    /// Nothing if it would have to wait.
    fn admitted(replica: &Replica, writes: bool) -> Option<Admission> {
        replica.admit(by(0, 0, writes), ResetPolicy::Agent).now_or_never().map(Result::unwrap)
    }

    #[test]
    fn readers_share_a_site_and_a_writer_has_it_alone_unless_nothing_can_change_it() {
        for (read_only, first_writes, second_writes, together) in [
            (false, false, false, true),
            (false, false, true, false),
            (false, true, false, false),
            (false, true, true, false),
            (true, true, true, true),
        ] {
            let site = replica(read_only);
            let first = admitted(&site, first_writes).unwrap();
            assert_eq!(admitted(&site, second_writes).is_some(), together, "{first_writes} then {second_writes}");
            drop(first);
            assert!(admitted(&site, second_writes).is_some());
        }
    }

    #[test]
    fn an_agents_own_change_exposes_its_next_task_only_under_a_reset_per_episode() {
        let site = replica(false);
        site.note_change(by(0, 0, true));

        assert!(!site.exposes(by(0, 1, true), ResetPolicy::Agent));
        assert!(site.exposes(by(0, 1, true), ResetPolicy::Episode));
        assert!(site.exposes(by(1, 0, true), ResetPolicy::Agent));
    }
}
