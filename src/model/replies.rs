//! The replies of a run, kept on disk so that no request is paid for twice.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde_json::Value;

use super::{Model, Reply};
use crate::error::Fault;
use crate::files;

pub(crate) struct Replies {
    folder: PathBuf,
    /// A second agent waits for the first one's request instead of sending its own.
    in_flight: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    /// What is left to spend, in US dollars.
    allowance: Mutex<f64>,
}

impl Replies {
    pub(crate) fn new(folder: PathBuf, max_cost: Option<f64>) -> Self {
        Self { folder, in_flight: Mutex::default(), allowance: Mutex::new(max_cost.unwrap_or(f64::INFINITY)) }
    }

    /// The reply stored under `key`, or else the model's, which is then stored. True if it was stored already.
    pub(super) async fn get(&self, key: &str, model: &Model, body: &Value) -> Result<(Reply, bool), Fault> {
        let turn = self.turn(key);
        let _turn = turn.lock().await;
        let path = self.folder.join(format!("{key}.json"));
        if let Ok(stored) = files::read_json(&path) {
            return Ok((stored, true));
        }
        if self.spend(0.0) <= 0.0 {
            return Err(Fault::model("the run has spent its --max-cost").fatal());
        }
        let reply = model.complete(body).await?;
        self.spend(model.config.cost(reply.usage).unwrap_or_default());
        files::write_json(&path, &reply).map_err(Fault::storage)?;
        Ok((reply, false))
    }

    /// Lets a resumed run ask again, where a stored reply would bring back the same error.
    pub(super) fn forget(&self, key: &str) {
        _ = std::fs::remove_file(self.folder.join(format!("{key}.json")));
    }

    fn turn(&self, key: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        in_flight.retain(|_, turn| turn.strong_count() > 0);
        let turn = in_flight.get(key).and_then(Weak::upgrade).unwrap_or_default();
        in_flight.insert(key.to_owned(), Arc::downgrade(&turn));
        turn
    }

    fn spend(&self, dollars: f64) -> f64 {
        let mut allowance = self.allowance.lock().unwrap_or_else(PoisonError::into_inner);
        *allowance -= dollars;
        *allowance
    }
}
