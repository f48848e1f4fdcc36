//! Tasks in WebArena's format: reading, selecting and sampling them.

mod eval;
mod solution;

use serde::{Deserialize, Serialize};

pub(crate) use eval::{Answers, Contents, Eval, EvalKind, PageCheck};
pub(crate) use solution::{Step, Target};

/// How hard a task is.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Tier {
    /// One step.
    Easy,
    /// A short chain of steps.
    Medium,
    /// Many pages, aggregation or several changes.
    Hard,
    /// No tier was given, or none could be worked out.
    Unclassified,
}

impl TryFrom<String> for Tier {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.trim().parse().map_err(|_| format!("unknown tier `{text}`, expected easy, medium or hard"))
    }
}

/// One goal for an agent, and how to tell whether it was met.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub(crate) task_id: u64,
    pub(crate) sites: Vec<String>,
    pub(crate) intent: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) intent_template: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) intent_template_id: Option<u64>,
    pub(crate) start_url: String,
    #[serde(default)]
    pub(crate) storage_state: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) geolocation: Option<Geolocation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tier: Option<Tier>,
    /// Whether solving it changes the site. Unknown counts as yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) writes: Option<bool>,
    /// Its sites are the bundled ones, whatever addresses are configured.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) practice: bool,
    pub(crate) eval: Eval,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) solution: Vec<Step>,
    /// Steps that come close and must still fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) near_miss: Vec<Step>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Geolocation {
    pub(crate) latitude: f64,
    pub(crate) longitude: f64,
}

/// How a site's address is written in a task file.
pub(crate) fn placeholder(site: &str) -> String {
    format!("__{}__", site.to_uppercase())
}
