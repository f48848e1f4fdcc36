//! Child processes that, with all their own children and their temporary files, cannot outlive us.

use std::ffi::{OsStr, OsString};
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;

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
}

impl Group {
    pub fn start() -> std::io::Result<Self> {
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

    /// The same for a program that others wrote: the group's folder is its home, and it gets none of our keys.
    pub fn confined(&self, program: &Program) -> tokio::process::Command {
        let program = program.clone().passing(&HARMLESS_VARIABLES);
        let mut command = self.command(&program.path);
        command.env_clear().env("HOME", self.folder.path()).env("TMPDIR", self.folder.path());
        command.envs(program.variables).args(program.arguments).current_dir(program.folder);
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
    /// What it gets when it is [confined](Group::confined).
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
            let mut command = group.confined(self);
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
pub fn last_lines(log: &mut std::fs::File) -> String {
    tail(log, MAX_QUOTED_BYTES)
}

fn tail(log: &mut std::fs::File, max_bytes: u64) -> String {
    let mut tail = Vec::new();
    let start = log.metadata().map_or(0, |file| file.len().saturating_sub(max_bytes));
    _ = log.seek(SeekFrom::Start(start)).and_then(|_| log.take(max_bytes).read_to_end(&mut tail));
    String::from_utf8_lossy(&tail).trim().to_owned()
}
