//! The routes' answer, while its rewards are being paid.

use daybits::checkins::routes::{self, Response};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes};

use crate::convert::Object;
use crate::data::to_object;
use crate::error::Result;

#[pyclass(module = "daybits._native")]
pub struct Reply(pub routes::Reply);

#[pymethods]
impl Reply {
    fn due<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        to_object(py, self.0.due())
    }

    fn settle(&mut self, reward_id: &str, was_unpaid: bool) {
        self.0.settle(reward_id, was_unpaid);
    }

    fn response<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        response_object(py, self.0.response())
    }
}

/// Its status, headers and body.
pub fn response_object(py: Python<'_>, response: Response) -> Result<Object<'_>> {
    let body = PyBytes::new(py, response.body.as_bytes());
    Ok((response.status, response.headers.into_py_dict(py)?, body).into_bound_py_any(py)?)
}
