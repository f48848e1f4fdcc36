//! Reads what was stored in format versions 1 and 2 as today's format. Nothing else knows those formats.

use std::sync::LazyLock;

use coact_browser::Action;
use coact_env::score::{Miss, Rules};
use coact_model::digest;
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use super::cause::Cause;
use super::record::{Outcome, Record, Status};
use super::trace::Trace;
use crate::experiment::Difference;

pub(super) const FORMAT_VERSION: u32 = 3;
/// They wrote it where no limit was set.
const USUAL_MAX_TOKENS: u32 = 1024;

/// `run.json`, with `prompts.json` as its `prompts`.
pub(super) fn manifest(run: &mut Value) {
    let Some(version) = run["format_version"].as_u64().filter(|version| *version < FORMAT_VERSION.into()) else {
        return;
    };
    let (old, config) = (run.clone(), run["config"].clone());
    let names = old["agents"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let agents: Map<String, Value> = names.map(|name| (name.to_owned(), variant(name, &old))).collect();
    let used = |role: &str| old[role].is_string().then(|| model(&config[role], &old[role]));
    let taken = if old["replays_actions"] == true { "actions_of" } else { "replies_of" };
    // They warned of a benchmark's flaws whichever of its tasks were played.
    let is_of_run =
        |warning: &&Value| !warning.as_str().is_some_and(|text| text.contains("count as the agent's failures"));
    let changes = [
        ("warnings", old["warnings"].as_array().into_iter().flatten().filter(is_of_run).cloned().collect()),
        ("format_version", json!(FORMAT_VERSION)),
        ("migrated_from", json!(version)),
        ("agents", json!(agents)),
        ("model", json!(used("model"))),
        ("judge", json!(used("judge"))),
        ("limits", config["limits"].clone()),
        ("browser", config["browser"].clone()),
        ("reset", config["run"]["reset"].clone()),
        ("replay", json!(old["replay_of"].as_str().map(|source| json!({ taken: source })))),
    ];
    changes.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| run[key] = value);
}

fn variant(name: &str, run: &Value) -> Value {
    let (old, texts) = (&run["variants"][name], &run["prompts"]);
    let is = |key: &str| old[key] == true;
    let own_cap = Some(&old["max_exchanges"]).filter(|cap| **cap != run["config"]["limits"]["max_exchanges"]);
    let spec = match old["kind"].as_str().unwrap_or_default() {
        "react" => json!({ "kind": "react", "history": is("history"), "as_published": is("as_published") }),
        kind @ ("coact" | "evidence") => json!({
            "kind": "coact", "forced_stop": !old["max_exchanges"].is_null(), "max_exchanges": own_cap,
            "as_published": is("as_published"), "evidence": kind == "evidence", "memory": is("memory"),
            "attempts": old["attempts"], "notes": is("notes"),
        }),
        "external" if old["command"].is_null() => json!({ "kind": "client" }),
        "external" => json!({ "kind": "program", "drives": old.get("drives").unwrap_or(&json!("protocol")) }),
        kind @ ("generalist" | "computer" | "oracle" | "noop") => json!({ "kind": kind }),
        _ => json!({ "kind": "absent" }),
    };
    let roles = || old["roles"].as_object().into_iter().flatten();
    let own = |part: &str| texts[format!("agents.{name}.{part}")].as_str();
    let parts = roles().map(|(role, _)| role.as_str()).chain(["verdict"]);
    let prompts: Value = parts.filter_map(|part| Some((part, as_jinja(own(part)?)))).collect();
    let own_models = roles().filter(|(_, part)| part["model"].is_object());
    let name_of = |part: &Value| part["model"].get("name").unwrap_or(&run["model"]).clone();
    let models: Value = own_models.map(|(role, part)| (role, model(&part["model"], &name_of(part)))).collect();
    json!({
        "spec": spec, "edition": 1, "prompts": prompts, "models": models,
        "search": old["search"], "lessons": old["lessons"],
    })
}

fn model(settings: &Value, name: &Value) -> Value {
    let mut spec = settings.as_object().cloned().unwrap_or_default();
    spec.retain(|key, value| key != "max_tokens" || *value != USUAL_MAX_TOKENS);
    spec.insert("name".to_owned(), name.clone());
    spec.into()
}

/// A slot other than these two was left empty, and all other braces were text.
fn as_jinja(text: &str) -> String {
    static BRACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{(\w+)\}\}|\{+[{%#]").expect("valid pattern"));
    let converted = |found: &Captures<'_>| match found.get(1).map(|slot| slot.as_str()) {
        Some("actions" | "sites") => found[0].to_owned(),
        Some(_) => String::new(),
        None => format!("{{{{ '{}' }}}}", &found[0]),
    };
    BRACES.replace_all(text, converted).into_owned()
}

/// False if it may only be that one side did not record the setting.
pub(super) fn is_certain(difference: &Difference) -> bool {
    let has = |keys: &[&str]| difference.path.split('.').any(|key| keys.contains(&key));
    let is_lacking = difference.was.is_null() || difference.now.is_null();
    let never = has(&["task_files", "sites", "command", "files", "endpoint", "timeout_seconds", "proxy", "keep_home"]);
    let not_always = has(&["prompts", "attempts"]) || ["judge", "suite"].contains(&&*difference.path);
    !(never || (not_always && is_lacking) || (has(&["models"]) && has(&["api", "optional"])))
}

/// The name of a request's reply, which left out the endpoint and whatever was not set.
pub(super) fn reply_digest(asked: &Value) -> String {
    let mut model = asked["model"].clone();
    model["max_tokens"] = model["max_tokens"].as_u64().unwrap_or(USUAL_MAX_TOKENS.into()).into();
    let decisive = ["name", "format", "temperature", "top_p", "reasoning_effort", "max_tokens", "extra"];
    let model: Value =
        decisive.into_iter().filter(|key| !model[key].is_null()).map(|key| (key, model[key].clone())).collect();
    let mut request = asked["request"].as_object().cloned().unwrap_or_default();
    request.retain(|_, value| *value != json!([]) && *value != false);
    digest(&json!([model, request]))
}

/// They gave MiniWoB's own verdict under both sets of rules, and had one cause for every failed check.
pub(super) fn record(mut record: Record) -> Record {
    if let Outcome::Scored { strict, .. } = &mut record.outcome
        && strict.passed == Some(true)
    {
        *strict = strict.clone().without_partial_reward(&record.id.task_id);
        if strict.passed == Some(false) {
            record.cause.get_or_insert(Cause::WrongAnswer);
        }
    }
    if record.spending.is_none() && record.cause == Some(Cause::WrongAnswer) {
        let reasons = [Rules::Strict, Rules::Reference].map(|rules| record.under(rules));
        let reason = reasons.iter().find(|(status, _)| *status != Status::Success).map_or("", |(_, reason)| reason);
        let begins = |starts: &[&str]| starts.iter().any(|start| reason.starts_with(start));
        let miss = match () {
            () if begins(&["the answer", "the judge"]) => Miss::Answer,
            () if begins(&["ended on", "the agent left", "the page's address changed"]) => Miss::Address,
            () => Miss::State,
        };
        record.cause = Some(Cause::of_miss(miss, record.stop_reason));
    }
    record
}

/// Adds what can be told from a turn's text.
pub(super) fn trace(trace: &mut Trace) {
    for turn in &mut trace.turns {
        turn.refused |= turn.problem.as_ref().is_some_and(|problem| problem.starts_with("It was not carried out"));
        if let Some((element, id)) = turn.element.as_ref().zip(turn.action.as_ref().and_then(Action::element_id)) {
            turn.occurrence.get_or_insert_with(|| place_among_its_like(&turn.observation, element, id));
        }
    }
}

/// From 1, in the full or the compact observation.
fn place_among_its_like(observation: &str, element: &str, id: u32) -> usize {
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[\d+\] ?").expect("valid pattern"));
    static END_OF_LABEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n| \| | = | \(").expect("valid pattern"));
    let Some((before, from_own)) = observation.split_once(&format!("[{id}] ")) else { return 1 };
    let label = |text| END_OF_LABEL.split(ID.split(text).next().unwrap_or_default()).next().map(str::trim);
    let is_alike = |other| {
        if from_own.starts_with(element) { str::starts_with(other, element) } else { label(other) == label(from_own) }
    };
    1 + ID.split(before).skip(1).filter(|other| is_alike(other)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_elements_occurrence_is_found_in_both_observations() {
        let full = "[1] link 'Edit'\n\t[2] link 'Edit all'\n\t[3] button 'Edit'\n\t[4] link 'Edit' focused: True\n";
        assert_eq!([1, 4].map(|id| place_among_its_like(full, "link 'Edit'", id)), [1, 2]);
        let compact = "Ann | [1] Edit | 3\n[2] Edit all [3] button Edit\nBo | [4] Edit (focused) [5] Edit";
        assert_eq!([1, 4, 5].map(|id| place_among_its_like(compact, "link 'Edit'", id)), [1, 2, 3]);
    }

    #[test]
    fn a_prompt_is_filled_as_it_was_whatever_braces_it_has() {
        let converted = as_jinja(r#"{{sites}}{{site}} {{"a": {"b": 1}}} {% x %} a{#b} {{{ c }}}"#);

        let filled = coact_model::fill(&converted, &[("sites", "S")]).unwrap();

        assert_eq!(filled, r#"S {{"a": {"b": 1}}} {% x %} a{#b} {{{ c }}}"#);
    }
}
