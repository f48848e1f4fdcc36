//! The sites that a run's tasks use.

mod images;
mod settling;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use coact_base::error::{Error, Result};
use coact_base::loopback::Server;
use coact_base::sync::locked;
use coact_browser::{Aliases, Browser, BrowserConfig, Reach, Setting};
use coact_task::{Addresses, Task, expand, placeholder};
pub use images::Outlook;
use settling::completed_for;
use url::Url;

use crate::benchmark;
use crate::site::{
    Access, Demand, Homepage, Launch, Need, OwnSite, Pool, Porter, Replica, ResetPolicy, SiteConfigs, shared_replica,
};

pub struct Sites {
    /// Of the sites that episodes share.
    replicas: BTreeMap<String, Vec<Arc<Replica>>>,
    /// Of the sites that `coact` starts.
    launches: BTreeMap<String, Launch>,
    pub homepage: Option<Homepage>,
    pub(crate) pool: Arc<Pool>,
    jobs: usize,
    /// Of the sites that keep no state, by name and folder.
    lasting: Mutex<BTreeMap<(String, Option<PathBuf>), Server>>,
    /// With the profiles of those that the tasks use.
    pub(crate) configs: SiteConfigs,
    pub(crate) policy: ResetPolicy,
    pub(crate) allowed: Vec<String>,
    pub(crate) http: Access,
}

impl Sites {
    /// Finds every address and login that `tasks` need. Nothing is contacted yet.
    pub fn for_tasks(
        tasks: &[Task],
        configs: &SiteConfigs,
        policy: ResetPolicy,
        allowed: &[String],
        jobs: usize,
    ) -> Result<Self> {
        let (mut replicas, mut launches, mut all) = (BTreeMap::new(), BTreeMap::new(), configs.clone());
        let http = Access::plain()?;
        let pool = Arc::new(Pool::new(jobs, http.clone()));
        for name in Self::names_used_by(tasks) {
            let config = completed_for(&name, tasks, configs)?.0.under(policy);
            all.insert(name.clone(), config.clone());
            let mut shared = Self::replicas_for(&name, tasks, &all)?;
            if let Some(mut launch) = Launch::configured(&name, &config)? {
                launch.need = need_of(&name, tasks, &all)?;
                let is_shared = config.is_read_only() || config.is_never_reset() || policy != ResetPolicy::Episode;
                if let Some(containers) = launch.containers().filter(|_| is_shared) {
                    shared.push(Arc::new(shared_replica(&pool, &launch, &containers.recipe.url)?));
                }
                launches.insert(name.clone(), launch);
            }
            replicas.insert(name, shared);
        }
        let sites = Self {
            replicas,
            launches,
            homepage: tasks.iter().find_map(|task| Homepage::among(benchmark::of(task).known_sites()?, configs)),
            pool,
            jobs,
            lasting: Mutex::default(),
            configs: all,
            policy,
            allowed: allowed.to_vec(),
            http,
        };
        for task in tasks {
            benchmark::of(task).host().map_or_else(|| sites.check_task(task), |host| host.check(task))?;
        }
        Ok(sites)
    }

    /// The sites that the user must configure for these tasks.
    pub fn names_used_by<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> BTreeSet<String> {
        tasks.into_iter().filter(|task| benchmark::of(task).host().is_none()).flat_map(Task::sites_used).collect()
    }

    /// The sites that an episode of `task` shares with others.
    pub fn shared_by(&self, task: &Task) -> BTreeSet<String> {
        Self::names_used_by([task]).into_iter().filter(|name| !self.replicas_of(name).is_empty()).collect()
    }

    /// Whether an episode of `task` must be taken to change its sites, and so needs them to itself.
    pub fn are_changed_by(&self, task: &Task) -> bool {
        let remembers = |name: &String| self.replicas_of(name).iter().any(|replica| replica.remembers_readers);
        task.writes() || self.shared_by(task).iter().any(remembers)
    }

    /// The sites that episodes have to themselves, each with a task on it: one that logs in, if any does.
    pub fn unshared<'a>(&self, tasks: impl IntoIterator<Item = &'a Task>) -> BTreeMap<String, &'a Task> {
        let mut found = BTreeMap::new();
        for task in tasks {
            for name in &task.sites_used() - &self.shared_by(task) {
                if task.logs_in_to(&name) || !found.contains_key(&name) {
                    found.insert(name, task);
                }
            }
        }
        found
    }

    pub fn needs_login(replica: &Replica, tasks: &[Task]) -> bool {
        let logs_in =
            |task: &Task| Self::names_used_by([task]).contains(&replica.site) && task.logs_in_to(&replica.site);
        replica.has_login() && tasks.iter().any(logs_in)
    }

    /// The variables that the config lets a task's commands have.
    pub(crate) fn passed_to(&self, task: &Task) -> Vec<&String> {
        task.sites.iter().filter_map(|name| self.configs.get(name)).flat_map(|config| &config.pass_env).collect()
    }

    /// The copies of one of the sites that `tasks` use. None of a site that `coact` starts.
    pub fn replicas_for(name: &str, tasks: &[Task], configs: &SiteConfigs) -> Result<Vec<Arc<Replica>>> {
        let (config, _) = completed_for(name, tasks, configs)?;
        let user = tasks.iter().find(|task| Self::names_used_by([*task]).contains(name));
        let Some(task) = user.filter(|_| !config.is_owned()) else { return Ok(Vec::new()) };
        let replicas = Replica::all_of(name, &config)?;
        if replicas.is_empty() {
            return Err(Error::new(
                format!("task {} needs the site `{name}` ({}), which has no address", task.task_id, placeholder(name)),
                format!(
                    "set the variable {}, or `url`, `image` or `start` under [sites.{name}] in the config",
                    name.to_uppercase()
                ),
            ));
        }
        let need = need_of(name, tasks, configs)?;
        Ok(replicas.into_iter().map(|replica| Arc::new(replica.needing(need.clone()))).collect())
    }

    /// Those of its copies, as far as they are known before any has started.
    pub fn addresses_of(&self, site: &str) -> Vec<&str> {
        match self.launches.get(site).and_then(Launch::containers) {
            Some(containers) => vec![&containers.recipe.url],
            None => self.replicas_of(site).iter().map(|replica| replica.url.as_str()).collect(),
        }
    }

    /// What playing each of `episodes` will ask of the sites that `coact` starts. A site that episodes share gets a
    /// new copy at each of its `resets`.
    pub fn demands<'a>(
        &self,
        episodes: impl Iterator<Item = &'a Task> + Clone,
        resets: &BTreeMap<&str, usize>,
    ) -> BTreeMap<String, Demand> {
        let demand = |(name, launch): (&String, &Launch)| {
            let on_it = || episodes.clone().filter(|task| task.sites_used().contains(name));
            let copies = resets.get(name.as_str()).copied().unwrap_or(1);
            let changed = on_it().filter(|task| task.writes() || launch.config.remembers_readers()).count();
            let demand = match self.replicas_of(name) {
                [] => Demand {
                    copies: on_it().count(),
                    changed,
                    at_once: self.jobs,
                    logs_in: on_it().any(|task| task.logs_in_to(name)),
                },
                _ => Demand { copies, changed: 1, at_once: 1, logs_in: false },
            };
            (name.clone(), demand)
        };
        self.launches.iter().map(demand).collect()
    }

    /// Has spare copies started from now on.
    pub fn expect(&self, demands: &BTreeMap<String, Demand>, browser: &BrowserConfig) {
        Porter::new(browser).into_iter().for_each(|porter| self.pool.employ(porter));
        let launches = demands.iter().filter_map(|(name, demand)| Some((self.launches.get(name)?, *demand)));
        launches.for_each(|(launch, demand)| self.pool.expect(launch, demand));
    }

    pub fn replicas_of(&self, site: &str) -> &[Arc<Replica>] {
        self.replicas.get(site).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> impl Iterator<Item = &Replica> {
        self.replicas.values().flatten().map(Arc::as_ref)
    }

    /// Each configured password and key, after a label.
    pub(crate) fn passwords(&self) -> impl Iterator<Item = (String, String)> {
        self.configs.iter().flat_map(|(site, config)| config.secrets(site))
    }

    /// After a fault of a site: waits out a short outage of those that an episode shares.
    pub async fn await_recovery(&self, task: &Task, replicas: &BTreeMap<String, usize>) {
        for replica in replicas.iter().filter_map(|(site, index)| self.replicas_of(site).get(*index)) {
            let own = Addresses::from([(replica.site.clone(), replica.url.clone())]);
            let page = task.start_urls().map(|url| expand(url, &own)).find(|url| url.starts_with(&replica.url));
            replica.await_recovery(page.as_ref().unwrap_or(&replica.url)).await;
        }
    }

    /// The configured copy of a site that serves this address.
    pub fn serving(url: &str, configs: &SiteConfigs) -> Result<Option<Replica>> {
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let mut found = Vec::new();
        for (name, config) in configs
            .iter()
            .filter(|(_, config)| !config.is_owned() && config.addresses().any(|own| origin(&own) == origin(url)))
        {
            found.extend(Replica::all_of(name, config)?);
        }
        found.retain(|replica| origin(&replica.url) == origin(url));
        Ok(found.into_iter().max_by_key(|replica| url.starts_with(&replica.url).then_some(replica.url.len())))
    }

    /// Starts one of the sites that each episode has to itself, and tries its reset and its login. Gives the
    /// requests that its first page had blocked, by host.
    pub async fn try_out(&self, task: &Task, name: &str, browser: &Arc<Browser>) -> Result<BTreeMap<String, u32>> {
        let OwnSite::Started(launch) = self.own_site(task, name).await? else { return Ok(BTreeMap::new()) };
        let copy = self.pool.take(&launch).await?;
        copy.reset().await?;
        copy.probe(&self.allowed).await?;
        if task.logs_in_to(name) {
            copy.log_in(&mut Setting::default(), browser, &self.allowed).await?;
        }
        let blocked = copy.preview([task], browser, &self.allowed).await?;
        copy.keep_unused();
        Ok(blocked)
    }

    /// That of the task's benchmark, if the user has one that answers.
    pub(crate) async fn homepage_for(&self, task: &Task) -> Option<&Replica> {
        let (homepage, known) = self.homepage.as_ref().zip(benchmark::of(task).known_sites())?;
        let is_extra = known.homepage() == Some(homepage.name) && !task.sites_used().contains(homepage.name);
        is_extra.then(|| homepage.find())?.await.ok()
    }

    /// Gives the address of the first server that was started for this site, which serves the whole run.
    pub(crate) fn keep_first_server(&self, task: &Task, name: &str, server: Server) -> String {
        let mut lasting = locked(&self.lasting);
        lasting.entry((name.to_owned(), task.benchmark_folder.clone())).or_insert(server).url()
    }

    pub(crate) async fn own_site(&self, task: &Task, name: &str) -> Result<OwnSite> {
        match (benchmark::of(task).host(), self.launches.get(name)) {
            (Some(host), _) => host.site(task, name).await,
            (None, Some(launch)) => Ok(OwnSite::Started(Box::new(launch.clone()))),
            (None, None) => Err(Error::new(format!("the site {name} has no address"), format!("add [sites.{name}]"))),
        }
    }

    fn check_task(&self, task: &Task) -> Result<()> {
        let used = task.sites_used();
        let firsts = || used.iter().filter_map(|name| self.replicas_of(name).first().map(Arc::as_ref));
        let address = |name: &String| match self.addresses_of(name).first() {
            Some(url) => (name.clone(), (*url).to_owned()),
            None => (name.clone(), Aliases::alias_of(name)),
        };
        let addresses: Addresses = used.iter().map(address).collect();
        let reach = Reach::new(addresses.values().map(String::as_str), &self.allowed);
        let checked = task.eval.program_html.iter().flatten().map(|check| check.url.as_str());
        let mut urls = task.start_urls().chain(
            checked.filter(|url| *url != "last" && !["func:", "download:"].iter().any(|kind| url.starts_with(kind))),
        );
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
                format!(
                    "add [sites.{site}.login] to the config, with an account or a `storage_state` file, or set the task's storage_state to null"
                ),
            )),
        }
    }
}

fn need_of(site: &str, tasks: &[Task], configs: &SiteConfigs) -> Result<Option<Arc<dyn Need>>> {
    let (_, known) = completed_for(site, tasks, configs)?;
    let on_it = Vec::from_iter(tasks.iter().filter(|task| task.sites.iter().any(|own| own == site)));
    known.map_or(Ok(None), |known| (known.needs)(site, &on_it, configs))
}
