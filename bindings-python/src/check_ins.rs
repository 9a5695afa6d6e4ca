//! What `daybits.CheckIns` calls.

use daybits::ErrorKind;
use daybits_shared::Value;
use daybits_shared::checkins::{self, Answer, plain};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bytes::to_python;
use crate::convert::{Day, Keywords, Object, key_bytes};
use crate::data::to_object;
use crate::error::{Failure, Result, refuse};
use crate::locked::Locked;
use crate::reply::Reply;
use crate::value::{Argument, read_options};

#[pyclass(frozen, module = "daybits._native")]
pub struct CheckIns(pub daybits::checkins::CheckIns);

#[pymethods]
impl CheckIns {
    #[new]
    #[pyo3(signature = (keys, is_cluster, **options))]
    fn new(keys: Argument, is_cluster: bool, options: Option<&Keywords>) -> Result<Self> {
        let keys = keys.key_pattern()?;
        read_options(options, |options| checkins::new(keys, is_cluster, options)).map(Self)
    }

    fn check_in(&self, uid: Argument, today: Day, date: Option<Day>) -> Result<Task> {
        let Day(date) = date.unwrap_or(today);
        Ok(plain(self.0.make_up(uid.uid()?.id(), date, today.0)?).into())
    }

    #[pyo3(signature = (uid, today, **options))]
    fn status(&self, uid: Argument, today: Day, options: Option<&Keywords>) -> Result<Task> {
        let days = read_options(options, checkins::shown_days)?;
        Ok(plain(self.0.status(uid.uid()?.id(), today.0, days)?).into())
    }

    #[pyo3(signature = (uid, today, id, **options))]
    fn adjust(
        &self,
        uid: Argument,
        today: Day,
        id: Argument,
        options: Option<&Keywords>,
    ) -> Result<Task> {
        let adjustment = read_options(options, checkins::adjustment)?;
        Ok(plain(self.0.adjust(uid.uid()?.id(), today.0, &id.uid()?.text, &adjustment)?).into())
    }

    fn erase(&self, uid: Argument, today: Day) -> Result<Task> {
        Ok(plain(self.0.erase(uid.uid()?.id(), today.0)?).into())
    }

    fn mark_paid(&self, uid: Argument, reward_id: &str) -> Result<Task> {
        Ok(plain(self.0.mark_paid(uid.uid()?.id(), reward_id)?).into())
    }

    fn statuses(&self, uids: Argument, today: Day) -> Result<Task> {
        Ok(checkins::statuses(&self.0, &uids, today.0)?.into())
    }

    #[pyo3(signature = (today, **options))]
    fn leaderboard(&self, today: Day, options: Option<&Keywords>) -> Result<Task> {
        Ok(read_options(options, |options| checkins::leaderboard(&self.0, today.0, options))?
            .into())
    }

    #[pyo3(signature = (uid, today, **options))]
    fn rank(&self, uid: Argument, today: Day, options: Option<&Keywords>) -> Result<Task> {
        Ok(read_options(options, |options| checkins::rank(&self.0, &uid, today.0, options))?.into())
    }

    fn at_risk(&self, today: Day, after: Option<&str>) -> Result<Task> {
        Ok(plain(self.0.at_risk(today.0, after)?).into())
    }
}

/// It is empty once a SQL store has taken it over.
#[pyclass(generic, module = "daybits._native")]
pub struct Task(Option<daybits::checkins::Task<Answer>>);

#[pymethods]
impl Task {
    /// The words after EVAL.
    fn arguments(&self) -> Result<Vec<Vec<u8>>> {
        Ok(self.command()?.arguments().split_off(1))
    }

    fn reply<'py>(&mut self, py: Python<'py>, reply: &[u8]) -> Result<Object<'py>> {
        answer_object(py, self.0.as_mut().ok_or_else(taken)?.reply(reply)?)
    }
}

impl Task {
    fn command(&self) -> Result<&daybits::checkins::Command> {
        Ok(self.0.as_ref().ok_or_else(taken)?.command())
    }

    pub fn take(&mut self) -> Result<daybits::checkins::Task<Answer>> {
        self.0.take().ok_or_else(taken)
    }
}

impl From<daybits::checkins::Task<Answer>> for Task {
    fn from(task: daybits::checkins::Task<Answer>) -> Self {
        Self(Some(task))
    }
}

fn taken() -> Failure {
    refuse(ErrorKind::Invalid, "a SQL store has taken this task over".into())
}

/// None means that there is more to send.
pub fn answer_object(py: Python<'_>, answer: Option<Answer>) -> Result<Object<'_>> {
    match answer {
        None => Ok(py.None().into_bound(py)),
        Some(Answer::Data(data)) => to_object(py, data),
        Some(Answer::Reply(reply)) => Ok(Bound::new(py, Reply(*reply))?.into_any()),
    }
}

#[doc = doc!("MemoryStore")]
#[pyclass(frozen, module = "daybits")]
#[derive(Default)]
pub struct MemoryStore(Locked<daybits::checkins::MemoryStore>);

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
        Ok(self.0.lock().run(task.command()?)?)
    }
}
