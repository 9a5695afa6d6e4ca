//! Many ids or offsets at once, from numpy, pandas, polars or any iterable.

use daybits::Date;
use daybits::ids::{Id, Uids};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList};

use crate::bytes::to_text;
use crate::convert::{
    Day, Int, Items, Object, delegate, empty_array, int, is_text, is_uuid, storable_id, try_collect,
};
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
        Self::read(&column, |cells| {
            wide_beside_text(try_collect(cells.into_iter().map(uuid_as_text))?)
        })
    }
}

impl<'py> Column<'py> {
    /// Ids in any form that a frame's column loads in, such as whole floats. Each row must have one.
    pub fn of_ids(column: &Object<'py>) -> Result<Self> {
        let column = delegate(column.py(), "daybits._columns", "id_cells", (column,))?;
        Self::read(&column, |cells| wide_beside_text(try_collect(cells.into_iter().map(plain_id))?))
    }

    /// As that, for a set of users. Empty cells are passed over, and an integer may have any width.
    pub fn of_users(column: &Object<'py>) -> Result<Self> {
        let column = delegate(column.py(), "daybits._columns", "id_cells", (column, true))?;
        Self::read(&column, |cells| {
            let mut ids = try_collect(cells.into_iter().map(plain_id))?;
            ids.retain(|id| !id.is_none());
            wide_as_text(ids)
        })
    }

    /// As that, beside another column. An empty cell keeps its row, as empty text.
    pub fn of_rows(column: &Object<'py>) -> Result<Self> {
        let empty = to_text(column.py(), "")?.into_any();
        let column = delegate(column.py(), "daybits._columns", "id_cells", (column,))?;
        Self::read(&column, |cells| {
            let or_empty = |id: Object<'py>| if id.is_none() { empty.clone() } else { id };
            wide_as_text(try_collect(cells.into_iter().map(|cell| plain_id(cell).map(or_empty)))?)
        })
    }

    /// `convert` is given the cells of anything but an array of integers.
    fn read(
        column: &Object<'py>,
        convert: impl FnOnce(Vec<Object<'py>>) -> Result<Vec<Object<'py>>>,
    ) -> Result<Self> {
        let column = delegate(column.py(), "daybits._columns", "widened", (column,))?;
        Ok(match (column.cast::<PyArray1<i64>>(), column.cast::<PyArray1<u64>>()) {
            (Ok(array), _) => Self::Signed(array.try_readonly().map_err(PyErr::from)?),
            (_, Ok(array)) => Self::Unsigned(array.try_readonly().map_err(PyErr::from)?),
            _ => Self::Objects(convert(column.extract::<Items<Object>>()?.0)?),
        })
    }
}

/// A cell of any column that loads, as an integer, as text, or as `None` if it is empty.
pub fn plain_id(cell: Object) -> Result<Object> {
    if is_text(&cell) || cell.is_instance_of::<PyInt>() || cell.hasattr("__index__")? {
        return Ok(cell);
    }
    delegate(cell.py(), "daybits._columns", "plain_id", (&cell,))
}

pub fn uuid_as_text(item: Object) -> Result<Object> {
    Ok(if is_uuid(&item)? { item.str()?.into_any() } else { item })
}

/// Beside text ids an integer stands for its digits, and so may have any width.
fn wide_beside_text(items: Vec<Object>) -> Result<Vec<Object>> {
    if items.iter().any(is_text) { wide_as_text(items) } else { Ok(items) }
}

fn wide_as_text(mut items: Vec<Object>) -> Result<Vec<Object>> {
    let is_wide =
        |item: &Object| item.is_exact_instance_of::<PyInt>() && storable_id(item).is_err();
    for item in items.iter_mut().filter(|item| is_wide(item)) {
        *item = item.str()?.into_any();
    }
    Ok(items)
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
            Self::Objects(items) => Ids::Mixed(try_collect(items.iter().map(storable_id))?),
        })
    }

    pub fn offsets(&self) -> Result<Vec<u32>> {
        if let Self::Objects(items) = self {
            return try_collect(items.iter().map(|item| int("an offset", item.extract()?)));
        }
        try_collect(self.ids()?.iter().map(|id| int("an offset", Int(id.as_int().unwrap_or(-1)))))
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
pub struct DateColumn(pub Vec<Date>);

impl<'py> FromPyObject<'_, 'py> for DateColumn {
    type Error = crate::error::Failure;

    fn extract(column: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        let numbers = delegate(column.py(), "daybits._columns", "unix_days", (column,))?;
        if numbers.is_none() {
            return Ok(Self(
                column.extract::<Items<Day>>()?.0.into_iter().map(|day| day.0).collect(),
            ));
        }
        let numbers: PyReadonlyArray1<i64> = numbers.extract()?;
        let numbers = numbers.as_array();
        try_collect(numbers.iter().map(|&day| Date::from_unix_days(day))).map(Self)
    }
}

pub fn uid_array(py: Python<'_>, uids: Uids) -> Result<Object<'_>> {
    match uids {
        Uids::Signed(ids) => Ok(ids.into_pyarray(py).into_any()),
        Uids::Unsigned(ids) => Ok(ids.into_pyarray(py).into_any()),
        Uids::Text(ids) => {
            let texts = PyList::empty(py);
            for id in ids {
                texts.append(to_text(py, &id)?)?;
            }
            delegate(py, "numpy", "array", (texts, "object"))
        }
    }
}

pub fn date_array<'py>(py: Python<'py>, dates: &[Date]) -> Result<Object<'py>> {
    let days = empty_array::<i64>(py, dates.len())?;
    for (day, date) in days.readwrite().as_array_mut().iter_mut().zip(dates) {
        *day = date.unix_days();
    }
    Ok(days.call_method1("view", ("datetime64[D]",))?)
}
