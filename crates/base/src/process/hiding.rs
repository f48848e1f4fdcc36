//! Hides files and network addresses from this process and its children.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::libc;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// With these root could undo a mount, or look through another process's or at a file's handle.
const WAYS_AROUND: [CapabilitySet; 3] =
    [CapabilitySet::SYS_ADMIN, CapabilitySet::SYS_PTRACE, CapabilitySet::DAC_READ_SEARCH];
const NOTHING: Option<&str> = None;

/// They are told over a netlink socket, which can then not be opened.
pub(super) fn hide_addresses() -> Result<(), seccompiler::Error> {
    let is_netlink = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_NETLINK as u64)?;
    let rules = [(libc::SYS_socket, vec![SeccompRule::new(vec![is_netlink])?])].into();
    let refusal = SeccompAction::Errno(libc::EAFNOSUPPORT as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

/// Behind mounts that only they see.
pub(super) fn hide_listed(list: &Path) -> io::Result<()> {
    let paths = std::fs::read(list)?;
    get_own_mounts().map_err(|e| io::Error::other(format!("it cannot get a mount namespace: {e}")))?;
    for path in
        paths.split(|byte| *byte == 0).map(|path| Path::new(OsStr::from_bytes(path))).filter(|path| path.exists())
    {
        cover(path).map_err(|e| io::Error::other(format!("{} cannot be hidden: {e}", path.display())))?;
    }
    WAYS_AROUND.into_iter().try_for_each(|capability| Ok(remove_capability_from_bounding_set(capability)?))
}

/// An ordinary user needs a user namespace for that, in which they keep their id.
fn get_own_mounts() -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    if unshare(CloneFlags::CLONE_NEWNS).is_err() {
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
        std::fs::write("/proc/self/setgroups", "deny")?;
        std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    Ok(mount(NOTHING, "/", NOTHING, MsFlags::MS_REC | MsFlags::MS_SLAVE, NOTHING)?)
}

/// A folder becomes an empty one, and a file a device that nobody may open.
fn cover(path: &Path) -> nix::Result<()> {
    let inert = MsFlags::MS_RDONLY | MsFlags::MS_NODEV | MsFlags::MS_NOSUID | MsFlags::MS_NOEXEC;
    if path.is_dir() {
        return mount(Some("hidden"), path, Some("tmpfs"), inert, Some("mode=000"));
    }
    mount(Some("/dev/null"), path, NOTHING, MsFlags::MS_BIND, NOTHING)?;
    mount(NOTHING, path, NOTHING, MsFlags::MS_BIND | MsFlags::MS_REMOUNT | inert, NOTHING)
}
