use daybits::host::Uid;
use daybits::{KeyOptions, MemoryOptions};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};

use crate::classes::KeyPattern;
use crate::convert::{Day, Int, Keywords, Object, int, key_bytes, read_uid, reduce_with};
use crate::data::to_object;
use crate::error::Result;
use crate::value::read_call;

#[pymethods]
impl KeyPattern {
    #[new]
    #[pyo3(signature = (pattern, **options))]
    #[pyo3(text_signature = "(pattern, *, shift=0, epoch=None, segment_size=None)")]
    fn new(pattern: &str, options: Option<&Keywords>) -> Result<Self> {
        let options = read_call(None, options, |call| call.options())?;
        Ok(Self(daybits::KeyPattern::new(pattern, options)?))
    }

    #[doc = doc!("KeyPattern.pattern")]
    #[getter]
    fn pattern(&self) -> &str {
        self.0.as_str()
    }

    #[doc = doc!("KeyPattern.layout")]
    #[getter]
    fn layout(&self) -> &str {
        self.0.layout().name()
    }

    #[doc = doc!("KeyPattern.shift")]
    #[getter]
    fn shift(&self) -> i64 {
        self.0.options().shift
    }

    #[doc = doc!("KeyPattern.epoch")]
    #[getter]
    fn epoch(&self) -> Option<Day> {
        self.0.options().epoch.map(Day)
    }

    #[doc = doc!("KeyPattern.segment_size")]
    #[getter]
    fn segment_size(&self) -> Option<u64> {
        self.0.options().segment_size
    }

    #[doc = doc!("KeyPattern.locate")]
    fn locate<'py>(&self, date: Day, uid: &Object<'py>) -> Result<Object<'py>> {
        to_object(uid.py(), self.0.locate(date.0, read_uid(uid)?.id())?)
    }

    #[doc = doc!("KeyPattern.parse")]
    fn parse<'py>(&self, key: &Object<'py>) -> Result<Object<'py>> {
        to_object(key.py(), self.0.parse(key_bytes(key)?))
    }

    #[doc = doc!("KeyPattern.keys")]
    #[pyo3(signature = (start, end, uid=None))]
    fn keys(&self, start: Day, end: Day, uid: Option<&Object>) -> Result<Vec<String>> {
        let uid = uid.map(read_uid).transpose()?;
        Ok(self.0.keys(start.0, end.0, uid.as_ref().map(Uid::id))?)
    }

    #[doc = doc!("KeyPattern.scan_pattern")]
    fn scan_pattern(&self) -> String {
        self.0.scan_pattern()
    }

    #[doc = doc!("KeyPattern.expires")]
    fn expires(&self, date: Day, retention_days: Int) -> Result<Day> {
        Ok(Day(self.0.expires(date.0, int("retention_days", retention_days)?)?))
    }

    #[doc = doc!("KeyPattern.estimate_memory")]
    #[pyo3(signature = (users, days, **options))]
    #[pyo3(text_signature = "($self, users, days, *, ttl=False, whole=False)")]
    fn estimate_memory<'py>(
        &self,
        py: Python<'py>,
        users: Int,
        days: Int,
        options: Option<&Keywords>,
    ) -> Result<Object<'py>> {
        let options: MemoryOptions = read_call(None, options, |call| call.options())?;
        to_object(py, self.0.estimate_memory(int("users", users)?, int("days", days)?, options)?)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        let option = |name| this.getattr(name).map(|value| (name, value));
        let options = [option("shift")?, option("epoch")?, option("segment_size")?];
        reduce_with("KeyPattern", this.get().pattern(), &options.into_py_dict(this.py())?)
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        PyString::new(py, self.pattern()).hash()
    }

    fn __repr__(&self) -> String {
        let KeyOptions { shift, epoch, segment_size } = self.0.options();
        let options = [
            (shift != 0).then(|| format!(", shift={shift}")),
            epoch.map(|epoch| format!(", epoch=\"{epoch}\"")),
            segment_size.map(|size| format!(", segment_size={size}")),
        ];
        let options = String::from_iter(options.into_iter().flatten());
        format!("KeyPattern({:?}{options})", self.pattern())
    }
}
