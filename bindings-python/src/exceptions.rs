//! Python's exceptions, carried across a call into the core.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::bytes::Bytes;
use crate::error::Result;
use crate::locked::Locked;

/// Taking the GIL can mean waiting for another thread, so signals are checked only this often.
const PATIENCE: Duration = Duration::from_millis(50);

/// Holds what Python raised while the core was running, to raise it in place of the core's error.
#[derive(Clone, Default)]
pub struct PendingException(Arc<Locked<Option<PyErr>>>);

impl PendingException {
    /// An interrupt check that lets Ctrl-C through.
    pub fn signal_check(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let pending = self.clone();
        let due = Locked::new(Instant::now() + PATIENCE);
        move || {
            if Instant::now() < *due.lock() {
                return false;
            }
            let outcome = pending.attach(|py| py.check_signals());
            *due.lock() = Instant::now() + PATIENCE;
            outcome.is_none()
        }
    }

    /// A binary file object as a stream.
    pub fn reader(&self, file: Py<PyAny>) -> FileReader {
        FileReader(self.clone(), file)
    }

    pub fn raise_or<T>(&self, outcome: daybits::Result<T>) -> Result<T> {
        let raised = self.0.lock().take();
        raised.map_or_else(|| Ok(outcome?), |raised| Err(raised.into()))
    }

    fn attach<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        Python::attach(call).map_err(|raised| *self.0.lock() = Some(raised)).ok()
    }
}

/// Tells a progress bar of a long load's rows, and lets Ctrl-C through.
pub struct Pace {
    step: Py<PyAny>,
    untold: usize,
    due: Instant,
}

impl Pace {
    pub fn new(step: Py<PyAny>) -> Self {
        Self { step, untold: 0, due: Instant::now() + PATIENCE }
    }

    pub fn advance(&mut self, rows: usize) -> PyResult<()> {
        self.untold += rows;
        if Instant::now() >= self.due {
            let rows = std::mem::take(&mut self.untold);
            Python::attach(|py| {
                py.check_signals().and_then(|()| self.step.call1(py, (rows,)).map(drop))
            })?;
            self.due = Instant::now() + PATIENCE;
        }
        Ok(())
    }
}

pub struct FileReader(PendingException, Py<PyAny>);

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let chunk = self.0.attach(|py| {
            py.check_signals()?;
            Ok(self.1.call_method1(py, "read", (buffer.len(),))?.extract::<Bytes>(py)?)
        });
        chunk.ok_or(io::ErrorKind::Other)?.as_ref().read(buffer)
    }
}
