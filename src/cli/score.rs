//! `coact score`

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Exit, output};
use crate::browser::Aliases;
use crate::error::{Error, Result};
use crate::files::{self, plain, variable};
use crate::run::all_tasks;
use crate::score::{Capture, Checks, Rules, Verdict};
use crate::site::usual_address;
use crate::task::{Selection, Task};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// One JSON object a line, with task_id, answer and final_url
    #[arg(value_name = "ANSWERS.jsonl")]
    answers: PathBuf,
    /// `practice`, `webarena`, a task file or a folder of them
    #[arg(long, value_name = "SOURCE", default_value = "practice")]
    tasks: PathBuf,
    /// Which rules decide
    #[arg(long, value_name = "RULES", default_value = "reference")]
    scoring: Rules,
}

#[derive(Deserialize)]
struct Row {
    task_id: u64,
    #[serde(default)]
    answer: Value,
    final_url: Option<String>,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let tasks = all_tasks(&Selection { source: arguments.tasks, ..Selection::default() }).await?;
    let tasks: HashMap<u64, &Task> = tasks.iter().map(|task| (task.task_id, task)).collect();
    let mut scored = String::new();
    for (line, number) in
        files::read_text(&arguments.answers)?.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty())
    {
        let invalid = |cause: String| {
            let hint =
                r#"write each line as {"task_id": 7, "answer": "...", "final_url": "..."}, for the tasks of --tasks"#;
            Error::new(format!("{}, line {number}: {cause}", arguments.answers.display()), hint)
        };
        let mut fields: Map<String, Value> =
            serde_json::from_str(line).map_err(|e| invalid(format!("not a JSON object: {e}")))?;
        let row: Row = serde_path_to_error::deserialize(&fields).map_err(|e| invalid(e.to_string()))?;
        if !fields.contains_key("answer") && !fields.contains_key("final_url") {
            return Err(invalid("it has neither `answer` nor `final_url`".to_owned()));
        }
        let task = tasks.get(&row.task_id).ok_or_else(|| invalid(format!("there is no task {}", row.task_id)))?;
        let checks = Checks::of(task)?;
        let verdict = match fields.contains_key("answer") || !checks.read_answer() {
            true => checks.verdict(&capture(row, task), arguments.scoring),
            false => Verdict { passed: None, reason: "needs the answer".to_owned() },
        };
        fields.insert("score".to_owned(), json!(verdict.passed.map(u8::from)));
        fields.insert("reason".to_owned(), json!(verdict.reason));
        scored += &format!("{}\n", Value::Object(fields));
    }
    output(scored).map(|()| Exit::Done)
}

/// Sites are where WebArena's variables say, or else at their usual addresses.
fn capture(row: Row, task: &Task) -> Capture {
    let address = |site: String| {
        let real =
            variable(&site.to_uppercase()).or(usual_address(&site).map(str::to_owned)).filter(|_| !task.practice);
        let url = real.unwrap_or_else(|| Aliases::alias_of(&site, task.practice));
        (site, url.trim_end_matches('/').to_owned())
    };
    let addresses = task.sites_used().into_iter().map(address).collect();
    Capture { answer: plain(&row.answer), final_url: row.final_url, addresses, ..Capture::default() }
}
