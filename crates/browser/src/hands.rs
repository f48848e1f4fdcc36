//! Where an episode's pointer is, and what is held down.

use std::sync::{Mutex, MutexGuard};

use coact_base::sync::locked;

#[derive(Default)]
pub(super) struct Hands(Mutex<Posture>);

#[derive(Default)]
pub(super) struct Posture {
    /// Nothing until it first moves.
    pub(super) pointer: Option<[f64; 2]>,
    /// As DevTools has these bits.
    pub(super) buttons: u8,
    pub(super) modifiers: u8,
    /// Where the pointer has been sent during this action.
    pub(super) landed: Option<[f64; 2]>,
    /// What the agent is to be told of this action, though it did not fail.
    pub(super) remark: Option<String>,
}

impl Hands {
    pub(super) fn get(&self) -> MutexGuard<'_, Posture> {
        locked(&self.0)
    }
}
