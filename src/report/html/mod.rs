//! `report.html`, and the scripts from which it loads each task's trajectories.

mod grid;
mod page;
mod trajectories;
mod viewer;

use std::path::Path;

use coact_base::error::Result;
use coact_base::files;
pub(super) use trajectories::{FOLDER as TRAJECTORIES, SCRIPT_START};

use super::summary::Summary;
use super::{Report, Row};

/// The page goes last, so that it never lacks a script.
pub(super) fn write(report: &Report, summary: &Summary, folder: &Path) -> Result<()> {
    trajectories::write(report, folder)?;
    files::write(&folder.join("report.html"), page::render(report, summary).0)
}

/// Each task's episodes, by agent and then trial. None is empty.
fn by_task(report: &Report) -> impl Iterator<Item = &[Row]> {
    report.rows.chunk_by(|a, b| a.task.task_id == b.task.task_id)
}
