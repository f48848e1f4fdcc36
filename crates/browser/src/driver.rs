//! A chromedriver process that, with its browser and their files, cannot outlive us.

mod home;

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use coact_base::error::{Error, Result};
use coact_base::process::{Group, Keeping};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::BrowserConfig;

/// chromedriver takes any free IPv6 port, and exits with these words if the same IPv4 port is in use.
const PORT_CLASH: &str = "port not available";
const RESTARTS: usize = 10;

pub(super) struct Driver {
    pub(super) url: String,
    _group: Group,
}

struct Failure {
    cause: String,
    is_port_clash: bool,
}

impl<T: ToString> From<T> for Failure {
    fn from(cause: T) -> Self {
        Self { cause: cause.to_string(), is_port_clash: false }
    }
}

impl Driver {
    pub(super) async fn start(program: &Path, config: &BrowserConfig) -> Result<Self> {
        let at_once = ConstantBuilder::new().with_delay(Duration::ZERO).with_max_times(RESTARTS);
        let started = (|| Self::start_once(program, config)).retry(at_once).when(|failure| failure.is_port_clash);
        started.await.map_err(|Failure { cause, .. }| {
            Error::new(
                format!("cannot start the driver {}: {cause}", program.display()),
                "check that it runs with --version, or set CHROMEDRIVER to another",
            )
        })
    }

    async fn start_once(program: &Path, config: &BrowserConfig) -> Result<Self, Failure> {
        let group = Group::start()?;
        let keeping = if config.is_beside_containers { Keeping::Unaware } else { Keeping::Command };
        let mut driver = group
            .confined(&home::furnish(group.folder(), program, config.headed)?, keeping)?
            .env("TZ", "UTC")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut lines = BufReader::new(driver.stdout.take().ok_or("it has no output")?).lines();
        let announced = async {
            let mut cause = "it ended without a word".to_owned();
            while let Ok(Some(line)) = lines.next_line().await {
                let port = line.split_once("started successfully on port ");
                match port.and_then(|(_, port)| port.trim_end_matches('.').parse::<u16>().ok()) {
                    Some(port) => return Ok(port),
                    None => cause = format!("it ended with `{line}`"),
                }
            }
            Err(Failure { is_port_clash: cause.contains(PORT_CLASH), cause })
        };
        let port = tokio::time::timeout(config.timeout(), announced).await.map_err(|_| "it never named its port")??;
        // A full pipe would block the driver.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        Ok(Self { url: format!("http://127.0.0.1:{port}"), _group: group })
    }
}
