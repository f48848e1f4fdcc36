//! A container engine that one test has to itself, with a network, processes and mounts of its own.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;

use super::processes::{descendants, pass_again, signal};
use super::{Scratch, eventually, project_file};

const FOLDER: &str = "COACT_TEST_ENGINE_FOLDER";
/// The first process adopts the others, and they all end with it. The machine's own engine is out of sight.
const APART: &str = r#"mount -t tmpfs none /run && mount -t tmpfs none /dev/shm && "$@"; exit"#;

pub struct Engine {
    kind: &'static str,
    folder: PathBuf,
    process: RefCell<Child>,
}

impl Engine {
    /// `kind` is `docker` or `podman`. Runs the calling test again, apart from all others, and fails if it fails there.
    /// Only there is an engine given, and the test goes on.
    pub fn apart(kind: &'static str) -> Option<Self> {
        if let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) {
            return Some(Self { kind, process: start(kind, &folder).into(), folder });
        }
        let folder = tempfile::tempdir().unwrap();
        let mut test = Command::new(project_file("scripts/offline"));
        test.args(["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", APART, "sh"]);
        pass_again(test.arg(std::env::current_exe().unwrap()).env(FOLDER, folder.path()));
        None
    }

    pub fn address(&self) -> String {
        format!("unix://{}/socket", self.folder.display())
    }

    /// A folder in which `coact` finds this engine and Compose, and has a cache of the test's own.
    pub fn scratch(&self) -> Scratch {
        let path = format!("{}:{}", tool("compose/bin").display(), std::env::var("PATH").unwrap());
        let cache = self.folder.join("cache");
        Scratch::new()
            .env("DOCKER_HOST", &self.address())
            .env("XDG_CACHE_HOME", cache.to_str().unwrap())
            .env("PATH", &path)
    }

    /// What Docker's own client prints for these words.
    pub fn docker(&self, words: &str) -> String {
        docker(&self.address(), &Vec::from_iter(words.split_whitespace()), &[])
    }

    /// Makes an image of these files, with these lines of a Dockerfile.
    pub fn import(&self, name: &str, files: Files, lines: &[&str]) {
        let changes = lines.iter().chain(&["ENV PATH=/bin"]).flat_map(|line| ["--change", line]);
        let words = Vec::from_iter(["import"].into_iter().chain(changes).chain(["-", name]));
        docker(&self.address(), &words, &files.packed());
    }

    /// The same on top of another image.
    pub fn derive(&self, name: &str, base: &str, files: Files, lines: &[&str]) {
        let id = self.docker(&format!("create {base} true"));
        docker(&self.address(), &["cp", "-", &format!("{id}:/")], &files.packed());
        let changes = lines.iter().flat_map(|line| ["--change", line]);
        docker(&self.address(), &Vec::from_iter(["commit"].into_iter().chain(changes).chain([&*id, name])), &[]);
        self.docker(&format!("rm {id}"));
    }

    /// The ids of its running containers.
    pub fn running(&self) -> Vec<String> {
        self.docker("ps --quiet").lines().map(String::from).collect()
    }

    /// All its containers and volumes, and the networks that `coact` has made.
    pub fn leftovers(&self) -> String {
        ["ps --all --quiet", "volume ls --quiet", "network ls --quiet --filter name=coact"]
            .map(|list| self.docker(list))
            .concat()
    }

    /// Kills the first process of each, behind the engine's back. False if none ran.
    pub fn kill_containers(&self) -> bool {
        let mut inspect = Command::new("docker");
        // One may have gone in the meantime.
        inspect.args(["--host", &self.address(), "inspect", "--format", "{{.State.Pid}}"]).args(self.running());
        let pids = String::from_utf8(inspect.output().unwrap().stdout).unwrap();
        pids.lines().filter_map(|pid| pid.parse().ok()).filter(|pid| *pid > 0 && signal(*pid, Signal::SIGKILL)).count()
            > 0
    }

    pub fn kill_and_start_again(&self) {
        let mut process = self.process.borrow_mut();
        process.kill().and_then(|()| process.wait()).unwrap();
        let serves = |pid: &i32| std::fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"serve\n");
        let orphans = Vec::from_iter(descendants(1).into_iter().filter(serves));
        *process = start(self.kind, &self.folder);
        // It stops those that it knows. One whose start it had not yet noted would go on answering at an address that
        // it gives to the next container, which no client of the engine can see.
        self.docker("ps");
        orphans.into_iter().filter(serves).for_each(|pid| _ = signal(pid, Signal::SIGKILL));
    }
}

fn start(kind: &str, folder: &Path) -> Child {
    let log = std::fs::File::create(folder.join("log")).unwrap();
    let mut command = Command::new(project_file("scripts/engine"));
    let mut process = command.arg(kind).arg(folder).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let answers = || std::os::unix::net::UnixStream::connect(folder.join("socket")).is_ok();
    eventually(|| answers() || process.try_wait().unwrap().is_some());
    assert!(answers(), "{}", std::fs::read_to_string(folder.join("log")).unwrap());
    process
}

#[track_caller]
pub fn docker(address: &str, words: &[&str], input: &[u8]) -> String {
    let mut command = Command::new("docker");
    command.args(words).env("DOCKER_HOST", address).env("HOME", std::env::var_os(FOLDER).unwrap());
    let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = client.stdin.take().unwrap().write_all(input);
    let output = client.wait_with_output().unwrap();
    assert!(output.status.success(), "docker {words:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Something that `scripts/engine install` has left.
pub fn tool(name: &str) -> PathBuf {
    dirs::cache_dir().unwrap().join("coact/tools").join(name)
}

/// The files of an image or an archive.
pub struct Files(tar::Builder<Vec<u8>>);

impl Files {
    pub fn none() -> Self {
        Self(tar::Builder::new(Vec::new()))
    }

    /// A shell and the usual commands.
    pub fn busybox() -> Self {
        let path = which::which("busybox").unwrap();
        let mut files = Self::none().with("bin/busybox", std::fs::read(&path).unwrap()).with("tmp/.keep", "");
        let list = String::from_utf8(Command::new(&path).arg("--list").output().unwrap().stdout).unwrap();
        for command in list.lines().filter(|name| *name != "busybox") {
            let mut header = header(0);
            header.set_entry_type(tar::EntryType::Symlink);
            files.0.append_link(&mut header, format!("bin/{command}"), "busybox").unwrap();
        }
        files
    }

    pub fn with(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let contents = contents.as_ref();
        self.0.append_data(&mut header(contents.len()), path.trim_start_matches('/'), contents).unwrap();
        self
    }

    pub fn packed(self) -> Vec<u8> {
        self.0.into_inner().unwrap()
    }
}

fn header(size: usize) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(size as u64);
    header.set_mode(0o755);
    header.set_uid(0);
    header.set_gid(0);
    header
}
