//! Shares a call's work between threads.
//!
//! Unlike a pool, threads that end with the call survive a fork of the process.

use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::error::Result;
use crate::memory;

/// Runs `own` on this thread and `help` on up to `threads - 1` others, and returns their results.
///
/// A thread may not start, so the work must come from a queue that `own` can empty alone.
pub(crate) fn share<T: Send>(
    threads: usize,
    own: impl Fn() -> Result<T>,
    help: impl Fn() -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let results = Mutex::new(Vec::new());
    let keep = |result| results.lock().unwrap_or_else(PoisonError::into_inner).push(result);
    run(threads, &|| own().map(keep), &|| help().map(keep))?;
    Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// The work is behind `dyn`, so that the threads' code is compiled only once.
fn run(
    threads: usize,
    own: &dyn Fn() -> Result<()>,
    help: &(dyn Fn() -> Result<()> + Sync),
) -> Result<()> {
    let threads = memory::threads_that_fit(threads);
    if threads == 1 {
        return own();
    }
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, help).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut outcomes = vec![own()];
        for helper in helpers {
            outcomes.push(helper.join().unwrap_or_else(|why| std::panic::resume_unwind(why)));
        }
        outcomes.into_iter().collect()
    })
}
