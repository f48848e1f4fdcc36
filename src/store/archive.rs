//! A run's records as one file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_env::benchmark::{self, Evaluator};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tar::{Archive, Builder, HeaderMode};
use walkdir::WalkDir;

use super::folder::Folder;

/// The reports can be made again from these.
const RECORDS: [&str; 5] = ["run.json", "tasks.json", "prompts.json", "episodes", "replies"];
/// A small file can unpack to any size.
const MAX_GIB: u64 = 32;

fn records() -> impl Iterator<Item = &'static str> {
    RECORDS.into_iter().chain(benchmark::evaluators().map(Evaluator::folder))
}

impl Folder {
    pub(crate) fn pack(&self, file: &Path) -> Result<()> {
        files::check_replaceable(file, "--pack", |old| {
            first_name(old).is_some_and(|name| name == RECORDS[0].as_bytes())
        })?;
        let packed = || -> io::Result<Vec<u8>> {
            let mut archive = Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
            archive.mode(HeaderMode::Deterministic);
            let present = records().map(|name| self.path.join(name)).filter(|path| path.exists());
            for entry in present.flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
                if let Some(entry) = Some(entry?).filter(|entry| entry.file_type().is_file()) {
                    archive.append_path_with_name(
                        entry.path(),
                        entry.path().strip_prefix(&self.path).map_err(io::Error::other)?,
                    )?;
                }
            }
            archive.into_inner()?.finish()
        };
        files::write(file, packed().map_err(|e| Error::unreadable(&self.path, e))?)
    }

    /// Anybody may have made the file, so only plain files under the names of records are taken.
    pub(crate) fn unpack(&self, file: &Path) -> Result<()> {
        self.refuse_run("choose another --out")?;
        self.refuse_foreign_files()?;
        let unpacked = || -> io::Result<()> {
            std::fs::create_dir_all(&self.path)?;
            let mut archive = Archive::new(GzDecoder::new(File::open(file)?).take(MAX_GIB << 30));
            for entry in archive.entries()? {
                let mut entry = entry?;
                let path = entry.path()?.into_owned();
                if entry.header().entry_type().is_file() && records().any(|name| path.starts_with(name)) {
                    entry.unpack_in(&self.path)?;
                }
            }
            if self.holds_run() { Ok(()) } else { Err(io::Error::other("it has no run.json")) }
        };
        unpacked().map_err(|e| {
            // Half a run would be taken for an unfinished one. None of these was there before.
            for path in records().map(|name| self.path.join(name)) {
                _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
            }
            let cause = format!("{} cannot be unpacked as a run of up to {MAX_GIB} GiB: {e}", file.display());
            Error::new(cause, "name a run folder, or a file that `coact report --pack` wrote")
        })
    }
}

fn first_name(packed: &[u8]) -> Option<Vec<u8>> {
    Some(Archive::new(GzDecoder::new(packed)).entries().ok()?.next()?.ok()?.path_bytes().into_owned())
}
