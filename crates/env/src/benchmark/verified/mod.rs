//! WebArena-Verified: its tasks, the files that its evaluator reads, and the results that it leaves beside them.

mod program;
mod response;
mod unsent;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use coact_base::error::{Fault, Result};
use coact_base::files;
use coact_browser::Setting;
use coact_model::Template;
use coact_task::{EvalKind, Id, Task, placeholder};
use program::Installed;
use response::response;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::parts::{Benchmark, Catalogue, Conduct, Context, Evaluator, EvaluatorFile, Flow, Notice, Scorer};
use super::pinned::Pinned;
use super::webarena::{OnItsSites, WEBARENA, other_sites};
use crate::ending::Ending;
use crate::score::{Ruling, Verdict};
use crate::site::ImageSet;

pub(crate) const ANSWER_FORM: Template = Template { name: "verified_answer", text: include_str!("answer.txt") };
const CONFIG: &str = "config.json";
const RESULT: &str = "eval_result.json";
const MAX_REASON_CHARS: usize = 300;

const PUBLISHED: Pinned = Pinned {
    repository: "ServiceNow/webarena-verified",
    commit: "6473f72db5dcefc97b5725b59e734504edc28a21",
    files: &[(
        "assets/dataset/webarena-verified.json",
        "d65275660814663375028e9017e1f929e3c38321041b125795e2713b52243d30",
    )],
    mirror_variable: None,
};
const HARD_IDS: (&str, &str) = (
    "assets/dataset/subsets/webarena-verified-hard.json",
    "3b0a4df231bb5a0c642215e521c3fa97701a384f52a734dc2db8f617ad0591a7",
);

pub(super) const VERIFIED: Benchmark = Benchmark {
    name: "webarena-verified",
    title: "WebArena-Verified's task file",
    claims: |task| task.eval.eval_types.contains(&EvalKind::Verified),
    catalogue: Some(&Verified),
    images: ImageSet::Verified,
    conduct: &Verified,
    scorer: Scorer::Outside(&Verified),
    ..WEBARENA
};

/// These two are only names for its tasks.
pub(super) const ALL: Benchmark = Benchmark { name: "verified", claims: |_| false, scorer: Scorer::Checks, ..VERIFIED };
pub(super) const HARD: Benchmark = Benchmark { name: "verified-hard", catalogue: Some(&Hard), ..ALL };

struct Verified;
struct Hard;

#[async_trait]
impl Catalogue for Verified {
    async fn tasks(&self, checkout: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>> {
        PUBLISHED.tasks(checkout, notice).await
    }

    async fn provide(&self, tasks: &[&Task], _: Notice<'_>) -> Result<()> {
        Installed::find()?.check(tasks).await
    }
}

#[async_trait]
impl Catalogue for Hard {
    async fn tasks(&self, checkout: Option<&Path>, notice: Notice<'_>) -> Result<Vec<Task>> {
        #[derive(Deserialize)]
        struct Subset {
            task_ids: Vec<Id>,
        }
        let subset: Subset = files::read_json(&PUBLISHED.find(HARD_IDS, checkout, notice).await?)?;
        let mut tasks = PUBLISHED.tasks(checkout, notice).await?;
        tasks.retain(|task| subset.task_ids.contains(&task.task_id));
        Ok(tasks)
    }
}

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

    fn folders_with_answers(&self) -> Vec<PathBuf> {
        Installed::find().map(|program| program.assets()).unwrap_or_default()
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

    async fn rule(&self, context: &Context<'_>, ending: &Ending) -> Result<(Ruling, Vec<EvaluatorFile>), Fault> {
        let (mut kept, id) = (inputs(context, ending).await?, &context.task.task_id);
        let folder =
            tempfile::tempdir().map_err(|e| Fault::Check(format!("cannot make a folder for the evaluator: {e}")))?;
        let episode = folder.path().join(id.to_string());
        kept.iter().try_for_each(|input| files::write(&episode.join(input.name), &input.contents))?;
        self.configure(
            folder.path(),
            context.addresses.iter().map(|(site, url)| (site.clone(), vec![url.as_str()])).collect(),
        )?;
        let evaluated = async {
            Installed::find().map_err(|e| e.to_string())?.evaluate(folder.path(), id, context.check_timeout).await?;
            ruling(&episode.join(RESULT), id)
        };
        let ruling = evaluated.await.map_err(|cause| Fault::Check(format!("{}: {cause}", self.title())))?;
        kept.push(EvaluatorFile { name: RESULT, contents: files::read_text(&episode.join(RESULT))? });
        Ok((ruling, kept))
    }

    fn verdict(&self, episode: &Path, task_id: &Id) -> Option<Result<Verdict, String>> {
        let path = episode.join(RESULT);
        path.exists().then(|| ruling(&path, task_id).map(|ruling| Verdict::new(Some(ruling.passed), ruling.reason)))
    }
}

/// Nothing of the task goes into them, so they cannot help the agent.
async fn inputs(context: &Context<'_>, ending: &Ending) -> Result<Vec<EvaluatorFile>, Fault> {
    let session = context.session;
    let mut har =
        session.har(context.passwords).await.ok_or_else(|| Fault::browser("its requests were not recorded"))?;
    let unsent = unsent::entries(context).await?;
    har["log"]["entries"].as_array_mut().into_iter().for_each(|entries| entries.extend(unsent.clone()));
    let answer = session.aliases().reveal(&ending.answer);
    let response = context.secrets.hidden(&response(&answer, ending.reason, !session.submissions().is_empty()));
    // The evaluator would take backticks in a value for a code block that holds the response.
    let response = format!("{response:#}\n").replace('`', r"\u0060");
    Ok(vec![
        EvaluatorFile { name: "network.har", contents: har.to_string() },
        EvaluatorFile { name: "agent_response.json", contents: response },
    ])
}

fn environment_at(mut urls: Vec<&str>) -> Value {
    // The evaluator takes the first that occurs in an address, and port 80 occurs in port 8023.
    urls.sort_by_key(|url| (Reverse(url.len()), *url));
    urls.dedup();
    json!({ "urls": urls })
}

fn ruling(path: &Path, task_id: &Id) -> Result<Ruling, String> {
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
    let decided = |passed, reason: &str| Ok(Ruling { passed, reason: format!("{}: {reason}", name.trim()) });
    match result["status"].as_str() {
        Some("success") => decided(true, "every check passed"),
        Some("failure" | "partial_match") => decided(false, &message),
        Some("error") => Err(message),
        _ => Err(format!("{} has the unknown status {}", path.display(), result["status"])),
    }
}
