//! WebArena: its own task file, fetched once, on sites that the user runs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use coact_base::error::{Error, Fault, Result, with_causes};
use coact_base::files;
use coact_task::Task;

use super::{Benchmark, Catalogue, Context, Flow, Notice};

const COMMIT: &str = "f62e0b99bc7d9e0cd996d0cf5ebb2225780ec279";
const SHA256: &str = "7b50386fd69163dbc05d615d834df4c6ed2c35596e97a1b10d17451c02537652";
/// Names another place to fetch the same file from.
const MIRROR_VARIABLE: &str = "COACT_WEBARENA_URL";

/// Postmill's `ratelimit.error`, where its forms show it.
const MEETS_POSTING_LIMIT: &str =
    "[...document.querySelectorAll('.form-error-list')].some((e) => e.textContent.includes('You cannot post more'))";

pub(super) struct WebArena;

#[async_trait]
impl Benchmark for WebArena {
    fn name(&self) -> &'static str {
        "webarena"
    }

    fn title(&self) -> &'static str {
        "WebArena's task file"
    }

    fn claims(&self, task: &Task) -> bool {
        coact_task::is_official(task)
    }

    fn catalogue(&self) -> Option<&dyn Catalogue> {
        Some(self)
    }

    /// The forum counts earlier episodes' posts against this one, so its refusal is not the agent's failure.
    async fn after_action(&self, context: &Context<'_>) -> Result<Flow, Fault> {
        let is_on_forum = context.addresses.contains_key("reddit");
        if is_on_forum && context.session.peek(MEETS_POSTING_LIMIT).await?.is_some_and(|met| met == true) {
            return Err(Fault::site("the forum's posting limit refused a post; scripts/reset-webarena lifts it"));
        }
        Ok(Flow::GoesOn)
    }
}

#[async_trait]
impl Catalogue for WebArena {
    async fn tasks(&self, _: Option<&Path>, _: Notice<'_>) -> Result<Vec<Task>> {
        coact_task::load(&official_tasks().await?, drop)
    }
}

/// The path of the checked copy in the user's cache.
async fn official_tasks() -> Result<PathBuf> {
    let path = files::cache_folder()?.join(format!("webarena-{}.json", &COMMIT[..12]));
    if std::fs::read(&path).is_ok_and(|bytes| files::sha256(bytes) == SHA256) {
        return Ok(path);
    }
    let url = files::variable(MIRROR_VARIABLE).unwrap_or_else(|| {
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
