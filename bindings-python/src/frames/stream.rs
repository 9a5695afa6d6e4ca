//! The batches of anything that has `__arrow_c_stream__`.

use std::ffi::CStr;

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::blame::in_column;
use super::clock::invalid;
use super::foreign::{CSchema, CStream, Column, Kind};
use crate::error::Result;
use crate::locked::Locked;

pub const CAPSULE: &CStr = CStream::CAPSULE;

#[pyclass(module = "daybits._native")]
pub struct ArrowStream(Locked<CStream>);

#[pymethods]
impl ArrowStream {
    #[new]
    fn new(capsule: &Bound<PyCapsule>) -> Result<Self> {
        let stream = CStream::take(capsule)?;
        match stream.schema().format()? {
            "+s" => Ok(Self(Locked::new(stream))),
            _ => Err(invalid("this is a single column, but a table of ids and dates is needed")),
        }
    }

    fn names(&self) -> Result<Vec<String>> {
        Ok(self.0.lock().schema().children()?.into_iter().map(CSchema::name).collect())
    }
}

impl ArrowStream {
    /// Gives each batch's columns at these places to `add`. No other column is looked at.
    pub fn read(
        &mut self,
        places: &[usize],
        names: &[String],
        mut add: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        let mut stream = self.0.lock();
        let mut wanted = Vec::new();
        for (&place, name) in places.iter().zip(names) {
            let kind = stream.schema().child(place).and_then(Kind::of);
            wanted.push((place, name, kind.map_err(|why| in_column(name, why))?));
        }
        while let Some(batch) = stream.next_batch()? {
            let rows = batch.rows()?;
            let null_rows = rows.nulls()?;
            let columns = wanted.iter().map(|(place, name, kind)| {
                let field = rows.field(*place);
                let column =
                    field.and_then(|field| Column::import(&field, kind, null_rows.as_ref()));
                column.map_err(|why| in_column(name, why))
            });
            add(columns.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(())
    }
}
