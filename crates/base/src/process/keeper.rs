//! Stands between `coact` and a program that others wrote. It adopts the program's orphans, so that none outlives its
//! group even in a session of its own, and it can hide files from the program. It is this executable, started again.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// To be called first in `main`, before any thread is started. It does not return in a keeper.
pub fn take_over_if_asked() {
    #[cfg(target_os = "linux")]
    match std::env::var(super::orders::VARIABLE).ok().and_then(|orders| serde_json::from_str(&orders).ok()) {
        Some(orders) => std::process::exit(super::keeping::keep(&orders)),
        None => CAN_SERVE.store(true, Ordering::Relaxed),
    }
}

/// By this name it is still this program if its file is replaced during a run.
pub(super) fn executable() -> Option<&'static Path> {
    Some(Path::new("/proc/self/exe")).filter(|path| CAN_SERVE.load(Ordering::Relaxed) && path.exists())
}
