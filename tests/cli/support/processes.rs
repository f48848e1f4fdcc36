//! Finds and ends the processes that a test has started.

use std::path::Path;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Tab,
    Browser,
    Driver,
}

fn read(pid: i32, file: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).into_owned()
}

fn all() -> impl Iterator<Item = i32> {
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn parent(pid: i32) -> Option<i32> {
    read(pid, "stat").rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
}

pub fn descendants(root: u32) -> Vec<i32> {
    all()
        .filter(|pid| std::iter::successors(parent(*pid), |pid| parent(*pid)).any(|pid| pid == root.cast_signed()))
        .collect()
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

/// The files in a temporary folder, and the live processes that were told of it.
pub fn leftovers(temporary: &Path) -> Vec<String> {
    let marker = temporary.to_str().unwrap();
    let processes = all().filter(|pid| ["environ", "cmdline"].iter().any(|file| read(*pid, file).contains(marker)));
    let files = temporary.read_dir().unwrap().flatten().map(|entry| entry.path().display().to_string());
    processes.map(|pid| read(pid, "comm")).chain(files).collect()
}
