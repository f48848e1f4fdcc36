//! `coact check`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use coact_base::error::Result;
use coact_base::process::Group;
use coact_env::StopReason;
use coact_env::benchmark::selected_tasks;
use coact_task::{Id, Task};

use super::flags::RunFlags;
use super::{Exit, interruption, notice, output, printable, warn_of};
use crate::agent::Event;
use crate::config::{Config, Mode};
use crate::report::Report;
use crate::runner::{Run, RunPlan, Stop};
use crate::store::{EpisodeId, Folder, Record, Status};

#[derive(clap::Args)]
#[command(
    mut_arg("agents", |flag| flag.hide(true)),
    mut_arg("trials", |flag| flag.hide(true)),
    mut_arg("max_exchanges", |flag| flag.hide(true)),
    mut_arg("reply_format", |flag| flag.hide(true)),
    mut_arg("tiers", |flag| flag.hide(true)),
)]
pub(super) struct Arguments {
    /// Keep the episodes in this new folder, with a report that shows each page
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: RunFlags,
}

/// What the controls show of a task, from the least to the most grave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Sound,
    Doubtful,
    InError,
    Faulty,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let config = arguments.flags.config(&Mode::Check)?;
    arguments.out.iter().try_for_each(|out| Folder::at(out).refuse_run("remove it, or choose another --out"))?;
    let tasks = selected_tasks(&config.tasks, &notice).await?;
    Ok(prove(config, tasks, arguments.out.as_deref()).await?.0)
}

/// Prints what it finds, and gives the tasks that have no fault. `kept` is a folder for its episodes.
pub(super) async fn prove(mut config: Config, tasks: Vec<Task>, kept: Option<&Path>) -> Result<(Exit, Vec<Id>)> {
    // `noop` goes second, so that it also passes where a reset leaves a change behind.
    config.run.agents = ["oracle", "noop"].map(String::from).into();
    config.run.trials = std::num::NonZeroU32::MIN;
    config.run.tiers = Default::default();
    config.run.screenshots = kept.is_some();
    let scratch = Group::scratch()?;
    let out = kept.unwrap_or(scratch.folder());
    let plan = RunPlan::new(config, Mode::Check, tasks)?;
    warn_of(&plan);

    let interrupted = interruption()?;
    let playing = async {
        let run = Arc::new(Run::prepare(plan, out, None, notice).await?);
        let stopped_by = run.play(None, drop).await;
        Result::<_>::Ok((run, stopped_by))
    };
    let (run, stopped_by) = tokio::select! {
        played = playing => played?,
        () = interrupted => return Ok((Exit::Interrupted, Vec::new())),
    };
    if let Err(Stop::Fault(reason)) = stopped_by {
        notice(format!("error: the check stopped early: {reason}"));
    }

    let mut grades = Vec::new();
    for task in &run.plan.tasks {
        let findings = examine(&run, task);
        let grade = findings.iter().map(|(grade, _)| *grade).max().unwrap_or(Grade::Sound);
        let label = ["ok", "warn", "ERROR", "FAIL"][grade as usize];
        let lines =
            findings.iter().flat_map(|(_, text)| text.lines()).map(|line| format!("      {}\n", printable(line)));
        output(format!("{label:<5} task {}: {}\n{}", task.task_id, printable(&task.intent), String::from_iter(lines)))?;
        grades.push(grade);
    }
    let solved = |agent| {
        let is_solved =
            |task: &&Task| record(&run, task, agent).under(run.plan.config.run.scoring).0 == Status::Success;
        run.plan.tasks.iter().filter(is_solved).count()
    };
    output(format!("\ntasks: {}; oracle solved {}, noop {}\n", grades.len(), solved("oracle"), solved("noop")))?;
    if kept.is_some() {
        Report::read(&run.folder, None, None)?.write(out)?;
        notice(format!("every page is in {}", out.join("report.html").display()));
    }
    let sound = run
        .plan
        .tasks
        .iter()
        .zip(&grades)
        .filter(|(task, grade)| **grade <= Grade::Doubtful && !task.solution.is_empty());
    let exit = match grades.iter().max() {
        Some(Grade::Faulty) => Exit::GateFailed,
        Some(Grade::InError) => Exit::EpisodesInError,
        _ => Exit::Done,
    };
    Ok((exit, sound.map(|(task, _)| task.task_id.clone()).collect()))
}

fn record(run: &Run, task: &Task, agent: &str) -> Record {
    run.folder.record(&EpisodeId { task_id: task.task_id.clone(), agent: agent.to_owned(), trial: 1 })
}

fn examine(run: &Run, task: &Task) -> Vec<(Grade, String)> {
    let [oracle, noop] = ["oracle", "noop"].map(|agent| record(run, task, agent));
    let rules = run.plan.config.run.scoring;
    let mut findings = Vec::new();
    match oracle.under(rules) {
        _ if task.solution.is_empty() => {
            findings.push((Grade::Doubtful, "it has no `solution`, so nothing shows that it can be solved".to_owned()));
        }
        (Status::Error, reason) => findings.push((Grade::InError, format!("oracle: {reason}"))),
        (Status::Unscored, reason) => findings.push((Grade::Doubtful, format!("it is not scored: it {reason}"))),
        (Status::Failure, reason) => findings.push((Grade::Faulty, why_oracle_failed(run, &oracle, reason))),
        (Status::Success, _) => {}
    }
    match noop.under(rules) {
        (Status::Error, reason) => findings.push((Grade::InError, format!("noop: {reason}"))),
        (Status::Success, _) => findings.push((
            Grade::Faulty,
            "noop passes without doing anything: the check holds on the untouched site, or a change was not reset"
                .to_owned(),
        )),
        _ => {}
    }
    if let Some(request) =
        oracle.submissions.first().filter(|_| !task.writes() && !run.plan.env.sites.shared_by(task).is_empty())
    {
        findings.push((Grade::Doubtful, format!("it has `\"writes\": false`, but its solution sends {request}")));
    }
    findings
}

fn why_oracle_failed(run: &Run, oracle: &Record, reason: &str) -> String {
    let last = run.folder.trace(&oracle.id).ok().and_then(|mut trace| trace.turns.pop()).unwrap_or_default();
    match (last.events.last(), oracle.stop_reason) {
        (Some(Event::Stuck { problem }), _) => format!("oracle is stuck on {} at {problem}", last.url),
        (_, StopReason::Answered | StopReason::PageEnded) => format!("oracle played its solution, but {reason}"),
        (_, limit) => format!("oracle was stopped ({limit}) on {}, and {reason}", last.url),
    }
}
