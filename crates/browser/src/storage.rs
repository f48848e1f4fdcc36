//! What an origin keeps in the browser besides cookies, in the form of Playwright's `storage_state`.

use coact_base::secrets::is_token;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A database can also be a cache of thousands of ids, and each token is searched for in all that is written.
const MAX_DATABASE_TOKENS: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Storage {
    local_storage: Vec<Item>,
    session_storage: Vec<Item>,
    /// As `read_storage.js` gives them, and `write_storage.js` takes them.
    #[serde(rename = "indexedDB")]
    databases: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl Storage {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a login may rest on it. Many sites keep only the state of a view in the other two places.
    pub fn may_hold_login(&self) -> bool {
        !self.local_storage.is_empty() || !self.tokens().is_empty()
    }

    /// The values that may be secret, each after a name of its own.
    pub fn tokens(&self) -> Vec<(String, &str)> {
        let local = self.local_storage.iter().map(|item| (item.name.clone(), item.value.as_str()));
        let session = self.session_storage.iter().map(|item| (format!("session/{}", item.name), item.value.as_str()));
        let stores =
            self.databases.iter().flat_map(|base| list(&base["stores"]).iter().map(move |store| (base, store)));
        let mut stores = Vec::from_iter(stores);
        stores.sort_by_key(|(_, store)| list(&store["records"]).len());
        let in_databases = stores.into_iter().flat_map(|(base, store)| {
            let [base, name] = [base, store].map(|named| named["name"].as_str().unwrap_or_default());
            words_in(&store["records"])
                .into_iter()
                .zip(0..)
                .map(move |(word, at)| (format!("{base}/{name}/{at}"), word))
        });
        let items = local.chain(session).filter(|(_, value)| is_token(value));
        items.chain(in_databases.take(MAX_DATABASE_TOKENS)).collect()
    }

    /// The part that each tab has for itself.
    pub(super) fn of_a_tab(&self) -> Self {
        Self { session_storage: self.session_storage.clone(), ..Self::default() }
    }

    /// An expression that writes it, in a page of its origin.
    pub(super) fn script(&self) -> String {
        format!("({})({})", include_str!("scripts/write_storage.js"), json!(self))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Those that look like tokens. Records also hold sentences, addresses and times, which pages show.
fn words_in(value: &Value) -> Vec<&str> {
    let is_secret = |word: &&str| is_token(word) && !word.contains("://") && word.parse::<jiff::Timestamp>().is_err();
    match value {
        Value::String(text) => text.split_whitespace().filter(is_secret).collect(),
        Value::Array(items) => items.iter().flat_map(words_in).collect(),
        Value::Object(fields) => fields.values().flat_map(words_in).collect(),
        _ => Vec::new(),
    }
}
