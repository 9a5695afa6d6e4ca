//! What `daybits.SignIns` and `fetch_streak` call.

use daybits::host;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyTuple};

use crate::classes::Days;
use crate::convert::{Day, Int, Keywords, Object, Parsed, int};
use crate::data::to_object;
use crate::error::Result;
use crate::value::{Argument, read_call};

#[pymethods]
impl Days {
    #[new]
    fn new(text: Parsed<daybits::SignIns>) -> Self {
        Self(text.0)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

#[pyfunction(signature = (name, /, *arguments, **options))]
pub fn ask_sign_ins<'py>(
    name: &str,
    arguments: &Bound<'py, PyTuple>,
    options: Option<&Keywords<'py>>,
) -> Result<Object<'py>> {
    let answer = read_call(Some(arguments), options, |call| host::ask_sign_ins(name, call))?;
    to_object(arguments.py(), answer)
}

#[pyclass(module = "daybits._native")]
pub struct StreakFetch(host::StreakFetch);

#[pymethods]
impl StreakFetch {
    #[new]
    #[pyo3(signature = (*arguments, **options))]
    fn new<'py>(arguments: &Bound<'py, PyTuple>, options: Option<&Keywords<'py>>) -> Result<Self> {
        read_call(Some(arguments), options, host::read_fetch).map(Self)
    }

    fn next_key<'py>(&mut self, py: Python<'py>) -> Result<Object<'py>> {
        to_object(py, self.0.next_key()?)
    }

    fn add_reply(&mut self, reply: Object) -> Result<()> {
        let is_number = reply.is_instance_of::<PyInt>();
        self.0.add_reply(&Argument(reply), is_number)
    }

    fn streak<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        to_object(py, self.0.streak())
    }
}

#[pyfunction]
pub fn date_at_hour(date: Day, hour: u8, day_starts_at: Int) -> Result<Day> {
    Ok(Day(date.0.at_hour(hour, int("day_starts_at", day_starts_at)?)?))
}
