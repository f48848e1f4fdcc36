//! How one experiment differs from another, field by field.

use std::collections::BTreeSet;
use std::fmt;

use coact_base::words::listed;
use serde_json::{Value, json};

use super::Experiment;

const MAX_QUOTED_BYTES: usize = 60;

pub(crate) struct Difference {
    /// The keys that lead to it, joined by full stops.
    pub(crate) path: String,
    pub(crate) was: Value,
    pub(crate) now: Value,
}

#[derive(Default)]
pub(crate) struct Differences(Vec<Difference>);

impl Differences {
    /// The paths that say which tasks are played.
    pub(crate) const TASKS: &[&str] = &["task_ids", "tasks_sha256"];
    /// That of the list of names. What differs in an agent that both have is below `agents`.
    pub(crate) const CAST: &str = "the list of agents";

    pub(crate) fn between(earlier: &Experiment, later: &Experiment) -> Self {
        let mut found = Self::default();
        found.add(Self::CAST.to_owned(), &json!(earlier.agent_names()), &json!(later.agent_names()));
        let [was, now] = [(earlier, later), (later, earlier)].map(|(own, other)| {
            let mut own = own.clone();
            own.agents.retain(|name, _| other.agents.contains_key(name));
            own.images.retain(|site, _| other.images.contains_key(site));
            json!(own)
        });
        found.add(String::new(), &was, &now);
        found
    }

    pub(crate) fn only(mut self, keep: impl Fn(&Difference) -> bool) -> Self {
        self.0.retain(keep);
        self
    }

    pub(crate) fn apart_from(self, paths: &[&str]) -> Self {
        self.only(|difference| !difference.is_under(paths))
    }

    /// Nothing if there are none.
    pub(crate) fn listed(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| listed(self.0.iter().map(ToString::to_string)))
    }

    fn add(&mut self, path: String, was: &Value, now: &Value) {
        match was.as_object().zip(now.as_object()) {
            _ if was == now => {}
            Some((before, after)) => {
                for key in BTreeSet::from_iter(before.keys().chain(after.keys())) {
                    let below = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                    self.add(below, &was[key], &now[key]);
                }
            }
            None => self.0.push(Difference { path, was: was.clone(), now: now.clone() }),
        }
    }
}

impl Difference {
    pub(crate) fn is_under(&self, paths: &[&str]) -> bool {
        let rests = || paths.iter().filter_map(|path| self.path.strip_prefix(path));
        rests().any(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, [was, now]) = (self.path.trim_end_matches("_sha256"), [&self.was, &self.now].map(Value::to_string));
        match was.len().max(now.len()) > MAX_QUOTED_BYTES {
            true => f.write_str(name),
            false => write!(f, "{name} (was {was}, now {now})"),
        }
    }
}
