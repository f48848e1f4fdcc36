//! The `eval` field of a task, as WebArena writes it, with the checks that other benchmarks add.

use coact_base::process::CommandLine;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(expecting = "an object with `eval_types`")]
pub struct Eval {
    pub eval_types: Vec<EvalKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_answers: Option<Answers>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub string_note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_url: Option<String>,
    /// In place of WebArena's way to compare it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url_rule: Option<UrlRule>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program_html: Option<Vec<PageCheck>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_image_query: Option<Vec<PictureCheck>>,
    /// Why its benchmark's own evaluator raises an error on it, so that no published figure counts it as solved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_fault: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandLine>,
    /// A Python file in the folder of a WebArena-Infinity application.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verifier: Option<String>,
    /// The run's seed, where that and the trial decide what the task asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance_seed: Option<u64>,
    /// Of the benchmark's pages and verifier, as the run found them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files_sha256: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvalKind {
    StringMatch,
    UrlMatch,
    ProgramHtml,
    PageImageQuery,
    /// Left to WebArena-Verified's own evaluator.
    Verified,
    Command,
    Infinity,
    Miniwob,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UrlRule {
    Exact,
    Contained,
}

/// What is required of an answer, or of a page's text.
// A misspelt key would be a check that silently never runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact_match: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_include: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub must_exclude: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub one_of: Vec<String>,
    /// Bounds on a number, as `>= 12`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required_values: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fuzzy_match: Option<Fuzzy>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a list of expected answers, or \"N/A\"")]
pub enum Fuzzy {
    One(String),
    Each(Vec<String>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageCheck {
    pub url: String,
    #[serde(default)]
    pub locator: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prep_actions: Vec<String>,
    pub required_contents: Answers,
}

/// A check on the pictures of a page. Its keys are VisualWebArena's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PictureCheck {
    #[serde(rename = "eval_image_url")]
    pub url: String,
    /// Of the pictures, or of the elements that hold them.
    #[serde(rename = "eval_image_class")]
    pub selector: String,
    #[serde(rename = "eval_vqa", default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<PictureQuestion>,
    /// Addresses or paths of pictures, one of which it must resemble.
    #[serde(rename = "eval_fuzzy_image_match", default, skip_serializing_if = "Option::is_none")]
    pub likeness: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ssim_threshold: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PictureQuestion {
    pub question: String,
    pub answer: String,
}

impl PictureCheck {
    pub fn originals(&self) -> impl Iterator<Item = &str> {
        self.likeness.iter().flat_map(|all| all.split(super::OR)).map(str::trim)
    }
}
