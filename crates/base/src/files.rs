//! Reading users' text files and variables, and writing our files whole or not at all.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

const MAX_FILE_MEGABYTES: u64 = 256;
/// Begins the name of a file that is still being written.
const PARTIAL: &str = ".coact-partial-";

/// Reads UTF-8, or the encoding that a byte-order mark names.
pub fn read_text(path: &Path) -> Result<String> {
    match encoding_rs::UTF_8.decode(&read_bytes(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new(format!("{} is not UTF-8 text", path.display()), "save it with the UTF-8 encoding")),
    }
}

/// For a file of which only parts are used. What is not UTF-8 becomes U+FFFD.
pub fn read_lossy(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MEGABYTES << 20);
    let read = std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|e| Error::unreadable(path, e))? as u64 > limit {
        let cause = format!("{} is larger than the limit of {MAX_FILE_MEGABYTES} MB", path.display());
        return Err(Error::new(cause, "check that it is the right file, or split it"));
    }
    Ok(bytes)
}

/// The entries of a JSON array, one value, or one a line, each as it is written.
pub fn split_entries(text: &str) -> serde_json::Result<Vec<&RawValue>> {
    let mut entries = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value?;
        entries.extend(serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]));
    }
    Ok(entries)
}

/// Reads a file's [entries](split_entries).
pub fn read_entries(path: &Path) -> Result<Vec<Box<RawValue>>> {
    let text = read_text(path)?;
    let broken = |e| Error::new(format!("{} is not valid JSON: {e}", path.display()), "correct the file there");
    Ok(split_entries(&text).map_err(broken)?.into_iter().map(ToOwned::to_owned).collect())
}

/// Writes through a temporary file, so that a reader never finds half of it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix(PARTIAL).make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|e| Error::unwritable(path, e))
}

/// Refuses a path that holds anything but an empty file, or an earlier output that `is_ours` knows by its contents.
pub fn check_replaceable(path: &Path, flag: &str, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if !found.is_file() || !read_bytes(path).is_ok_and(|old| old.is_empty() || is_ours(&old)) => {
            let cause = format!("{} exists, and coact cannot tell that it is an output of its own", path.display());
            Err(Error::new(cause, format!("remove it, or choose another {flag}")))
        }
        _ => Ok(()),
    }
}

/// Clears away what a process that was killed in [`write`] left below `folder`.
pub fn remove_partial(folder: &Path) {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PARTIAL)) {
        _ = std::fs::remove_file(entry.path());
    }
}

/// With all that is in it, if it is there.
pub fn remove_folder(path: &Path) -> Result<()> {
    match std::fs::remove_dir_all(path) {
        Err(e) if e.kind() != std::io::ErrorKind::NotFound => Err(Error::unwritable(path, e)),
        _ => Ok(()),
    }
}

/// Where downloads are kept.
pub fn cache_folder() -> Result<PathBuf> {
    let missing = || Error::new("there is no cache folder", "set HOME, or name a copy of the tasks with --tasks");
    Ok(dirs::cache_dir().ok_or_else(missing)?.join("coact"))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(|e| Error::unwritable(path, e))?;
    write(path, text + "\n")
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Reads one of our own JSON files.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_lossy(path)?).map_err(|e| {
        Error::new(format!("{} is damaged: {e}", path.display()), "resume its run, or restore it from a copy")
    })
}

/// Reads one of our formats. One from a later release is refused before its shape can confuse the message.
pub fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    newest: u32,
    migrate: impl FnOnce(&mut serde_json::Value),
) -> Result<T> {
    let invalid = |e: &dyn std::fmt::Display| {
        Error::new(format!("{} is not as coact writes it: {e}", path.display()), "correct or replace it")
    };
    let mut contents: serde_json::Value = serde_json::from_str(&read_text(path)?).map_err(|e| invalid(&e))?;
    match contents["format_version"].as_u64().filter(|version| *version > newest.into()) {
        Some(version) => Err(Error::new(
            format!("{} has format version {version}, and this coact reads up to {newest}", path.display()),
            "upgrade coact",
        )),
        None => {
            migrate(&mut contents);
            serde_path_to_error::deserialize(contents).map_err(|e| invalid(&e))
        }
    }
}

/// A JSON value that should have been text, as text.
pub fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// An environment variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
