//! What a run is for.

use std::num::NonZeroU32;

use coact_base::error::Result;
use coact_base::process::Group;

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
    /// Holds the folder of a packed run.
    _unpacked: Option<Group>,
}

impl Mode {
    pub(crate) fn replay(replay: Replay) -> Result<Self> {
        let _unpacked = replay.run().is_file().then(Group::scratch).transpose()?;
        let folder = Folder::at(_unpacked.as_ref().map_or(replay.run(), Group::folder));
        _unpacked.iter().try_for_each(|_| folder.unpack(replay.run()))?;
        folder.refuse_import("replay", "name a run that coact played")?;
        Ok(Self::Replay(Box::new(Recording { manifest: folder.manifest()?, folder, replay, _unpacked })))
    }

    pub(crate) fn recording(&self) -> Option<&Recording> {
        if let Self::Replay(recording) = self { Some(recording) } else { None }
    }
}
