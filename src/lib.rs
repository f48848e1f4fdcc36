//! A WebArena evaluation harness: ReAct and CoAct side by side in a real browser.

mod error;
mod files;
mod practice;
mod task;

pub use error::Error;
pub use practice::PracticeSite;
pub use task::{Task, Tier};

/// Writes the practice tasks in WebArena's format.
pub fn export_practice_tasks(path: &std::path::Path) -> Result<(), Error> {
    files::write_json(path, &practice::tasks())
}
