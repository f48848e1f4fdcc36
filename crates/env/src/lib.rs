//! The environment that agents act in: benchmarks, their sites, the step budget, the stop rules and scoring.
//!
//! It knows no agent, and no model but the judge. Whatever drives an [`Episode`] is scored by the same
//! [`Episode::finish`], and is never shown the task's `eval`.

pub mod benchmark;
mod budget;
mod ending;
mod env;
mod episode;
mod lease;
mod picture;
pub mod score;
pub mod site;
mod sites;
mod webarena;

pub use budget::StepLimits;
use coact_model::Template;
pub use ending::{Ending, StopReason};
pub use env::{Env, Settings};
pub use episode::{Driver, Episode, Feedback, Finished, Verdicts, largest_window};
pub use lease::Booking;
pub use picture::PictureFile;
pub use sites::{Outlook, Sites};

/// The environment's own prompts. `judge_sees` if a task has the judge look at pictures.
pub fn prompts(judge_sees: bool) -> impl Iterator<Item = Template> {
    [benchmark::ANSWER_FORM].into_iter().chain(score::PROMPTS).chain(judge_sees.then_some(score::ABOUT_A_PICTURE))
}
