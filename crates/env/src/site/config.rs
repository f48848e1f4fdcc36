//! The `[sites.NAME]` tables of a config file.

mod container;
mod copies;
mod credentials;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::{CommandLine, Program};
use coact_base::words::any_case;
use coact_browser::Aliases;
use coact_container::Size;
pub use container::ImageSet;
pub(super) use container::Published;
pub(super) use copies::Location;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::login::LoginConfig;
use super::profile::{Profile, TokenReset};
use super::reset::{ResetMethod, ResetPolicy};

const DEFAULT_START_SECONDS: u32 = 120;
const NEVER: &str = "never";

pub type SiteConfigs = BTreeMap<String, SiteConfig>;

/// Commands and addresses that may hold a secret stay out of `run.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SiteConfig {
    /// The address that `__NAME__` stands for in tasks. With an `image` or `compose`, the one that the site calls its own; `http://NAME.localhost` by default. An address such as `http://host` in the variable `NAME` names a running site in place of either.
    pub url: Option<String>,
    /// `webarena`, if it is WebArena's site of this name and the tasks are your own. It then has that site's login.
    #[serde(deserialize_with = "any_case")]
    pub(crate) profile: Option<String>,
    /// In place of `url`, a command that serves the site on 127.0.0.1, at the port in `PORT` and `{port}`. Each episode gets a
    /// clean copy.
    #[serde(skip_serializing)]
    pub start: Option<CommandLine>,
    /// Or a container image, of which each episode gets a clean copy.
    image: Option<String>,
    /// Or a Compose file, for a site of several containers.
    compose: Option<PathBuf>,
    /// The service of that file that has the pages; by default the one that publishes a port.
    #[serde(skip_serializing)]
    service: Option<String>,
    /// The port inside the container; by default the only one that its image exposes, or its service publishes.
    #[serde(skip_serializing)]
    port: Option<u16>,
    /// In place of the image's own command.
    #[serde(skip_serializing)]
    command: Option<CommandLine>,
    /// In place of the image's own entry point.
    #[serde(skip_serializing)]
    entrypoint: Option<CommandLine>,
    /// The container's variables, as `{ MODE = "test" }`. It also gets `COACT_SITE_URL`.
    #[serde(skip_serializing)]
    env: BTreeMap<String, Value>,
    /// Files for the container, as `"./seed:/data"`, of which each copy gets its own, or `"./big:/data:ro"`.
    #[serde(skip_serializing)]
    volumes: Vec<String>,
    /// The container's shared memory, as `"2g"`.
    #[serde(skip_serializing)]
    #[schemars(with = "Option<String>")]
    shm_size: Option<Size>,
    /// A limit on the container's memory, as `"4g"`.
    #[serde(skip_serializing)]
    #[schemars(with = "Option<String>")]
    memory: Option<Size>,
    /// Commands that run once in the container. All copies, of later runs too, start from what they leave.
    #[serde(skip_serializing)]
    setup: Vec<CommandLine>,
    /// A command that succeeds in the container once it is ready.
    #[serde(skip_serializing)]
    ready_command: Option<CommandLine>,
    /// The copies to start ahead of their episodes; by default as many as keep the jobs from waiting, and fit in memory.
    #[serde(skip_serializing)]
    pub(super) spares: Option<usize>,
    /// The time that a copy has to be ready, and each command of `setup` to end; 120 by default.
    #[serde(skip_serializing)]
    start_timeout_seconds: Option<u32>,
    /// Variables of yours that `start`, the container or its Compose file, and the commands of the site's tasks get. `reset` gets all but the run's
    /// other secrets, and these too.
    #[serde(skip_serializing)]
    pub(crate) pass_env: Vec<String>,
    /// The method of the request to `reset_url`: `GET`, the default, or `POST`.
    #[serde(skip_serializing, deserialize_with = "any_case")]
    reset_method: ResetMethod,
    /// A command that puts the site back as it was. It gets `COACT_SITE` and `COACT_SITE_URL`. `"never"` accepts that
    /// its changes stay.
    #[serde(skip_serializing)]
    reset: Option<CommandLine>,
    /// Or an address, or a path on the site, to request for that.
    #[serde(skip_serializing)]
    reset_url: Option<String>,
    /// After a start or a reset, this page is asked until it answers; by default the site's own address.
    #[serde(skip_serializing)]
    ready_url: Option<String>,
    /// Text that this page must have.
    ready_text: Option<String>,
    /// The time for a reset and that wait together; 1800 by default.
    reset_timeout_seconds: Option<u32>,
    /// Further copies of the site, each with a `url` and optionally its own `reset`, `reset_url` and `ready_url`.
    pub(crate) replicas: Vec<ReplicaConfig>,
    /// No agent can change it, so it needs no reset. True by default for WebArena's map, Wikipedia and homepage.
    pub(super) read_only: Option<bool>,
    /// Whether tasks that only read may use one copy. By default they may, except on WebArena's four
    /// sites with a login, and on a site that `coact` starts.
    #[serde(skip_serializing)]
    pub(super) readers_share: Option<bool>,
    /// For WebArena's forum: its account may post freely although it is not whitelisted.
    #[serde(skip_serializing)]
    pub(crate) posting_limit_lifted: bool,
    /// How to log in; see the next table.
    pub(crate) login: Option<LoginConfig>,
    /// A PEM file with its certificate, or with that of its authority.
    #[serde(skip_serializing)]
    ca_file: Option<PathBuf>,
    /// Do not check its certificate.
    #[serde(skip_serializing)]
    accept_any_certificate: bool,
    /// A `username`, and a `password` or a `password_env` that names the variable which holds it.
    #[serde(skip_serializing)]
    basic_auth: Option<BasicAuth>,
    /// Headers to send with every request to it, as `{ X-Team = "blue" }`.
    #[serde(skip_serializing)]
    headers: BTreeMap<String, String>,
    /// More headers, each with the name of the variable that holds its value.
    #[serde(skip_serializing)]
    headers_env: BTreeMap<String, String>,
    /// Those of 401, 403 and 404 with which its start pages rightly answer.
    #[serde(skip_serializing)]
    pub(super) start_statuses: Vec<u64>,
    /// Where its commands run: beside the config file.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The variables with secrets that are not its own, which its `reset` does not get.
    #[serde(skip)]
    pub withheld: Vec<String>,
    #[serde(skip)]
    pub(crate) known: Option<&'static Profile>,
    /// Its benchmark's own image of it, where the user runs none.
    #[serde(skip)]
    published: Option<&'static Published>,
}

/// What of a site's table can change a result. The rest says where the site is, and how it is reached.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SiteTerms {
    /// It has a reset, or each episode gets a fresh copy.
    pub is_reset: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    in_containers: bool,
    read_only: Option<bool>,
    readers_share: Option<bool>,
    profile: Option<String>,
    username: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReplicaConfig {
    url: String,
    #[serde(skip_serializing)]
    reset: Option<CommandLine>,
    #[serde(skip_serializing)]
    reset_url: Option<String>,
    #[serde(skip_serializing)]
    ready_url: Option<String>,
}

#[derive(Debug, Clone, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct BasicAuth {
    username: String,
    password: Option<String>,
    password_env: Option<String>,
}

impl SiteConfig {
    /// The address under which agents see the site.
    pub fn alias(&self, site: &str) -> String {
        self.known.map_or_else(|| Aliases::alias_of(site), |profile| profile.alias.clone())
    }

    /// Makes it the site that runs at this address.
    pub(crate) fn point_at(&mut self, url: String) {
        (self.start, self.image, self.compose, self.published) = Default::default();
        self.url = Some(url);
    }

    /// Whether `coact` starts its copies.
    pub(crate) fn is_owned(&self) -> bool {
        self.start.is_some() || self.is_in_containers()
    }

    /// Whether it says where the site runs, or what starts it.
    pub(crate) fn has_place(&self) -> bool {
        self.is_owned() || self.url.is_some() || !self.replicas.is_empty()
    }

    pub(crate) fn is_read_only(&self) -> bool {
        let has_reset = self.names_reset() && !self.is_never_reset();
        let is_usually = self.known.is_some_and(|profile| profile.read_only);
        self.read_only.unwrap_or(is_usually && !has_reset && self.login.is_none())
    }

    /// Whether a task that only reads may leave something there for the next.
    pub(crate) fn remembers_readers(&self) -> bool {
        let usually = self.is_owned() || self.known.is_some_and(|profile| profile.remembers_readers);
        !self.is_read_only() && self.readers_share.map_or(usually, |share| !share)
    }

    /// Whether a copy that an episode has changed is of no further use.
    pub(super) fn uses_up_copies(&self) -> bool {
        !self.is_read_only() && !self.names_reset()
    }

    /// `"never"` counts too.
    fn names_reset(&self) -> bool {
        self.reset.is_some() || self.reset_url.is_some()
    }

    /// Its profile's, if the user runs it and has given the token.
    fn token_reset(&self) -> Option<&'static TokenReset> {
        self.known?
            .reset
            .as_ref()
            .filter(|reset| !self.is_owned() && coact_base::files::variable(&reset.token_variable).is_some())
    }

    pub(crate) fn is_never_reset(&self) -> bool {
        matches!(&self.reset, Some(CommandLine::Shell(word)) if word.trim().eq_ignore_ascii_case(NEVER))
    }

    /// A site with a `start` is fresh for each episode anyway.
    pub(crate) fn under(mut self, policy: ResetPolicy) -> Self {
        if policy == ResetPolicy::Never && self.start.is_none() {
            self.reset = Some(CommandLine::Shell(NEVER.to_owned()));
        }
        self
    }

    pub fn terms(&self) -> SiteTerms {
        let can_reset = self.is_in_containers() || self.names_reset() || self.token_reset().is_some();
        SiteTerms {
            in_containers: self.is_in_containers(),
            is_reset: self.start.is_some()
                || (can_reset && !self.is_never_reset())
                || self.replicas.iter().any(|replica| replica.reset.is_some() || replica.reset_url.is_some()),
            read_only: self.read_only,
            readers_share: self.readers_share,
            profile: self.profile.clone(),
            username: self.login.as_ref().and_then(|login| login.username.clone()),
        }
    }

    pub(crate) fn reset_by_post(path: &str) -> Self {
        Self { reset_url: Some(path.to_owned()), reset_method: ResetMethod::Post, ..Self::default() }
    }

    /// Present if it has a `start`.
    pub(crate) fn start_program(&self, site: &str) -> Result<Option<Program>> {
        let Some(start) = &self.start else { return Ok(None) };
        let invalid = |cause: &str, hint: &str| Error::new(format!("[sites.{site}]: {cause}"), hint);
        if self.url.is_some() || !self.replicas.is_empty() {
            return Err(invalid("a site with `start` has no `url` or `replicas`", "keep one or the other"));
        }
        self.check_paths(site)?;
        let program = start.in_folder(&self.folder);
        let program = program.map_err(|e| invalid(&e, "correct `start`; it runs in the config file's folder"))?;
        Ok(Some(program.passing(&self.pass_env)))
    }

    fn check_paths(&self, site: &str) -> Result<()> {
        if self.reset_url.iter().chain(&self.ready_url).all(|page| page.starts_with('/')) {
            return Ok(());
        }
        let hint = "write `reset_url` and `ready_url` as paths, such as /reset";
        Err(Error::new(format!("[sites.{site}]: each copy that coact starts is at another address"), hint))
    }

    pub(crate) fn start_timeout(&self) -> Duration {
        Duration::from_secs(self.start_timeout_seconds.unwrap_or(DEFAULT_START_SECONDS).into())
    }
}
