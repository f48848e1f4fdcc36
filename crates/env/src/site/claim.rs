//! Keeps the runs on one machine from changing or resetting each other's sites.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files::sha256;
use nix::fcntl::OFlag;
use url::Url;

use super::replica::Replica;

/// Not `TMPDIR`, which differs between users.
const FOLDER: &str = "/tmp";
const MAX_NAME_BYTES: u64 = 500;

/// Locks on files, which end with this value or with the process.
#[derive(Default)]
pub struct Claims(BTreeMap<PathBuf, File>);

impl Claims {
    /// Each comes with whether the run changes or resets it; runs that only read a site share it. `holder` is what
    /// another run is told of this one.
    pub fn take<'a>(replicas: impl IntoIterator<Item = (&'a Replica, bool)>, holder: &str) -> Result<Self> {
        let mut wanted: BTreeMap<PathBuf, (&Replica, bool)> = BTreeMap::new();
        for (replica, changes_it) in
            replicas.into_iter().filter(|(replica, _)| !replica.read_only && !replica.is_owned())
        {
            let path = format!("{FOLDER}/coact-site-{:.16}.lock", sha256(place(&replica.url)));
            wanted.entry(path.into()).or_insert((replica, false)).1 |= changes_it;
        }
        let mut claims = Self::default();
        for (path, (replica, changes_it)) in wanted {
            let mut file = lock(&path, changes_it)
                .map_err(|e| Error::unwritable(&path, e))?
                .map_err(|file| taken(replica, file))?;
            _ = file.set_len(0).and_then(|()| write!(file, "{holder} (process {})", std::process::id()));
            claims.0.insert(path, file);
        }
        Ok(claims)
    }
}

/// The file, which is an error if another process holds it.
fn lock(path: &Path, is_exclusive: bool) -> std::io::Result<Result<File, File>> {
    let mut reading = File::options();
    reading.read(true).custom_flags((OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK).bits());
    loop {
        // Another user's file can be locked, though not written.
        let file = reading.clone().write(true).create(true).open(path).or_else(|_| reading.open(path))?;
        match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Err(TryLockError::Error(e)) => return Err(e),
            Err(TryLockError::WouldBlock) => return Ok(Err(file)),
            Ok(()) if path.metadata().ok().map(|now| now.ino()) == Some(file.metadata()?.ino()) => return Ok(Ok(file)),
            // Its last holder has removed it in the meantime.
            Ok(()) => {}
        }
    }
}

impl Drop for Claims {
    fn drop(&mut self) {
        self.0.iter().filter(|(_, file)| file.try_lock().is_ok()).for_each(|(path, _)| _ = std::fs::remove_file(path));
    }
}

impl Replica {
    /// Then no run elsewhere can use it behind its claim.
    pub fn is_on_this_machine(&self) -> bool {
        self.is_owned() || place(&self.url).starts_with("localhost:")
    }
}

/// The same for each name of this machine.
fn place(url: &str) -> String {
    let Ok(parsed) = Url::parse(url) else { return url.to_owned() };
    let host = parsed.host_str().filter(|host| !["127.0.0.1", "[::1]"].contains(host)).unwrap_or("localhost");
    format!("{host}:{}{}", parsed.port_or_known_default().unwrap_or_default(), parsed.path())
}

fn taken(Replica { site, url, .. }: &Replica, file: File) -> Error {
    let mut holder = String::new();
    _ = file.take(MAX_NAME_BYTES).read_to_string(&mut holder);
    let holder = if holder.is_empty() { "another run".to_owned() } else { holder.replace(char::is_control, "") };
    Error::new(
        format!("the site {site} at {url} is in use by {holder}, and one of the two would change or reset it"),
        "wait for that to end, or give each a copy of the site",
    )
}
