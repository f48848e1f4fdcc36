//! Scoring: first capture what the checks need from the page and the judge, then decide from that alone.

mod capture;
mod checks;
mod dialect;
mod gallery;
mod helpers;
mod judge;
mod page;
mod reading;
mod requirement;
mod reward;
mod ruling;
mod similarity;
mod sources;
mod text;
mod tokens;
mod url;
mod verdict;
mod wording;

pub use capture::Capture;
pub use checks::Checks;
pub(crate) use gallery::Original;
pub(crate) use judge::{ABOUT_A_PICTURE, PROMPTS};
pub(crate) use reward::rewarded;
pub use ruling::Ruling;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use sources::Sources;
pub use verdict::{Miss, Verdict};

/// How a capture is read.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Rules {
    /// As the benchmark's own harness, mistakes included, so that figures compare with the literature.
    Reference,
    /// With its known mistakes mended.
    #[default]
    Strict,
}

impl Rules {
    pub fn other(self) -> Self {
        if self == Self::Strict { Self::Reference } else { Self::Strict }
    }
}
