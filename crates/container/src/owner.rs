//! Makes sure that what this process makes in the engine goes with it, and that nothing else does.
//!
//! Each thing bears the label of its owner, a random name. Three parties remove an owner's things: the process itself;
//! its *reaper*, which is this executable started again, when the process is killed; and the next process, when both
//! were, which finds the owner's file in the cache no longer locked.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use coact_base::error::{Error, Result};
use coact_base::files;
use futures_util::future::join_all;
use serde_json::Value;
use tokio::sync::{OnceCell, RwLock};

use crate::engine::Engine;

pub(crate) const OWNER: &str = "coact.owner";
pub(crate) const COPY: &str = "coact.copy";
/// On a container that writes to data which outlives it.
pub(crate) const GENTLY: &str = "coact.stop-gently";
/// Holds the engine's address and the owner's file.
const REAPER: &str = "COACT_REAPER";
const PAUSE: Duration = Duration::from_millis(200);
const ROUNDS: usize = 300;

pub(crate) struct Owner {
    pub(crate) engine: &'static Engine,
    pub(crate) name: String,
    file: PathBuf,
    /// Gone once nothing more may be made. A request that makes something holds it until it is answered.
    reaper: RwLock<Option<Child>>,
    _lock: File,
}

static OURS: OnceCell<Owner> = OnceCell::const_new();

impl Owner {
    pub(crate) async fn get(engine: &'static Engine) -> Result<&'static Self> {
        OURS.get_or_try_init(async || {
            let folder = files::cache_folder()?.join(format!("containers/{:.12}", files::sha256(&engine.address)));
            for earlier in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
                let is_dead = File::open(&earlier).is_ok_and(|file| file.try_lock().is_ok());
                if is_dead && earlier.extension().is_none() {
                    remove_owned(engine, &earlier).await?;
                }
            }
            Self::begin(engine, &folder).map_err(|e| Error::unwritable(&folder, e))
        })
        .await
    }

    fn begin(engine: &'static Engine, folder: &Path) -> std::io::Result<Self> {
        let name = uuid::Uuid::new_v4().simple().to_string();
        let file = folder.join(&name);
        std::fs::create_dir_all(folder)?;
        // It gets its name only once it is locked.
        let _lock = File::create(file.with_extension("new"))?;
        _lock.lock()?;
        std::fs::rename(file.with_extension("new"), &file)?;
        let reaper = Command::new(std::env::current_exe()?)
            .env_clear()
            .env(REAPER, serde_json::to_string(&(&engine.address, std::path::absolute(&file)?))?)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { engine, name, file, reaper: RwLock::new(Some(reaper)), _lock })
    }

    /// As [`Engine::make`]. It is carried through even if nobody waits for it, so that a removal can come after it.
    pub(crate) async fn make(&'static self, kind: &'static str, settings: Value) -> Result<String> {
        let ending = || Error::new("coact is ending", "run it again");
        let making = async move {
            let reaper = self.reaper.read().await;
            reaper.as_ref().ok_or_else(ending)?;
            self.engine.make(kind, &settings).await
        };
        tokio::spawn(making).await.map_err(|_| ending())?
    }
}

/// Removes all that this process has made. What it cannot remove is left to the reaper.
pub async fn remove_all() {
    let Some(owner) = OURS.get() else { return };
    let reaper = owner.reaper.write().await.take();
    if let Some(mut reaper) = reaper
        && remove_owned(owner.engine, &owner.file).await.is_ok()
    {
        _ = reaper.kill().and_then(|()| reaper.wait());
    }
}

/// To be called first in `main`. It does not return in a reaper.
pub fn reap_if_asked() {
    let orders = std::env::var(REAPER).ok().and_then(|orders| serde_json::from_str(&orders).ok());
    let Some((address, file)): Option<(String, PathBuf)> = orders else { return };
    // Its input closes when the owner dies.
    _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    let reap = async {
        let engine = Engine::at(&address)?;
        remove_labelled(&engine, &label_of(&file)).await?;
        // The engine may still be making what the owner asked for last.
        tokio::time::sleep(PAUSE * 10).await;
        remove_owned(&engine, &file).await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    std::process::exit(i32::from(!runtime.is_ok_and(|runtime| runtime.block_on(reap).is_ok())));
}

fn label_of(owners_file: &Path) -> String {
    format!("{OWNER}={}", owners_file.file_name().unwrap_or_default().display())
}

async fn remove_owned(engine: &Engine, file: &Path) -> Result<()> {
    remove_labelled(engine, &label_of(file)).await?;
    _ = std::fs::remove_file(file);
    Ok(())
}

/// Each by its id. A removal fails while another is under way, so only the engine's list says when it is done.
pub(crate) async fn remove_labelled(engine: &Engine, label: &str) -> Result<()> {
    for kind in ["containers", "volumes", "networks"] {
        for round in 1.. {
            let things = engine.labelled(kind, label).await?;
            let removals = things.iter().map(async |thing| {
                if thing.labels.as_ref().is_some_and(|labels| labels.contains_key(GENTLY)) {
                    _ = engine.stop(&thing.id()).await;
                }
                engine.remove(kind, &thing.id()).await
            });
            match Result::<()>::from_iter(join_all(removals).await) {
                Ok(()) => break,
                Err(error) if round == ROUNDS => return Err(error),
                Err(_) => tokio::time::sleep(PAUSE).await,
            }
        }
    }
    Ok(())
}
