//! A published task file, which is fetched once and checked against its checksum.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Result, with_causes};
use coact_base::files;
use coact_task::Task;

use super::parts::{Catalogue, Notice};

pub(super) struct Pinned {
    /// On GitHub, as `owner/name`.
    pub(super) repository: &'static str,
    pub(super) commit: &'static str,
    pub(super) path: &'static str,
    pub(super) sha256: &'static str,
    /// Names another place to fetch the same file from.
    pub(super) mirror_variable: &'static str,
}

#[async_trait]
impl Catalogue for Pinned {
    async fn tasks(&self, _: Option<&Path>, _: Notice<'_>) -> Result<Vec<Task>> {
        coact_task::load(&self.cached().await?, |_| true, drop)
    }
}

impl Pinned {
    async fn cached(&self) -> Result<PathBuf> {
        let Self { repository, commit, path, sha256, mirror_variable } = *self;
        let name = repository.rsplit('/').next().unwrap_or(repository);
        let copy = files::cache_folder()?.join(format!("{name}-{commit:.12}.json"));
        if std::fs::read(&copy).is_ok_and(|bytes| files::sha256(bytes) == sha256) {
            return Ok(copy);
        }
        let url = files::variable(mirror_variable)
            .unwrap_or_else(|| format!("https://raw.githubusercontent.com/{repository}/{commit}/{path}"));
        let failed = |cause: String| {
            let hint = "get that file another way, and pass its path to --tasks";
            Error::new(format!("cannot download the tasks of {repository} from {url}: {cause}"), hint)
        };
        let download = async {
            let http = reqwest::Client::builder().timeout(Duration::from_secs(60)).build()?;
            http.get(&url).send().await?.error_for_status()?.bytes().await
        };
        let bytes = download.await.map_err(|e| failed(with_causes(&e.without_url())))?;
        if files::sha256(&bytes) != sha256 {
            return Err(failed(format!("its SHA-256 checksum is not {sha256}")));
        }
        files::write(&copy, bytes)?;
        Ok(copy)
    }
}
