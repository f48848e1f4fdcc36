//! What every part of `coact` needs: errors, files, child processes, secrets, and servers on loopback.

pub mod door;
pub mod error;
pub mod files;
pub mod loopback;
pub mod process;
pub mod secrets;
pub mod sync;
pub mod words;
