//! `coact score`

use std::collections::HashMap;
use std::path::PathBuf;

use coact_base::error::{Error, Result};
use coact_base::files::{self, plain};
use coact_base::secrets::mark_in;
use coact_env::benchmark::all_tasks;
use coact_env::score::{Capture, Checks, Rules, Verdict};
use coact_task::{Id, Selection, Task, tidy};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Exit, notice, output};
use crate::import::assumed_addresses;
use crate::store::{Folder, Manifest};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// JSON objects, in an array or one a line, with task_id, answer and final_url; or a run folder, whose captures are scored again
    #[arg(value_name = "ANSWERS.jsonl|RUN")]
    answers: PathBuf,
    /// A benchmark's name, a task file or a folder of them [default: practice, or the run's own]
    #[arg(long, value_name = "SOURCE")]
    tasks: Option<PathBuf>,
    /// Which rules decide [default: strict, or the run's own]
    #[arg(long, value_name = "RULES")]
    scoring: Option<Rules>,
}

#[derive(Deserialize)]
struct Row {
    task_id: Id,
    #[serde(default)]
    answer: Value,
    final_url: Option<String>,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let is_run = arguments.answers.is_dir();
    let usual = if is_run { arguments.answers.join("tasks.json") } else { Selection::default().source };
    let manifest = is_run.then(|| Folder::at(&arguments.answers).manifest()).transpose()?;
    let tasks =
        all_tasks(&Selection { source: arguments.tasks.clone().unwrap_or(usual), ..Selection::default() }, &notice)
            .await?;
    let tasks: HashMap<Id, &Task> = tasks.iter().map(|task| (task.task_id.clone(), task)).collect();
    let scored = match &manifest {
        Some(manifest) => score_run(&arguments, manifest, &tasks)?,
        None => score_answers(&arguments, &tasks)?,
    };
    output(scored).map(|()| Exit::Done)
}

fn score_run(arguments: &Arguments, manifest: &Manifest, tasks: &HashMap<Id, &Task>) -> Result<String> {
    let (folder, rules) = (Folder::at(&arguments.answers), arguments.scoring.unwrap_or(manifest.scoring));
    let played: HashMap<Id, Task> = folder.tasks()?.into_iter().map(|task| (task.task_id.clone(), task)).collect();
    let mut scored = String::new();
    for (_, id) in manifest.episodes() {
        let unknown =
            || Error::new(format!("there is no task {}, which the run has", id.task_id), "name its tasks with --tasks");
        let (task, played) = tasks.get(&id.task_id).zip(played.get(&id.task_id)).ok_or_else(unknown)?;
        let (checks, record) = (Checks::of(task)?, folder.record(&id));
        let (recorded, reason) = record.under(rules);
        let unscored = |reason: &str| Verdict::new(None, reason);
        let verdict = match folder.trace(&id).map(|trace| trace.capture) {
            _ if record.is_error() => unscored(reason),
            Err(damage) => {
                notice(format!("warning: {damage}"));
                unscored("its trace.json cannot be read")
            }
            Ok(None) => unscored(reason),
            Ok(Some(mut capture)) => {
                checks.adopt(&mut capture, &Checks::of(played)?);
                match checks.verdict(&capture, rules) {
                    Verdict { passed: Some(false), .. } if mark_in(&capture).is_some() => {
                        unscored("it may need a secret that is masked in its trace")
                    }
                    verdict => verdict,
                }
            }
        };
        let (score, reason) = (verdict.passed.map(u8::from), verdict.reason);
        let row = json!({ "task_id": id.task_id, "agent": id.agent, "trial": id.trial, "score": score, "reason": reason, "recorded": recorded });
        scored += &format!("{row}\n");
    }
    Ok(scored)
}

fn score_answers(arguments: &Arguments, tasks: &HashMap<Id, &Task>) -> Result<String> {
    let hint = r#"write each line as {"task_id": 7, "answer": "...", "final_url": "..."}, for the tasks of --tasks"#;
    let (file, entries) = (arguments.answers.display(), files::read_entries(&arguments.answers)?);
    if entries.is_empty() {
        return Err(Error::new(format!("{file} holds no answers"), hint));
    }
    let mut scored = String::new();
    for (entry, number) in entries.into_iter().zip(1..) {
        let invalid = |cause: String| Error::new(format!("{file}, entry {number}: {cause}"), hint);
        let tidied = tidy(&entry).map_err(invalid)?;
        let mut fields: Map<String, Value> =
            serde_json::from_str(entry.get()).map_err(|_| invalid("not a JSON object".to_owned()))?;
        let row: Row = serde_path_to_error::deserialize(&tidied).map_err(|e| invalid(e.to_string()))?;
        let has_answer = tidied.get("answer").is_some();
        if !has_answer && tidied.get("final_url").is_none() {
            return Err(invalid("it has neither `answer` nor `final_url`".to_owned()));
        }
        // A number would be printed in another spelling than the one that is scored.
        if let Some(answer) = fields.get_mut("answer").filter(|own| own.is_number() && plain(own) != row.answer) {
            answer.clone_from(&row.answer);
        }
        let task = tasks.get(&row.task_id).ok_or_else(|| invalid(format!("there is no task {}", row.task_id)))?;
        let checks = Checks::of(task)?;
        let verdict = match has_answer || !checks.read_answer() {
            true => checks.verdict(&capture(row, task), arguments.scoring.unwrap_or_default()),
            false => Verdict::new(None, "needs the answer"),
        };
        fields.insert("score".to_owned(), json!(verdict.passed.map(u8::from)));
        fields.extend(verdict.credit.map(|credit| ("credit".to_owned(), json!(credit))));
        fields.insert("reason".to_owned(), json!(verdict.reason));
        scored += &format!("{}\n", Value::Object(fields));
    }
    Ok(scored)
}

fn capture(row: Row, task: &Task) -> Capture {
    let addresses = assumed_addresses(task);
    Capture { answer: plain(&row.answer), final_url: row.final_url, addresses, ..Capture::default() }
}
