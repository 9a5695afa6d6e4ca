//! Many ids or offsets at once, from numpy, pandas, polars or any iterable.

use daybits::{Date, Id, Uids};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::convert::{Day, Int, Items, Object, delegate, id, int};
use crate::error::Result;

/// Arrays are borrowed, so they are read only while the GIL is held.
pub enum Column<'py> {
    Signed(PyReadonlyArray1<'py, i64>),
    Unsigned(PyReadonlyArray1<'py, u64>),
    Objects(Vec<Object<'py>>),
}

impl<'py> FromPyObject<'_, 'py> for Column<'py> {
    type Error = crate::error::Failure;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        let column = delegate(column.py(), "daybits._columns", "widened", (column,))?;
        Ok(match (column.cast::<PyArray1<i64>>(), column.cast::<PyArray1<u64>>()) {
            (Ok(array), _) => Self::Signed(array.try_readonly().map_err(PyErr::from)?),
            (_, Ok(array)) => Self::Unsigned(array.try_readonly().map_err(PyErr::from)?),
            _ => Self::Objects(column.extract::<Items<Object>>()?.0),
        })
    }
}

/// Ids that can be read with no call into Python, and so under a lock.
pub enum Ids<'a> {
    Signed(&'a [i64]),
    Unsigned(&'a [u64]),
    Mixed(Vec<Id<'a>>),
}

impl Column<'_> {
    pub fn ids(&self) -> Result<Ids<'_>> {
        Ok(match self {
            Self::Signed(array) => Ids::Signed(array.as_slice().map_err(PyErr::from)?),
            Self::Unsigned(array) => Ids::Unsigned(array.as_slice().map_err(PyErr::from)?),
            Self::Objects(items) => Ids::Mixed(items.iter().map(id).collect::<Result<_>>()?),
        })
    }

    pub fn offsets(&self) -> Result<Vec<u32>> {
        match self {
            Self::Objects(items) => {
                items.iter().map(|item| int("an offset", item.extract()?)).collect()
            }
            _ => self
                .ids()?
                .iter()
                .map(|id| int("an offset", Int(id.as_int().unwrap_or(-1))))
                .collect(),
        }
    }
}

impl<'a> Ids<'a> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Id<'a>> {
        let len = match self {
            Self::Signed(ids) => ids.len(),
            Self::Unsigned(ids) => ids.len(),
            Self::Mixed(ids) => ids.len(),
        };
        (0..len).map(move |at| match self {
            Self::Signed(ids) => ids[at].into(),
            Self::Unsigned(ids) => ids[at].into(),
            Self::Mixed(ids) => ids[at],
        })
    }
}

/// A column of dates.
pub struct Days(pub Vec<Date>);

impl<'py> FromPyObject<'_, 'py> for Days {
    type Error = crate::error::Failure;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        let numbers = delegate(column.py(), "daybits._columns", "unix_days", (column,))?;
        if numbers.is_none() {
            return Ok(Self(
                column.extract::<Items<Day>>()?.0.into_iter().map(|day| day.0).collect(),
            ));
        }
        let numbers: PyReadonlyArray1<i64> = numbers.extract()?;
        Ok(Self(
            numbers
                .as_array()
                .iter()
                .map(|&day| Date::from_unix_days(day))
                .collect::<daybits::Result<_>>()?,
        ))
    }
}

pub fn uid_array(py: Python<'_>, uids: Uids) -> Result<Object<'_>> {
    match uids {
        Uids::Signed(ids) => Ok(ids.into_pyarray(py).into_any()),
        Uids::Unsigned(ids) => Ok(ids.into_pyarray(py).into_any()),
        Uids::Text(ids) => delegate(py, "numpy", "array", (ids, "object")),
    }
}
