//! The command line. Results go to standard output, progress and notices to standard error.

mod check;
mod compare;
mod doctor;
mod dry_run;
mod env;
mod flags;
mod import;
mod init;
mod learn;
mod observe;
mod record;
#[cfg(test)]
mod reference;
mod report;
mod run;
mod score;
mod serve;
mod status_bar;
mod tasks;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use coact_base::error::{Error, Result};
use coact_base::process::keeper;
use coact_browser::Browser;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::runner::RunPlan;

/// Runs web agents side by side in a real browser, and reports success by site and difficulty tier.
#[derive(Parser)]
#[command(name = "coact", version, after_help = EXAMPLES)]
struct CommandLine {
    /// Log each episode's sites, turns and ending to standard error
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run agents side by side; the same --out again resumes
    #[command(after_help = EXAMPLES)]
    Run(run::Arguments),
    /// Try out tasks with no model; exit 1 if a reference solution fails, or doing nothing passes
    #[command(after_help = "Example:\n  coact check coact.toml")]
    Check(check::Arguments),
    /// Make a task by doing it in a window, or take solutions from a run; then check them
    #[command(after_help = "Examples:\n  coact record 'Add a page about roses.'\n  coact record --from runs/base")]
    Record(record::Arguments),
    /// List the selected tasks
    #[command(after_help = "Example:\n  coact tasks --tasks webarena --sample 100 --seed 1 --json")]
    Tasks(tasks::Arguments),
    /// Print what an agent would see of a page
    #[command(after_help = "Example:\n  coact observe http://shopping.test --observation compact")]
    Observe(observe::Arguments),
    /// Score answers offline, from JSON Lines of {task_id, answer, final_url} or from a run's captures
    #[command(after_help = "Example:\n  coact score runs/new --scoring reference")]
    Score(score::Arguments),
    /// Rebuild a run's reports from its records, or merge its shards
    #[command(after_help = "Example:\n  coact report runs/shard-* --out runs/merged")]
    Report(report::Arguments),
    /// Compare two runs or agents on the same tasks; exit 1 on a regression
    #[command(after_help = "Example:\n  coact compare runs/new:react runs/new:coact --max-drop 5")]
    Compare(compare::Arguments),
    /// Turn another harness's results into a run folder, to report and compare them
    #[command(after_help = "Example:\n  coact import results.csv --tasks webarena --agent theirs --out runs/theirs")]
    Import(import::Arguments),
    /// Distil lessons from runs into a memory file for later ones
    #[command(after_help = "Example:\n  coact learn runs/training --out lessons.json")]
    Learn(learn::Arguments),
    /// Check the browser, the model, and each site with its reset and login
    #[command(after_help = "Example:\n  coact doctor coact.toml")]
    Doctor(doctor::Arguments),
    /// Serve episodes for a trainer to reset and step, in OpenEnv's protocol
    #[command(after_help = "Example:\n  coact env --tasks miniwob --port 8000")]
    Env(env::Arguments),
    /// Serve the practice sites for a person to browse
    Serve(serve::Arguments),
    /// Write a config, a first task and a workflow for your site
    Init(init::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(coact completions bash)")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "Examples:
  coact check --sample 5                                      check the set-up, with no model
  coact run --sample 20 --base-url http://localhost:8000/v1   three agents on the practice suite
  coact run --tasks miniwob --task-ids click-button           a task of a public benchmark
  coact run configs/paper.toml --out runs/paper               the paper's experiment on WebArena";

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    GateFailed = 1,
    BadInput = 2,
    EpisodesInError = 3,
    Interrupted = 130,
}

/// Runs the `coact` command with this process's arguments, and returns its exit code.
pub fn run_command_line() -> ExitCode {
    keeper::take_over_if_asked();
    coact_container::reap_if_asked();
    let in_any_case = |flag: clap::Arg| if flag.get_action().takes_values() { flag.ignore_case(true) } else { flag };
    let given = CommandLine::command().mut_subcommands(|command| command.mut_args(in_any_case)).get_matches();
    let CommandLine { verbose, command } = CommandLine::from_arg_matches(&given).unwrap_or_else(|e| e.exit());
    if verbose {
        // Other crates' logs could hold a key.
        let ours = Targets::new().with_target("coact", tracing::Level::DEBUG);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).with_level(false);
        _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
    }
    let runtime =
        tokio::runtime::Runtime::new().map_err(|e| Error::new(e, "raise the limits on threads and open files"));
    let exit = runtime.and_then(|runtime| runtime.block_on(command.execute())).unwrap_or_else(|error| {
        _ = writeln!(std::io::stderr(), "error: {error}");
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

impl Command {
    async fn execute(self) -> Result<Exit> {
        let outcome = match self {
            Self::Run(arguments) => run::execute(arguments).await,
            Self::Check(arguments) => check::execute(arguments).await,
            Self::Record(arguments) => record::execute(arguments).await,
            Self::Tasks(arguments) => tasks::execute(arguments).await,
            Self::Observe(arguments) => observe::execute(arguments).await,
            Self::Score(arguments) => score::execute(arguments).await,
            Self::Report(arguments) => report::execute(&arguments),
            Self::Compare(arguments) => compare::execute(&arguments),
            Self::Import(arguments) => import::execute(arguments).await,
            Self::Learn(arguments) => learn::execute(arguments),
            Self::Doctor(arguments) => doctor::execute(arguments).await,
            Self::Env(arguments) => env::execute(arguments).await,
            Self::Serve(arguments) => serve::execute(arguments).await,
            Self::Init(arguments) => init::execute(arguments).await,
            Self::Completions { shell } => {
                // The generator panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut CommandLine::command(), "coact", &mut script);
                output(String::from_utf8_lossy(&script)).map(|()| Exit::Done)
            }
        };
        Browser::close_all().await;
        coact_container::remove_all().await;
        outcome
    }
}

fn warn_of(plan: &RunPlan) {
    plan.manifest().all_warnings().iter().for_each(|warning| notice(format!("warning: {warning}")));
}

/// Unlike `print!`, does not panic when the reader has gone, as `head` does.
fn output(text: impl Display) -> Result<()> {
    match write!(std::io::stdout(), "{text}") {
        Err(e) if e.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::unwritable("standard output".as_ref(), e)),
        _ => Ok(()),
    }
}

/// Text from a task or a page must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn notice(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{text}");
}

/// Listens from now on, and resolves at Ctrl-C or a request to end.
fn interruption() -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).map_err(|e| Error::new(format!("cannot listen for signals: {e}"), "try again"));
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}
