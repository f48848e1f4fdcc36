//! Reads the task files of WebArena's relatives, each of which has a few keys of its own.

use coact_base::files::{plain, sha256};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{AND, EvalKind, Id, OR, UrlRule};

/// A benchmark that has WebArena's kinds of check, and an evaluator of its own for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Relative {
    Lite,
    Chore,
    Visual,
}

/// Each with a key that only its file has.
const MARKS: [(&str, Relative); 3] =
    [("old_task_id", Relative::Lite), ("required_obs", Relative::Chore), ("visual_difficulty", Relative::Visual)];
/// No evaluator reads them.
const ANNOTATIONS: [&str; 11] = [
    "affects_environment",
    "comments",
    "description",
    "overall_difficulty",
    "reasoning_difficulty",
    "required_obs",
    "required_wait",
    "start_url_lite",
    "type_main",
    "type_sub",
    "visual_difficulty",
];

/// Puts a [tidy](super::tidy) entry of such a file into our own terms. Any other entry stays as it is.
pub(super) fn adapt(entry: &mut Value, written: &RawValue) -> Result<(), String> {
    if entry["eval"].is_array() && entry["start_urls"].is_array() {
        verified(entry);
    }
    let is_published = entry["eval"].is_object() && entry.get("benchmark").is_none();
    let Some((_, relative)) = MARKS.into_iter().find(|(key, _)| is_published && entry.get(key).is_some()) else {
        return Ok(());
    };
    entry["benchmark"] = json!(relative);
    match relative {
        Relative::Lite => lite(entry, &serde_json::from_str(written.get()).unwrap_or_default())?,
        Relative::Chore => chore(entry)?,
        Relative::Visual => visual(entry)?,
    }
    remove(entry, &ANNOTATIONS);
    Ok(())
}

/// WebArena-Verified lists its start pages, and has checks that only its own evaluator can run.
fn verified(entry: &mut Value) {
    let pages: Vec<&str> = entry["start_urls"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    entry["start_url"] = json!(pages.join(AND));
    entry["eval"] = json!({ "eval_types": [EvalKind::Verified] });
}

fn lite(entry: &mut Value, written: &Value) -> Result<(), String> {
    if written["eval"]["reference_answers"]["must_include"].is_string() {
        entry["eval"]["reference_fault"] = json!("its `must_include` is no list");
    }
    take_url_rule(&mut entry["eval"])
}

fn chore(entry: &mut Value) -> Result<(), String> {
    let eval = &mut entry["eval"];
    if eval["program_html"].as_array().into_iter().flatten().chain([&*eval]).any(|check| check.get("or").is_some()) {
        return Err("coact lacks checks with `or`, which no published task of WebChoreArena has".to_owned());
    }
    if eval["reference_answers"] == "" {
        eval["reference_answers"] = Value::Null;
    }
    remove(eval, &["price_calculation"]);
    entry["writes"] = entry["affects_environment"].take();
    // Its runner logs in to all of a task's sites, whatever this says.
    remove(entry, &["storage_state"]);
    if let Some(template) = entry["intent_template"].as_str() {
        entry["intent_template_id"] = json!(format!("t{:.8}", sha256(template)));
    }
    Ok(())
}

fn visual(entry: &mut Value) -> Result<(), String> {
    // Each site has a file, whose ids start at 0 and whose tasks all log in to that site.
    let login = entry["storage_state"].as_str().and_then(|path| path.rsplit('/').next()?.strip_suffix("_state.json"));
    let site = login.map_or_else(|| plain(&entry["sites"][0]), str::to_owned);
    for key in ["task_id", "intent_template_id"] {
        if let Ok(Id::Number(number)) = plain(&entry[key]).parse() {
            entry[key] = json!(format!("{site}.{number}"));
        }
    }
    entry["main_site"] = json!(site);
    entry["tier"] = entry["overall_difficulty"].take();
    // Most tasks that buy or post say that they need no reset, so only a yes counts.
    entry["writes"] = json!((entry["require_reset"] == true).then_some(true));
    remove(entry, &["reference_url"]);

    let eval = &mut entry["eval"];
    let mut is_misspelt = false;
    for check in eval.get_mut("page_image_query").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Value::String(originals)) = check.get_mut("eval_fuzzy_image_match") {
            let mended = originals.replace(&format!("{OR}media/"), &format!("{OR}__SHOPPING__/media/"));
            is_misspelt |= std::mem::replace(originals, mended) != *originals;
        }
    }
    if is_misspelt {
        eval["reference_fault"] = json!("the address of one of its pictures lacks the site");
    }
    take_url_rule(eval)
}

fn take_url_rule(eval: &mut Value) -> Result<(), String> {
    eval["url_rule"] = json!(match eval["url_note"].as_str() {
        None | Some("EXACT") => UrlRule::Exact,
        Some("GOLD in PRED") => UrlRule::Contained,
        Some(other) => return Err(format!("`eval.url_note` is `{other}`, not `EXACT` or `GOLD in PRED`")),
    });
    Ok(())
}

fn remove(object: &mut Value, keys: &[&str]) {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| !keys.contains(&key.as_str())));
}
