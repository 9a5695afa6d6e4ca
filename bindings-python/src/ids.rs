use daybits::{ErrorKind, Id};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bytes::{Bytes, reduce, to_python};
use crate::columns::{Column, uid_array};
use crate::convert::{Int, Object, each_pair, empty_array, id, int};
use crate::error::{Result, refuse};
use crate::locked::Locked;

/// Gives users' own ids dense offsets, which are never reassigned.
#[pyclass(frozen, module = "daybits")]
#[derive(Default)]
pub struct IdMap(pub Locked<daybits::IdMap>);

impl IdMap {
    pub fn snapshot(&self) -> daybits::IdMap {
        self.0.lock().clone()
    }
}

/// An int, or its digits as HGETALL gives them.
fn offset(value: &Object) -> Result<u32> {
    let number = id(value)?
        .as_int()
        .ok_or_else(|| refuse(ErrorKind::Invalid, format!("{value} is not an offset")))?;
    int("an offset", Int(number))
}

#[pymethods]
impl IdMap {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    #[staticmethod]
    fn from_pairs(pairs: &Object) -> Result<Self> {
        let mut given = Vec::new();
        each_pair(pairs, |uid, value| {
            given.push((uid.clone(), offset(value)?));
            Ok(())
        })?;
        let pairs = given
            .iter()
            .map(|(uid, offset)| Ok((id(uid)?, *offset)))
            .collect::<Result<Vec<_>>>()?;
        Ok(Self(Locked::new(daybits::IdMap::from_pairs(pairs)?)))
    }

    #[staticmethod]
    fn load(py: Python, saved: Bytes) -> Result<Self> {
        Ok(Self(Locked::new(py.detach(|| daybits::IdMap::load(saved.as_ref()))?)))
    }

    fn save<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, &self.snapshot().save()?)?)
    }

    fn intern(&self, uid: &Object) -> Result<u32> {
        let uid = id(uid)?;
        Ok(self.0.lock().intern(uid)?)
    }

    fn intern_all<'py>(&self, py: Python<'py>, uids: Column) -> Result<Bound<'py, PyArray1<u32>>> {
        let uids = uids.ids()?;
        let offsets = self.0.lock().intern_all(uids.iter())?;
        Ok(offsets.into_pyarray(py))
    }

    fn offset(&self, uid: &Object) -> Result<Option<u32>> {
        Ok(self.snapshot().offset(id(uid)?))
    }

    fn offsets<'py>(&self, py: Python<'py>, uids: Column) -> Result<Bound<'py, PyArray1<i64>>> {
        let uids = uids.ids()?;
        let offsets = empty_array(py, uids.iter().len())?;
        self.snapshot()
            .fill_offsets(uids.iter(), offsets.readwrite().as_slice_mut().map_err(PyErr::from)?);
        Ok(offsets)
    }

    fn uid<'py>(&self, py: Python<'py>, offset: Int) -> Result<Option<Object<'py>>> {
        let (ids, offset) = (self.snapshot(), int("offset", offset)?);
        let uid = ids.uid(offset).map(|uid| match uid {
            Id::Int(number) => number.into_bound_py_any(py),
            Id::Text(text) => text.into_bound_py_any(py),
        });
        Ok(uid.transpose()?)
    }

    fn uids<'py>(&self, py: Python<'py>, offsets: Column) -> Result<Object<'py>> {
        uid_array(py, self.snapshot().uids(&offsets.offsets()?)?)
    }

    fn __len__(&self) -> usize {
        self.snapshot().len()
    }

    fn __contains__(&self, uid: &Object) -> Result<bool> {
        Ok(self.offset(uid)?.is_some())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.snapshot() == other.snapshot()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        reduce(py, "IdMap.load", self.save(py)?)
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.snapshot())
    }
}

/// The segment that holds an id, and its offset there.
#[pyfunction]
pub fn split_id(uid: Int, segment_size: Int) -> Result<(u64, u32)> {
    Ok(daybits::split_id(int("uid", uid)?, int("segment_size", segment_size)?)?)
}

/// The inverse of `split_id`.
#[pyfunction]
pub fn join_id(segment: Int, offset: Int, segment_size: Int) -> Result<u64> {
    Ok(daybits::join_id(
        int("segment", segment)?,
        int("offset", offset)?,
        int("segment_size", segment_size)?,
    )?)
}

/// Java's `Math.abs(murmur3_128(text).asInt())`.
#[pyfunction]
pub fn hash_offset(text: &str) -> Result<u32> {
    Ok(daybits::hash_offset(text)?)
}

/// How many of `users` are expected to share another's `hash_offset`.
#[pyfunction]
pub fn hash_collisions(users: Int) -> Result<f64> {
    Ok(daybits::hash_collisions(int("users", users)?))
}
