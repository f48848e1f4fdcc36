//! What a keeper does, on Linux.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::prctl::set_child_subreaper;
use nix::sys::signal::{Signal, kill, raise};
use nix::sys::wait::{WaitStatus, wait, waitpid};
use nix::unistd::{Pid, setpgid};

use super::hiding;
use super::orders::{Orders, UNSTARTED, VARIABLE};

/// Gives the program's exit code.
pub(super) fn keep(orders: &Orders) -> i32 {
    let (program, lifeline) = match start(orders) {
        Ok(started) => started,
        Err(cause) => {
            eprintln!("{cause}");
            _ = std::fs::write(orders.folder.join(UNSTARTED), cause.to_string());
            return 127;
        }
    };
    std::thread::spawn(move || {
        _ = lifeline.lock_shared();
        sweep();
        std::process::exit(1);
    });
    let mut endings = std::iter::from_fn(|| wait().ok());
    let ending = endings.find(|ending| ending.pid() == Some(program));
    if orders.lingers && ending == Some(WaitStatus::Exited(program, 0)) {
        endings.for_each(drop);
    }
    sweep();
    match ending {
        Some(WaitStatus::Exited(_, code)) => code,
        Some(WaitStatus::Signaled(_, signal, _)) => raise(signal).map_or(1, |()| 128 + signal as i32),
        _ => 1,
    }
}

/// The program stays in the group, which the keeper leaves so as to outlive its end.
fn start(orders: &Orders) -> std::io::Result<(Pid, File)> {
    let (lifeline, group) = (File::open(&orders.folder)?, nix::unistd::getpgrp());
    set_child_subreaper(true)?;
    setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
    orders.hidden.iter().try_for_each(|list| hiding::hide_listed(list))?;
    if orders.is_unaware {
        // Where the system has no such filters, a request that a change has cost is still a fault, and no failure.
        _ = hiding::hide_addresses();
    }
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).env_remove(VARIABLE).process_group(group.as_raw());
    Ok((Pid::from_raw(command.spawn()?.id().cast_signed()), lifeline))
}

/// Kills its children, whose own children then become its, until it has none.
fn sweep() {
    let list = format!("/proc/self/task/{}/children", std::process::id());
    while let Ok(children) = std::fs::read_to_string(&list)
        && !children.is_empty()
    {
        let children = children.split_whitespace().filter_map(|child| child.parse().ok());
        children
            .map(Pid::from_raw)
            .for_each(|child| _ = kill(child, Signal::SIGKILL).and_then(|()| waitpid(child, None)));
    }
}
