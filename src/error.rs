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

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(cause: impl Display, hint: impl Display) -> Self {
        Self { cause: cause.to_string(), hint: hint.to_string() }
    }

    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot read {}: {cause}", path.display()), "check the path and its permissions")
    }

    pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::new(
            format!("cannot write {}: {cause}", path.display()),
            "check the folder's permissions and free space, then run the same command again",
        )
    }
}

/// A failure of the browser, a site, the model service or the judge. Never the agent's own mistake.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{source_name}: {message}")]
pub(crate) struct Fault {
    source_name: &'static str,
    message: String,
    /// Every other episode would meet it too, so the run stops.
    pub(crate) fatal: bool,
}

impl Fault {
    pub(crate) fn browser(message: impl Display) -> Self {
        Self::new("browser", message)
    }

    pub(crate) fn site(message: impl Display) -> Self {
        Self::new("site", message)
    }

    pub(crate) fn model(message: impl Display) -> Self {
        Self::new("model", message)
    }

    pub(crate) fn judge(message: impl Display) -> Self {
        Self::new("judge", message)
    }

    pub(crate) fn fatal(self) -> Self {
        Self { fatal: true, ..self }
    }

    fn new(source_name: &'static str, message: impl Display) -> Self {
        Self { source_name, message: message.to_string(), fatal: false }
    }
}

/// An error with its causes, which HTTP clients keep out of their own message.
pub(crate) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain: Vec<String> = std::iter::successors(Some(error), |e| e.source()).map(ToString::to_string).collect();
    chain.join(": ")
}
