//! `coact report`

use std::path::PathBuf;

use coact_base::error::{Error, Result};

use super::flags::ReportFlags;
use super::{Exit, notice, output};
use crate::report::{Format, Report};
use crate::store::{Folder, merge};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A run folder, a packed run, or the folders of all of a run's shards
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Where to write the reports, to unpack the run, or to merge the shards [default: the run folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print every table in this format, instead of the main ones
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// Also write each episode here as a trajectory in ATIF
    #[arg(long, value_name = "DIR")]
    atif: Option<PathBuf>,
    /// Also write the run's records as one file, which --replay takes
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    #[command(flatten)]
    flags: ReportFlags,
}

pub(super) fn execute(arguments: &Arguments) -> Result<Exit> {
    let (run, out) = match (arguments.runs.as_slice(), &arguments.out) {
        ([file], out) if file.is_file() => {
            let out = out
                .as_ref()
                .ok_or_else(|| Error::new("a packed run needs a place to be unpacked in", "add --out DIR"))?;
            Folder::at(out).unpack(file)?;
            (out, out)
        }
        ([run], None) => (run, run),
        ([run], Some(out)) if run.canonicalize().is_ok_and(|run| out.canonicalize().is_ok_and(|out| out == run)) => {
            (run, run)
        }
        // A lone shard with --out is a merge, so that a job which lost the other shards fails.
        ([run], Some(out)) if Folder::at(run).manifest()?.shard.is_none() => {
            Folder::at(out).refuse_run("choose another --out, or its reports would be overwritten")?;
            (run, out)
        }
        (shards, Some(out)) => {
            merge(shards, &Folder::at(out))?;
            notice(format!("the shards are merged in {}", out.display()));
            (out, out)
        }
        (_, None) => return Err(Error::new("several folders need a place to be merged in", "add --out DIR")),
    };
    let report = Report::read(&Folder::at(run), arguments.flags.scoring, arguments.flags.tiers)?;
    if run != out {
        report.make_room(out)?;
    }
    report.write(out)?;
    arguments.pack.iter().try_for_each(|file| Folder::at(run).pack(file))?;
    if let Some(folder) = &arguments.atif {
        notice(format!("trajectories in {}: {}", folder.display(), report.write_atif(folder)?));
    }
    output(arguments.format.map_or_else(|| Ok(report.overview()), |format| report.tables(format))?)?;
    Ok(if report.errors() == 0 { Exit::Done } else { Exit::EpisodesInError })
}
