//! The replies of a run, kept on disk so that no request is paid for twice, and any run can be replayed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use coact_base::error::Fault;
use coact_base::files;
use coact_base::secrets::{Secrets, mark_in};
use coact_base::sync::locked;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub struct Replies {
    folder: PathBuf,
    origin: Origin,
    secrets: Arc<Secrets>,
    /// A second agent waits for the first one's request instead of sending its own.
    in_flight: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

/// Where a reply comes from that the run does not have yet.
pub enum Origin {
    Live,
    /// Another run's replies stand in for every service.
    Recording {
        folder: PathBuf,
        digest: Digest,
    },
}

/// Names a request, which is given with its model's spec.
pub type Digest = fn(&Value) -> String;

pub fn digest(asked: &Value) -> String {
    files::sha256(asked.to_string())[..32].to_owned()
}

impl Replies {
    pub fn new(folder: PathBuf, origin: Origin, secrets: Arc<Secrets>) -> Self {
        Self { folder, origin, secrets, in_flight: Mutex::default() }
    }

    /// What is stored under `key`, or else what `fetch` brings, which is then stored. True if nothing was fetched.
    pub async fn get<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        fetch: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, bool), Fault> {
        self.get_as(key, key, fetch).await
    }

    pub(super) async fn get_as<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        recorded_key: &str,
        fetch: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, bool), Fault> {
        let turn = self.turn(key);
        let _turn = turn.lock().await;
        if let Some(stored) = self.read(&self.folder, key) {
            return Ok((stored, true));
        }
        let reply = match self.is_replay() {
            true => self.recorded(recorded_key).ok_or_else(|| Fault::Replay("no reply was recorded".to_owned()))?,
            false => fetch.await?,
        };
        self.put(key, &reply)?;
        Ok((reply, self.is_replay()))
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.origin, Origin::Recording { .. })
    }

    pub(super) fn recorded_digest(&self, asked: &Value) -> Option<String> {
        let Origin::Recording { digest, .. } = &self.origin else { return None };
        Some(digest(asked))
    }

    /// What the recording of a replay has under `key`.
    pub(super) fn recorded<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let Origin::Recording { folder, .. } = &self.origin else { return None };
        self.read(folder, key)
    }

    /// In place of what an earlier attempt has stored.
    pub(super) fn put(&self, key: &str, reply: &impl Serialize) -> Result<(), Fault> {
        files::write_json(&file(&self.folder, key), &self.secrets.hidden(reply)).map_err(Fault::Storage)
    }

    /// For secrets that have become known since the reply was stored.
    pub fn hide_in(&self, key: &str, secrets: &Secrets) -> Result<(), Fault> {
        let path = file(&self.folder, key);
        let Ok(stored) = files::read_json::<Value>(&path) else { return Ok(()) };
        let hidden = Some(secrets.hidden(&stored)).filter(|hidden| *hidden != stored);
        hidden.map_or(Ok(()), |hidden| files::write_json(&path, &hidden).map_err(Fault::Storage))
    }

    /// Lets a resumed run ask again, where a stored reply would bring back the same error.
    pub(super) fn forget(&self, key: &str) {
        _ = std::fs::remove_file(file(&self.folder, key));
    }

    /// One with a secret that cannot be put back is of no use: the agent would type its mark.
    fn read<T: DeserializeOwned>(&self, folder: &Path, key: &str) -> Option<T> {
        let reply = self.secrets.restored(files::read_json(&file(folder, key)).ok()?);
        mark_in(&reply).is_none().then(|| serde_json::from_value(reply).ok())?
    }

    fn turn(&self, key: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut in_flight = locked(&self.in_flight);
        in_flight.retain(|_, turn| turn.strong_count() > 0);
        let turn = in_flight.get(key).and_then(Weak::upgrade).unwrap_or_default();
        in_flight.insert(key.to_owned(), Arc::downgrade(&turn));
        turn
    }
}

fn file(folder: &Path, key: &str) -> PathBuf {
    folder.join(format!("{key}.json"))
}
