//! `coact import`

use std::path::PathBuf;

use coact_base::error::{Error, Result};
use coact_env::benchmark::{all_tasks, selected_tasks};

use super::flags::TaskFlags;
use super::{Exit, notice, output};
use crate::import::{Doubled, Import};
use crate::report::Report;
use crate::store::Folder;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A result folder of the harness of WebArena or a relative, a study of AgentLab or BrowserGym, or a CSV or JSON Lines file with
    /// task_id and score or answer
    #[arg(value_name = "RESULTS")]
    source: PathBuf,
    /// The agent's name in reports; in results of several agents, it picks one
    #[arg(long, value_name = "NAME")]
    agent: String,
    /// The run folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The table's column of scores [default: score, reward, success or the like]
    #[arg(long, value_name = "NAME")]
    score_column: Option<String>,
    /// What to do with a task that has several results [default: refuse if they differ; in a log, last]
    #[arg(long, value_name = "RULE")]
    doubled: Option<Doubled>,
    /// Leave out the tasks that the results lack, instead of counting them as errors
    #[arg(long)]
    skip_missing: bool,
    #[command(flatten)]
    flags: TaskFlags,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let config = arguments.flags.config()?;
    if config.tasks.shard.is_some() {
        return Err(Error::new("an import has no shards", "drop --shard"));
    }
    let tasks = selected_tasks(&config.tasks, &notice).await?;
    let all = all_tasks(&config.tasks, &|_| {}).await?;
    let import = Import {
        source: &arguments.source,
        agent: &arguments.agent,
        score_column: arguments.score_column.as_deref(),
        doubled: arguments.doubled,
        skips_missing: arguments.skip_missing,
        config: &config,
    };
    let folder = Folder::at(&arguments.out);
    import.write(&all, tasks, &folder)?;
    let report = Report::read(&folder, None, None)?;
    report.write(&folder.path)?;
    output(report.overview())?;
    notice(format!("results are in {}", folder.path.display()));
    Ok(Exit::Done)
}
