//! Fetches WebArena's own task file, once.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Error, Result, with_causes};
use crate::files;

const COMMIT: &str = "f62e0b99bc7d9e0cd996d0cf5ebb2225780ec279";
const SHA256: &str = "7b50386fd69163dbc05d615d834df4c6ed2c35596e97a1b10d17451c02537652";
/// Names another place to fetch the same file from.
const MIRROR_VARIABLE: &str = "COACT_WEBARENA_URL";

/// The path of the checked copy in the user's cache.
pub(crate) async fn official_tasks() -> Result<PathBuf> {
    let no_cache = || Error::new("there is no cache folder", "set HOME, or pass the task file's path to --tasks");
    let path = dirs::cache_dir().ok_or_else(no_cache)?.join(format!("coact/webarena-{}.json", &COMMIT[..12]));
    if std::fs::read(&path).is_ok_and(|bytes| files::sha256(bytes) == SHA256) {
        return Ok(path);
    }
    let url = std::env::var(MIRROR_VARIABLE).unwrap_or_else(|_| {
        format!("https://raw.githubusercontent.com/web-arena-x/webarena/{COMMIT}/config_files/test.raw.json")
    });
    let failed = |cause: String| {
        Error::new(
            format!("cannot download WebArena's tasks from {url}: {cause}"),
            "get that file another way, and pass its path to --tasks",
        )
    };
    let download = async {
        let http = reqwest::Client::builder().timeout(Duration::from_secs(60)).build()?;
        http.get(&url).send().await?.error_for_status()?.bytes().await
    };
    let bytes = download.await.map_err(|e| failed(with_causes(&e.without_url())))?;
    if files::sha256(&bytes) != SHA256 {
        return Err(failed(format!("its SHA-256 checksum is not {SHA256}")));
    }
    files::write(&path, bytes)?;
    Ok(path)
}
