use std::sync::{Mutex, MutexGuard, PoisonError};

/// A value that Python threads share. The lock is never held across a call into Python, nor while
/// waiting for the GIL, so it cannot deadlock.
#[derive(Default)]
pub struct Locked<T>(Mutex<T>);

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
