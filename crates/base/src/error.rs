//! The two ways things go wrong: a problem that the user must mend, and a fault inside one episode.

use std::fmt::Display;
use std::path::Path;

/// A problem with arguments, input or set-up. It names the cause and the next step.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}\nhint: {hint}")]
pub struct Error {
    cause: String,
    hint: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// For the crates of `coact`, and no part of its public interface.
#[doc(hidden)]
impl Error {
    pub fn new(cause: impl Display, hint: impl Display) -> Self {
        Self { cause: in_plain_words(cause.to_string()), hint: hint.to_string() }
    }

    /// Without the next step.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// Says which of several like things it concerns.
    pub fn about(self, subject: &str) -> Self {
        Self { cause: format!("{subject}: {}", self.cause), ..self }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot read {}: {cause}", path.display()), "check the path and its permissions")
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::new(
            format!("cannot write {}: {cause}", path.display()),
            "check the folder's permissions and free space, then run the same command again",
        )
    }
}

/// Serde says what it expected in Rust's words.
fn in_plain_words(cause: String) -> String {
    const WORDS: [(&[&str], &str); 6] = [
        (&["a nonzero usize", "a nonzero u32"], "a whole number above 0"),
        (&["usize", "u64", "u32", "u16"], "a whole number"),
        (&["f64"], "a number"),
        (&["a sequence"], "a list"),
        (&["a boolean"], "true or false"),
        (&["path string"], "a path"),
    ];
    let pairs = WORDS.iter().flat_map(|(names, plain)| names.iter().map(move |name| (name, plain)));
    pairs.fold(cause, |cause, (name, plain)| cause.replace(&format!("expected {name}"), &format!("expected {plain}")))
}

/// A failure of the browser, a site, the model service or the judge. Never the agent's own mistake.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}: {}", self.part(), self.cause())]
pub enum Fault {
    Browser(String),
    Site(String),
    Model(String),
    /// The key, the quota or the money is gone.
    ModelClosed(String),
    Search(String),
    Replay(String),
    Judge(String),
    /// A check gave no verdict, or a file that the task depends on is not there.
    Check(String),
    /// A client of `coact env` has gone. The network may be to blame.
    ClientLeft,
    Storage(Error),
    /// A problem with the set-up, met during an episode.
    Setup(#[from] Error),
}

impl Fault {
    /// What is at fault.
    pub fn part(&self) -> &'static str {
        match self {
            Self::Browser(_) => "browser",
            Self::Site(_) => "site",
            Self::Model(_) | Self::ModelClosed(_) | Self::ClientLeft => "model",
            Self::Search(_) => "search service",
            Self::Replay(_) => "replay",
            Self::Judge(_) => "judge",
            Self::Check(_) => "check",
            Self::Storage(_) => "run folder",
            Self::Setup(_) => "set-up",
        }
    }

    pub fn cause(&self) -> &dyn Display {
        use Fault::{Browser, Check, Judge, Model, ModelClosed, Replay, Search, Site};
        match self {
            Browser(cause) | Site(cause) | Model(cause) | ModelClosed(cause) => cause,
            Search(cause) | Replay(cause) | Judge(cause) | Check(cause) => cause,
            Self::ClientLeft => &"the client left in the middle of the episode",
            Self::Storage(error) => &error.cause,
            Self::Setup(error) => error,
        }
    }

    pub fn browser(message: impl Display) -> Self {
        Self::Browser(message.to_string())
    }

    pub fn site(message: impl Display) -> Self {
        Self::Site(message.to_string())
    }

    /// Every other episode would meet it too, so the run stops.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::ModelClosed(_) | Self::Storage(_) | Self::Setup(_))
    }
}

/// Met before any episode, a fault is a problem with the set-up.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let hint = match fault {
            Fault::Storage(error) | Fault::Setup(error) => return error,
            Fault::Browser(_) => "check the browser, then try again",
            Fault::Site(_) => "check the site, then try again",
            _ => "mend that, then try again",
        };
        Self::new(fault, hint)
    }
}

/// An error with its causes, which HTTP clients keep out of their own message.
pub fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain: Vec<String> = std::iter::successors(Some(error), |e| e.source()).map(ToString::to_string).collect();
    chain.join(": ")
}
