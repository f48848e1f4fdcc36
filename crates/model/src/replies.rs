//! The replies of a run, kept on disk so that no request is paid for twice, and any run can be replayed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use coact_base::error::Fault;
use coact_base::files;
use coact_base::secrets::Secrets;
use coact_base::sync::locked;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Replies {
    folder: PathBuf,
    /// Another run's replies, which stand in for every service.
    recording: Option<PathBuf>,
    secrets: Arc<Secrets>,
    /// A second agent waits for the first one's request instead of sending its own.
    in_flight: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl Replies {
    pub fn new(folder: PathBuf, recording: Option<PathBuf>, secrets: Arc<Secrets>) -> Self {
        Self { folder, recording, secrets, in_flight: Mutex::default() }
    }

    /// What is stored under `key`, or else what `fetch` brings, which is then stored. True if nothing was fetched.
    pub async fn get<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        fetch: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, bool), Fault> {
        let turn = self.turn(key);
        let _turn = turn.lock().await;
        if let Some(stored) = self.read(&self.folder, key) {
            return Ok((stored, true));
        }
        let reply = match &self.recording {
            Some(recording) => {
                self.read(recording, key).ok_or_else(|| Fault::Replay("no reply was recorded".to_owned()))?
            }
            None => fetch.await?,
        };
        self.put(key, &reply)?;
        Ok((reply, self.recording.is_some()))
    }

    pub(super) fn is_replay(&self) -> bool {
        self.recording.is_some()
    }

    /// What the recording of a replay has under `key`.
    pub(super) fn recorded<T: DeserializeOwned>(&self, key: &str) -> Result<T, Fault> {
        let found = self.recording.as_ref().and_then(|recording| self.read(recording, key));
        found.ok_or_else(|| Fault::Replay("the agent made more model calls than were recorded".to_owned()))
    }

    /// In place of what an earlier attempt has stored.
    pub(super) fn put(&self, key: &str, reply: &impl Serialize) -> Result<(), Fault> {
        files::write_json(&file(&self.folder, key), &self.secrets.hidden(reply)).map_err(Fault::Storage)
    }

    /// Lets a resumed run ask again, where a stored reply would bring back the same error.
    pub(super) fn forget(&self, key: &str) {
        _ = std::fs::remove_file(file(&self.folder, key));
    }

    fn read<T: DeserializeOwned>(&self, folder: &Path, key: &str) -> Option<T> {
        serde_json::from_value(self.secrets.restored(files::read_json(&file(folder, key)).ok()?)).ok()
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
