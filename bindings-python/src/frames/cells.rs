//! Columns that may have empty cells.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, downcast_integer_array};
use arrow_buffer::ArrowNativeType;

use crate::error::Result;

/// A dictionary column's codes, and the rows that are null or whose code is among the `empty_values`.
pub fn codes_of(column: &ArrayRef, empty_values: &[usize]) -> (Vec<u32>, Vec<usize>) {
    let coded = column.as_any_dictionary();
    if coded.values().is_empty() {
        return (Vec::new(), (0..column.len()).collect());
    }
    let nulls = coded.keys().nulls();
    if coded.keys().null_count() == 0 && empty_values.is_empty() {
        let keys = coded.keys();
        downcast_integer_array! {
            keys => return (keys.values().iter().map(|code| code.as_usize() as u32).collect(), Vec::new()),
            _ => {}
        }
    }
    let mut codes = Vec::with_capacity(column.len());
    let mut gaps = Vec::new();
    for (row, code) in coded.normalized_keys().into_iter().enumerate() {
        match nulls.is_some_and(|nulls| nulls.is_null(row))
            || empty_values.binary_search(&code).is_ok()
        {
            true => gaps.push(row),
            false => codes.push(code as u32),
        }
    }
    (codes, gaps)
}

/// Reads each cell that has a value. The rows of the others are added to `gaps`.
#[inline(always)]
pub fn read_cells<C, T>(
    cells: impl ExactSizeIterator<Item = Option<C>>,
    gaps: &mut Vec<usize>,
    mut read: impl FnMut(C) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut values = daybits::memory::with_capacity(cells.len())?;
    for (row, cell) in cells.enumerate() {
        match cell.map_or(Ok(None), &mut read)? {
            Some(value) => values.push(value),
            None => daybits::memory::push(gaps, row)?,
        }
    }
    Ok(values)
}
