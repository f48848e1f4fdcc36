//! What a run is for.

use std::num::NonZeroU32;

use coact_base::error::Result;

use crate::experiment::Replay;
use crate::store::{Folder, Manifest};

pub(crate) enum Mode {
    Play,
    /// It tries out the tasks for `coact check`, so a task need not have a solution.
    Check,
    /// Its episodes are played by the clients of `coact env`.
    Serve {
        /// For each move.
        timeout_seconds: NonZeroU32,
        /// Each planned episode is played once, and kept. Otherwise there is no end of episodes.
        is_recorded: bool,
    },
    Replay(Box<Recording>),
}

/// The run that stands in for the model.
pub(crate) struct Recording {
    pub(crate) replay: Replay,
    pub(crate) folder: Folder,
    pub(crate) manifest: Manifest,
}

impl Mode {
    pub(crate) fn replay(replay: Replay) -> Result<Self> {
        let folder = Folder::at(replay.run());
        folder.refuse_import("replay", "name a run that coact played")?;
        Ok(Self::Replay(Box::new(Recording { manifest: folder.manifest()?, folder, replay })))
    }

    pub(crate) fn recording(&self) -> Option<&Recording> {
        if let Self::Replay(recording) = self { Some(recording) } else { None }
    }
}
