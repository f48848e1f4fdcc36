//! Downloads a large file into the cache. One that was cut off goes on where it stopped.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use coact_base::error::{Error, Result, with_causes};
use coact_base::files;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_LENGTH, RANGE};

use crate::Notice;
use crate::size::Size;

/// Names a folder on a web server that has the same files under the same names.
const MIRROR: &str = "COACT_IMAGES_URL";
const SILENCE: Duration = Duration::from_secs(60);
const REPORT_EVERY: Duration = Duration::from_secs(10);

/// It is locked, so that no other run writes to it.
pub(super) struct Fetched {
    pub(super) path: PathBuf,
    file: File,
}

pub(super) struct Progress<'a> {
    name: &'a str,
    notice: Notice<'a>,
    told: Instant,
}

impl<'a> Progress<'a> {
    pub(super) fn new(name: &'a str, notice: Notice<'a>) -> Self {
        Self { name, notice, told: Instant::now() }
    }

    pub(super) fn tell(&mut self, done: u64, all: u64) {
        if self.told.elapsed() >= REPORT_EVERY {
            self.told = Instant::now();
            (self.notice)(format!("  {}: {} of {}", self.name, Size(done), Size(all.max(done))));
        }
    }
}

pub(super) fn mirrored(url: &str) -> String {
    files::variable(MIRROR)
        .map_or(url.to_owned(), |mirror| format!("{}/{}", mirror.trim_end_matches('/'), name_of(url)))
}

pub(super) async fn length(url: &str) -> Option<Size> {
    let response = client().ok()?.head(url).send().await.ok()?.error_for_status().ok()?;
    response.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok().map(Size)
}

/// The bytes of the downloads that were cut off.
pub(super) fn begun() -> u64 {
    let entries = folder().ok().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
}

pub(super) async fn fetch(url: &str, notice: Notice<'_>) -> Result<Fetched> {
    let (folder, name) = (folder()?, name_of(url));
    let path = folder.join(name);
    let opened = std::fs::create_dir_all(&folder).and_then(|()| File::options().create(true).append(true).open(&path));
    let file = opened.map_err(|e| Error::unwritable(&path, e))?;
    file.try_lock().map_err(|_| Error::new(format!("another run is downloading {name}"), "wait for it to end"))?;
    let fetched = Fetched { path, file };
    let may_pass = |e: &reqwest::Error| e.status().is_none_or(|status| status.is_server_error());
    let outcome = (|| fetched.complete(url, notice)).retry(ExponentialBuilder::new()).when(may_pass).await;
    let written = outcome.map_err(|e| {
        let hint = format!("run the same command again, which goes on from there; or set {MIRROR} to a mirror");
        Error::new(format!("cannot download {url}: {}", with_causes(&e.without_url())), hint)
    })?;
    written.map_err(|e| Error::unwritable(&fetched.path, e))?;
    Ok(fetched)
}

impl Fetched {
    async fn complete(&self, url: &str, notice: Notice<'_>) -> reqwest::Result<std::io::Result<()>> {
        let mut done = self.file.metadata().map_or(0, |file| file.len());
        let response = client()?.get(url).header(RANGE, format!("bytes={done}-")).send().await?;
        if response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
            return Ok(Ok(()));
        }
        let (mut response, mut written) = (response.error_for_status()?, Ok(()));
        if response.status() != StatusCode::PARTIAL_CONTENT {
            (done, written) = (0, self.file.set_len(0));
        }
        let (all, mut progress) = (done + response.content_length().unwrap_or(0), Progress::new(name_of(url), notice));
        while written.is_ok()
            && let Some(chunk) = response.chunk().await?
        {
            written = (&self.file).write_all(&chunk);
            done += chunk.len() as u64;
            progress.tell(done, all);
        }
        Ok(written)
    }

    pub(super) fn remove(self) {
        _ = std::fs::remove_file(&self.path);
    }

    /// Puts it at `target`, or this part of it if it is an archive. Nothing is there until all is.
    pub(super) fn keep(self, part: Option<&Path>, target: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(target.parent().unwrap_or(target))?;
        let Some(part) = part else { return std::fs::rename(&self.path, target) };
        let unpacked = target.with_extension("partial");
        if self.path.extension().is_some_and(|extension| extension == "zip") {
            let mut archive = zip::ZipArchive::new(File::open(&self.path)?)?;
            std::io::copy(&mut archive.by_name(&part.to_string_lossy())?, &mut File::create(&unpacked)?)?;
            return std::fs::rename(unpacked, target).map(|()| self.remove());
        }
        _ = std::fs::remove_dir_all(&unpacked);
        std::fs::create_dir(&unpacked)?;
        for entry in tar::Archive::new(File::open(&self.path)?).entries()? {
            let mut entry = entry?;
            if entry.path()?.strip_prefix(".").unwrap_or(&entry.path()?).starts_with(part) {
                entry.unpack_in(&unpacked)?;
            }
        }
        std::fs::rename(unpacked.join(part), target)?;
        _ = std::fs::remove_dir_all(&unpacked);
        self.remove();
        Ok(())
    }
}

fn folder() -> Result<PathBuf> {
    Ok(files::cache_folder()?.join("downloads"))
}

fn name_of(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or(url)
}

fn client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE).build()
}
