//! An episode's hold on its sites, from before its first page until scoring ends.

use std::collections::BTreeMap;
use std::sync::Arc;

use coact_base::error::Fault;
use coact_base::loopback::Server;
use coact_base::process::Program;
use coact_browser::{Aliases, Browser, Reach, Setting};
use coact_task::{Addresses, Task};

use crate::benchmark;
use crate::site::{Admission, ListedSite, OwnSite, Replica, SiteUse, Taken};
use crate::sites::Sites;

/// An episode's place on the sites that it shares with others.
#[derive(Debug, Clone)]
pub struct Booking {
    pub site_use: SiteUse,
    /// Which replica of each site it gets; the first of a site that is not listed.
    pub replicas: BTreeMap<String, usize>,
}

/// While it lives, no other episode writes to its sites, or reads those that it writes to.
pub(crate) struct Lease {
    pub(crate) addresses: Addresses,
    /// Puts where containers really are in place of their addresses, for commands, which know no routes.
    pub(crate) for_commands: Aliases,
    pub(crate) listed: Vec<ListedSite>,
    pub(crate) setting: Setting,
    sites: Arc<Sites>,
    site_use: SiteUse,
    replicas: Vec<(Arc<Replica>, Admission)>,
    started: Vec<Taken>,
    served: Vec<Server>,
    /// It may have changed its sites, and has not been released.
    is_unfinished_change: bool,
}

impl Lease {
    /// Gives `task` its sites, clean and logged in.
    pub(crate) async fn take(
        sites: &Arc<Sites>,
        task: &Task,
        booking: &Booking,
        browser: &Arc<Browser>,
    ) -> Result<Self, Fault> {
        let mut lease = Self {
            addresses: Addresses::new(),
            for_commands: Aliases::default(),
            listed: Vec::new(),
            setting: Setting::default(),
            sites: Arc::clone(sites),
            site_use: booking.site_use,
            replicas: Vec::new(),
            started: Vec::new(),
            served: Vec::new(),
            is_unfinished_change: false,
        };
        // Always in the order of their names, so two episodes never wait for each other.
        for name in task.sites_used() {
            let added = lease.add_site(task, &name, booking.replicas.get(&name).copied().unwrap_or(0), browser).await;
            // Its reset and its login worked before the first episode, so a failure may pass.
            added.map_err(|fault| if let Fault::Setup(error) = fault { Fault::site(error) } else { fault })?;
        }
        if let Some(homepage) = sites.homepage_for(task).await {
            lease.list(homepage.url.clone(), homepage.listed_as(false));
        }
        lease.setting.reach = Reach::new(lease.addresses.values().map(String::as_str), &sites.allowed);
        lease.setting.position = task.geolocation.map(|place| (place.latitude, place.longitude));
        Ok(lease)
    }

    async fn add_site(&mut self, task: &Task, name: &str, index: usize, browser: &Arc<Browser>) -> Result<(), Fault> {
        let (sites, logs_in) = (&self.sites, task.logs_in_to(name));
        let shared = sites.replicas_of(name).get(index).filter(|_| sites.shared_by(task).contains(name));
        let (replica, listed) = match shared {
            Some(replica) => {
                self.replicas.push((Arc::clone(replica), replica.admit(self.site_use, sites.policy).await?));
                if self.site_use.writes {
                    replica.leave_views_behind().await;
                }
                // Nothing that it sends need show what the site has kept.
                if replica.remembers_readers && !task.writes() {
                    replica.note_change(self.site_use);
                }
                (replica.as_ref(), replica.listed_as(logs_in))
            }
            None => match sites.own_site(task, name).await? {
                OwnSite::Served { server, login } => {
                    let login = login.filter(|_| logs_in);
                    let url = match benchmark::of(task).keeps_no_state() {
                        true => sites.keep_first_server(task, name, server),
                        false => self.served.push_mut(server).url(),
                    };
                    self.list(url, ListedSite::own(name, Aliases::alias_of(name), login.is_some()));
                    self.setting.cookies.extend(login);
                    return Ok(());
                }
                OwnSite::Started(launch) => {
                    // It has started before, and another try gets a new server.
                    let replica: &Replica = self.started.push_mut(sites.pool.take(&launch).await.map_err(Fault::site)?);
                    (replica, replica.listed_as(logs_in))
                }
            },
        };
        replica.http.grant(&mut self.setting);
        replica.http.real_origin().iter().for_each(|(own, real)| self.for_commands.add(own, real));
        if logs_in {
            replica.log_in(&mut self.setting, browser, &sites.allowed).await?;
        }
        let url = replica.url.clone();
        self.list(url, listed);
        Ok(())
    }

    fn list(&mut self, url: String, site: ListedSite) {
        self.setting.aliases.add(&url, &site.address);
        self.addresses.insert(site.name.clone(), url);
        self.listed.push(site);
    }

    /// Gives a command of the task what it may know of the task's first site.
    pub(crate) fn equip(&self, program: Program, task: &Task) -> Program {
        let site = task.sites.first().map_or("", String::as_str);
        let program = program.passing(&self.sites.passed_to(task)).with("COACT_TASK_ID", task.task_id.to_string());
        let url = self.for_commands.hide(self.addresses.get(site).map_or("", String::as_str));
        let of_server = self.replica(site).and_then(|replica| replica.server.as_ref()).map(|server| server.variables());
        let variables = of_server.into_iter().flatten();
        variables.fold(program.with("COACT_SITE_URL", url), |program, (name, value)| program.with(name, value))
    }

    pub(crate) fn replica(&self, site: &str) -> Option<&Replica> {
        self.all().find(|replica| replica.site == site)
    }

    fn all(&self) -> impl Iterator<Item = &Replica> {
        self.replicas.iter().map(|(replica, _)| &**replica).chain(self.started.iter().map(|taken| &**taken))
    }

    /// An agent must not be scored on a page that says that it has no access, or that there is none.
    pub(crate) fn check_start_pages(&self, pages: &[String], statuses: Vec<u64>) -> Result<(), Fault> {
        let refusal = |(page, status): (&String, u64)| self.all().find_map(|replica| replica.refusal(page, status));
        pages.iter().zip(statuses).find_map(refusal).map_or(Ok(()), |cause| Err(Fault::Site(cause)))
    }

    /// Whether the episode may have met changes that were not its own to meet.
    pub(crate) fn is_exposed(&self) -> bool {
        self.replicas.iter().any(|(replica, _)| replica.exposes(self.site_use, self.sites.policy))
    }

    /// Notes that the episode may have changed its sites.
    pub(crate) fn note_change(&mut self) {
        self.is_unfinished_change = true;
        self.replicas.iter().for_each(|(replica, _)| replica.note_change(self.site_use));
    }

    /// A server that died would pass for the agent's failure, or explains another fault.
    pub(crate) async fn check_servers(&self) -> Result<(), Fault> {
        for replica in Vec::from_iter(self.all()) {
            replica.check_alive().await.map_err(|e| Fault::site(e.about(&replica.site).cause()))?;
        }
        Ok(())
    }

    /// Ends an episode that was scored, and keeps for later ones those of its copies that can serve them.
    pub(crate) fn release(mut self) {
        let has_changed = std::mem::take(&mut self.is_unfinished_change);
        self.started.drain(..).for_each(|copy| copy.keep(has_changed));
    }
}

/// An episode that was cut off will run again, and needs its sites clean.
impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_unfinished_change {
            self.replicas.iter().for_each(|(replica, _)| replica.distrust());
        }
    }
}
