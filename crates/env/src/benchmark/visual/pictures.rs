//! The pictures of VisualWebArena's repository. They come to over 150 MB, so a run fetches only those of its tasks.

use std::collections::BTreeSet;
use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files::{self, sha256};
use coact_task::Task;
use futures_util::{StreamExt, TryStreamExt, stream};
use sha1::{Digest, Sha1};

use super::PUBLISHED;
use crate::benchmark::parts::Notice;
use crate::benchmark::pinned::download;
use crate::score::Original;

/// Git's id of each picture at the pinned commit, and its path without this folder.
const IDS: &str = include_str!("picture_ids.txt");
const FOLDER: &str = "environment_docker/webarena-homepage/static/input_images/";
const AT_ONCE: usize = 8;

/// Gives a task the folder of its pictures, which is the checkout that its file is in or else the cache, and their hash.
pub(super) fn locate(task: &mut Task) -> Result<()> {
    let file_folder = std::path::absolute(&task.folder).unwrap_or_default();
    task.folder = match file_folder.ancestors().find(|root| root.join(FOLDER).is_dir()) {
        Some(checkout) => checkout.to_owned(),
        None => PUBLISHED.folder()?,
    };
    let is_cached = task.folder == PUBLISHED.folder()?;
    let id = |path: &Path| {
        let own = (!is_cached).then(|| id_of_file(&task.folder.join(path))).flatten();
        own.or(pinned_id(path).map(str::to_owned))
    };
    let ids = String::from_iter(paths(task).filter_map(id));
    task.eval.files_sha256 = (!ids.is_empty()).then(|| sha256(ids));
    Ok(())
}

/// Those that the cache lacks. A checkout is the user's, and stays as it is.
pub(super) async fn fetch(tasks: &[&Task], notice: Notice<'_>) -> Result<()> {
    let cache = PUBLISHED.folder()?;
    let wanted = BTreeSet::from_iter(tasks.iter().filter(|task| task.folder == cache).flat_map(|task| paths(task)));
    let mut downloads = Vec::new();
    for (path, id) in wanted.into_iter().filter_map(|path| Some((path, pinned_id(path)?))) {
        if id_of_file(&cache.join(path)).as_deref() != Some(id) {
            downloads.push(fetch_one(&cache, path, id));
        }
    }
    if !downloads.is_empty() {
        notice(format!("downloading VisualWebArena's pictures into {}: {}", cache.display(), downloads.len()));
    }
    stream::iter(downloads).buffer_unordered(AT_ONCE).try_collect().await
}

async fn fetch_one(cache: &Path, path: &Path, id: &str) -> Result<()> {
    let url = PUBLISHED.url_of(&path.to_string_lossy());
    let failed = |cause: String| {
        let hint = "run the same command again, or clone that repository and use --tasks visual:DIR";
        Error::new(format!("cannot download the picture {url}: {cause}"), hint)
    };
    let bytes = download(&url).await.map_err(failed)?;
    if git_id(&bytes) != id {
        return Err(failed(format!("its checksum in Git is not {id}")));
    }
    files::write(&cache.join(path), bytes)
}

fn paths(task: &Task) -> impl Iterator<Item = &Path> {
    let originals = task.picture_checks().flat_map(|check| check.originals());
    let in_repository = originals.filter(|written| matches!(Original::of(written), Original::File(_)));
    task.pictures.iter().map(AsRef::as_ref).chain(in_repository.map(Path::new))
}

fn pinned_id(path: &Path) -> Option<&'static str> {
    let short = path.strip_prefix(FOLDER).unwrap_or(path);
    IDS.lines().filter_map(|line| line.split_once(' ')).find(|(_, own)| Path::new(own) == short).map(|(id, _)| id)
}

fn id_of_file(path: &Path) -> Option<String> {
    std::fs::read(path).ok().map(|bytes| git_id(&bytes))
}

fn git_id(bytes: &[u8]) -> String {
    hex::encode(Sha1::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize())
}
