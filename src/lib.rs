//! A WebArena evaluation harness: ReAct and CoAct side by side in a real browser.
//!
//! Data flows one way: tasks → sample → episodes (agent ⇄ browser, model) → score → run folder → report.

mod agent;
mod cli;
mod config;
mod experiment;
mod import;
mod knowledge;
pub mod plan;
pub mod protocol;
mod record;
mod report;
mod runner;
mod serve;
mod stats;
mod store;

pub use cli::run_command_line;
pub use coact_base::error::Error;
pub use coact_practice::PracticeSite;
