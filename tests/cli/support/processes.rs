//! Finds and ends the processes that a test has started.

use std::path::Path;
use std::process::Command;

use nix::sys::prctl::{get_child_subreaper, set_child_subreaper};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::eventually;

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Tab,
    Browser,
    Driver,
}

fn read(pid: i32, file: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).into_owned()
}

fn children(pid: i32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.map(|thread| read(pid, &format!("task/{}/children", thread.file_name().display())));
    String::from_iter(lists).split_whitespace().map(|child| child.parse().unwrap()).collect()
}

pub fn descendants(root: u32) -> Vec<i32> {
    let line_of = |child: i32| [vec![child], descendants(child.cast_unsigned())].concat();
    children(root.cast_signed()).into_iter().flat_map(line_of).collect()
}

pub fn signal(pid: i32, signal: Signal) -> bool {
    kill(Pid::from_raw(pid), signal).is_ok()
}

/// Kills every such part below `root`. False if there was none.
pub fn kill_part(root: u32, part: Part) -> bool {
    let is_part = |pid: &i32| {
        let command = read(*pid, "cmdline");
        match part {
            Part::Tab => command.contains("--type=renderer"),
            Part::Browser => command.contains("--remote-debugging-port") && !command.contains("--type="),
            Part::Driver => command.contains("--port=0"),
        }
    };
    let found: Vec<i32> = descendants(root).into_iter().filter(is_part).collect();
    found.into_iter().filter(|pid| signal(*pid, Signal::SIGKILL)).count() > 0
}

/// The addresses, as the kernel writes them, on which `root` and its descendants take connections or datagrams.
pub fn listening(root: u32) -> Vec<String> {
    let pids = descendants(root).into_iter().chain([root.cast_signed()]);
    let files = pids.filter_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd")).ok()).flatten().flatten();
    let open: Vec<_> = files.filter_map(|file| file.path().read_link().ok()).collect();
    let table = ["net/tcp", "net/tcp6", "net/udp", "net/udp6"].map(|file| read(root.cast_signed(), file)).concat();
    let rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    // The states of a TCP socket that listens, and of a UDP socket with no peer.
    let ours =
        rows.filter(|row| ["0A", "07"].contains(&row[3]) && open.contains(&format!("socket:[{}]", row[9]).into()));
    ours.map(|row| row[1].to_owned()).collect()
}

/// Runs the calling test in a process of its own, which adopts its orphans, and fails if it fails there.
/// In that process this is false, and the test goes on.
pub fn passed_in_its_own_process() -> bool {
    const IS_ALONE: &str = "COACT_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_some() {
        set_child_subreaper(true).unwrap();
        return false;
    }
    pass_again(Command::new(std::env::current_exe().unwrap()).env(IS_ALONE, "1"));
    true
}

/// Runs the calling test with a command that ends in this test program, and fails if it fails there.
pub(super) fn pass_again(test: &mut Command) {
    // A file, not a pipe, which an orphan could hold open.
    let log = tempfile::NamedTempFile::new().unwrap();
    test.args([std::thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"]);
    test.stdout(log.as_file().try_clone().unwrap()).stderr(log.as_file().try_clone().unwrap());
    let (status, printed) = (test.status().unwrap(), std::fs::read_to_string(log.path()).unwrap());
    assert!(status.success() && printed.contains(" 1 passed;"), "{printed}");
    print!("{printed}");
}

/// The live processes that this test has started, directly or not, and the files in a temporary folder.
pub fn leftovers(temporary: &Path) -> Vec<String> {
    assert!(get_child_subreaper().unwrap(), "the test must begin with `passed_in_its_own_process`");
    // The dead are listed first, as a process that dies during a listing can hide its children from it.
    let mut dead = descendants(std::process::id());
    dead.retain(|pid| read(*pid, "status").contains("State:\tZ"));
    let processes = descendants(std::process::id()).into_iter().filter(|pid| !dead.contains(pid));
    let files = temporary.read_dir().unwrap().flatten().map(|entry| entry.path().display().to_string());
    processes.map(|pid| read(pid, "comm").trim_end().to_owned()).chain(files).collect()
}

#[test]
fn an_orphan_with_a_session_of_its_own_and_no_environment_is_a_leftover() {
    if passed_in_its_own_process() {
        return;
    }
    let temporary = tempfile::tempdir().unwrap();

    assert!(Command::new("setsid").args(["--fork", "env", "-i", "sleep", "600"]).status().unwrap().success());

    assert!(eventually(|| leftovers(temporary.path()) == ["sleep"]), "{:?}", leftovers(temporary.path()));
    assert!(signal(descendants(std::process::id())[0], Signal::SIGKILL));
    assert!(eventually(|| leftovers(temporary.path()).is_empty()));
}
