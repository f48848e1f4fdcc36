//! A JSON file for each task: WebArena-Verified's `ID/eval_result.json`, or WebArena-Lite's `actions/ID.json`.

use std::path::{Path, PathBuf};

use coact_base::files::{self, plain};
use serde_json::Value;

use super::entry::{Entry, Source};
use crate::store::Imported;

const VERIFIED: &str = "eval_result.json";

pub(super) fn is_its(path: &Path) -> bool {
    let is_json = path.extension().is_some_and(|ending| ending == "json");
    path.ends_with(VERIFIED) || (is_json && path.parent().is_some_and(|folder| folder.ends_with("actions")))
}

pub(super) fn read(root: &Path, found: &[PathBuf]) -> Source {
    let own = || found.iter().filter(|path| is_its(path));
    let layout = match own().any(|path| path.ends_with(VERIFIED)) {
        true => "the results of WebArena-Verified's evaluator",
        false => "the results of WebArena-Lite's harness",
    };
    Source { layout: layout.to_owned(), entries: own().map(|path| entry(root, path)).collect(), is_log: false }
}

fn entry(root: &Path, path: &Path) -> Entry {
    let file: Value = files::read_json(path).unwrap_or_default();
    let named = if path.ends_with(VERIFIED) { path.parent() } else { Some(path) }.and_then(Path::file_stem);
    let task = file.get("task_id").map_or_else(|| named.unwrap_or_default().to_string_lossy().into_owned(), plain);
    let score = match file["score"].as_f64() {
        _ if file["status"] == "error" => Err(file["error_msg"].as_str().unwrap_or("its evaluator failed")),
        None => Err("its file is damaged, or has no score"),
        // Lite's harness writes that while an episode goes on.
        Some(..0.0) => Err("the episode did not end"),
        Some(score) => Ok(score.min(1.0)),
    };
    let result = Imported { score: score.ok(), error: score.err().map(str::to_owned), ..Imported::default() };
    Entry { task, place: path.strip_prefix(root).unwrap_or(path).display().to_string(), result, ..Entry::default() }
}
