//! The `[sites.NAME]` tables of a config file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_base::process::{CommandLine, Program};
use coact_base::secrets::is_token;
use coact_base::words::any_case;
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use url::Url;

use super::access::Access;
use super::login::{Form, Login, LoginConfig, Method, Proof};
use super::replica::Replica;
use super::reset::{Readiness, Reset, ResetMethod, Trigger};
use super::{on_site, webarena};

const DEFAULT_RESET_SECONDS: u32 = 1800;
const DEFAULT_START_SECONDS: u32 = 120;

/// Commands and addresses that may hold a secret stay out of `run.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SiteConfig {
    /// The address that `__NAME__` stands for in tasks. The variable `NAME` overrides it.
    pub url: Option<String>,
    /// Or a command that serves the site on 127.0.0.1, at the port in `PORT` and `{port}`. Each job starts its own
    /// copy.
    #[serde(skip_serializing)]
    pub start: Option<CommandLine>,
    /// The time that it has to be ready; 120 by default.
    #[serde(skip_serializing)]
    start_timeout_seconds: Option<u32>,
    /// Variables of yours that `start` and the commands of the site's tasks get.
    #[serde(skip_serializing)]
    pub(crate) pass_env: Vec<String>,
    /// The method of the request to `reset_url`: `GET`, the default, or `POST`.
    #[serde(skip_serializing, deserialize_with = "any_case")]
    reset_method: ResetMethod,
    /// A command that puts the site back as it was. It gets `COACT_SITE` and `COACT_SITE_URL`.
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
    /// No agent can change it, so it needs no reset. True by default for `map`, `wikipedia` and `homepage`.
    read_only: Option<bool>,
    /// Whether tasks that only read may use one copy at the same time. By default they may, except on WebArena's four
    /// sites with a login.
    #[serde(skip_serializing)]
    pub(super) readers_share: Option<bool>,
    /// For WebArena's forum: its account may post freely although it is not whitelisted.
    #[serde(skip_serializing)]
    pub(super) posting_limit_lifted: bool,
    /// How to log in; see the next table.
    login: Option<LoginConfig>,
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
    start_statuses: Vec<u64>,
    /// Where its commands run: beside the config file.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct BasicAuth {
    username: String,
    password: Option<String>,
    password_env: Option<String>,
}

impl SiteConfig {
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
        if self.reset_url.iter().chain(&self.ready_url).any(|page| !page.starts_with('/')) {
            let hint = "write `reset_url` and `ready_url` as paths, such as /reset";
            return Err(invalid("each job's copy of a site with `start` has another address", hint));
        }
        let program = start.in_folder(&self.folder);
        let program = program.map_err(|e| invalid(&e, "correct `start`; it runs in the config file's folder"))?;
        Ok(Some(program.passing(&self.pass_env)))
    }

    pub(crate) fn start_timeout(&self) -> Duration {
        Duration::from_secs(self.start_timeout_seconds.unwrap_or(DEFAULT_START_SECONDS).into())
    }

    pub(crate) fn readiness(&self, url: &str) -> Readiness {
        self.readiness_at(url, self.ready_url.as_deref())
    }

    fn readiness_at(&self, url: &str, page: Option<&str>) -> Readiness {
        Readiness { url: page.map(|page| on_site(url, page)), text: self.ready_text.clone() }
    }

    /// The copy that `start` serves at this address.
    pub(crate) fn started_at(&self, site: &str, url: &str, http: &Access) -> Result<Replica> {
        // A name such as `map` says nothing about a site that the user starts.
        let config = Self { read_only: self.read_only.or(Some(false)), ..self.clone() };
        config.replica(site, &self.first_at(url), url.to_owned(), http)
    }

    /// Those that are valid.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = String> {
        self.url.iter().chain(self.replicas.iter().map(|replica| &replica.url)).filter_map(|url| address("", url).ok())
    }

    fn first_at(&self, url: &str) -> ReplicaConfig {
        let (reset_url, ready_url) = (self.reset_url.clone(), self.ready_url.clone());
        ReplicaConfig { url: url.to_owned(), reset: None, reset_url, ready_url }
    }

    pub(crate) fn into_replicas(self, site: &str, http: &Access) -> Result<Vec<Replica>> {
        let first = self.url.as_deref().map(|url| self.first_at(url));
        let mut replicas: Vec<Replica> = Vec::new();
        for config in first.iter().chain(&self.replicas) {
            let url = address(site, &config.url)?;
            if replicas.iter().any(|replica| replica.url == url) {
                return Err(Error::new(
                    format!("the site {site} lists {url} twice"),
                    "give each replica its own address",
                ));
            }
            replicas.push(self.replica(site, config, url, http)?);
        }
        Ok(replicas)
    }

    fn replica(&self, site: &str, config: &ReplicaConfig, url: String, http: &Access) -> Result<Replica> {
        let ready = self.readiness_at(&url, config.ready_url.as_deref());
        let timeout = Duration::from_secs(self.reset_timeout_seconds.unwrap_or(DEFAULT_RESET_SECONDS).into());
        let reset = self.trigger(config, &url).map(|trigger| Reset { trigger, ready, timeout });
        let read_only =
            self.read_only.unwrap_or(webarena::is_read_only(site) && reset.is_none() && self.login.is_none());
        let mut access = http.with_headers(&url, self.all_headers(site)?);
        if self.ca_file.is_some() || self.accept_any_certificate {
            access = access.trusting(self.ca_file.as_ref().map(|file| self.folder.join(file)).as_deref())?;
        }
        let mut replica = Replica::new(site, url, self.login(site)?, reset, read_only, access);
        replica.start_statuses.clone_from(&self.start_statuses);
        Ok(replica)
    }

    fn basic_password(&self, site: &str) -> Result<Option<String>> {
        let Some(account) = &self.basic_auth else { return Ok(None) };
        let missing =
            || Error::new(format!("the `basic_auth` of {site} has no password"), "add `password` or `password_env`");
        let from_variable =
            account.password_env.as_deref().map(|name| secret(name, &format!("the password for {site}")));
        from_variable.transpose()?.or(account.password.clone()).ok_or_else(missing).map(Some)
    }

    fn all_headers(&self, site: &str) -> Result<Vec<(String, String)>> {
        let mut headers = Vec::from_iter(self.headers.clone());
        for (name, variable) in &self.headers_env {
            headers.push((name.clone(), secret(variable, &format!("the header {name} for {site}"))?));
        }
        if let Some((account, password)) = self.basic_auth.as_ref().zip(self.basic_password(site)?) {
            let encoded = BASE64_STANDARD.encode(format!("{}:{password}", account.username));
            headers.push(("Authorization".to_owned(), format!("Basic {encoded}")));
        }
        match headers
            .iter()
            .find(|(name, value)| HeaderName::try_from(name).is_err() || HeaderValue::try_from(value).is_err())
        {
            Some((name, _)) => Err(Error::new(
                format!("the header `{name}` of {site} cannot be sent"),
                "use a name with no space or colon, and a value of one line",
            )),
            None => Ok(headers),
        }
    }

    /// What must not be written, each after a label of its own. A header counts if it is taken for a key.
    pub(crate) fn secrets(&self, site: &str) -> Vec<(String, String)> {
        let of_login =
            self.login(site).ok().flatten().and_then(|login| Some((site.to_owned(), login.credentials()?.1)));
        let basic = self.basic_password(site).ok().flatten().map(|password| (format!("{site}.basic_auth"), password));
        let is_key = |(name, value): &(String, String)| {
            let is_named_so = ["auth", "key", "token", "secret"].iter().any(|word| name.to_lowercase().contains(word));
            is_named_so || is_token(value) || self.headers_env.contains_key(name)
        };
        let of_headers = self.all_headers(site).unwrap_or_default().into_iter().filter(is_key);
        let without_scheme = |value: String| value.rsplit(' ').next().unwrap_or_default().to_owned();
        of_login
            .into_iter()
            .chain(basic)
            .chain(of_headers.map(|(name, value)| (format!("{site}.{name}"), without_scheme(value))))
            .collect()
    }

    fn trigger(&self, replica: &ReplicaConfig, url: &str) -> Option<Trigger> {
        let command = |line: &CommandLine| Trigger::Command { line: line.clone(), folder: self.folder.clone() };
        // A site's own reset address would reset the first copy, so only a path carries over to the others.
        let shared_path = self.reset_url.as_ref().filter(|page| page.starts_with('/'));
        let request = |page: &String| Trigger::Request { method: self.reset_method, address: on_site(url, page) };
        let own = replica.reset.as_ref().map(command).or(replica.reset_url.as_ref().map(request));
        own.or(self.reset.as_ref().map(command)).or(shared_path.map(request))
    }

    /// The configured login, completed by WebArena's where the site is one of its own and has the usual form.
    pub(crate) fn login(&self, site: &str) -> Result<Option<Login>> {
        let usual = webarena::login(site);
        let Some(own) = self.login.clone().or(usual.clone()) else { return Ok(None) };
        if let Some(file) = &own.storage_state {
            let proof = own.check_page.map(|page| Proof { page, text: own.check_text.unwrap_or_default() });
            return Ok(Some(Login { method: Method::Saved(self.folder.join(file)), proof }));
        }
        let usual = usual.filter(|usual| own.page.is_none() || own.page == usual.page).unwrap_or_default();
        let missing = |key: &str| {
            Error::new(format!("the login for {site} has no `{key}`"), format!("add it under [sites.{site}.login]"))
        };
        let from_variable = own.password_env.as_deref().map(|name| secret(name, &format!("the password for {site}")));
        let username = own.username.or(usual.username).ok_or_else(|| missing("username"))?;
        let check_page = own.check_page.or(usual.check_page).ok_or_else(|| missing("check_page"))?;
        let text = own.check_text.or(usual.check_text).unwrap_or_default();
        let proof = Some(Proof { page: check_page.replace("{username}", &username), text });
        let page = own.page.or(usual.page).ok_or_else(|| missing("page"))?;
        let password = from_variable.transpose()?.or(own.password).or(usual.password);
        let form = Form {
            page,
            username,
            password: password.ok_or_else(|| missing("password"))?.into(),
            locators: [
                own.username_field.or(usual.username_field),
                own.password_field.or(usual.password_field),
                own.submit.or(usual.submit),
                own.next,
            ],
            then: own.then,
        };
        Ok(Some(Login { method: Method::Form(Box::new(form)), proof }))
    }
}

fn secret(name: &str, meaning: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("{name} is not set"), format!("set it to {meaning}")))
}

/// A site's address as the browser will write it, without a trailing slash.
fn address(site: &str, written: &str) -> Result<String> {
    let written = written.trim();
    let url = Url::parse(&if written.contains("://") { written.to_owned() } else { format!("http://{written}") });
    match url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.password().is_none()) {
        Some(url) => Ok(url.as_str().trim_end_matches('/').to_owned()),
        None => Err(Error::new(
            format!("the address of the site {site} is not a plain http or https address"),
            "write it as http://localhost:8023, with no password in it",
        )),
    }
}
