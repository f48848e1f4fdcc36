//! `coact compare`

use std::path::{Path, PathBuf};

use coact_base::error::Result;
use coact_env::score::Rules;

use super::{Exit, notice, output};
use crate::report::{Comparison, Entrant, Gate, Report, Thresholds};
use crate::store::{Folder, TierRule};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The baseline, as RUN or RUN:AGENT
    base: String,
    /// What is held against it; with no agent on either side, agents of the same name are paired
    new: String,
    /// The drop in percentage points that passes [default: 0]
    #[arg(long, value_name = "POINTS", value_parser = percent)]
    margin: Option<f64>,
    /// Also fail if the new side's success rate is below this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_success: Option<f64>,
    /// Also fail if the rate fell by more percentage points than this, significant or not
    #[arg(long, value_name = "POINTS", value_parser = percent)]
    max_drop: Option<f64>,
    /// Also fail if an episode's mean cost rose by more than this; needs prices in both runs
    #[arg(long, value_name = "PERCENT", value_parser = increase)]
    max_cost_increase: Option<f64>,
    /// Also fail if an episode's mean number of tokens rose by more than this
    #[arg(long, value_name = "PERCENT", value_parser = increase)]
    max_token_increase: Option<f64>,
    /// Compare only the tasks that both runs have alike, instead of refusing runs with other tasks or judges
    #[arg(long)]
    shared_tasks: bool,
    /// Which of an episode's two scores to compare [default: the new side's, or reference beside imported verdicts]
    #[arg(long, value_name = "RULES")]
    scoring: Option<Rules>,
    /// Print JSON instead of Markdown
    #[arg(long)]
    json: bool,
    /// Also write a report of both sides here, which opens each task where its episodes part
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn execute(arguments: &Arguments) -> Result<Exit> {
    let [base, new] = [&arguments.base, &arguments.new].map(|side| Folder::with_agent(side));
    let scoring = match arguments.scoring {
        Some(asked) => asked,
        None => base.0.manifest()?.scoring_against(new.0.manifest()?.scoring),
    };
    let (mut base, mut new) = (entrant(base, scoring)?, entrant(new, scoring)?);
    let Arguments { margin, min_success, max_drop, max_cost_increase, max_token_increase, .. } = *arguments;
    let thresholds = Thresholds { margin, min_success, max_drop, max_cost_increase, max_token_increase };
    let comparison = Comparison::new(&mut base, &mut new, thresholds, arguments.shared_tasks)?;
    if let Some(out) = &arguments.out {
        comparison.write_report(out)?;
        notice(format!("both sides are in {}", out.join("report.html").display()));
    }
    output(if arguments.json { format!("{:#}\n", comparison.json()) } else { comparison.markdown() })?;
    Ok(match comparison.gate() {
        Gate::Pass => Exit::Done,
        Gate::Open => Exit::EpisodesInError,
        Gate::Fail => Exit::GateFailed,
    })
}

/// For a run that has been held against `base`, which is `RUN:AGENT`.
pub(super) fn why_lost(base: &str, run: &Path) -> Result<String> {
    let (base, new) = (Folder::with_agent(base), Folder::at(run));
    let scoring = base.0.manifest()?.scoring_against(new.manifest()?.scoring);
    let (mut base, mut new) = (entrant(base, scoring)?, entrant((new, None), scoring)?);
    Ok(Comparison::new(&mut base, &mut new, Thresholds::default(), false)?.why())
}

fn entrant((run, agent): (Folder, Option<String>), scoring: Rules) -> Result<Entrant> {
    Ok(Entrant { report: Report::read(&run, Some(scoring), Some(TierRule::Fixed))?, agent })
}

pub(super) fn percent(text: &str) -> Result<f64, String> {
    percent_up_to(text, 100.0)
}

fn increase(text: &str) -> Result<f64, String> {
    percent_up_to(text, 10_000.0)
}

fn percent_up_to(text: &str, most: f64) -> Result<f64, String> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok().filter(|number| (0.0..=most).contains(number));
    match number {
        None => Err(format!("give a number from 0 to {most}")),
        // Read as 0.8%, a threshold meant as 80% would let everything through.
        Some(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err(format!("this is in percent: write 80 for 80%, or {text}% if you mean less than 1%"))
        }
        Some(number) => Ok(number),
    }
}
