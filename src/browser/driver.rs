//! A chromedriver process that, with its browser and their files, cannot outlive us.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};

use crate::error::{Error, Result};
use crate::process::Group;

pub(super) struct Driver {
    pub(super) url: String,
    _group: Group,
}

impl Driver {
    pub(super) async fn start(program: &Path, timeout: Duration) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                format!("cannot start the driver {}: {cause}", program.display()),
                "check that it runs with --version, or set CHROMEDRIVER to another",
            )
        };
        let group = Group::start().map_err(|e| failed(&e))?;
        let mut driver = group
            .command(program)
            .arg("--port=0")
            .env("TZ", "UTC")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|e| failed(&e))?;
        let mut lines = BufReader::new(driver.stdout.take().ok_or_else(|| failed(&"it has no output"))?).lines();
        let announced = async {
            while let Ok(Some(line)) = lines.next_line().await {
                if let Some((_, port)) = line.split_once("started successfully on port ") {
                    return port.trim_end_matches('.').parse::<u16>().ok();
                }
            }
            None
        };
        let port = tokio::time::timeout(timeout, announced).await.ok().flatten();
        let port = port.ok_or_else(|| failed(&"it never named its port"))?;
        // A full pipe would block the driver.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        Ok(Self { url: format!("http://127.0.0.1:{port}"), _group: group })
    }
}
