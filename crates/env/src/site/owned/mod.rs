//! Sites that `coact` starts, with a command or from images. Their clean copies all come from one pool.
//!
//! ```text
//! booting ──▶ ready ──▶ taken ──▶ removed
//!               ▲         │
//!               └─────────┘ unchanged, or it has a reset
//! ```

mod containers;
mod demand;
mod launch;
mod memory;
mod pool;
mod porter;
mod process;
mod slot;

pub use demand::Demand;
pub use launch::Launch;
pub(crate) use pool::{Pool, Taken};
pub(crate) use porter::Porter;
pub(crate) use slot::shared_replica;
