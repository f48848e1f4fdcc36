//! `coact run`

use std::path::PathBuf;
use std::sync::Arc;

use coact_base::error::Result;
use coact_base::words::counted;
use coact_env::benchmark::selected_tasks;

use super::compare::why_lost;
use super::flags::RunFlags;
use super::status_bar::StatusBar;
use super::{Exit, dry_run, interruption, notice, output, warn_of};
use crate::config::Mode;
use crate::experiment::Replay;
use crate::report::Report;
use crate::runner::{Referee, Reused, Run, RunPlan, Stop};
use crate::stats::gate::Decided;
use crate::store::Folder;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run folder; naming it again resumes the run [default: runs/<time>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play the browser and the scoring again on this run's recorded replies, with no model
    #[arg(long, value_name = "RUN")]
    replay: Option<PathBuf>,
    /// Take this run's recorded actions again, by their elements' roles and names, and score again
    #[arg(long, value_name = "RUN", conflicts_with = "replay")]
    replay_actions: Option<PathBuf>,
    /// Decide whether the agent is worse than this baseline, RUN or RUN:AGENT, whose replies it reuses
    #[arg(long, value_name = "BASE", conflicts_with_all = ["replay", "replay_actions"])]
    against: Option<String>,
    /// The drop in percentage points that passes
    #[arg(long, value_name = "POINTS", default_value = "0", requires = "against", value_parser = super::compare::percent)]
    margin: f64,
    /// Give each request this run's reply if it made the same request, and call the model otherwise
    #[arg(long, value_name = "RUN", conflicts_with_all = ["replay", "replay_actions"])]
    reuse: Option<String>,
    /// Call the model for every request, although there is a baseline
    #[arg(long, conflicts_with_all = ["replay", "replay_actions"])]
    fresh: bool,
    /// Keep a screenshot of each page, for report.html
    #[arg(long)]
    screenshots: bool,
    /// Print the episodes, the resets, what the sites' containers need, an estimate of the cost and the difference that can be detected, and play nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let replay = arguments.replay.map(Replay::RepliesOf).or(arguments.replay_actions.map(Replay::ActionsOf));
    let mode = replay.map_or(Ok(Mode::Play), Mode::replay)?;
    let mut config = arguments.flags.config(&mode)?;
    config.run.screenshots |= arguments.screenshots;
    let by_time = || jiff::Timestamp::now().strftime("runs/%Y-%m-%d-%H%M%S").to_string().into();
    let out = arguments.out.or(config.run.out.clone()).unwrap_or_else(by_time);
    Folder::at(&out).refuse_import("resume", "choose another --out")?;
    let tasks = selected_tasks(&config.tasks, &notice).await?;
    let mut plan = RunPlan::new(config, mode, tasks)?;
    let mut referee = arguments.against.map(|base| Referee::new(&mut plan, &base, arguments.margin)).transpose()?;
    let earlier = arguments.reuse.as_deref().or(referee.as_ref().map(Referee::base)).map(Reused::named).transpose()?;
    warn_of(&plan);
    if arguments.dry_run {
        let outlooks = plan.env.sites.outlooks(&plan.demands()).await?;
        referee.as_ref().map(|referee| referee.admit(&plan.manifest())).transpose()?;
        let estimates = plan.estimates(earlier.as_ref()).await;
        return output(dry_run::describe(&plan, &outlooks, &estimates, referee.is_some())).map(|()| Exit::Done);
    }
    plan.reused = earlier.filter(|_| !arguments.fresh);

    let mut interrupted = std::pin::pin!(interruption()?);
    let run = tokio::select! {
        prepared = Run::prepare(plan, &out, referee.as_ref(), notice) => Arc::new(prepared?),
        () = &mut interrupted => return Ok(Exit::Interrupted),
    };
    notice(format!(
        "{}, {} already done, in {}",
        counted(run.plan.episode_count(), "episode"),
        run.finished().count(),
        out.display()
    ));
    let mut status_bar = StatusBar::of(&run);
    let ended = tokio::select! {
        ended = run.play(referee.as_mut(), |event| status_bar.show(&event)) => ended,
        () = interrupted => Err(Stop::Interrupted),
    };
    drop(status_bar);

    let against = referee.as_ref().and_then(Referee::conclusion);
    against.iter().try_for_each(|against| run.folder.conclude(against.clone()))?;
    let reported = Report::read(&run.folder, None, None).and_then(|report| {
        output(report.overview())?;
        if let Some(against) = &against {
            output(why_lost(&against.base, &out)?)?;
        }
        report.write(&out).map(|()| report.errors())
    });
    let agreement = run.agreement_with_recording().filter(|_| ended.is_ok());
    agreement.iter().for_each(|agreement| notice(&agreement.summary));
    let resume = format!("to go on, run the same command with --out {}", out.display());
    let verdict = |exit| {
        let finding = against.iter().map(|against| against.describe(run.plan.tasks.len()));
        (exit, format!("{}\nresults are in {}", String::from_iter(finding), out.display()))
    };
    let decided = against.as_ref().map(|against| against.decided);
    let (exit, message) = match (ended, reported) {
        (_, Ok(_)) if decided == Some(Some(Decided::Worse)) => verdict(Exit::GateFailed),
        (_, Ok(_)) if decided == Some(Some(Decided::WithinMargin)) => verdict(Exit::Done),
        (_, Ok(0)) if decided == Some(None) => verdict(Exit::EpisodesInError),
        (Err(Stop::Interrupted), _) => (Exit::Interrupted, format!("interrupted; {resume}")),
        (Err(Stop::Fault(reason)), _) => {
            (Exit::EpisodesInError, format!("error: the run stopped early: {reason}\nhint: mend that; {resume}"))
        }
        (_, Err(error)) => (Exit::EpisodesInError, format!("error: {error}")),
        (_, Ok(0)) if agreement.is_some_and(|agreement| !agreement.has_same_scores) => {
            (Exit::GateFailed, format!("the scores differ from the recording's; results are in {}", out.display()))
        }
        (_, Ok(0)) => (Exit::Done, format!("results are in {}", out.display())),
        (_, Ok(errors)) => {
            (Exit::EpisodesInError, format!("episodes in error: {errors}, with reasons in episodes.csv; {resume}"))
        }
    };
    notice(message);
    Ok(exit)
}
