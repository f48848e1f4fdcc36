//! One copy of a site: who has changed it since its last reset, and its session.

mod contact;
mod session;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use coact_base::error::Result;
use coact_base::sync::locked;
use serde::{Deserialize, Serialize};
use tokio::sync::RwLock;

use super::access::Access;
use super::listing::ListedSite;
use super::login::Login;
use super::needs::Needs;
use super::reset::Reset;

/// When a site that tasks change is put back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ResetPolicy {
    /// Before each agent and trial. An agent's later tasks meet its earlier changes, as in WebArena.
    #[default]
    Agent,
    /// Before each episode that follows a change, so that no result depends on the order of tasks.
    Episode,
}

pub struct Replica {
    pub site: String,
    pub url: String,
    pub read_only: bool,
    login: Option<Login>,
    reset: Option<Reset>,
    needs: Needs,
    pub(crate) http: Access,
    /// Readers hold it shared; a writer or a reset holds it alone.
    gate: Arc<RwLock<()>>,
    changes: Mutex<Changes>,
    held: tokio::sync::Mutex<session::Held>,
    /// Those of 401, 403 and 404 with which its start pages rightly answer.
    pub(super) start_statuses: Vec<u64>,
    /// It outlasted the last wait for it, so nobody waits again until it answers.
    is_down: AtomicBool,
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
    pub(crate) fn new(
        site: &str,
        url: String,
        login: Option<Login>,
        reset: Option<Reset>,
        read_only: bool,
        http: Access,
    ) -> Self {
        let changes = Mutex::new(Changes { unknown: reset.is_some() && !read_only, ..Changes::default() });
        Self {
            site: site.to_owned(),
            url,
            read_only,
            login,
            reset,
            needs: Needs::default(),
            http,
            gate: Arc::default(),
            changes,
            held: Default::default(),
            start_statuses: Vec::new(),
            is_down: AtomicBool::new(false),
        }
    }

    pub(crate) fn with_needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub fn can_reset(&self) -> bool {
        self.reset.is_some() && !self.read_only
    }

    /// Whether a task that only reads may still leave something there for the next.
    pub(crate) fn remembers_readers(&self) -> bool {
        self.needs.remembers_readers && !self.read_only
    }

    pub(crate) fn has_login(&self) -> bool {
        self.login.is_some()
    }

    pub(crate) fn lacks_login(&self) -> bool {
        self.login.is_none() && !self.read_only
    }

    pub(crate) fn listed_as(&self, alias: String, logs_in: bool) -> ListedSite {
        ListedSite::shared(&self.site, alias, self.login.as_ref(), logs_in)
    }

    /// Runs the reset, if there is one.
    pub async fn reset(&self) -> Result<()> {
        let Some(reset) = self.reset.as_ref().filter(|_| !self.read_only) else { return Ok(()) };
        locked(&self.changes).unknown = true;
        reset.run(&self.site, &self.url, &self.http).await?;
        *locked(&self.changes) = Changes::default();
        Ok(())
    }

    /// Waits until the site is clean for this use, resetting it if need be. While the admission lives, no reset runs,
    /// and an episode that writes has the site to itself.
    pub(crate) async fn admit(&self, site_use: SiteUse, policy: ResetPolicy) -> Result<Admission> {
        let needs_reset = || self.can_reset() && locked(&self.changes).calls_for_reset(site_use, policy);
        let is_writer = site_use.writes && !self.read_only;
        if !is_writer {
            let shared = Arc::clone(&self.gate).read_owned().await;
            if !needs_reset() {
                return Ok(Box::new(shared));
            }
        }
        let alone = Arc::clone(&self.gate).write_owned().await;
        if needs_reset() {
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
        Replica::new("app", "http://app.test".to_owned(), None, None, read_only, Access::plain().unwrap())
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
