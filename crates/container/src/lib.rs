//! Sites as containers, through the API that Docker and Podman share.
//!
//! ```text
//! Recipe ── survey ──▶ Survey ── download, set-up ──▶ Stack ── boot ──▶ Instance
//! ```
//!
//! An [`Instance`] is one copy of a site. Its containers, volumes and network go when it is dropped, or with this
//! process however that ends.

mod compose;
mod download;
mod engine;
mod instance;
mod mounts;
mod owner;
mod recipe;
mod size;
mod stack;
mod survey;

pub use download::{Data, Download, Downloads};
pub use engine::Engine;
pub use instance::Instance;
pub use mounts::Mount;
pub use owner::{reap_if_asked, remove_all};
pub use recipe::{Recipe, Service};
pub use size::Size;
pub use stack::{Identity, Measures, Stack};
pub use survey::Survey;

/// Tells the user of something that takes time.
pub type Notice<'a> = &'a (dyn Fn(String) + Sync);

/// The next step, when a container runs and its site does not answer.
pub const NOT_READY_HINT: &str =
    "check its `port`, and that its server listens on 0.0.0.0; or raise `start_timeout_seconds`";
