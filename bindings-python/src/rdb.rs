use foldhash::HashMap;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bytes::to_python;
use crate::convert::{Int, int};
use crate::error::Result;
use crate::exceptions::PendingException;

type Entry = daybits::Result<(Vec<u8>, Vec<u8>)>;

/// The Unix time at which each of `keys` expires, if the file has it with a time to live.
#[pyfunction]
pub fn rdb_expiries(file: Py<PyAny>, db: Int, keys: Vec<Vec<u8>>) -> Result<Vec<Option<u64>>> {
    let mut expiries: HashMap<Vec<u8>, _> = keys.iter().map(|key| (key.clone(), None)).collect();
    let pending = PendingException::default();
    let note = |key: &[u8], second| {
        if let Some(expiry) = expiries.get_mut(key) {
            *expiry = Some(second);
        }
    };
    pending.raise_or(daybits::rdb::read_expiries(pending.reader(file), int("db", db)?, note))?;
    Ok(keys.iter().map(|key| expiries[key]).collect())
}

/// The keys and values of an RDB file's strings.
#[pyclass(module = "daybits._native")]
pub struct RdbStrings(PendingException, Box<dyn Iterator<Item = Entry> + Send + Sync>);

#[pymethods]
impl RdbStrings {
    #[new]
    fn new(file: Py<PyAny>, db: Int) -> Result<Self> {
        let pending = PendingException::default();
        let strings =
            pending.raise_or(daybits::rdb::read_rdb(pending.reader(file), int("db", db)?))?;
        Ok(Self(pending, Box::new(strings)))
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(
        &mut self,
        py: Python<'py>,
    ) -> Result<Option<(Bound<'py, PyBytes>, Bound<'py, PyBytes>)>> {
        let Some((key, value)) = self.0.raise_or(self.1.next().transpose())? else {
            return Ok(None);
        };
        Ok(Some((to_python(py, &key)?, to_python(py, &value)?)))
    }
}
