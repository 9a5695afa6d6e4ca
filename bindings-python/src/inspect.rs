//! What `daybits.inspect` calls.

use daybits::host::families_data;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::convert::{Int, Items, Object, int};
use crate::data::to_object;
use crate::error::Result;
use crate::exceptions::PendingException;

#[pyclass(module = "daybits._native")]
#[derive(Default)]
pub struct Inspector(daybits::Inspector);

#[pymethods]
impl Inspector {
    #[classattr]
    const HEAD: usize = daybits::Inspector::HEAD;

    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn wanted(&mut self, keys: Items<PyBackedBytes>) -> Vec<PyBackedBytes> {
        self.0.wanted(keys.0)
    }

    fn add(&mut self, key: &[u8], head: &[u8]) {
        self.0.add(key, head);
    }

    fn add_rdb(&mut self, py: Python, file: Py<PyAny>, db: Int) -> Result<()> {
        let db = int("db", db)?;
        let pending = PendingException::default();
        pending.raise_or(py.detach(|| self.0.add_rdb(pending.reader(file), db)))
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> Result<Object<'py>> {
        to_object(py, families_data(std::mem::take(&mut self.0).finish()?))
    }
}
