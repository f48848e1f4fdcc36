//! `coact tasks`

use std::path::PathBuf;

use coact_base::error::Result;
use coact_base::files;
use coact_base::words::counted;
use coact_env::benchmark::selected_tasks;
use coact_env::score::Checks;
use coact_task::Task;
use serde_json::json;

use super::flags::TaskFlags;
use super::{Exit, notice, output, printable};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    flags: TaskFlags,
    /// Print one JSON object a line: task_id, site, tier, intent
    #[arg(long)]
    json: bool,
    /// Write the tasks whole to this new file, in WebArena's format, instead of listing them
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    export: Option<PathBuf>,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let selection = arguments.flags.config()?.tasks;
    let mut tasks = selected_tasks(&selection, &notice).await?;
    if let Some(shard) = selection.shard {
        [tasks, _] = shard.split(tasks)?;
    }
    tasks.iter().try_for_each(|task| Checks::of(task).map(drop))?;
    match arguments.export {
        Some(path) => {
            // A task a line keeps a diff short.
            let text = format!("[\n{}\n]\n", lines(&tasks, |task| json!(task).to_string()).join(",\n"));
            // An export is there to be edited, and then looks no different from another export.
            files::check_replaceable(&path, "--export", |old| old == text.as_bytes())?;
            files::write(&path, text)?;
        }
        None => output(if arguments.json { lines(&tasks, as_json) } else { in_columns(&tasks) }.join("\n") + "\n")?,
    }
    notice(counted(tasks.len(), "task"));
    Ok(Exit::Done)
}

fn lines(tasks: &[Task], line: fn(&Task) -> String) -> Vec<String> {
    tasks.iter().map(line).collect()
}

fn as_json(task: &Task) -> String {
    json!({ "task_id": task.task_id, "site": task.category(), "tier": task.tier(), "intent": task.intent }).to_string()
}

fn in_columns(tasks: &[Task]) -> Vec<String> {
    let cells = |task: &Task| [task.task_id.to_string(), task.category().to_owned(), task.tier().to_string()];
    let widths = |least: [usize; 3], task| std::array::from_fn(|column| least[column].max(cells(task)[column].len()));
    let [id_width, site_width, tier_width] = tasks.iter().fold([5, 14, 6], widths);
    let line = |task: &Task| {
        let ([id, site, tier], intent) = (cells(task), printable(&task.intent));
        format!("{id:id_width$} {site:site_width$} {tier:tier_width$} {intent}")
    };
    tasks.iter().map(line).collect()
}
