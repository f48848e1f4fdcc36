//! `coact env`

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::ArgAction;
use coact_base::error::Result;
use coact_base::process::Group;
use coact_env::benchmark::selected_tasks;
use coact_env::site::ResetPolicy;
use tokio::sync::oneshot;

use super::flags::{RunFlags, above_zero};
use super::{Exit, interruption, notice, output, warn_of};
use crate::config::{Config, Mode};
use crate::report::Report;
use crate::runner::{Desk, Run, RunPlan};
use crate::serve::Server;
use crate::store::{Folder, TierRule};

#[derive(clap::Args)]
#[command(
    mut_arg("agents", |flag| {
        let flag = flag.long("agent").value_name("NAME").value_delimiter(None).action(ArgAction::Set);
        flag.default_value("policy").help("The client's name in the run folder")
    }),
    mut_arg("jobs", |flag| flag.default_value("16").help("The most episodes at once, each with a browser")),
    mut_arg("trials", |flag| flag.help("With --out, the episodes for each task [default: 1]")),
    mut_arg("reset", |flag| flag.help("With --out, when a site that tasks change is reset [default: episode]")),
    mut_arg("max_exchanges", |flag| flag.hide(true)),
    mut_arg("reply_format", |flag| flag.hide(true)),
    mut_arg("tiers", |flag| flag.hide(true)),
)]
pub(super) struct Arguments {
    /// The address to listen on; any but loopback needs a token in COACT_ENV_TOKEN
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// 0 takes any free port
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// End an episode that has had no step for this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = above_zero::<NonZeroU32>)]
    timeout: NonZeroU32,
    /// Hand out each episode once, and write them as a run folder; naming it again resumes the run
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep a screenshot of each page, for report.html
    #[arg(long, requires = "out")]
    screenshots: bool,
    /// End when standard input closes, as it does when the program that holds it dies
    #[arg(long)]
    until_stdin_closes: bool,
    #[command(flatten)]
    flags: RunFlags,
}

pub(super) async fn execute(arguments: Arguments) -> Result<Exit> {
    let Arguments { host, port, timeout, out, screenshots, until_stdin_closes, flags } = arguments;
    let server = Server::bind(SocketAddr::new(host, port)).await?;
    let interrupted = interruption()?;
    let mut ended = std::pin::pin!(async {
        tokio::select! {
            () = interrupted => Exit::Interrupted,
            () = stdin_closed(), if until_stdin_closes => Exit::Done,
        }
    });
    let mode = Mode::Serve { timeout_seconds: timeout, is_recorded: out.is_some() };
    let mut config = flags.config(&mode)?;
    config.run.screenshots = out.is_some() && (screenshots || config.run.screenshots);
    // It holds what a run needs while it plays, such as the judge's replies.
    let scratch = Group::scratch()?;
    let preparing = async {
        Run::prepare(
            plan(config, mode, out.as_deref()).await?,
            out.as_deref().unwrap_or(scratch.folder()),
            None,
            notice,
        )
        .await
    };
    let run = tokio::select! {
        prepared = preparing => prepared?,
        exit = &mut ended => return Ok(exit),
    };
    let desk = Arc::new(Desk::new(run, out.is_some(), Duration::from_secs(timeout.get().into()), notice)?);
    output(format!("http://{}\n", server.address))?;
    let exit = tokio::select! {
        () = server.serve(Arc::clone(&desk)) => Exit::Done,
        exit = ended => exit,
    };
    desk.close().await;
    let Some(out) = out else { return Ok(exit) };

    let report = Report::read(&desk.run.folder, None, None)?;
    report.write(&out)?;
    output(report.overview())?;
    if report.errors() == 0 {
        notice(format!("results are in {}", out.display()));
        return Ok(Exit::Done);
    }
    let (errors, out) = (report.errors(), out.display());
    notice(format!("episodes in error or not played: {errors}; to go on, serve again with --out {out}"));
    Ok(if matches!(exit, Exit::Interrupted) { exit } else { Exit::EpisodesInError })
}

async fn plan(mut config: Config, mode: Mode, out: Option<&Path>) -> Result<RunPlan> {
    // The other rule needs two of our own agents.
    config.run.tiers = TierRule::Fixed;
    if let Some(out) = out {
        Folder::at(out).refuse_import("resume", "choose another --out")?;
    } else {
        // A trainer plays a task many times, and must never be rewarded for what an earlier episode did.
        if config.run.reset == ResetPolicy::Agent {
            config.run.reset = ResetPolicy::Episode;
        }
        config.run.trials = NonZeroU32::MIN;
    }
    let tasks = selected_tasks(&config.tasks, &notice).await?;
    let plan = RunPlan::new(config, mode, tasks)?;
    warn_of(&plan);
    Ok(plan)
}

/// On a thread of its own, as the runtime would wait at its end for a read that it had begun.
async fn stdin_closed() {
    let (closed, heard) = oneshot::channel();
    std::thread::spawn(move || closed.send(std::io::copy(&mut std::io::stdin(), &mut std::io::sink())));
    _ = heard.await;
}
