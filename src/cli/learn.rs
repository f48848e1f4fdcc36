//! `coact learn`

use std::path::PathBuf;

use coact_base::error::Result;
use coact_base::files;
use coact_base::words::counted;

use super::{Exit, notice, output};
use crate::store::{Folder, is_learned, learn};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Run folders to learn from
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The memory file to write, for an agent's `lessons` [default: lessons.json in the first run folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn execute(arguments: Arguments) -> Result<Exit> {
    let memory = learn(&arguments.runs.iter().map(|path| Folder::at(path)).collect::<Vec<_>>())?;
    let path = arguments.out.unwrap_or_else(|| arguments.runs[0].join("lessons.json"));
    files::check_replaceable(&path, "--out", is_learned)?;
    files::write_json(&path, &memory)?;
    output(memory.lessons.iter().map(|lesson| format!("{}\n", lesson.text)).collect::<String>())?;
    notice(format!("{} in {}", counted(memory.lessons.len(), "lesson"), path.display()));
    Ok(Exit::Done)
}
