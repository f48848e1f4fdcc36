//! The sites of a run: their addresses, logins and resets, and the leases through which episodes get them.

mod config;
mod lease;
mod login;
mod replica;
mod reset;
mod webarena;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use url::Url;

use crate::browser::Reach;
use crate::error::{Error, Result, with_causes};
use crate::practice::PracticeSite;
use crate::task::{Addresses, Task, expand, placeholder};
pub(crate) use config::{ResetPolicy, SiteConfig};
pub(crate) use lease::{Booking, Lease, session_cookie};
pub(crate) use replica::{Replica, Tenant};
pub(crate) use webarena::usual_address;

const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) type SiteConfigs = BTreeMap<String, SiteConfig>;

/// The sites that the selected tasks use, other than the bundled ones.
pub(crate) struct Sites {
    replicas: BTreeMap<String, Vec<Replica>>,
    policy: ResetPolicy,
    allowed: Vec<String>,
    pub(crate) http: reqwest::Client,
    /// The user name and password with which checks read the shop's API.
    pub(crate) shop_admin: (String, String),
}

impl Sites {
    /// Finds every address and login that `tasks` need. Nothing is contacted yet.
    pub(crate) fn for_tasks(
        tasks: &[Task],
        configs: &SiteConfigs,
        policy: ResetPolicy,
        allowed: &[String],
    ) -> Result<Self> {
        let http = client()?;
        let admin = configs.get("shopping_admin").cloned().unwrap_or_default().login("shopping_admin")?;
        let shop_admin = admin.map(|login| login.credentials()).unwrap_or_default();
        let configured = |name: String| Self::replicas_for(&name, tasks, configs).map(|replicas| (name, replicas));
        let replicas = Self::names_used_by(tasks).into_iter().map(configured).collect::<Result<_>>()?;
        let sites = Self { replicas, policy, allowed: allowed.to_vec(), http, shop_admin };
        tasks
            .iter()
            .try_for_each(|task| if task.practice { check_practice_task(task) } else { sites.check_task(task) })?;
        Ok(sites)
    }

    pub(crate) fn names_used_by(tasks: &[Task]) -> BTreeSet<String> {
        tasks.iter().filter(|task| !task.practice).flat_map(Task::sites_used).collect()
    }

    /// The copies of one of the sites that `tasks` use.
    pub(crate) fn replicas_for(name: &str, tasks: &[Task], configs: &SiteConfigs) -> Result<Vec<Replica>> {
        let Some(task) = tasks.iter().find(|task| !task.practice && task.sites_used().contains(name)) else {
            return Ok(Vec::new());
        };
        let mut config = configs.get(name).cloned().unwrap_or_default();
        if config.url.is_none() && config.replicas.is_empty() && task.sites_used().len() == 1 {
            // A task that spells out its start page says where its site is.
            let own = task.start_urls().next().and_then(|url| Url::parse(url).ok());
            config.url = own.map(|url| url.origin().ascii_serialization());
        }
        let replicas = config.into_replicas(name, &client()?)?;
        if replicas.is_empty() {
            return Err(Error::new(
                format!("task {} needs the site `{name}` ({}), which has no address", task.task_id, placeholder(name)),
                format!("set the variable {}, or `url` under [sites.{name}] in the config", name.to_uppercase()),
            ));
        }
        Ok(replicas)
    }

    pub(crate) fn replicas_of(&self, site: &str) -> &[Replica] {
        self.replicas.get(site).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Replica> {
        self.replicas.values().flatten()
    }

    /// Each configured password, after its site's name.
    pub(crate) fn passwords(&self) -> impl Iterator<Item = (&str, String)> {
        let of_logins = self.all().filter_map(|replica| Some((replica.site.as_str(), replica.password()?)));
        of_logins.chain([("shopping_admin", self.shop_admin.1.clone())])
    }

    fn check_task(&self, task: &Task) -> Result<()> {
        let used = task.sites_used();
        let firsts = || used.iter().filter_map(|name| self.replicas_of(name).first());
        let addresses: Addresses = firsts().map(|replica| (replica.site.clone(), replica.url.clone())).collect();
        let reach = Reach::new(addresses.values().map(String::as_str), &self.allowed);
        let checked = task.eval.program_html.iter().flatten().map(|check| check.url.as_str());
        let mut urls = task.start_urls().chain(checked.filter(|url| *url != "last" && !url.starts_with("func:")));
        if let Some(outside) = urls.find(|url| !reach.allows(&expand(url, &addresses))) {
            return Err(Error::new(
                format!("task {} uses the address {outside}, which is on none of its sites", task.task_id),
                format!("begin it with the site's placeholder, as in {}/page", placeholder(&task.sites[0])),
            ));
        }
        match firsts().find(|replica| task.named_logins().any(|name| name == replica.site) && replica.lacks_login()) {
            None => Ok(()),
            Some(Replica { site, .. }) => Err(Error::new(
                format!("task {} starts logged in to {site}, which has no login", task.task_id),
                format!("add [sites.{site}.login] to the config, or set the task's storage_state to null"),
            )),
        }
    }
}

/// The browser reaches sites directly, so we do; and a redirect is how a site says "logged out".
fn client() -> Result<reqwest::Client> {
    let builder =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).timeout(PAGE_TIMEOUT);
    builder.build().map_err(|e| Error::new(with_causes(&e), "install the system's CA certificates"))
}

fn redirect_target(response: &reqwest::Response) -> Option<Url> {
    response.url().join(response.headers().get(reqwest::header::LOCATION)?.to_str().ok()?).ok()
}

fn check_practice_task(task: &Task) -> Result<()> {
    let names = PracticeSite::names();
    match task.sites_used().into_iter().find(|site| !names.contains(&site.as_str())) {
        None => Ok(()),
        Some(site) => Err(Error::new(
            format!("task {} is a practice task, but `{site}` is no practice site", task.task_id),
            format!("use {}, or drop `practice`", names.join(", ")),
        )),
    }
}
