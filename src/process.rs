//! Child processes that, with all their own children and their temporary files, cannot outlive us.

use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;

/// Leads the process group. Its input closes when we die, even by SIGKILL, when no destructor runs.
const WATCHDOG: &str = r#"trap '' TERM HUP INT; read -r _; kill -s TERM 0; sleep 1; rm -rf "$1"; kill -s KILL 0"#;

/// A process group, which is killed when this is dropped.
pub(crate) struct Group {
    watchdog: Child,
    folder: TempDir,
}

impl Group {
    pub(crate) fn start() -> std::io::Result<Self> {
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

    /// A command that will run in the group, with its folder for temporary files.
    pub(crate) fn command(&self, program: &Path) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.env("TMPDIR", self.folder.path()).process_group(self.id().as_raw());
        command
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.watchdog.id().cast_signed())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        _ = killpg(self.id(), Signal::SIGKILL);
        _ = self.watchdog.wait();
        // A process in its last moment can still add a file.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.folder.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// A command from a config file.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[serde(untagged, expecting = "a shell command, or a list of a program and its arguments")]
pub(crate) enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

/// A command that runs in a folder: the config file's.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub(crate) path: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
}

impl CommandLine {
    pub(crate) fn in_folder(&self, folder: &Path) -> Result<Program, String> {
        let (program, arguments) = match self {
            Self::Shell(line) => ("sh", vec!["-c".to_owned(), line.clone()]),
            Self::Words(words) => words
                .split_first()
                .map(|(first, rest)| (first.as_str(), rest.to_vec()))
                .ok_or("the command is empty")?,
        };
        let folder = std::path::absolute(folder.join(".")).map_err(|e| e.to_string())?;
        let path = which::which_in(program, std::env::var_os("PATH"), &folder);
        Ok(Program {
            path: path.map_err(|_| format!("there is no program `{program}` that can run"))?,
            arguments,
            folder,
        })
    }
}

/// The last lines of what a program wrote to `log`.
pub(crate) fn last_lines(log: &mut std::fs::File) -> String {
    const MAX_BYTES: u64 = 2000;
    let mut tail = Vec::new();
    let start = log.metadata().map_or(0, |file| file.len().saturating_sub(MAX_BYTES));
    _ = log.seek(SeekFrom::Start(start)).and_then(|_| log.take(MAX_BYTES).read_to_end(&mut tail));
    String::from_utf8_lossy(&tail).trim().to_owned()
}
