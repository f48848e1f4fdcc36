//! A copy of a site that a command serves.

use std::ffi::OsString;
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use coact_base::error::{Error, Result};
use coact_base::process::{Group, Keeping, Program, last_lines};
use coact_base::sync::locked;
use tokio::process::Child;

use crate::site::replica::Server;

/// Below the ports that the system hands out, so that no browser takes one before its server does.
const PORTS: std::ops::Range<u32> = 10_100..20_000;

pub(super) struct Process {
    pub(super) url: String,
    hint: String,
    child: Mutex<Child>,
    log: Mutex<File>,
    group: Group,
}

impl Process {
    pub(super) fn start(site: &str, program: &Program) -> Result<Self> {
        let start = || {
            let port = free_port().ok_or(std::io::Error::other("no port is free"))?.to_string();
            let url = format!("http://127.0.0.1:{port}");
            let mut program = program.clone().with("PORT", &port).with("HOST", "127.0.0.1");
            program = program.with("COACT_SITE", site).with("COACT_SITE_URL", &url);
            program.arguments.iter_mut().for_each(|argument| *argument = argument.replace("{port}", &port));
            let (group, log) = (Group::start()?, tempfile::tempfile()?);
            let mut command = group.confined(&program, Keeping::Server)?;
            let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
            std::io::Result::Ok(Self { url, hint: hint(&program), child: child.into(), log: log.into(), group })
        };
        start().map_err(|e| Error::new(e, hint(program)))
    }
}

pub(super) fn hint(program: &Program) -> String {
    format!("try its server by hand in {}; it must listen on 127.0.0.1, at the port in PORT", program.folder.display())
}

#[async_trait]
impl Server for Process {
    /// A command may end well and leave its server running.
    async fn check_alive(&self) -> Result<()> {
        let ending = locked(&self.child).try_wait().ok().flatten();
        let Some(status) = ending.filter(|status| !status.success()) else { return Ok(()) };
        Err(Error::new(format!("its server ended with {status}\n{}", self.log().await).trim(), &self.hint))
    }

    async fn log(&self) -> String {
        last_lines(&mut locked(&self.log))
    }

    fn variables(&self) -> Vec<(&'static str, OsString)> {
        vec![("COACT_SITE_HOME", self.group.folder().into())]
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
