//! Splits a selection of tasks between several runs.

use std::fmt;
use std::str::FromStr;

use coact_base::error::{Error, Result};
use coact_base::words::counted;
use serde::{Deserialize, Serialize};

use super::Task;

/// One of `count` parts, written as `2/4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// This shard's tasks and those of the others, each in id order.
    pub fn split(self, mut tasks: Vec<Task>) -> Result<[Vec<Task>; 2]> {
        if tasks.len() < self.count {
            let cause = format!("{} cannot fill {} shards", counted(tasks.len(), "task"), self.count);
            return Err(Error::new(cause, "use fewer shards, or select more tasks"));
        }
        // Dealt out like cards, so that each shard gets its share of every site, and of the tasks that need a reset.
        tasks.sort_by_cached_key(|task| (task.category().to_owned(), task.writes(), task.task_id.clone()));
        let mut parts = [Vec::new(), Vec::new()];
        for (place, task) in tasks.into_iter().enumerate() {
            parts[usize::from(place % self.count + 1 != self.index)].push(task);
        }
        parts.iter_mut().for_each(|part| part.sort_by_key(|task| task.task_id.clone()));
        Ok(parts)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| format!("`{text}` is no shard; write it as I/N with I from 1 to N, as 2/4"))
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
