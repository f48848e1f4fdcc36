//! Sites that `coact` starts with a command. Each episode has a server to itself.

use std::collections::VecDeque;
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::process::{Group, Keeping, Program, last_lines};
use coact_base::sync::locked;
use tokio::process::Child;

use super::access::Access;
use super::config::SiteConfig;
use super::replica::Replica;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Tasks may go back and forth between a few sites; beyond that, the server that has been idle longest ends.
const IDLE_PER_JOB: usize = 4;
/// Below the ports that the system hands out, so that no browser takes one before its server does.
const PORTS: std::ops::Range<u32> = 10_100..20_000;

/// How to start a site, and how it is then reset and logged in to.
#[derive(Clone)]
pub struct Launch {
    pub(crate) site: String,
    pub(crate) program: Program,
    pub(crate) config: SiteConfig,
}

/// A running server, which ends when this is dropped.
pub struct Started {
    pub replica: Replica,
    program: Program,
    is_used: bool,
    process: Child,
    log: File,
    group: Group,
}

/// The servers that no episode is using.
pub(crate) struct Pool {
    idle: Mutex<VecDeque<Started>>,
    capacity: usize,
}

impl Launch {
    /// Present if the site has a `start`.
    pub(crate) fn configured(site: &str, config: &SiteConfig) -> Result<Option<Self>> {
        Ok(config.start_program(site)?.map(|program| Self { site: site.to_owned(), program, config: config.clone() }))
    }

    /// Starts a site that has a `start`, outside any run.
    pub async fn start_alone(site: &str, config: &SiteConfig) -> Result<Option<Started>> {
        let Some(launch) = Self::configured(site, config)? else { return Ok(None) };
        launch.start(&Access::plain()?).await.map(Some)
    }

    pub(crate) fn reset_by_post(site: &str, program: Program, path: &str) -> Self {
        Self { site: site.to_owned(), program, config: SiteConfig::reset_by_post(path) }
    }

    async fn start(&self, http: &Access) -> Result<Started> {
        let failed = |cause: String| {
            let (site, folder) = (&self.site, self.program.folder.display());
            let hint = format!("try its server by hand in {folder}; it must listen on 127.0.0.1, at the port in PORT");
            Error::new(format!("the site {site} did not start: {cause}"), hint)
        };
        let port = free_port().ok_or_else(|| failed("no port is free".to_owned()))?;
        let url = format!("http://127.0.0.1:{port}");
        let replica = Replica::new(&self.site, &self.config, self.config.started_at(&self.site, &url, http)?)?;
        let mut started = self.spawn(replica, port).map_err(|e| failed(e.to_string()))?;
        let (ready, timeout) = (self.config.readiness(&url), self.config.start_timeout());
        let mut waiting_for = "no answer".to_owned();
        let wait = async {
            while let Err(cause) = ready.check(&url, &started.replica.http).await {
                started.check_alive()?;
                waiting_for = cause;
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            started.check_alive()
        };
        match tokio::time::timeout(timeout, wait).await {
            Ok(outcome) => outcome.map(|()| started).map_err(failed),
            Err(_) => {
                let (seconds, output) = (timeout.as_secs(), last_lines(&mut started.log));
                Err(failed(format!("it was not ready after {seconds} s ({waiting_for})\n{output}").trim().to_owned()))
            }
        }
    }

    fn spawn(&self, replica: Replica, port: u16) -> std::io::Result<Started> {
        let port = port.to_string();
        let mut program = self.program.clone().with("PORT", &port).with("HOST", "127.0.0.1");
        program = program.with("COACT_SITE", &self.site).with("COACT_SITE_URL", &replica.url);
        program.arguments.iter_mut().for_each(|argument| *argument = argument.replace("{port}", &port));
        let (group, log) = (Group::start()?, tempfile::tempfile()?);
        let mut command = group.confined(&program, Keeping::Server)?;
        let process = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
        Ok(Started { replica, program: self.program.clone(), is_used: false, process, log, group })
    }
}

impl Started {
    pub(crate) fn home(&self) -> &Path {
        self.group.folder()
    }

    /// A command may end well and leave its server running.
    pub(crate) fn check_alive(&mut self) -> Result<(), String> {
        match self.process.try_wait() {
            Ok(Some(status)) if !status.success() => {
                Err(format!("its server ended with {status}\n{}", last_lines(&mut self.log)).trim().to_owned())
            }
            _ => Ok(()),
        }
    }
}

impl Pool {
    pub(crate) fn new(jobs: usize) -> Self {
        Self { idle: Mutex::default(), capacity: jobs.saturating_mul(IDLE_PER_JOB) }
    }

    /// A clean server: an idle one after its reset, or else a new one.
    pub(crate) async fn take(&self, launch: &Launch, http: &Access) -> Result<Started> {
        if let Some(mut server) = self.take_idle(launch)
            && server.check_alive().is_ok()
        {
            if server.is_used {
                server.replica.reset().await?;
            }
            return Ok(server);
        }
        launch.start(http).await
    }

    /// One that an episode has used is kept only if it can be reset.
    pub(crate) fn put_back(&self, server: Started, is_used: bool) {
        if !is_used || server.replica.can_reset() || server.replica.read_only {
            let mut idle = locked(&self.idle);
            idle.push_front(Started { is_used, ..server });
            idle.truncate(self.capacity);
        }
    }

    fn take_idle(&self, launch: &Launch) -> Option<Started> {
        let mut idle = locked(&self.idle);
        let place = idle.iter().position(|own| own.replica.site == launch.site && own.program == launch.program)?;
        idle.remove(place)
    }
}

/// Never the same for two jobs. Each process begins elsewhere, so that shards on one machine keep apart.
fn free_port() -> Option<u16> {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let count = PORTS.end - PORTS.start;
    let first = std::process::id().wrapping_mul(2_654_435_761) % count;
    let candidates =
        (0..count).map(|_| PORTS.start + first.wrapping_add(TRIED.fetch_add(1, Ordering::Relaxed)) % count);
    candidates
        .filter_map(|port| u16::try_from(port).ok())
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
}
