//! Many integers at once, from numpy or from any iterable.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::convert::{Int, Object, delegate, int, iterate};
use crate::error::Result;

/// A private copy of a numpy, pandas or polars column of integers.
pub enum Integers {
    Signed(Vec<i64>),
    Unsigned(Vec<u64>),
}

impl Integers {
    /// `None` if `column` is not such a column, and so has to be read item by item.
    pub fn from_array(column: &Object) -> Result<Option<Self>> {
        let array = delegate(column.py(), "daybits._columns", "wide_integers", (column,))?;
        if let Ok(array) = array.cast::<PyArray1<i64>>() {
            return Ok(Some(Self::Signed(array.to_vec().map_err(PyErr::from)?)));
        }
        let Ok(array) = array.cast::<PyArray1<u64>>() else { return Ok(None) };
        Ok(Some(Self::Unsigned(array.to_vec().map_err(PyErr::from)?)))
    }
}

pub fn offsets(column: &Object) -> Result<Vec<u32>> {
    let offset = |value: Int| int("an offset", value);
    match Integers::from_array(column)? {
        Some(Integers::Signed(values)) => {
            values.into_iter().map(|value| offset(Int(value.into()))).collect()
        }
        Some(Integers::Unsigned(values)) => {
            values.into_iter().map(|value| offset(Int(value.into()))).collect()
        }
        None => iterate(column)?.map(|item| offset(item?.extract()?)).collect(),
    }
}
