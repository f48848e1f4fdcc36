//! All that it takes to make a copy of a site.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::recipe::Service;

#[derive(Debug, Clone)]
pub(crate) struct Blueprint {
    /// In the order in which they start. Each names its image by id.
    pub(crate) services: Vec<Service>,
    pub(crate) main: String,
    pub(crate) port: u16,
    pub(crate) timeout: Duration,
    /// Present if the images have been through the set-up.
    pub(crate) saved: Option<Vec<SavedVolume>>,
}

/// What a volume held after the set-up, which no image takes in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedVolume {
    pub(crate) service: String,
    pub(crate) target: String,
    pub(crate) archive: PathBuf,
}
