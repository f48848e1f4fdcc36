//! `coact report`

use std::path::PathBuf;

use super::flags::ReportFlags;
use super::{Exit, output};
use crate::error::Result;
use crate::report::Report;
use crate::run::Folder;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A run folder
    run: PathBuf,
    /// Where to write the reports [default: the run folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: ReportFlags,
}

pub(super) fn execute(arguments: &Arguments) -> Result<Exit> {
    let report = Report::read(&Folder::at(&arguments.run), arguments.flags.scoring, arguments.flags.tiers)?;
    report.write(arguments.out.as_ref().unwrap_or(&arguments.run))?;
    output(report.overview())?;
    Ok(if report.errors() == 0 { Exit::Done } else { Exit::EpisodesInError })
}
