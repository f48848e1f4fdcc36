//! Writes into a user's task file, and leaves the rest of its text as it is.

use std::path::{Path, PathBuf};

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_task::{Id, Step, files_in, tidy};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Each key with the text of its value.
type Fields = IndexMap<String, String>;

/// `source` is a file or a folder of them. Gives the file.
pub(crate) fn add_task(source: &Path, entry: &Value) -> Result<PathBuf> {
    let file = if source.is_dir() {
        source.join(format!("{}.json", files::plain(&entry["task_id"])))
    } else {
        source.to_owned()
    };
    let text = if file.exists() { files::read_text(&file)? } else { String::new() };
    let fields =
        Fields::from_iter(entry.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), written(value, 4))));
    let text = if text.trim().is_empty() { "[]" } else { text.trim_end() };
    let longer = match text.strip_suffix(']').map(str::trim_end) {
        Some(list) => format!("{list}{}\n  {}\n]\n", if list.ends_with('[') { "" } else { "," }, laid_out(&fields)),
        None => format!("{text}\n{entry}\n"),
    };
    files::write(&file, longer).map(|()| file)
}

/// In the entry of that task, or else in a new one, which has the `seed`. Gives the file.
pub(crate) fn set_solution(source: &Path, id: &Id, seed: Option<u64>, steps: &[Step]) -> Result<PathBuf> {
    let all =
        if source.is_dir() { files_in(source)? } else { Vec::from_iter(source.exists().then(|| source.to_owned())) };
    for file in all {
        let mut text = files::read_text(&file)?;
        let broken = |e| Error::new(format!("{} is not valid JSON: {e}", file.display()), "correct the file there");
        let is_its = |entry: &&RawValue| {
            tidy(entry).is_ok_and(|own| {
                Id::deserialize(&own["task_id"]).is_ok_and(|own| own == *id) && own["seed"].as_u64().or(seed) == seed
            })
        };
        let Some(entry) = files::split_entries(&text).map_err(broken)?.into_iter().find(is_its) else { continue };
        let old: IndexMap<String, &RawValue> = serde_json::from_str(entry.get()).map_err(broken)?;
        let others = old.into_iter().filter(|(key, _)| !key.trim().eq_ignore_ascii_case("solution"));
        let mut fields = Fields::from_iter(others.map(|(key, value)| (key, value.get().to_owned())));
        fields.insert("solution".to_owned(), written(&json!(steps), 4));
        let new = if text.trim_start().starts_with('[') || entry.get().contains('\n') {
            laid_out(&fields)
        } else {
            String::from_iter(laid_out(&fields).lines().map(str::trim))
        };
        let start = entry.get().as_ptr().addr() - text.as_ptr().addr();
        text.replace_range(start..start + entry.get().len(), &new);
        return files::write(&file, text).map(|()| file);
    }
    let seed = seed.map(|seed| ("seed", json!(seed)));
    add_task(
        source,
        &Value::from_iter([("task_id", json!(id))].into_iter().chain(seed).chain([("solution", json!(steps))])),
    )
}

fn laid_out(fields: &Fields) -> String {
    format!(
        "{{\n{}\n  }}",
        Vec::from_iter(fields.iter().map(|(key, value)| format!("    {}: {value}", json!(key)))).join(",\n")
    )
}

/// With a line for each step and each check.
fn written(value: &Value, indent: usize) -> String {
    let lines = |open, items: Vec<String>, close| {
        format!("{open}\n{0:indent$}  {1}\n{0:indent$}{close}", "", items.join(&format!(",\n{:indent$}  ", "")))
    };
    match value {
        Value::Array(items) if items.iter().any(Value::is_object) => {
            lines('[', items.iter().map(Value::to_string).collect(), ']')
        }
        Value::Object(keys) if keys.contains_key("eval_types") => lines(
            '{',
            keys.iter().map(|(key, own)| format!("{}: {}", json!(key), written(own, indent + 2))).collect(),
            '}',
        ),
        other => other.to_string(),
    }
}
