//! The memory that a run's sites may take.

use coact_container::{Engine, Size};

const FOR_A_BROWSER: u64 = 500 << 20;

/// Four fifths of what is free now, apart from the browsers.
pub(super) fn for_sites(jobs: usize) -> Size {
    let info = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kilobytes = info
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    let here = kilobytes.map(|free| (free << 10).saturating_sub(FOR_A_BROWSER.saturating_mul(jobs as u64)));
    let least = here.into_iter().chain(Engine::in_use().map(|engine| engine.memory().0)).min();
    Size(least.unwrap_or(u64::MAX) / 5 * 4)
}
