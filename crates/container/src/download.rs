//! Gets the images and the data that sites lack, once the user has agreed to their size.

mod file;

use std::collections::BTreeMap;
use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use file::Progress;
use serde::Deserialize;

use crate::Notice;
use crate::engine::Engine;
use crate::size::Size;

/// A file that a site mounts.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    url: String,
    /// Where it is kept, below the [data folder](Data::folder).
    path: PathBuf,
    /// What is kept, roughly.
    disk: Size,
    /// What is kept of an archive: a folder of a tar file, where the empty name is the whole, or a file of a zip file.
    unpack: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Download {
    pub(crate) kind: Kind,
    /// What it takes on disk in the end.
    pub(crate) disk: Option<Size>,
    /// What is sent, where its server has said so.
    pub(crate) length: Option<Size>,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Pull { image: String },
    Archive { image: String, url: String },
    Data(Data),
}

/// All that a run lacks, each once.
pub struct Downloads(Vec<Download>);

impl Data {
    pub fn folder() -> Result<PathBuf> {
        Ok(files::cache_folder()?.join("data"))
    }

    pub(crate) fn missing(&self) -> Result<Option<Download>> {
        let download = Download { kind: Kind::Data(self.clone()), disk: Some(self.disk), length: None };
        Ok((!Self::folder()?.join(&self.path).exists()).then_some(download))
    }
}

impl Download {
    fn url(&self) -> Option<String> {
        let (Kind::Archive { url, .. } | Kind::Data(Data { url, .. })) = &self.kind else { return None };
        Some(file::mirrored(url))
    }

    /// What stays of it.
    pub fn disk(&self) -> Option<Size> {
        self.disk.into_iter().chain(self.length).min()
    }

    async fn fetch(&self, engine: &Engine, notice: Notice<'_>) -> Result<()> {
        let url = self.url().unwrap_or_default();
        match &self.kind {
            Kind::Pull { image } => {
                let mut progress = Progress::new(image, notice);
                engine.pull(image, |done, all| progress.tell(done, all)).await.map_err(|e| {
                    let hint = "build it, or get it with `docker pull`, which also knows your registry's password";
                    Error::new(format!("the image {image} cannot be pulled: {}", e.cause()), hint)
                })
            }
            Kind::Archive { image, .. } => {
                let archive = file::fetch(&url, notice).await?;
                notice(format!("loading {image} into the engine"));
                let opened =
                    tokio::fs::File::open(&archive.path).await.map_err(|e| Error::unreadable(&archive.path, e))?;
                let is_damaged =
                    |e: Error| e.about(&format!("{}, which you can remove to fetch it anew", archive.path.display()));
                engine.load(opened).await.map_err(is_damaged)?;
                archive.remove();
                Ok(())
            }
            Kind::Data(Data { path, unpack, .. }) => {
                let (fetched, path) = (file::fetch(&url, notice).await?, Data::folder()?.join(path));
                notice(format!("keeping it as {}", path.display()));
                let (part, target) = (unpack.clone(), path.clone());
                let keeping = tokio::task::spawn_blocking(move || fetched.keep(part.as_deref(), &target));
                keeping.await.map_err(std::io::Error::other).flatten().map_err(|e| Error::unwritable(&path, e))
            }
        }
    }
}

impl fmt::Display for Download {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.kind, self.url().unwrap_or_default()) {
            (Kind::Pull { image }, _) => write!(f, "the image {image}, from its registry")?,
            (_, url) => write!(f, "{url}")?,
        }
        match (self.length, self.disk) {
            (Some(length), _) => write!(f, " ({length})"),
            (None, Some(disk)) => write!(f, " (about {disk} on disk)"),
            (None, None) => write!(f, " (size unknown)"),
        }
    }
}

impl Downloads {
    /// Asks the servers for their sizes, and refuses what the disk cannot hold. Nothing if nothing is lacking.
    pub async fn of(lacking: impl IntoIterator<Item = Download>) -> Result<Option<Self>> {
        let each_once = BTreeMap::from_iter(lacking.into_iter().map(|download| (download.to_string(), download)));
        let mut all = Self(each_once.into_values().collect());
        if all.0.is_empty() {
            return Ok(None);
        }
        for download in &mut all.0 {
            if let Some(url) = download.url() {
                download.length = file::length(&url).await;
            }
        }
        all.check_room(Engine::get().await?)?;
        Ok(Some(all))
    }

    /// One after the other, so that only one archive at a time lies beside its contents.
    pub async fn fetch(&self, notice: Notice<'_>) -> Result<()> {
        for download in &self.0 {
            notice(format!("downloading {download}"));
            download.fetch(Engine::get().await?, notice).await?;
        }
        Ok(())
    }

    fn check_room(&self, engine: &Engine) -> Result<()> {
        let (is_data, cache) = (|download: &&Download| matches!(download.kind, Kind::Data(_)), files::cache_folder()?);
        let is_packed = |download: &&Download| !matches!(download.kind, Kind::Data(Data { unpack: None, .. }));
        let largest_archive = self.0.iter().filter(is_packed).filter_map(|download| download.length).max();
        let data: Size = self.0.iter().filter(is_data).filter_map(Download::disk).chain(largest_archive).sum();
        let images = self.0.iter().filter(|download| !is_data(download)).filter_map(Download::disk).sum();
        // What a cut-off download has already taken is not needed again.
        let data = Size(data.0.saturating_sub(file::begun()));
        let mut by_disk: BTreeMap<u64, (&Path, Size, Size)> = BTreeMap::new();
        // An engine in a virtual machine names a folder that is not here.
        let root = Some(engine.info.docker_root_dir.as_path()).filter(|root| root.exists());
        for (folder, needed) in [(cache.ancestors().find(|folder| folder.exists()), data), (root, images)] {
            let Some((folder, (device, free))) = folder.and_then(|folder| Some((folder, free_at(folder)?))) else {
                continue;
            };
            let (_, sum, _) = by_disk.entry(device).or_insert((folder, Size(0), free));
            *sum = [*sum, needed].into_iter().sum();
        }
        let Some((folder, needed, free)) = by_disk.into_values().find(|(_, needed, free)| needed > free) else {
            return Ok(());
        };
        Err(Error::new(
            format!("{self}\nThat takes about {needed} on the disk of {}, which has {free} free", folder.display()),
            "free that much, or leave out sites with --sites; XDG_CACHE_HOME moves the downloads, and the engine's `data-root` its images",
        ))
    }
}

impl fmt::Display for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the sites need what is not on this machine:")?;
        self.0.iter().try_for_each(|download| write!(f, "\n  {download}"))?;
        let sizes = Option::<Vec<Size>>::from_iter(self.0.iter().map(|download| download.length.or(download.disk)));
        sizes
            .filter(|sizes| sizes.len() > 1)
            .map_or(Ok(()), |sizes| write!(f, "\n  in all about {}", sizes.into_iter().sum::<Size>()))
    }
}

/// Its device, and the room there.
#[allow(clippy::useless_conversion, reason = "the types are narrower on macOS")]
fn free_at(folder: &Path) -> Option<(u64, Size)> {
    let disk = nix::sys::statvfs::statvfs(folder).ok()?;
    Some((folder.metadata().ok()?.dev(), Size(u64::from(disk.blocks_available()) * u64::from(disk.fragment_size()))))
}
