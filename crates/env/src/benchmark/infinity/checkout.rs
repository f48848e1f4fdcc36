//! Finds a checkout of WebArena-Infinity, or downloads one commit of it, once.

use std::path::{Path, PathBuf};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files::{self, variable};
use coact_base::process::CommandLine;

use crate::benchmark::folder;
use crate::benchmark::parts::Notice;

pub(super) const TASK_LIST: &str = "real-tasks.json";
pub(super) const VARIABLE: &str = "COACT_INFINITY_DIR";
const REPOSITORY: &str = "https://github.com/web-arena-x/webarena-infinity.git";
/// Git checks every file against it.
const COMMIT: &str = "1ca77813bf8d8e4011aa3fb1f740f70d78bd522d";
/// Names another place to fetch the same commit from.
const MIRROR_VARIABLE: &str = "COACT_INFINITY_URL";
/// The applications are 8 MB of a repository of several hundred.
const WANTED: [&str; 4] = ["/LICENSE", "/apps/", "!/apps/user-manuals/", "!/apps/ablations/"];
const NETWORK_VARIABLES: [&str; 10] = [
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "GIT_SSL_CAINFO",
    "GIT_EXEC_PATH",
];
const GIT_TIMEOUT: Duration = Duration::from_secs(600);

/// A folder that has applications.
pub(super) async fn find(named: Option<&Path>, notice: Notice<'_>) -> Result<PathBuf> {
    let Some(folder) = folder::named(named, VARIABLE) else { return pinned(notice).await };
    folder.canonicalize().ok().filter(|root| !applications(root).is_empty()).ok_or_else(|| {
        Error::new(
            format!("{} is no checkout of WebArena-Infinity: it has no apps/NAME/{TASK_LIST}", folder.display()),
            format!("name a clone of {REPOSITORY}, or name none and let coact download it"),
        )
    })
}

/// The folders of the applications in a checkout, in its `apps`, or the one application that `root` is.
pub(super) fn applications(root: &Path) -> Vec<PathBuf> {
    let mut places = [vec![root.to_owned()], folder::entries(&root.join("apps")), folder::entries(root)];
    places.iter_mut().for_each(|folders| folders.retain(|folder| folder.join(TASK_LIST).is_file()));
    places.into_iter().find(|folders| !folders.is_empty()).unwrap_or_default()
}

async fn pinned(notice: Notice<'_>) -> Result<PathBuf> {
    let cache = files::cache_folder()?;
    let root = cache.join(format!("webarena-infinity-{}", &COMMIT[..12]));
    if !applications(&root).is_empty() {
        return Ok(root);
    }
    let url = variable(MIRROR_VARIABLE).unwrap_or_else(|| REPOSITORY.to_owned());
    notice(format!(
        "downloading WebArena-Infinity at commit {} into {}. coact will run its code on this machine: each \
         application's server and each task's verifier, in Python",
        &COMMIT[..12],
        root.display()
    ));
    let partial = std::fs::create_dir_all(&cache).and_then(|()| tempfile::tempdir_in(&cache));
    let partial = partial.map_err(|e| Error::unwritable(&cache, e))?;
    fetch(&url, partial.path()).await.map_err(|cause| {
        Error::new(
            format!("cannot download WebArena-Infinity: {cause}"),
            format!("check that git is installed and reaches it, or clone {REPOSITORY} and use --tasks infinity:DIR"),
        )
    })?;
    match std::fs::rename(partial.path(), &root) {
        // Another process may have been quicker.
        Err(e) if applications(&root).is_empty() => Err(Error::unwritable(&root, e)),
        _ => Ok(root),
    }
}

async fn fetch(url: &str, folder: &Path) -> Result<(), String> {
    let steps: [&[&str]; 5] = [
        &["init", "--quiet"],
        &["remote", "add", "--", "origin", url],
        &[&["sparse-checkout", "set", "--no-cone"], WANTED.as_slice()].concat(),
        &["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", COMMIT],
        &["checkout", "--quiet", COMMIT],
    ];
    for step in steps {
        let git = CommandLine::Words(["git"].iter().chain(step).map(ToString::to_string).collect());
        let git = git.in_folder(folder)?.passing(&NETWORK_VARIABLES).with("GIT_TERMINAL_PROMPT", "0");
        git.output("", GIT_TIMEOUT).await.map_err(|cause| format!("`git {}` {cause}", step[0]))?;
    }
    // Its config holds the mirror's address, which may hold a key.
    std::fs::remove_dir_all(folder.join(".git")).map_err(|e| e.to_string())
}
