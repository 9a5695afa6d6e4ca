//! The rows behind `daybits.Table`.

use std::borrow::Cow;

use daybits::{Column, Date, Streaks, Table};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bytes::{Bytes, to_python};
use crate::columns::uid_array;
use crate::convert::{Object, delegate, empty_array};
use crate::error::Result;

#[pyclass(frozen, module = "daybits._native")]
pub struct Rows(Source);

enum Source {
    Table(Table),
    /// Too many rows to build the columns that nobody reads.
    Streaks(Streaks<'static>),
}

pub fn table<R>(py: Python<'_>, table: Table<R>) -> Result<Object<'_>> {
    delegate(py, "daybits._table", "Table", (Rows(Source::Table(table.untyped())),))
}

/// `lengths` are the current and longest streaks, already built.
pub fn streak_table<'py>(streaks: Streaks<'static>, lengths: Object<'py>) -> Result<Object<'py>> {
    delegate(lengths.py(), "daybits._table", "Table", (Rows(Source::Streaks(streaks)), lengths))
}

pub fn date_array<'py>(py: Python<'py>, dates: &[Date]) -> Result<Object<'py>> {
    let days = empty_array::<i64>(py, dates.len())?;
    days.readwrite()
        .as_array_mut()
        .iter_mut()
        .zip(dates)
        .for_each(|(day, date)| *day = date.unix_days());
    Ok(days.call_method1("view", ("datetime64[D]",))?)
}

impl Rows {
    fn whole(&self, py: Python) -> Result<Cow<'_, Table>> {
        Ok(match &self.0 {
            Source::Table(table) => Cow::Borrowed(table),
            Source::Streaks(streaks) => Cow::Owned(py.detach(|| streaks.to_table())?.untyped()),
        })
    }
}

#[pymethods]
impl Rows {
    #[staticmethod]
    fn load(saved: Bytes) -> Result<Self> {
        Ok(Self(Source::Table(Table::load(saved.as_ref())?)))
    }

    fn save<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, &self.whole(py)?.save()?)?)
    }

    /// The kind, the title, the columns and the number of rows.
    fn shape(&self) -> Result<(&'static str, String, Vec<&'static str>, usize)> {
        let (table, len) = match &self.0 {
            Source::Table(table) => (Cow::Borrowed(table), table.len()),
            Source::Streaks(streaks) => (Cow::Owned(streaks.header().untyped()), streaks.len()),
        };
        Ok((table.kind(), table.title().into(), table.columns(), len))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> Result<Object<'py>> {
        let column = py.detach(|| match &self.0 {
            Source::Table(table) => table.column(name),
            Source::Streaks(streaks) => streaks.column(name),
        })?;
        Ok(match column {
            Column::Dates(dates) => date_array(py, &dates)?,
            Column::Counts(counts) => counts.into_pyarray(py).into_any(),
            Column::Lengths(lengths) => lengths.into_pyarray(py).into_any(),
            Column::Rates(rates) => rates.into_pyarray(py).into_any(),
            Column::Flags(flags) => flags.into_pyarray(py).into_any(),
            Column::Uids(uids) => uid_array(py, uids)?,
        })
    }

    fn merge(&self, py: Python, other: &Self) -> Result<Self> {
        Ok(Self(Source::Table(self.whole(py)?.merge(&*other.whole(py)?)?)))
    }

    fn average(&self, py: Python) -> Result<Self> {
        Ok(Self(Source::Table(self.whole(py)?.average()?.untyped())))
    }
}
