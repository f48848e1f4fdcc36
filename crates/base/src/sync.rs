//! Locks that are held for a moment, and never across an `await`.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A job that has panicked with the lock must not bring down the others.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
