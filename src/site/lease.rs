//! An episode's hold on its sites, from before its first page until scoring ends.

use std::collections::BTreeMap;

use tokio::sync::RwLockReadGuard;

use super::{Replica, ResetPolicy, Sites, Tenant};
use crate::browser::{Aliases, Browser, Cookie, Reach, Setting};
use crate::error::Fault;
use crate::practice::PracticeSite;
use crate::task::{Addresses, Task};

/// Which replica of each site an episode gets. A practice episode needs none.
pub(crate) type Booking = BTreeMap<String, usize>;

pub(crate) struct Lease<'a> {
    pub(crate) addresses: Addresses,
    pub(crate) setting: Setting,
    tenant: Tenant,
    policy: ResetPolicy,
    replicas: Vec<(&'a Replica, RwLockReadGuard<'a, ()>)>,
    _copies: Vec<PracticeSite>,
}

impl Sites {
    /// Gives `task` its sites, clean and logged in.
    pub(crate) async fn lease(
        &self,
        task: &Task,
        tenant: Tenant,
        booking: &Booking,
        browser: &Browser,
    ) -> Result<Lease<'_>, Fault> {
        let (mut addresses, mut setting) = (Addresses::new(), Setting::default());
        let (mut replicas, mut copies) = (Vec::new(), Vec::new());
        // Always in the order of their names, so two episodes never wait for each other.
        for name in task.sites_used() {
            let url = match booking.get(&name).and_then(|index| self.replicas_of(&name).get(*index)) {
                Some(replica) => {
                    replicas.push((replica, replica.admit(tenant, self.policy).await?));
                    if task.logs_in_to(&name) {
                        setting.cookies.extend(replica.session(browser, &self.allowed).await?);
                    }
                    replica.url.clone()
                }
                None => {
                    let copy = PracticeSite::start(&name, 0).await?;
                    setting.cookies.extend(task.logs_in_to(&name).then(|| session_cookie(&copy)));
                    copies.push_mut(copy).url()
                }
            };
            setting.aliases.add(&url, &Aliases::alias_of(&name, task.practice));
            addresses.insert(name, url);
        }
        setting.reach = Reach::new(addresses.values().map(String::as_str), &self.allowed);
        setting.position = task.geolocation.map(|place| (place.latitude, place.longitude));
        Ok(Lease { addresses, setting, tenant, policy: self.policy, replicas, _copies: copies })
    }
}

/// What signing in to a practice site would set.
pub(crate) fn session_cookie(site: &PracticeSite) -> Cookie {
    let ((name, value), address) = (site.session_cookie(), site.address());
    let (domain, source_port) = (address.ip().to_string(), address.port().into());
    Cookie { name, value: value.to_owned(), domain, path: "/".to_owned(), secure: false, http_only: true, source_port }
}

impl Lease<'_> {
    /// Whether the episode may have met changes that were not its own to meet.
    pub(crate) fn is_exposed(&self) -> bool {
        self.replicas.iter().any(|(replica, _)| replica.exposes(self.tenant, self.policy))
    }

    /// Notes that the episode may have changed its sites. One that `failed` will run again, and needs them clean.
    pub(crate) fn note_change(&self, failed: bool) {
        for (replica, _) in &self.replicas {
            if failed { replica.distrust() } else { replica.note_change(self.tenant) }
        }
    }
}
