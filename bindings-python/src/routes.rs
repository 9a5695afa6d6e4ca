//! What `daybits.Routes` calls.

use daybits::checkins::routes::{self, Request, Response, Today};
use daybits_shared::checkins::{self, Answer};
use daybits_shared::{Uid, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::check_ins::{CheckIns, Task};
use crate::convert::{Day, Keywords, Object};
use crate::error::Result;
use crate::reply::response_object;
use crate::value::{Argument, read_options};

#[pyclass(frozen, module = "daybits._native")]
pub struct Routes(routes::Routes);

#[pymethods]
impl Routes {
    #[new]
    #[pyo3(signature = (check_ins, time_zone, **options))]
    fn new(check_ins: &CheckIns, time_zone: &str, options: Option<&Keywords>) -> Result<Self> {
        read_options(options, |options| checkins::routes(&check_ins.0, time_zone, options))
            .map(Self)
    }

    /// A task, or else the response to a request that is at fault.
    #[allow(clippy::too_many_arguments)]
    fn start<'py>(
        &self,
        method: &str,
        uid: Option<Argument>,
        query: &str,
        content_type: Option<&str>,
        body: &[u8],
        time_zone: Option<&str>,
        today_in: Object<'py>,
    ) -> Result<Object<'py>> {
        let (py, today_in) = (today_in.py(), today_in.unbind());
        let uid = uid.map(|uid| uid.uid()).transpose()?;
        let mut request = Request::new(method, uid.as_ref().map(Uid::id));
        (request.query, request.content_type) = (query, content_type);
        (request.body, request.time_zone) = (body, time_zone);
        match self.0.start(&request, move |zone| ask_for_today(&today_in, zone)) {
            Ok(task) => {
                Ok(Task::from(task.map(|reply| Answer::Reply(reply.into())))
                    .into_bound_py_any(py)?)
            }
            Err(Response { cause: Some(cause), .. }) => Err(cause.into()),
            Err(rejection) => response_object(py, rejection),
        }
    }

    #[staticmethod]
    fn unavailable(py: Python<'_>) -> Result<Object<'_>> {
        response_object(py, Response::unavailable())
    }
}

/// The function raises for a zone that it does not know.
fn ask_for_today(today_in: &Py<PyAny>, zone: &str) -> Option<Today> {
    Python::attach(|py| {
        let (Day(date), ends_at) = today_in.bind(py).call1((zone,)).ok()?.extract().ok()?;
        Some(Today::new(date, ends_at))
    })
}
