//! Tasks in WebArena's format: reading, selecting and sampling them.

mod doubts;
mod entry;
mod eval;
mod id;
mod id_list;
mod load;
mod relatives;
mod select;
mod shard;
mod solution;
mod solution_file;
mod table;
mod tiers;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::LazyLock;

use coact_base::error::{Error, Result};
use coact_base::process::{CommandLine, Program};
pub use entry::tidy;
pub use eval::{Answers, Eval, EvalKind, Fuzzy, PageCheck, PictureCheck, PictureQuestion, UrlRule};
pub use id::Id;
pub use id_list::IdList;
pub use load::{files_in, load, parse};
use regex::{Captures, Regex};
pub use relatives::Relative;
pub use select::{Selection, site_order};
use serde::{Deserialize, Deserializer, Serialize};
pub use shard::Shard;
pub use solution::{Step, Target};
pub use solution_file::with_solutions;
pub use table::{Row, Table};
pub use tiers::{TierTable, apply_tier_table};

/// The category of the tasks that span several sites.
pub const MULTI: &str = "multi";
/// Separates the pages of a `start_url`.
const AND: &str = " |AND| ";
/// Separates alternatives.
pub const OR: &str = " |OR| ";
/// The `storage_state` of a task that names none.
const EVERY_LOGIN: &str = "auto";
/// A file goes to the browser in one message.
const MAX_UPLOAD_MIB: u64 = 32;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("__([A-Z][A-Z0-9]*(?:[_-][A-Z0-9]+)*)__").expect("valid pattern"));

/// Each site's address by its name.
pub type Addresses = BTreeMap<String, String>;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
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
#[serde(expecting = "a task object")]
pub struct Task {
    pub task_id: Id,
    /// The relative of WebArena that it is from, and by whose rules it is scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub benchmark: Option<Relative>,
    /// That of the task of WebArena which it is an edition of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_task_id: Option<Id>,
    pub sites: Vec<String>,
    /// The site under which its benchmark counts it, if it has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub main_site: Option<String>,
    pub intent: String,
    /// Pictures that are part of the instruction, from its folder.
    #[serde(rename = "image", default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent_template: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent_template_id: Option<Id>,
    pub start_url: String,
    #[serde(default = "every_login")]
    pub storage_state: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub geolocation: Option<Geolocation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewport_size: Option<WindowSize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    /// Whether solving it changes the site. Unknown counts as yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writes: Option<bool>,
    /// Its sites are the bundled ones, whatever addresses are configured.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub practice: bool,
    /// Files that the agent may upload, from the task file's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub upload_files: Vec<PathBuf>,
    /// Prepares its sites before each episode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup_command: Option<CommandLine>,
    pub eval: Eval,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub solution: Vec<Step>,
    /// Steps that come close and must still fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub near_miss: Vec<Step>,
    /// That of its file, where its check runs.
    #[serde(skip)]
    pub folder: PathBuf,
    /// Where its benchmark's pages and verifiers are on this machine.
    #[serde(skip)]
    pub benchmark_folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
}

/// In pixels. A side that is not given is the usual one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowSize {
    pub width: Option<NonZeroU16>,
    pub height: Option<NonZeroU16>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

pub fn every_login() -> Option<String> {
    Some(EVERY_LOGIN.to_owned())
}

impl Task {
    /// Its column in a table.
    pub fn category(&self) -> &str {
        match self.sites.as_slice() {
            [site] => site,
            _ => self.main_site.as_deref().unwrap_or(MULTI),
        }
    }

    pub fn tier(&self) -> Tier {
        self.tier.unwrap_or(Tier::Unclassified)
    }

    /// The wording that it shares with its kind, or else its own.
    pub fn template(&self) -> &str {
        self.intent_template.as_deref().unwrap_or(&self.intent)
    }

    pub fn writes(&self) -> bool {
        self.writes.unwrap_or(true) || self.setup_command.is_some()
    }

    /// The program that scores it, if it names one.
    pub fn check_command(&self) -> Result<Option<Program>> {
        self.program("command", self.eval.command.as_ref())
    }

    pub fn setup_program(&self) -> Result<Option<Program>> {
        self.program("setup_command", self.setup_command.as_ref())
    }

    fn program(&self, key: &str, line: Option<&CommandLine>) -> Result<Option<Program>> {
        line.map(|line| line.in_folder(&self.folder)).transpose().map_err(|cause| {
            let hint = format!("correct its `{key}`, which runs in the task file's folder");
            Error::new(format!("task {}: {cause}", self.task_id), hint)
        })
    }

    /// Their paths, by the names under which the agent knows them.
    pub fn files_to_upload(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::new();
        for path in self.upload_files.iter().map(|file| self.folder.join(file)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let cause = match path.metadata() {
                Err(e) => format!("cannot be read: {e}"),
                Ok(file) if !file.is_file() => "is no file".to_owned(),
                Ok(file) if file.len() > MAX_UPLOAD_MIB << 20 => format!("is larger than {MAX_UPLOAD_MIB} MiB"),
                Ok(_) if files.insert(name, path.clone()).is_some() => "has the name of another of them".to_owned(),
                Ok(_) => continue,
            };
            let hint = "correct its `upload_files`, whose paths start at the task file's folder";
            return Err(Error::new(format!("task {} provides {}, which {cause}", self.task_id, path.display()), hint));
        }
        Ok(files)
    }

    pub fn picture_checks(&self) -> impl Iterator<Item = &PictureCheck> {
        self.eval.page_image_query.iter().flatten().filter(|_| self.eval.eval_types.contains(&EvalKind::PageImageQuery))
    }

    pub fn start_urls(&self) -> impl Iterator<Item = &str> {
        self.start_url.split(AND).map(str::trim)
    }

    /// Its `sites`, and any other whose placeholder is in one of its addresses.
    pub fn sites_used(&self) -> BTreeSet<String> {
        let checked = self.eval.program_html.iter().flatten().map(|check| &check.url);
        let pictured = self.picture_checks().flat_map(|check| check.likeness.iter().chain([&check.url]));
        let urls = checked.chain(pictured).chain(&self.eval.reference_url).chain([&self.start_url]);
        let named = urls.flat_map(|url| PLACEHOLDER.captures_iter(url)).map(|found| found[1].to_lowercase());
        named.chain(self.sites.iter().cloned()).collect()
    }

    /// The sites that its `storage_state` names, as in `./.auth/gitlab.reddit_state.json`.
    pub fn named_logins(&self) -> impl Iterator<Item = &str> {
        let file = self.storage_state.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
        let stem = file.and_then(|file| file.strip_suffix("_state.json")).unwrap_or_default();
        stem.split('.').filter(|name| self.sites.iter().any(|site| site == name))
    }

    /// Whether it starts logged in to `site`. A `storage_state` that names none of its sites means all of them.
    pub fn logs_in_to(&self, site: &str) -> bool {
        let is_given = self.storage_state.as_ref().is_some_and(|state| !state.is_empty());
        is_given && (self.named_logins().next().is_none() || self.named_logins().any(|name| name == site))
    }
}

/// A tier only sorts results, so runs with other tiers still have the same tasks.
pub fn hash(tasks: &[Task]) -> String {
    let untiered: Vec<Task> = tasks.iter().map(|task| Task { tier: None, ..task.clone() }).collect();
    coact_base::files::sha256(serde_json::json!(untiered).to_string())
}

/// How a site's address is written in a task file.
pub fn placeholder(site: &str) -> String {
    format!("__{}__", site.to_uppercase())
}

/// Puts each site's address in place of its placeholder.
pub fn expand(text: &str, addresses: &Addresses) -> String {
    let address = |found: &Captures<'_>| {
        let Some(url) = addresses.get(&found[1].to_lowercase()) else { return found[0].to_owned() };
        // Kiwix's address is its landing page, but VisualWebArena's addresses go on from its root.
        let book = url.split_once("/A/").and_then(|(book, _)| book.rsplit_once('/'));
        let root = book.filter(|(_, name)| text[found.get_match().end()..].starts_with(&format!("/{name}/")));
        root.map_or(url.as_str(), |(root, _)| root).to_owned()
    };
    PLACEHOLDER.replace_all(text, address).into_owned()
}
