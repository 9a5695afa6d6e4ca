//! The rows behind `daybits.Table`.

use std::borrow::Cow;

use daybits::query::{Column, Streaks, Table};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyCapsule, PyDict};

use crate::bytes::{Bytes, to_python};
use crate::columns::{date_array, uid_array};
use crate::convert::{Object, empty_array};
use crate::error::Result;
use crate::exceptions::PendingException;
use crate::frames::table_stream;

#[pyclass(frozen, module = "daybits._native")]
pub struct Rows(Source);

enum Source {
    Table(Box<Table>),
    /// Too many rows to build the columns that nobody reads.
    Streaks(Box<Streaks<'static>>),
}

impl<Row> From<Table<Row>> for Rows {
    fn from(table: Table<Row>) -> Self {
        Self(Source::Table(Box::new(table.untyped())))
    }
}

impl Rows {
    /// Everyone's streaks, and a dict of the two columns that are built at once.
    pub fn with_lengths<'py>(
        py: Python<'py>,
        streaks: Streaks<'static>,
    ) -> Result<(Self, Bound<'py, PyDict>)> {
        let current = empty_array(py, streaks.len())?;
        let longest = empty_array(py, streaks.len())?;
        let mut current_guard = current.readwrite();
        let mut longest_guard = longest.readwrite();
        let current_out = current_guard.as_slice_mut().map_err(PyErr::from)?;
        let longest_out = longest_guard.as_slice_mut().map_err(PyErr::from)?;

        let pending = PendingException::default();
        let streaks = streaks.with_interrupt(pending.signal_check());
        pending.raise_or(py.detach(|| streaks.fill_lengths(current_out, longest_out)))?;

        let rows = Self(Source::Streaks(Box::new(streaks.with_interrupt(|| false))));
        let lengths = [("current", &current), ("longest", &longest)].into_py_dict(py)?;
        Ok((rows, lengths))
    }

    fn read(&self, name: &str) -> daybits::Result<Column> {
        match &self.0 {
            Source::Table(table) => table.column(name),
            Source::Streaks(streaks) => streaks.column(name),
        }
    }

    fn whole(&self, py: Python) -> Result<Cow<'_, Table>> {
        Ok(match &self.0 {
            Source::Table(table) => Cow::Borrowed(&**table),
            Source::Streaks(streaks) => Cow::Owned(py.detach(|| streaks.to_table())?.untyped()),
        })
    }
}

#[pymethods]
impl Rows {
    #[staticmethod]
    fn load(saved: Bytes) -> Result<Self> {
        Ok(Self(Source::Table(Box::new(Table::load(saved.as_ref())?))))
    }

    fn save<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, &self.whole(py)?.save()?)?)
    }

    /// The kind, the title, the columns and the number of rows.
    fn shape(&self) -> Result<(&'static str, String, Vec<&'static str>, usize)> {
        let (table, len) = match &self.0 {
            Source::Table(table) => (Cow::Borrowed(&**table), table.len()),
            Source::Streaks(streaks) => (Cow::Owned(streaks.header().untyped()), streaks.len()),
        };
        Ok((table.kind(), table.title().into(), table.columns(), len))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> Result<Object<'py>> {
        let column = py.detach(|| self.read(name))?;
        Ok(match column {
            Column::Dates(dates) => date_array(py, &dates)?,
            Column::Counts(counts) => counts.into_pyarray(py).into_any(),
            Column::Lengths(lengths) => lengths.into_pyarray(py).into_any(),
            Column::Rates(rates) => rates.into_pyarray(py).into_any(),
            Column::Flags(flags) => flags.into_pyarray(py).into_any(),
            Column::Uids(uids) => uid_array(py, uids)?,
        })
    }

    fn stream<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyCapsule>> {
        table_stream(py, &self.shape()?.2, |name| self.read(name))
    }

    fn merge(&self, py: Python, other: &Self) -> Result<Self> {
        Ok(Self(Source::Table(Box::new(self.whole(py)?.merge(&*other.whole(py)?)?))))
    }

    fn average(&self, py: Python) -> Result<Self> {
        Ok(Self(Source::Table(Box::new(self.whole(py)?.average()?))))
    }

    /// The table, and its warnings.
    fn compare(&self, py: Python, control: &str) -> Result<(Self, Vec<String>)> {
        let table = self.whole(py)?.compare(control)?;
        let warnings = table.warnings().to_vec();
        Ok((table.into(), warnings))
    }
}
