//! `report.html`, and the scripts from which it loads each task's trajectories.

mod grid;
mod page;
mod trajectories;
mod viewer;

use std::path::Path;

use coact_base::error::Result;
use coact_base::files;
pub(super) use trajectories::{FOLDER as TRAJECTORIES, SCRIPT_START};

use super::Report;
use super::summary::Summary;

/// The page goes last, so that it never lacks a script.
pub(super) fn write(report: &Report, summary: &Summary, folder: &Path) -> Result<()> {
    trajectories::write(report, folder)?;
    files::write(&folder.join("report.html"), page::render(report, summary).0)
}
