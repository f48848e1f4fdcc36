//! A table of tasks with their scores or answers, as CSV or JSON.

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_task::{Row, Table};

use super::entry::{Entry, Known, Source};
use super::json_table;
use crate::store::{Effort, Imported};

/// Of a column's names, the first that the table has counts. Those with a dot are AgentLab's.
const TASK: &[&str] = &["task_id", "env.task_name", "task_name", "id", "task"];
const SCORE: &[&str] =
    &["score", "cum_reward", "reward", "success", "passed", "pass", "solved", "correct", "verdict", "result", "status"];
const ANSWER: &[&str] = &["answer", "final_answer", "prediction"];
const FINAL_URL: &[&str] = &["final_url"];
const HINT: &str = "give it a row for each task, with the columns `task_id` and `score` or `answer`; --score-column \
                    names another column of scores";

pub(super) fn read(path: &Path, score_column: Option<&str>, known: &Known<'_>) -> Result<Source> {
    let invalid = |cause: String| Error::new(format!("{}: {cause}", path.display()), HINT);
    let scores = score_column.as_ref().map_or(SCORE, std::slice::from_ref);
    let results: &[&[&str]] = if score_column.is_some() { &[scores] } else { &[scores, ANSWER, FINAL_URL] };
    let table = find(path, &files::read_lossy(path)?, results).map_err(invalid)?;
    let used = [("task", TASK), ("score", scores), ("answer", ANSWER), ("final address", FINAL_URL)];
    let mut read_as = Vec::new();
    for (role, column) in used.into_iter().filter_map(|(role, names)| Some((role, table.column(names)?))) {
        if table.is_doubled(column) {
            return Err(invalid(format!("it has two columns named `{}`", table.columns[column])));
        }
        read_as.push(format!("{role} from \"{}\"", table.columns[column]));
    }
    let entries = table.rows.iter().map(|row| {
        let entry = Cells { table: &table, row }.entry(scores, known);
        entry.map_err(|cause| invalid(format!("line {}: {cause}", row.line)))
    });
    let layout = format!("a table: {}", read_as.join(", "));
    Ok(Source { layout, entries: entries.collect::<Result<_>>()?, is_log: false })
}

/// `results` are the names of the columns of which it needs one.
fn find(path: &Path, text: &str, results: &[&[&str]]) -> Result<Table, String> {
    let has_tasks = |table: &Table| table.column(TASK).is_some();
    let is_whole = |table: &Table| has_tasks(table) && results.iter().any(|names| table.column(names).is_some());
    let is_csv =
        path.extension().is_some_and(|ending| ["csv", "tsv"].iter().any(|own| ending.eq_ignore_ascii_case(own)));
    let table = match text.trim_start().chars().next() {
        None => return Err("it is empty".to_owned()),
        Some('[' | '{') if !is_csv => Some(json_table::parse(text)?),
        _ if text.contains('\0') => return Err("it is not text; save a spreadsheet as CSV".to_owned()),
        _ => Table::find(text, is_whole)?.map_or_else(|| Table::find(text, has_tasks), |table| Ok(Some(table)))?,
    };
    match table {
        Some(table) if table.rows.is_empty() => Err("it holds no results".to_owned()),
        Some(table) if is_whole(&table) => Ok(table),
        Some(table) => {
            let lacking = if has_tasks(&table) { results[0][0] } else { TASK[0] };
            let columns: Vec<String> = table.columns.iter().take(20).map(|name| format!("{name:?}")).collect();
            Err(format!("it has no column `{lacking}`, only {}", columns.join(", ")))
        }
        None => Err("no row names its columns".to_owned()),
    }
}

struct Cells<'a> {
    table: &'a Table,
    row: &'a Row,
}

impl Cells<'_> {
    fn get(&self, names: &[&str]) -> Option<&str> {
        self.table.column(names).map(|column| self.row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn entry(&self, scores: &[&str], known: &Known<'_>) -> Result<Entry, String> {
        let text = |names| self.get(names).map(str::to_owned);
        let (task, place) = (text(TASK).unwrap_or_default(), format!("line {}", self.row.line));
        // Such as a row of totals. It is named later, whatever its cells hold.
        if known.task(&task).is_none() {
            return Ok(Entry { task, place, ..Entry::default() });
        }
        if self.row.cells.iter().skip(self.table.columns.len()).any(|cell| !cell.is_empty()) {
            return Err(
                "it has more cells than the header; put quotes around a cell that holds the separator".to_owned()
            );
        }
        // A blank answer beside a score may only have been left out.
        let is_answered = self.table.column(ANSWER).is_some() && self.table.column(scores).is_none();
        let answer = text(ANSWER).or(is_answered.then(String::new));
        if answer.as_ref().is_some_and(|answer| answer.contains(char::REPLACEMENT_CHARACTER)) {
            return Err("its answer is not UTF-8 text; save the file with the UTF-8 encoding".to_owned());
        }
        let (score, error) = match (self.get(scores).unwrap_or_default(), text(&["err_msg"])) {
            (word, message) if word.eq_ignore_ascii_case("error") => (None, message.or(Some("error".to_owned()))),
            (_, Some(message)) => (None, Some(message)),
            (cell, None) => (score(cell)?, None),
        };
        let mut unread_figures = Vec::new();
        let effort = self.effort(&mut unread_figures);
        Ok(Entry {
            task,
            place,
            agent: text(&["agent", "agent_name", "agent.agent_name"]),
            trial: text(&["trial", "seed", "env.task_seed"]).unwrap_or_default(),
            intent: text(&["intent"]),
            start_url: text(&["start_url"]),
            final_url: text(FINAL_URL),
            result: Imported { score, error, answer, effort, ..Imported::default() },
            unread_figures,
        })
    }

    /// A figure that can be read in two ways, as `1,200`, stays unknown, and is added to `unread`.
    fn effort(&self, unread: &mut Vec<String>) -> Effort {
        let mut figure = |names: &[&str], is_count: bool| {
            let cell = self.get(names)?;
            let is_plain = |figure: &f64| match is_count {
                // As in 1.000, which is a thousand to some.
                true => figure.fract() == 0.0 && !cell.ends_with(".000"),
                false => figure.is_finite(),
            };
            let figure = cell.parse::<f64>().ok().filter(|figure| *figure >= 0.0 && is_plain(figure));
            if figure.is_none() && cell.contains(char::is_numeric) {
                unread.push(format!("{:?} (line {})", cell.chars().take(20).collect::<String>(), self.row.line));
            }
            figure
        };
        let cost = figure(&["cost", "stats.cum_cost"], false).filter(|dollars| *dollars > 0.0);
        let seconds = figure(&["seconds"], false);
        let mut count = |names| figure(names, true).map(|figure| figure as u64);
        Effort {
            steps: count(&["steps", "n_steps", "num_actions"]),
            model_calls: count(&["model_calls"]),
            prompt_tokens: count(&["prompt_tokens", "input_tokens", "stats.cum_input_tokens"]),
            completion_tokens: count(&["completion_tokens", "output_tokens", "stats.cum_output_tokens"]),
            cached_tokens: count(&["cached_tokens"]),
            cost,
            seconds,
        }
    }
}

fn score(cell: &str) -> Result<Option<f64>, String> {
    let word = cell.to_lowercase();
    let number = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let score = match word.trim_end_matches('\u{fe0f}') {
        "" | "-" | "n/a" | "#n/a" | "na" | "nan" | "none" | "null" | "unscored" => return Ok(None),
        "true" | "t" | "yes" | "y" | "pass" | "passed" | "success" | "solved" | "correct" | "✓" | "✔" | "✅" => {
            Some(1.0)
        }
        "false" | "f" | "no" | "n" | "fail" | "failed" | "failure" | "unsolved" | "incorrect" | "✗" | "✘" | "❌" => {
            Some(0.0)
        }
        text => text.strip_suffix('%').map_or(number(text), |percent| number(percent).map(|percent| percent / 100.0)),
    };
    score.filter(|score| (0.0..=1.0).contains(score)).map(Some).ok_or_else(|| {
        format!(
            "{cell:?} is no score, which is a number from 0 to 1, a percentage with its %, true, false, pass or fail"
        )
    })
}
