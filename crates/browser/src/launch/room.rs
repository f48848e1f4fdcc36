//! Chromium keeps its profile and its shared memory in the temporary folder, and hangs or crashes with no room there.

use coact_base::error::{Error, Result};
use nix::sys::statvfs::statvfs;

/// A browser with one plain page takes a quarter of this.
const NEEDED_MIB: f64 = 8.0;
/// Of the 107 bytes that a socket's path may have on Linux, we add 13 and Chromium 45.
const LONGEST_PATH: usize = 49;

pub(super) fn check() -> Result<()> {
    let folder = std::env::temp_dir();
    let unfit = |cause: String| {
        Error::new(
            format!("Chromium cannot use the temporary folder {}: {cause}", folder.display()),
            "make room there, or set TMPDIR to another folder",
        )
    };
    let disk = statvfs(&folder).map_err(|e| unfit(e.desc().to_lowercase()))?;
    let free_blocks = if nix::unistd::geteuid().is_root() { disk.blocks_free() } else { disk.blocks_available() };
    let free_mib = free_blocks as f64 * disk.fragment_size() as f64 / f64::from(1 << 20);
    // Some file systems tell no size.
    if disk.blocks() > 0 && free_mib < NEEDED_MIB {
        return Err(unfit(format!("it is full, with {free_mib:.0} MiB free of the {NEEDED_MIB} that are needed")));
    }
    tempfile::tempfile().map(drop).map_err(|e| unfit(e.to_string()))
}

/// Whether its path leaves no room for that of the full browser's socket, which is below it.
pub(super) fn is_deep() -> bool {
    std::env::temp_dir().as_os_str().len() > LONGEST_PATH
}
