//! Puts a replica back as it was, and waits until it is ready.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use crate::error::{Error, Result, with_causes};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const QUOTED_LINES: usize = 5;

pub(super) struct Reset {
    pub(super) trigger: Trigger,
    pub(super) ready: Readiness,
    /// For the trigger and the wait together.
    pub(super) timeout: Duration,
}

pub(super) enum Trigger {
    Command {
        words: Vec<String>,
        folder: PathBuf,
    },
    /// An address to GET.
    Request(String),
}

/// A page that answers, with this text in it, once the site is up. By default the site's own.
pub(super) struct Readiness {
    pub(super) url: Option<String>,
    pub(super) text: Option<String>,
}

impl Reset {
    pub(super) async fn run(&self, site: &str, url: &str, http: &reqwest::Client) -> Result<()> {
        let mut waiting_for = "the reset to end".to_owned();
        let attempt = async {
            match &self.trigger {
                Trigger::Command { words, folder } => run_command(words, folder, site, url).await?,
                Trigger::Request(address) => {
                    let answer =
                        http.get(address).timeout(self.timeout).send().await.and_then(|r| r.error_for_status());
                    answer.map_err(|e| with_causes(&e.without_url()))?;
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
    async fn check(&self, site_url: &str, http: &reqwest::Client) -> Result<(), String> {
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

async fn run_command(words: &[String], folder: &Path, site: &str, url: &str) -> Result<(), String> {
    let (program, arguments) = words.split_first().ok_or("the command is empty")?;
    let run = async {
        // A file, not a pipe: a server that the command leaves running would hold a pipe open.
        let mut log = tempfile::tempfile()?;
        let folder = std::path::absolute(folder.join("."))?;
        let mut command =
            tokio::process::Command::new(if program.contains('/') { folder.join(program) } else { program.into() });
        command
            .args(arguments)
            .current_dir(folder)
            .env("COACT_SITE", site)
            .env("COACT_SITE_URL", url)
            .kill_on_drop(true);
        let status = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).status().await?;
        let mut output = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut output)?;
        std::io::Result::Ok((status, String::from_utf8_lossy(&output).into_owned()))
    };
    let (status, output) = run.await.map_err(|e| format!("cannot run {program}: {e}"))?;
    let lines: Vec<&str> = output.lines().collect();
    let tail = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
    if status.success() { Ok(()) } else { Err(format!("{status}\n{tail}").trim_end().to_owned()) }
}
