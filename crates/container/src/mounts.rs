//! What a container finds at a path, besides its image's files. No copy can change what another copy or the user has.

use std::path::{Path, PathBuf};

use coact_base::files::sha256;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

/// A larger file counts by its size alone.
const MAX_HASHED_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Serialize)]
pub struct Mount {
    pub(crate) target: String,
    /// It differs between machines.
    #[serde(skip)]
    pub(crate) source: Source,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    /// A volume that each copy gets anew, with what the image has there. Containers that give the same name share it.
    Fresh(String),
    /// A file or folder of this machine, of which each copy gets its own.
    Copied(PathBuf),
    /// A path on this machine, or the name of a volume that the engine has.
    ReadOnly(String),
    /// The same, which the site's one copy may write to.
    Shared(String),
    Memory,
}

impl Mount {
    /// As `docker run --volume` writes it. A path on this machine is taken from `folder`.
    pub fn parse(written: &str, folder: &Path) -> Result<Self, String> {
        let parts = Vec::from_iter(written.split(':').map(str::trim));
        let is_path = parts[0].contains('/') || parts[0].starts_with('.') || folder.join(parts[0]).exists();
        let path = match parts[0].strip_prefix("~/").zip(dirs::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => std::path::absolute(folder.join(parts[0])).map_err(|e| e.to_string())?,
        };
        let outside = if is_path { path.to_string_lossy().into_owned() } else { parts[0].to_owned() };
        let (target, source) = match parts[..] {
            [target] => (target, Source::Fresh(target.to_owned())),
            [_, target, mode] if mode.eq_ignore_ascii_case("ro") => (target, Source::ReadOnly(outside)),
            [_, target, mode] if mode.eq_ignore_ascii_case("shared") => (target, Source::Shared(outside)),
            [_, target] | [_, target, "rw"] if is_path => (target, Source::Copied(path)),
            [name, _] | [name, _, "rw"] => return Err(format!("`{name}` is no folder, and a volume needs `:ro`")),
            _ => return Err(format!("`{written}` is not of the form PATH:TARGET or PATH:TARGET:ro")),
        };
        let mount = Self { target: target.trim_end_matches('/').to_owned(), source };
        mount.target.starts_with('/').then_some(mount).ok_or(format!("`{target}` is no full path in the container"))
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.source, Source::Shared(_))
    }

    /// Of this machine.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::Copied(path) => Some(path),
            Source::ReadOnly(name) | Source::Shared(name) => Some(Path::new(name)).filter(|path| path.is_absolute()),
            Source::Fresh(_) | Source::Memory => None,
        }
    }

    /// What tells its volume from the copy's others, if each copy has one for it.
    pub(crate) fn volume(&self) -> Option<String> {
        match &self.source {
            Source::Fresh(name) => Some(name.clone()),
            Source::Copied(path) if path.is_dir() => Some(path.to_string_lossy().into_owned()),
            _ => None,
        }
    }

    /// Of the files that it brings from this machine, but for hidden ones and run folders; or of a volume's name.
    pub(crate) fn hash(&self) -> Option<String> {
        if let (Source::ReadOnly(volume) | Source::Shared(volume), None) = (&self.source, self.path()) {
            return Some(sha256(volume));
        }
        let root = self.path().filter(|_| !self.is_shared())?;
        let counts = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".") && entry.file_type().is_dir();
            entry.depth() == 0 || !(is_hidden || entry.path().join("run.json").exists())
        };
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(counts).flatten();
        let line = |file: DirEntry| {
            let contents = match file.metadata().ok()?.len() {
                length if length > MAX_HASHED_BYTES => length.to_string(),
                _ => sha256(std::fs::read(file.path()).ok()?),
            };
            Some(format!("{} {contents}\n", file.path().strip_prefix(root).ok()?.display()))
        };
        Some(sha256(String::from_iter(entries.filter(|entry| entry.file_type().is_file()).filter_map(line))))
    }
}
