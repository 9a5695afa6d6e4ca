use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use daybits::ErrorKind;
use pyo3::prelude::*;

use crate::convert::{Int, int};
use crate::error::{Result, refuse};

/// Zero stands for one thread for each core.
static THREADS: AtomicUsize = AtomicUsize::new(0);
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

#[doc = doc!("set_threads")]
#[pyfunction]
pub fn set_threads(threads: Option<Int>) -> Result<()> {
    let threads = threads.map(|threads| int("threads", threads)).transpose()?;
    if threads.is_some_and(|threads| !(1..=1024).contains(&threads)) {
        return Err(refuse(ErrorKind::Range, "threads runs from 1 to 1024, or is None".into()));
    }
    THREADS.store(threads.unwrap_or(0), Relaxed);
    Ok(())
}

pub fn threads() -> usize {
    Some(THREADS.load(Relaxed)).filter(|&threads| threads > 0).unwrap_or(*CORES)
}
