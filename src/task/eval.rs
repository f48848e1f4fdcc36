//! The `eval` field of a task, as WebArena writes it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(expecting = "an object with `eval_types`")]
pub(crate) struct Eval {
    pub(crate) eval_types: Vec<EvalKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reference_answers: Option<Answers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) string_note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reference_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program_html: Option<Vec<PageCheck>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EvalKind {
    StringMatch,
    UrlMatch,
    ProgramHtml,
    /// Left to WebArena-Verified's own evaluator.
    Verified,
}

// A misspelt key would be a check that silently never runs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Answers {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) exact_match: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) must_include: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fuzzy_match: Option<Fuzzy>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "a list of expected answers, or \"N/A\"")]
pub(crate) enum Fuzzy {
    One(String),
    Each(Vec<String>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PageCheck {
    pub(crate) url: String,
    #[serde(default)]
    pub(crate) locator: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) prep_actions: Vec<String>,
    pub(crate) required_contents: Contents,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Contents {
    ExactMatch(String),
    MustInclude(Vec<String>),
}
