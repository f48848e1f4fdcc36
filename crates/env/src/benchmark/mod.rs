//! The benchmarks that `coact` knows, and which one a task belongs to.

mod chore;
mod flaws;
mod folder;
mod infinity;
mod lite;
mod miniwob;
mod parts;
mod pinned;
mod practice;
mod python;
mod source;
mod verified;
mod visual;
mod webarena;

use coact_task::Task;
pub use flaws::Flaw;
use parts::OWN;
pub use parts::{Benchmark, Context, Evaluator, EvaluatorFile, Flow, Notice, Scorer, Suite};
pub use source::{Source, all_tasks, needs_source, provide, selected_tasks};
pub(crate) use verified::ANSWER_FORM;
pub(crate) use webarena::WEBARENA;

/// A task belongs to the first that claims it, or else it is the user's own.
static KNOWN: [&Benchmark; 10] = [
    &practice::PRACTICE,
    &infinity::INFINITY,
    &miniwob::MINIWOB,
    &lite::LITE,
    &chore::CHORE,
    &visual::VISUAL,
    &verified::VERIFIED,
    &verified::ALL,
    &verified::HARD,
    &WEBARENA,
];

pub fn of(task: &Task) -> &'static Benchmark {
    KNOWN.into_iter().find(|benchmark| (benchmark.claims)(task)).unwrap_or(&OWN)
}

pub fn named(origin: &str) -> &'static Benchmark {
    KNOWN.into_iter().find(|benchmark| benchmark.name == origin).unwrap_or(&OWN)
}

/// That of the first task which has one.
pub fn suite_of(tasks: &[Task]) -> Option<Suite> {
    tasks.iter().find_map(|task| of(task).catalogue?.suite())
}

pub fn evaluators() -> impl Iterator<Item = &'static dyn Evaluator> {
    KNOWN.into_iter().filter_map(Benchmark::outside_evaluator)
}
