//! What `daybits.SqlStore` calls.

use daybits::checkins::sql::{self, Dialect, Reply, Value};
use daybits_shared::checkins::{self, Answer};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

use crate::check_ins::{CheckIns, Task, answer_object};
use crate::convert::{Object, Parsed, try_collect};
use crate::error::Result;

#[pyclass(frozen, module = "daybits._native")]
pub struct SqlStore(sql::SqlStore);

#[pymethods]
impl SqlStore {
    #[new]
    fn new(dialect: Parsed<Dialect>, table: Option<&str>) -> Result<Self> {
        Ok(Self(sql::SqlStore::new(dialect.0, table.unwrap_or(sql::SqlStore::TABLE))?))
    }

    fn check(&self, check_ins: &CheckIns) -> Result<()> {
        Ok(self.0.check(&check_ins.0)?)
    }

    fn task(&self, task: &mut Task) -> Result<SqlTask> {
        Ok(SqlTask(self.0.task(task.take()?)?))
    }

    fn create(&self) -> SqlTask {
        SqlTask(checkins::creation(self.0.create()))
    }

    fn items(&self, after: Option<&str>) -> Result<SqlTask> {
        Ok(SqlTask(checkins::items(self.0.items(after)?)))
    }

    fn missing_table(&self) -> String {
        self.0.missing_table().to_string()
    }
}

#[pyclass(generic, module = "daybits._native")]
pub struct SqlTask(sql::SqlTask<Answer>);

#[pymethods]
impl SqlTask {
    /// Its text, its parameters, and whether it gives rows.
    fn statement<'py>(
        &self,
        py: Python<'py>,
        mark: Option<&str>,
    ) -> Result<(String, Vec<Object<'py>>, bool)> {
        let statement = self.0.statement();
        let text = mark.map_or_else(|| statement.text(), |mark| statement.text_with(mark));
        let parameters = try_collect(statement.parameters().iter().map(|one| parameter(py, one)))?;
        Ok((text, parameters, statement.gives_rows()))
    }

    /// Takes the rows, or the count of those affected.
    fn reply<'py>(&mut self, reply: &Object<'py>) -> Result<Object<'py>> {
        let read = match reply.is_instance_of::<PyInt>() {
            true => Reply::Changed(reply.extract()?),
            false => Reply::Rows(try_collect(reply.try_iter()?.map(|row| cells(&row?)))?),
        };
        answer_object(reply.py(), self.0.reply(read)?)
    }
}

fn parameter<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    match value {
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        _ => Ok(py.None().into_bound(py)),
    }
}

fn cells(row: &Object) -> Result<Vec<Value>> {
    try_collect(row.try_iter()?.map(|value| cell(&value?)))
}

fn cell(value: &Object) -> PyResult<Value> {
    if value.is_instance_of::<PyInt>() {
        return value.extract().map(Value::Integer);
    }
    if let Ok(text) = value.cast::<pyo3::types::PyString>() {
        return Ok(Value::Text(text.to_str()?.into()));
    }
    // Drivers give bytes, a bytearray or a memoryview.
    let bytes = value.py().get_type::<PyBytes>().call1((value,))?;
    Ok(Value::Bytes(bytes.cast::<PyBytes>()?.as_bytes().into()))
}
