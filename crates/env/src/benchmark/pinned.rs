//! A benchmark's published files, which are fetched once and checked against their checksums, or read from a checkout.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Result, with_causes};
use coact_base::files;
use coact_task::Task;

use super::parts::{Catalogue, Notice};

/// Names a server that has GitHub's files under the same paths.
const MIRROR: &str = "COACT_TASKS_URL";
const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Pinned {
    /// On GitHub, as `owner/name`.
    pub(super) repository: &'static str,
    pub(super) commit: &'static str,
    /// The path and the SHA-256 checksum of each task file.
    pub(super) files: &'static [(&'static str, &'static str)],
    /// Names another place to fetch its one file from.
    pub(super) mirror_variable: Option<&'static str>,
}

#[async_trait]
impl Catalogue for Pinned {
    async fn tasks(&self, checkout: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        for file in self.files {
            tasks.extend(coact_task::load(&self.find(*file, checkout, notice).await?, |_| true, drop)?);
        }
        tasks.iter_mut().for_each(|task| task.benchmark_folder = checkout.map(Path::to_owned));
        tasks.sort_by_key(|task| task.task_id.clone());
        Ok(tasks)
    }
}

impl Pinned {
    /// Where a JSON file of its repository is on this machine.
    pub(super) async fn find(
        &self,
        file: (&str, &str),
        checkout: Option<&Path>,
        notice: Notice<'_>,
    ) -> Result<PathBuf> {
        let (Self { repository, commit, .. }, (path, sha256)) = (self, file);
        let Some(checkout) = checkout else { return self.cached(file).await };
        // The folder may be one inside the checkout.
        let tails = [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        let found = tails.map(|tail| checkout.join(tail)).find(|path| path.is_file()).ok_or_else(|| {
            let cause = format!("{} is no checkout of {repository}: it has no {path}", checkout.display());
            Error::new(cause, "name a clone of it, or name no folder and let coact download the tasks")
        })?;
        if !is_intact(&found, sha256) {
            let found = found.display();
            notice(format!(
                "warning: {found} differs from that of commit {commit:.7}, so its results are of other tasks"
            ));
        }
        Ok(found)
    }

    /// In the cache, for its other files.
    pub(super) fn folder(&self) -> Result<PathBuf> {
        let name = self.repository.rsplit('/').next().unwrap_or(self.repository);
        Ok(files::cache_folder()?.join(format!("{name}-{:.12}", self.commit)))
    }

    pub(super) fn url_of(&self, path: &str) -> String {
        let server = files::variable(MIRROR).unwrap_or_else(|| "https://raw.githubusercontent.com".to_owned());
        format!("{}/{}/{}/{path}", server.trim_end_matches('/'), self.repository, self.commit)
    }

    /// It lies in the cache folder itself, whose JSON files are hidden from an agent's program.
    async fn cached(&self, (path, sha256): (&str, &str)) -> Result<PathBuf> {
        let is_only = matches!(self.files, [(only, _)] if *only == path);
        let ending = if is_only { ".json".to_owned() } else { format!("-{}", path.rsplit('/').next().unwrap_or(path)) };
        let mut copy = self.folder()?.into_os_string();
        copy.push(ending);
        if is_intact(copy.as_ref(), sha256) {
            return Ok(copy.into());
        }
        let url = self.mirror_variable.and_then(files::variable).unwrap_or_else(|| self.url_of(path));
        let failed = |cause: String| {
            let hint = "clone that repository, and give its folder after the benchmark's name, as in --tasks lite:DIR";
            Error::new(format!("cannot download the tasks of {} from {url}: {cause}", self.repository), hint)
        };
        let bytes = download(&url).await.map_err(failed)?;
        if files::sha256(&bytes) != sha256 {
            return Err(failed(format!("its SHA-256 checksum is not {sha256}")));
        }
        files::write(copy.as_ref(), bytes)?;
        Ok(copy.into())
    }
}

pub(super) async fn download(url: &str) -> Result<Vec<u8>, String> {
    let fetched = async {
        let http = reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE);
        let http = http.user_agent(concat!("coact/", env!("CARGO_PKG_VERSION"))).build()?;
        http.get(url).send().await?.error_for_status()?.bytes().await
    };
    fetched.await.map(Vec::from).map_err(|e| with_causes(&e.without_url()))
}

fn is_intact(file: &Path, sha256: &str) -> bool {
    std::fs::read(file).is_ok_and(|bytes| files::sha256(bytes) == sha256)
}
