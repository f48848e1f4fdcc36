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

use super::sameness::Sameness;

pub struct Replies {
    folder: PathBuf,
    origin: Origin,
    pub(crate) sameness: Sameness,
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
    /// Another run's replies are taken where it has them, and a service is asked for the rest.
    Reuse {
        folder: PathBuf,
    },
}

/// Names a request, which is given with its model's spec.
pub type Digest = fn(&Value) -> String;

pub fn digest(asked: &Value) -> String {
    files::sha256(asked.to_string())[..32].to_owned()
}

impl Replies {
    pub fn new(folder: PathBuf, origin: Origin, sameness: Sameness, secrets: Arc<Secrets>) -> Self {
        Self { folder, origin, sameness, secrets, in_flight: Mutex::default() }
    }

    /// What is stored under `key`, or else what `fetch` brings, which is then stored. True if nothing was fetched.
    pub async fn get<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        fetch: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, bool), Fault> {
        self.get_or(key, self.is_replay().then(|| self.recorded(key)).flatten(), fetch).await
    }

    /// The same, with what another run has for it.
    pub(super) async fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        recorded: Option<T>,
        fetch: impl Future<Output = Result<T, Fault>>,
    ) -> Result<(T, bool), Fault> {
        let turn = self.turn(key);
        let _turn = turn.lock().await;
        if let Some(stored) = self.read(&self.folder, key) {
            return Ok((stored, true));
        }
        let is_recorded = recorded.is_some();
        let reply = match recorded {
            Some(reply) => reply,
            None if self.is_replay() => return Err(Fault::Replay("no reply was recorded".to_owned())),
            None => fetch.await?,
        };
        self.put(key, &reply)?;
        Ok((reply, is_recorded))
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.origin, Origin::Recording { .. })
    }

    /// The name that the other run would have given a request.
    pub(super) fn recorded_digest(&self, asked: &Value) -> String {
        if let Origin::Recording { digest, .. } = &self.origin { digest(asked) } else { digest(asked) }
    }

    /// What the other run has under `key`.
    pub(super) fn recorded<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.read(self.other_folder()?, key)
    }

    /// The numbers of what it has under keys that are this and a number, in order.
    pub(super) fn recorded_numbers(&self, scope: &str) -> Vec<u32> {
        let (folder, name) = scope.rsplit_once('/').unwrap_or_default();
        let entries =
            self.other_folder().and_then(|other| other.join(folder).read_dir().ok()).into_iter().flatten().flatten();
        let number = |file: String| file.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".json")?.parse().ok();
        let mut numbers = Vec::from_iter(entries.filter_map(|entry| number(entry.file_name().into_string().ok()?)));
        numbers.sort_unstable();
        numbers
    }

    fn other_folder(&self) -> Option<&Path> {
        let (Origin::Recording { folder, .. } | Origin::Reuse { folder }) = &self.origin else { return None };
        Some(folder)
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
