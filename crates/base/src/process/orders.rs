//! What a keeper is told.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Holds its [`Orders`].
pub(super) const VARIABLE: &str = "COACT_KEEPER";
/// In the group's folder: why the program was not started.
pub(super) const UNSTARTED: &str = ".unstarted";

#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    /// The group's, which is locked for as long as the group lives.
    pub(super) folder: PathBuf,
    /// The program may end well and leave a server running.
    pub(super) lingers: bool,
    /// It must not learn of the machine's network addresses.
    pub(super) is_unaware: bool,
    /// A file that lists the paths to hide, with a zero byte between them.
    pub(super) hidden: Option<PathBuf>,
}
