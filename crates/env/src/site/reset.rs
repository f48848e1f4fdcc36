//! Puts a replica back as it was, and waits until it is ready.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use coact_base::error::{Error, Result, with_causes};
use coact_base::files::variable;
use coact_base::process::{CommandLine, Program, last_lines};
use reqwest::{RequestBuilder, StatusCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Access;
use super::profile::TokenReset;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// When a site that tasks change is put back.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ResetPolicy {
    /// Before each episode that follows a change, so that no result depends on the order of tasks.
    #[default]
    Episode,
    /// Before each agent and trial. An agent's later tasks meet its earlier changes, as in WebArena.
    Agent,
    /// Not at all. Every episode meets the changes of those before it.
    Never,
}

pub(crate) struct Reset {
    pub(crate) trigger: Trigger,
    pub(crate) ready: Readiness,
    /// For the trigger and the wait together.
    pub(crate) timeout: Duration,
}

pub(crate) enum Trigger {
    Command { line: CommandLine, folder: PathBuf, withheld: Vec<String> },
    Request { method: ResetMethod, address: String },
    Token { reset: &'static TokenReset, address: String },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ResetMethod {
    #[default]
    Get,
    Post,
}

/// A page that answers, with this text in it, once the site is up. By default the site's own.
pub(crate) struct Readiness {
    pub(crate) url: Option<String>,
    pub(crate) text: Option<String>,
}

impl Reset {
    pub(crate) async fn run(&self, site: &str, url: &str, http: &Access) -> Result<()> {
        let mut waiting_for = "the reset to end".to_owned();
        let attempt = async {
            match &self.trigger {
                Trigger::Command { line, folder, withheld } => {
                    run_command(&line.in_folder(folder)?, withheld, site, url).await?
                }
                Trigger::Request { method, address } => {
                    let request = if *method == ResetMethod::Post { http.post(address) } else { http.get(address) };
                    let answer = request.timeout(self.timeout).send().await.and_then(|answer| match answer.status() {
                        // BrowserGym's reset service, which serves all sites, says so while a reset is under way.
                        StatusCode::IM_A_TEAPOT if self.ready.url.is_some() => Ok(answer),
                        _ => answer.error_for_status(),
                    });
                    answer.map_err(|e| with_causes(&e.without_url()))?;
                }
                Trigger::Token { reset, address } => {
                    post_token(reset, http.post(address).timeout(self.timeout)).await?
                }
            }
            while let Err(cause) = self.ready.check(url, http).await {
                waiting_for = format!("the site to be ready ({cause})");
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            Ok(())
        };
        let outcome: Result<Result<(), String>, _> = tokio::time::timeout(self.timeout, attempt).await;
        let outcome = outcome.unwrap_or_else(|_| Err(format!("waited {} s for {waiting_for}", self.timeout.as_secs())));
        outcome.map_err(|cause| {
            let hint = format!("try the reset of [sites.{site}] by hand, or raise its reset_timeout_seconds");
            Error::new(format!("the reset of {site} at {url} failed: {cause}"), hint)
        })
    }
}

impl Readiness {
    pub(crate) async fn check(&self, site_url: &str, http: &Access) -> Result<(), String> {
        let lost = |e: reqwest::Error| with_causes(&e.without_url());
        let response = http.get(self.url.as_deref().unwrap_or(site_url)).send().await.map_err(lost)?;
        let status = response.status();
        // A site may have no home page; a page named as the check must be there.
        if status.is_server_error() || (status.is_client_error() && self.url.is_some()) {
            return Err(format!("status {status}"));
        }
        let page = response.text().await.map_err(lost)?;
        match &self.text {
            Some(text) if !page.contains(text) => Err(format!("the page lacks {text:?}")),
            _ => Ok(()),
        }
    }
}

async fn post_token(
    TokenReset { token_variable, refusal, .. }: &TokenReset,
    request: RequestBuilder,
) -> Result<(), String> {
    let token = variable(token_variable).unwrap_or_default();
    let form = url::form_urlencoded::Serializer::new(String::new()).append_pair("token", token.trim()).finish();
    let request = request.header("content-type", "application/x-www-form-urlencoded").body(form);
    let answer = async { request.send().await?.error_for_status()?.text().await };
    let answer = answer.await.map_err(|e| with_causes(&e.without_url()))?;
    if answer.contains(refusal) { Err(format!("it refused the token in {token_variable}")) } else { Ok(()) }
}

/// Not in a group of ours: a server that the command starts must outlive it.
async fn run_command(program: &Program, withheld: &[String], site: &str, url: &str) -> Result<(), String> {
    let run = async {
        // A file, not a pipe, which such a server would hold open.
        let mut log = tempfile::tempfile()?;
        let mut command = tokio::process::Command::new(&program.path);
        command
            .args(&program.arguments)
            .current_dir(&program.folder)
            .env("COACT_SITE", site)
            .env("COACT_SITE_URL", url);
        withheld.iter().for_each(|name| _ = command.env_remove(name));
        let status = command
            .kill_on_drop(true)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .status()
            .await?;
        std::io::Result::Ok((status, last_lines(&mut log)))
    };
    let (status, output) = run.await.map_err(|e| format!("cannot run {}: {e}", program.path.display()))?;
    if status.success() { Ok(()) } else { Err(format!("{status}\n{output}").trim_end().to_owned()) }
}
