//! Child processes that, with all their own children and their temporary files, cannot outlive us.

#[cfg(target_os = "linux")]
mod hiding;
pub mod keeper;
#[cfg(target_os = "linux")]
mod keeping;
mod orders;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use orders::Orders;
use tempfile::TempDir;

use crate::error::{Error, Result};

/// Leads the process group. Its input closes when we die, even by SIGKILL, when no destructor runs.
const WATCHDOG: &str = r#"trap '' TERM HUP INT; read -r _; kill -s TERM 0; sleep 1; rm -rf "$1"; kill -s KILL 0"#;

/// What a program needs to find its tools and to read text. None holds a key.
const HARMLESS_VARIABLES: [&str; 6] = ["PATH", "LD_LIBRARY_PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ"];
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const MAX_QUOTED_BYTES: u64 = 2000;

/// A process group, which is killed when this is dropped.
pub struct Group {
    watchdog: Child,
    folder: TempDir,
    /// Keepers wait for the end of this lock on the folder.
    lifeline: File,
}

/// What a keeper does for a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping<'a> {
    /// Its children end with it.
    Command,
    /// It may end well and leave a server running.
    Server,
    /// As a command, which also cannot learn of the machine's network addresses, or gain privileges.
    Unaware,
    /// As a command, which also cannot open these files and folders.
    Hiding(&'a [PathBuf]),
}

/// Why files cannot be hidden from a program on this machine, if they cannot.
pub fn obstacle_to_hiding() -> Option<&'static str> {
    static FOUND: LazyLock<Option<String>> = LazyLock::new(|| {
        let attempt = || {
            keeper::executable().ok_or(std::io::Error::other("that needs Linux"))?;
            let (group, file) = (Group::start()?, tempfile::NamedTempFile::new()?);
            let program = CommandLine::Shell(String::new()).in_folder(Path::new("/")).map_err(std::io::Error::other)?;
            group.kept(&program, Keeping::Hiding(&[file.path().to_owned()]))?.into_std().output()?;
            group.unstarted().map_or(Ok(()), Err)
        };
        attempt().err().map(|cause: std::io::Error| cause.to_string())
    });
    FOUND.as_deref()
}

impl Group {
    pub fn start() -> std::io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("coact-").tempdir()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "coact-watchdog"])
            .arg(folder.path())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let lifeline = File::open(folder.path())?;
        lifeline.lock()?;
        Ok(Self { watchdog, folder, lifeline })
    }

    /// A group that is wanted for its folder, which is removed however the process ends.
    pub fn scratch() -> Result<Self> {
        Self::start().map_err(|e| Error::unwritable(&std::env::temp_dir(), e))
    }

    /// It is removed with the group.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A command that will run in the group, with its folder for temporary files.
    pub fn command(&self, program: &Path) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.env("TMPDIR", self.folder.path()).process_group(self.id().as_raw());
        command
    }

    /// The same for a program that others wrote, under a keeper where there is one. It has none of our variables.
    pub fn kept(&self, program: &Program, keeping: Keeping<'_>) -> std::io::Result<tokio::process::Command> {
        let mut command = self.command(keeper::executable().unwrap_or(&program.path));
        command.env_clear().env("TMPDIR", self.folder()).current_dir(&program.folder);
        if keeper::executable().is_some() {
            let mut orders = Orders {
                folder: self.folder().to_owned(),
                lingers: keeping == Keeping::Server,
                is_unaware: keeping == Keeping::Unaware,
                hidden: None,
            };
            if let Keeping::Hiding(paths) = keeping {
                let list = Vec::from_iter(paths.iter().map(|path| path.as_os_str().as_encoded_bytes())).join(&0);
                std::fs::write(orders.hidden.insert(self.folder().join(".hidden")), list)?;
            }
            command.env(orders::VARIABLE, serde_json::to_string(&orders)?).arg(&program.path);
        }
        command.args(&program.arguments).envs(program.variables.clone());
        Ok(command)
    }

    /// The same, with the group's folder as its home, and what any program needs.
    pub fn confined(&self, program: &Program, keeping: Keeping<'_>) -> std::io::Result<tokio::process::Command> {
        let mut program = program.clone().passing(&HARMLESS_VARIABLES);
        program.variables.insert(0, ("HOME".to_owned(), self.folder().into()));
        self.kept(&program, keeping)
    }

    /// Why a keeper could not start its program, if that is why it has ended.
    pub fn unstarted(&self) -> Option<std::io::Error> {
        std::fs::read_to_string(self.folder().join(orders::UNSTARTED)).ok().map(std::io::Error::other)
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.watchdog.id().cast_signed())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        _ = self.lifeline.unlock();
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

/// A command from a config file or a task.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "a shell command, or a list of a program and its arguments")]
pub enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

/// A command that runs in a folder: that of the file which names it.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// What it gets when it is [kept](Group::kept).
    pub variables: Vec<(String, OsString)>,
}

impl Program {
    pub fn with(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((variable.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Gives it these variables of ours, where they are set.
    pub fn passing(mut self, variables: &[impl AsRef<str>]) -> Self {
        let set = |name: &str| Some((name.to_owned(), std::env::var_os(name)?));
        self.variables.extend(variables.iter().map(AsRef::as_ref).filter_map(set));
        self
    }

    /// Runs it, confined, and gives what it printed. An error is the rest of a sentence that begins with its name.
    pub async fn output(&self, input: &str, timeout: Duration) -> Result<String, String> {
        let run = async {
            // Files, not pipes, which a child of the program could hold open.
            let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
            stdin.write_all(input.as_bytes())?;
            stdin.rewind()?;
            let group = Group::start()?;
            let mut command = group.confined(self, Keeping::Command)?;
            let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
            let status = tokio::time::timeout(timeout, child.wait()).await.ok().transpose()?;
            std::io::Result::Ok((status, stdout, stderr))
        };
        let (status, mut stdout, mut stderr) = run.await.map_err(|e| format!("cannot be run: {e}"))?;
        let cause = match status {
            Some(status) if status.success() => return Ok(tail(&mut stdout, MAX_OUTPUT_BYTES)),
            Some(status) => format!("ended with {status}"),
            None => format!("did not end within {} s", timeout.as_secs()),
        };
        let printed = [&mut stdout, &mut stderr].map(last_lines).join("\n");
        Err(format!("{cause}\n{}", printed.trim()).trim_end().to_owned())
    }
}

impl CommandLine {
    pub fn in_folder(&self, folder: &Path) -> Result<Program, String> {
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
            variables: Vec::new(),
        })
    }
}

/// The last lines of what a program wrote to `log`.
pub fn last_lines(log: &mut File) -> String {
    tail(log, MAX_QUOTED_BYTES)
}

fn tail(log: &mut File, max_bytes: u64) -> String {
    let mut tail = Vec::new();
    let start = log.metadata().map_or(0, |file| file.len().saturating_sub(max_bytes));
    _ = log.seek(SeekFrom::Start(start)).and_then(|_| log.take(max_bytes).read_to_end(&mut tail));
    String::from_utf8_lossy(&tail).trim().to_owned()
}
