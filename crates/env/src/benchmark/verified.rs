//! WebArena-Verified: the files that its evaluator reads, and the results that it leaves beside them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use async_trait::async_trait;
use coact_base::error::{Fault, Result};
use coact_base::files;
use coact_browser::Setting;
use coact_model::Template;
use coact_task::{EvalKind, Id, Task, placeholder};
use serde_json::{Map, Value, json};

use super::flaws::{Flaw, Kind};
use super::parts::{Benchmark, Conduct, Context, Evaluator, EvaluatorInput, Flow, Scorer};
use super::webarena::{OnItsSites, WEBARENA, other_sites};
use crate::ending::{Ending, StopReason};
use crate::score::Verdict;
use crate::site::ImageSet;

pub(crate) const ANSWER_FORM: Template =
    Template { name: "verified_answer", text: include_str!("verified_answer.txt") };
const CONFIG: &str = "config.json";
const RESULT: &str = "eval_result.json";
const MAX_REASON_CHARS: usize = 300;

pub(super) const VERIFIED: Benchmark = Benchmark {
    name: "webarena-verified",
    title: "WebArena-Verified's task file",
    claims: |task| task.eval.eval_types.contains(&EvalKind::Verified),
    catalogue: None,
    images: ImageSet::Verified,
    flaws: &[Flaw {
        tasks: &["528", "529", "530", "689", "690", "691", "692", "693"],
        kind: Kind::Broken { site: "shopping" },
        reason: "the evaluator expects the fields of an unsent form in a request to /dummy_bin, which coact does not add",
    }],
    conduct: &Verified,
    scorer: Scorer::Later(&Verified),
    ..WEBARENA
};

struct Verified;

#[async_trait]
impl Conduct for Verified {
    fn adjust(&self, _: &Task, setting: &mut Setting) {
        setting.is_recorded = true;
    }

    async fn begin(&self, context: &Context<'_>) -> Result<String, Fault> {
        Ok(format!("{} {}{}", context.task.intent, context.prompts.text(ANSWER_FORM).trim_end(), other_sites(context)))
    }

    async fn after_action(&self, context: &Context<'_>) -> Result<Flow, Fault> {
        OnItsSites.after_action(context).await
    }
}

#[async_trait]
impl Evaluator for Verified {
    fn title(&self) -> &'static str {
        "WebArena-Verified's evaluator"
    }

    fn folder(&self) -> &'static str {
        "verified"
    }

    /// Earlier addresses stay, as a resumed run keeps the episodes that were played on them.
    fn configure(&self, folder: &Path, sites: BTreeMap<String, Vec<&str>>) -> Result<()> {
        let path = folder.join(CONFIG);
        let earlier: Value = files::read_json(&path).unwrap_or_default();
        let environment = |(site, current): (String, Vec<&str>)| {
            let known = earlier["environments"][placeholder(&site)]["urls"].as_array().into_iter().flatten();
            (placeholder(&site), environment_at(current.into_iter().chain(known.filter_map(Value::as_str)).collect()))
        };
        let environments: Map<String, Value> = sites.into_iter().map(environment).collect();
        files::write_json(&path, &json!({ "environments": environments }))
    }

    /// Each shard may have played on sites at addresses of its own.
    fn join(&self, folder: &Path, shards: &[&Path]) -> Result<()> {
        let paths = shards.iter().map(|shard| shard.join(CONFIG)).filter(|path| path.exists());
        let configs: Vec<Value> = paths.map(|path| files::read_json(&path)).collect::<Result<_>>()?;
        if configs.is_empty() {
            return Ok(());
        }
        let mut sites: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
        for (site, known) in configs.iter().filter_map(|config| config["environments"].as_object()).flatten() {
            let urls = known["urls"].as_array().into_iter().flatten().filter_map(Value::as_str);
            sites.entry(site).or_default().extend(urls);
        }
        let environments: Value = sites.into_iter().map(|(site, urls)| (site, environment_at(urls))).collect();
        files::write_json(&folder.join(CONFIG), &json!({ "environments": environments }))
    }

    /// Nothing of the task goes into them, so they cannot help the agent.
    async fn inputs(&self, context: &Context<'_>, ending: &Ending) -> Vec<EvaluatorInput> {
        let session = context.session;
        let Some(har) = session.har(context.passwords).await else { return Vec::new() };
        let answer = session.aliases().reveal(&ending.answer);
        let response = context.secrets.hidden(&response(&answer, ending.reason, !session.submissions().is_empty()));
        // The evaluator would take backticks in a value for a code block that holds the response.
        let response = format!("{response:#}\n").replace('`', r"\u0060");
        vec![
            EvaluatorInput { file_name: "network.har", contents: har.to_string() },
            EvaluatorInput { file_name: "agent_response.json", contents: response },
        ]
    }

    fn verdict(&self, episode: &Path, task_id: &Id) -> Option<Result<Verdict, String>> {
        let path = episode.join(RESULT);
        path.exists().then(|| verdict(&path, task_id))
    }
}

fn environment_at(mut urls: Vec<&str>) -> Value {
    // The evaluator takes the first that occurs in an address, and port 80 occurs in port 8023.
    urls.sort_by_key(|url| (Reverse(url.len()), *url));
    urls.dedup();
    json!({ "urls": urls })
}

fn verdict(path: &Path, task_id: &Id) -> Result<Verdict, String> {
    let result: Value = files::read_json(path).map_err(|_| format!("{} cannot be read as JSON", path.display()))?;
    if result["task_id"] != json!(task_id) {
        return Err(format!("{} is not the result of task {task_id}", path.display()));
    }
    let checks = || result["evaluators_results"].as_array().into_iter().flatten();
    let assertions = checks().filter_map(|check| check["assertions"].as_array()).flatten();
    let errors = [&result].into_iter().chain(checks()).chain(assertions.clone()).map(|part| &part["error_msg"]);
    let messages = errors.chain(assertions.map(|assertion| &assertion["assertion_msgs"][0])).find_map(Value::as_str);
    let message: String = messages.unwrap_or("no reason given").chars().take(MAX_REASON_CHARS).collect();
    let name = format!("WebArena-Verified {}", result["webarena_verified_version"].as_str().unwrap_or_default());
    let decided =
        |passed, reason: &str| Ok(Verdict { passed: Some(passed), reason: format!("{}: {reason}", name.trim()) });
    match result["status"].as_str() {
        Some("success") => decided(true, "every check passed"),
        Some("failure" | "partial_match") => decided(false, &message),
        Some("error") => Err(message),
        _ => Err(format!("{} has the unknown status {}", path.display(), result["status"])),
    }
}

/// The agent's own response, or the nearest one to an answer in WebArena's style.
fn response(answer: &str, stop_reason: StopReason, has_submitted: bool) -> Value {
    if let Some(stated) = stated_response(answer) {
        return Value::Object(stated);
    }
    let silent_kind = if has_submitted { "MUTATE" } else { "NAVIGATE" };
    match answer.trim() {
        "" if stop_reason == StopReason::Answered => made(silent_kind, "SUCCESS", Value::Null, None),
        "" => made(silent_kind, "UNKNOWN_ERROR", Value::Null, Some(&format!("the episode ended with {stop_reason}"))),
        text if text.eq_ignore_ascii_case("N/A") => made("RETRIEVE", "NOT_FOUND_ERROR", Value::Null, Some(text)),
        text => match serde_json::from_str(text) {
            Ok(list @ Value::Array(_)) => made("RETRIEVE", "SUCCESS", list, None),
            Ok(object @ Value::Object(_)) => made("RETRIEVE", "SUCCESS", json!([object]), None),
            _ => made("RETRIEVE", "SUCCESS", json!([text]), None),
        },
    }
}

fn made(kind: &str, status: &str, data: Value, details: Option<&str>) -> Value {
    json!({ "task_type": kind, "status": status, "retrieved_data": data, "error_details": details })
}

/// The last object in the text that is a response and not just data.
fn stated_response(answer: &str) -> Option<Map<String, Value>> {
    let (mut rest, mut last) = (answer, None);
    while let Some(start) = rest.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Map<String, Value>>();
        let is_response =
            |object: &Map<_, _>| ["task_type", "retrieved_data"].iter().any(|key| object.contains_key(*key));
        let found = objects.next().and_then(Result::ok).filter(is_response);
        rest = &rest[start + if found.is_some() { objects.byte_offset() } else { 1 }..];
        last = found.or(last);
    }
    let mut response = last?;
    // Any other type makes the evaluator raise an error, where the agent has simply failed.
    response.retain(|key, value| value.is_string() || !["task_type", "status"].contains(&key.as_str()));
    Some(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gist(answer: &str, stop_reason: StopReason, has_submitted: bool) -> String {
        let response = response(answer, stop_reason, has_submitted);
        json!([response["task_type"], response["status"], response["retrieved_data"]]).to_string().replace('"', "")
    }

    #[test]
    fn an_answer_gives_its_own_response_or_the_nearest() {
        for (answer, expected) in [
            (
                r#"So {é} {"task_type": "RETRIEVE", "status": "SUCCESS", "retrieved_data": ["}"]}."#,
                "[RETRIEVE,SUCCESS,[}]]",
            ),
            (r#"{"task_type": "MUTATE"} or rather {"task_type": "NAVIGATE", "status": 1}"#, "[NAVIGATE,null,null]"),
            (r#"{"status": "pending"}"#, "[RETRIEVE,SUCCESS,[{status:pending}]]"),
            ("[1, 2]", "[RETRIEVE,SUCCESS,[1,2]]"),
            (" n/a ", "[RETRIEVE,NOT_FOUND_ERROR,null]"),
            ("Ann, Bo {", "[RETRIEVE,SUCCESS,[Ann, Bo {]]"),
            ("", "[NAVIGATE,SUCCESS,null]"),
        ] {
            assert_eq!(gist(answer, StopReason::Answered, false), expected, "{answer}");
        }
        assert_eq!(gist("", StopReason::Answered, true), "[MUTATE,SUCCESS,null]");
        assert_eq!(gist("", StopReason::MaxSteps, true), "[MUTATE,UNKNOWN_ERROR,null]");
        assert_eq!(gist("7", StopReason::ForcedStop, false), "[RETRIEVE,SUCCESS,[7]]");
    }
}
