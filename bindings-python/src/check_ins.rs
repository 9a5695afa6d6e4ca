//! What `daybits.CheckIns` calls.

use daybits::host::{AnyTask, read_check_ins};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::bytes::to_python;
use crate::convert::{Keywords, Object, key_bytes};
use crate::data::to_object;
use crate::error::Result;
use crate::locked::Locked;
use crate::value::read_call;

#[pyclass(frozen, module = "daybits._native")]
pub struct CheckInTasks(daybits::CheckIns);

#[pymethods]
impl CheckInTasks {
    #[new]
    #[pyo3(signature = (*arguments, **options))]
    fn new<'py>(arguments: &Bound<'py, PyTuple>, options: Option<&Keywords<'py>>) -> Result<Self> {
        read_call(Some(arguments), options, read_check_ins).map(Self)
    }

    #[pyo3(signature = (name, /, *arguments, **options))]
    fn start<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Task> {
        read_call(Some(arguments), options, |call| AnyTask::read(&self.0, name, call)).map(Task)
    }
}

#[pyclass(module = "daybits._native")]
pub struct Task(AnyTask);

#[pymethods]
impl Task {
    /// The words after EVAL.
    fn arguments(&self) -> Vec<Vec<u8>> {
        self.0.command().arguments().split_off(1)
    }

    fn reply<'py>(&mut self, py: Python<'py>, reply: &[u8]) -> Result<Object<'py>> {
        to_object(py, self.0.reply(reply)?)
    }
}

#[doc = doc!("MemoryStore")]
#[pyclass(frozen, module = "daybits")]
#[derive(Default)]
pub struct MemoryStore(Locked<daybits::MemoryStore>);

#[pymethods]
impl MemoryStore {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    #[doc = doc!("MemoryStore.get")]
    fn get<'py>(&self, py: Python<'py>, key: &Object) -> Result<Option<Bound<'py, PyBytes>>> {
        let key = key_bytes(key)?;
        Ok(self.0.lock().get(key).map(|value| to_python(py, value)).transpose()?)
    }

    fn _run(&self, task: &Task) -> Result<Vec<u8>> {
        Ok(self.0.lock().run(task.0.command())?)
    }
}
