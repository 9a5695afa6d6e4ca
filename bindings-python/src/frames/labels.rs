//! Rows of ids and labels, as `_labels.py` hands them over.

use daybits::ids::{Id, Labels};
use daybits::memory::collect;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::clock::invalid;
use super::{ArrowStream, ids};
use crate::columns::Column;
use crate::convert::Object;
use crate::error::Result;

/// A slice is some ids, a code for each, and the label that each code stands for.
pub fn add_labels(labels: &mut Labels, slice: &Object) -> Result<()> {
    let (uids, codes, names): (Object, PyReadonlyArray1<u32>, Vec<String>) = slice.extract()?;
    let mut codes = codes.as_slice().map_err(PyErr::from)?;
    let Ok(stream) = uids.cast::<ArrowStream>() else {
        return Ok(labels.add_coded(Column::of_rows(&uids)?.ids()?.iter(), codes, &names)?);
    };
    let mut stream = stream.try_borrow_mut().map_err(PyErr::from)?;
    stream.read(&[0], &["uids".into()], |columns| {
        let column = ids::as_text_if_uuids(&columns[0].slice(0, columns[0].len())?)?;
        let codes = codes.split_off(..column.len());
        let codes = codes.ok_or_else(|| invalid("there must be one label for each id"))?;
        let mut gaps = Vec::new();
        let uids: Vec<Id> = ids::read(&column, &mut gaps)?;
        let rows_with_ids = (0..codes.len()).filter(|row| gaps.binary_search(row).is_err());
        Ok(labels.add_coded(uids, &collect(rows_with_ids.map(|row| codes[row]))?, &names)?)
    })
}
