//! A chromedriver process that, with its browser and their files, cannot outlive us.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::error::{Error, Result};

/// Leads the process group. Its input closes when we die, even by SIGKILL, when no destructor runs.
const WATCHDOG: &str = r#"trap '' TERM HUP INT; read -r _; kill -s TERM 0; sleep 1; rm -rf "$1"; kill -s KILL 0"#;

pub(super) struct Driver {
    pub(super) url: String,
    _group: Group,
}

struct Group {
    watchdog: Child,
    folder: TempDir,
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
        let mut driver = tokio::process::Command::new(program)
            .arg("--port=0")
            .env("TMPDIR", group.folder.path())
            .env("TZ", "UTC")
            .process_group(group.id().as_raw())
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

impl Group {
    fn start() -> std::io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("coact-").tempdir()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "coact-watchdog"])
            .arg(folder.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { watchdog, folder })
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.watchdog.id().cast_signed())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        _ = killpg(self.id(), Signal::SIGKILL);
        _ = self.watchdog.wait();
        // A browser process in its last moment can still add a file.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.folder.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
