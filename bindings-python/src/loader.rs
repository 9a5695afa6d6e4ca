//! The ways into an `Activity`.

use std::ffi::CString;

use daybits::{ErrorKind, Layout, LoadOptions};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::activity::Activity;
use crate::bytes::Bytes;
use crate::caught::Caught;
use crate::convert::{Day, Int, Items, Keywords, Object, Options, each_pair, int, key_bytes};
use crate::dict::visit_plain;
use crate::error::{Result, refuse};
use crate::ids::IdMap;
use crate::keys::Keys;

/// The options of a load, and the caller's map, which takes the new ids if the load succeeds.
pub struct Request {
    pub options: LoadOptions,
    ids: Option<Py<IdMap>>,
}

impl Request {
    pub fn read<'py>(
        py: Python<'py>,
        range: [Option<Day>; 2],
        given: Option<&Keywords<'py>>,
    ) -> Result<Self> {
        Options::read(py, given, |given| {
            let ids = given.take::<Py<IdMap>>("ids")?;
            let [start, end] = range.map(|day| day.map(|day| day.0));
            let options = LoadOptions {
                start,
                end,
                missing: given.word("missing")?,
                stray: given.word("stray")?,
                ids: ids.as_ref().map(|ids| ids.get().snapshot()),
                shift: given.int("shift")?.unwrap_or(0),
                max_offset: given.int("max_offset")?,
            };
            Ok(Self { options, ids })
        })
    }

    pub fn grant(&self, py: Python, activity: daybits::Activity<'static>) -> Result<Activity> {
        if let [_, ..] = activity.skipped_keys() {
            let keys = activity.skipped_keys();
            let message = format!(
                "left out keys with text for an id, such as {keys:?}: to load them, give ids=IdMap()"
            );
            PyErr::warn(
                py,
                &py.get_type::<PyUserWarning>(),
                &CString::new(message).unwrap_or_default(),
                1,
            )?;
        }
        if let (Some(theirs), Some(before), Some(after)) =
            (&self.ids, &self.options.ids, activity.ids())
            && after.len() > before.len()
        {
            let mut theirs = theirs.get().0.lock();
            if theirs.len() != before.len() {
                let message = "the IdMap gained other ids during this load: load again";
                return Err(refuse(ErrorKind::Mismatch, message.into()));
            }
            *theirs = after.clone();
        }
        Ok(Activity(activity))
    }
}

/// Builds an Activity from keys that arrive in batches.
#[pyclass(module = "daybits._native")]
pub struct Loader {
    loader: Option<daybits::Loader<'static>>,
    request: Request,
    is_per_day: bool,
}

impl Loader {
    fn open(&mut self) -> Result<&mut daybits::Loader<'static>> {
        self.loader.as_mut().ok_or_else(finished)
    }
}

fn finished() -> crate::error::Failure {
    refuse(ErrorKind::Invalid, "this loader has finished".into())
}

#[pymethods]
impl Loader {
    #[new]
    #[pyo3(signature = (keys, start, end, **options))]
    pub fn new<'py>(
        py: Python<'py>,
        keys: Keys,
        start: Option<Day>,
        end: Option<Day>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Self> {
        let request = Request::read(py, [start, end], options)?;
        let loader = Some(daybits::Loader::new(&keys.0, &request.options)?);
        Ok(Self { loader, request, is_per_day: keys.0.layout() == Layout::Day })
    }

    fn wanted(&mut self, keys: Items<PyBackedBytes>) -> Result<Vec<PyBackedBytes>> {
        Ok(self.open()?.wanted(keys.0))
    }

    pub fn add(&mut self, values: &Object) -> Result<()> {
        let (is_per_day, loader) = (self.is_per_day, self.open()?);
        let Some(dict) = values.cast_exact::<PyDict>().ok().filter(|_| !is_per_day) else {
            return each_pair(values, |key, value| add_any(loader, key, value));
        };
        let others = visit_plain(dict, |key, value| loader.add_copy(key, value))?;
        others.iter().try_for_each(|(key, value)| add_any(loader, key, value))
    }

    fn add_rdb(&mut self, py: Python, file: Py<PyAny>, db: Int) -> Result<()> {
        let (loader, caught, db) = (self.open()?, Caught::default(), int("db", db)?);
        caught.finish(py.detach(|| loader.add_rdb(caught.reader(file), db)))
    }

    fn found(&mut self) -> Result<u64> {
        Ok(self.open()?.found())
    }

    pub fn finish(&mut self, py: Python) -> Result<Activity> {
        let loader = self.loader.take().ok_or_else(finished)?;
        self.request.grant(py, py.detach(|| loader.finish())?)
    }
}

fn add_any(loader: &mut daybits::Loader<'static>, key: &Object, value: &Object) -> Result<()> {
    Ok(loader.add(key_bytes(key)?, value.extract::<Option<Bytes>>()?)?)
}
