//! The ways into an `Activity`.

use daybits::host::{Load, Value, date_of_unix_hour};
use daybits::{Activity, ErrorKind};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::bytes::Bytes;
use crate::classes::Population;
use crate::columns::{Column, DateColumn, date_array};
use crate::convert::{Day, Int, Items, Keywords, Object, each_pair, int, key_bytes, try_collect};
use crate::dict::visit_plain;
use crate::error::{Failure, Result, refuse};
use crate::exceptions::PendingException;
use crate::value::{Argument, read_call};

#[pyfunction(signature = (days, /, **options))]
pub fn load_days(days: &Object, options: Option<&Keywords>) -> Result<Population> {
    let load = read_call(None, options, Load::read)?;
    let mut values = Vec::new();
    each_pair(days, |date, value| {
        values.push((date.extract::<Day>()?.0, value.extract::<Option<Bytes>>()?));
        Ok(())
    })?;
    Ok(Population(load.finish(Activity::from_days(values, &load.options)?)?))
}

/// With `may_map`, ids that make poor offsets get a map.
#[pyfunction(signature = (uids, dates, may_map, /, **options))]
pub fn load_events(
    uids: Column,
    dates: DateColumn,
    may_map: bool,
    options: Option<&Keywords>,
) -> Result<Population> {
    let mut load = read_call(None, options, Load::read)?;
    let uids = uids.ids()?;
    if may_map {
        load.map_if_needed(uids.iter().len(), uids.range());
    }
    Ok(Population(load.finish(Activity::from_events(uids.iter(), dates.0, &load.options)?)?))
}

/// The day of each wall-clock time, given as whole hours since the start of 1970.
#[pyfunction]
pub fn days_of_hours<'py>(
    hours: PyReadonlyArray1<'py, i64>,
    day_starts_at: Int,
) -> Result<Object<'py>> {
    let day_starts_at = int("day_starts_at", day_starts_at)?;
    let times = hours.as_array();
    let dates = times.iter().map(|&hours| date_of_unix_hour(hours, day_starts_at));
    date_array(hours.py(), &try_collect(dates)?)
}

/// Builds an Activity from keys that arrive in batches.
#[pyclass(module = "daybits._native")]
pub struct Loader {
    loader: Option<daybits::Loader<'static>>,
    load: Load,
}

impl Loader {
    fn open(&mut self) -> Result<&mut daybits::Loader<'static>> {
        self.loader.as_mut().ok_or_else(finished)
    }
}

fn finished() -> Failure {
    refuse(ErrorKind::Invalid, "this loader has finished".into())
}

#[pymethods]
impl Loader {
    #[new]
    #[pyo3(signature = (keys, /, **options))]
    fn new(keys: Object, options: Option<&Keywords>) -> Result<Self> {
        let keys = Argument(keys).key_pattern()?;
        let load = read_call(None, options, Load::read)?;
        Ok(Self { loader: Some(daybits::Loader::new(&keys, &load.options)?), load })
    }

    fn known_keys(&mut self) -> Result<Option<Vec<String>>> {
        Ok(self.open()?.known_keys()?)
    }

    fn has_short_values(&mut self) -> Result<bool> {
        Ok(self.open()?.has_short_values())
    }

    fn keeps_values(&mut self) -> Result<bool> {
        Ok(self.open()?.keeps_values())
    }

    fn wanted(&mut self, keys: Items<PyBackedBytes>) -> Result<Vec<PyBackedBytes>> {
        Ok(self.open()?.wanted(keys.0))
    }

    fn add(&mut self, values: &Object) -> Result<()> {
        let loader = self.open()?;
        let Some(dict) = values.cast_exact::<PyDict>().ok().filter(|_| !loader.keeps_values())
        else {
            return each_pair(values, |key, value| add_any(loader, key, value));
        };
        let others = visit_plain(dict, |key, value| loader.add_copy(key, value))?;
        others.iter().try_for_each(|(key, value)| add_any(loader, key, value))
    }

    fn add_rdb(&mut self, py: Python, file: Py<PyAny>, db: Int) -> Result<()> {
        let db = int("db", db)?;
        let loader = self.open()?;
        let pending = PendingException::default();
        pending.raise_or(py.detach(|| loader.add_rdb(pending.reader(file), db)))
    }

    fn found(&mut self) -> Result<u64> {
        Ok(self.open()?.found())
    }

    fn finish(&mut self, py: Python) -> Result<Population> {
        let loader = self.loader.take().ok_or_else(finished)?;
        Ok(Population(self.load.finish(py.detach(|| loader.finish())?)?))
    }
}

fn add_any(loader: &mut daybits::Loader<'static>, key: &Object, value: &Object) -> Result<()> {
    Ok(loader.add(key_bytes(key)?, value.extract::<Option<Bytes>>()?)?)
}
