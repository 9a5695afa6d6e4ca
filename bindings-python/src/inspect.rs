//! What `daybits.inspect` calls.

use std::ptr;

use daybits::inspect::{Family, family_of};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{IntoPyDict, PyDict};

use crate::classes::KeyPattern;
use crate::convert::{Day, Int, Items, Object, int};
use crate::data::to_object;
use crate::error::Result;
use crate::exceptions::PendingException;

#[pyclass(module = "daybits._native")]
#[derive(Default)]
pub struct Inspector(daybits::inspect::Inspector);

#[pymethods]
impl Inspector {
    #[classattr]
    const HEAD: usize = daybits::inspect::Inspector::HEAD;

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

    fn set_time(&mut self, unix_seconds: i64) {
        self.0.set_time(unix_seconds);
    }

    fn other_databases(&self) -> Vec<u64> {
        self.0.other_databases()
    }

    fn finish(&mut self) -> Result<Vec<Found>> {
        Ok(std::mem::take(&mut self.0).finish()?.into_iter().map(Found).collect())
    }
}

/// One family of keys.
#[pyclass(frozen, module = "daybits._native")]
pub struct Found(Family);

#[pymethods]
impl Found {
    fn fields<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let fields = to_object(py, self.0.clone())?;
        fields.set_item("keys", self.0.keys.clone().map(KeyPattern))?;
        Ok(fields)
    }

    fn taken_at(&self) -> Option<i64> {
        self.0.taken_at
    }

    /// Each option that a load lacks, with the note about it.
    fn needs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.needs.iter().map(|need| (need.name(), need.note())).into_py_dict(py)
    }

    fn keys_for(&self, keys: &KeyPattern) -> Result<KeyPattern> {
        Ok(KeyPattern(self.0.keys_for(&keys.0)?))
    }

    fn plan(&self, keys: &KeyPattern) -> Result<(Option<Day>, Option<Day>, bool, bool)> {
        let plan = self.0.plan(&keys.0)?;
        Ok((plan.start.map(Day), plan.end.map(Day), plan.allow_missing, plan.ignore_strays))
    }

    /// Which of the families has the keys of this pattern.
    #[staticmethod]
    fn position(families: Vec<PyRef<Self>>, keys: &KeyPattern) -> Option<usize> {
        let chosen = family_of(families.iter().map(|found| &found.0), &keys.0)?;
        families.iter().position(|found| ptr::eq(&found.0, chosen))
    }
}
