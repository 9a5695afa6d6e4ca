use daybits::{KeyOptions, MemoryOptions, Slot};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{Day, Int, Object, delegate, id, int, key_bytes, record};
use crate::error::{Failure, Result};

/// A family of keys, such as "sign:{uid}:{yyyyMM}" or "dau:{yyyy-MM-dd}".
#[pyclass(frozen, eq, module = "daybits")]
#[derive(PartialEq)]
pub struct KeyPattern(pub daybits::KeyPattern);

/// A `KeyPattern`, or its text.
pub struct Keys(pub daybits::KeyPattern);

impl<'py> FromPyObject<'_, 'py> for Keys {
    type Error = Failure;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        match value.cast::<PyString>() {
            Ok(text) => Ok(Self(text.to_str()?.parse()?)),
            Err(_) => Ok(Self(value.cast::<KeyPattern>()?.get().0.clone())),
        }
    }
}

#[pymethods]
impl KeyPattern {
    #[new]
    #[pyo3(signature = (pattern, *, shift=Int(0), epoch=None, segment_size=None))]
    #[pyo3(text_signature = "(pattern, *, shift=0, epoch=None, segment_size=None)")]
    fn new(
        pattern: &str,
        shift: Int,
        epoch: Option<Day>,
        segment_size: Option<Int>,
    ) -> Result<Self> {
        let options = KeyOptions {
            shift: int("shift", shift)?,
            epoch: epoch.map(|day| day.0),
            segment_size: segment_size.map(|size| int("segment_size", size)).transpose()?,
        };
        Ok(Self(daybits::KeyPattern::new(pattern, options)?))
    }

    #[getter]
    fn pattern(&self) -> &str {
        self.0.as_str()
    }

    #[getter]
    fn layout(&self) -> &str {
        self.0.layout().name()
    }

    #[getter]
    fn shift(&self) -> i64 {
        self.0.options().shift
    }

    #[getter]
    fn epoch(&self) -> Option<Day> {
        self.0.options().epoch.map(Day)
    }

    #[getter]
    fn segment_size(&self) -> Option<u64> {
        self.0.options().segment_size
    }

    fn locate<'py>(&self, date: Day, uid: &Object<'py>) -> Result<Object<'py>> {
        let Slot { key, offset } = self.0.locate(date.0, id(uid)?)?;
        record(uid.py(), "Slot", (key, offset))
    }

    fn parse<'py>(&self, key: &Object<'py>) -> Result<Option<Object<'py>>> {
        let parsed = self.0.parse(key_bytes(key)?);
        let fields = parsed.map(|key| (key.uid, key.segment, Day(key.start), Day(key.end)));
        fields.map(|fields| record(key.py(), "ParsedKey", fields)).transpose()
    }

    #[pyo3(signature = (start, end, uid=None))]
    fn keys(&self, start: Day, end: Day, uid: Option<&Object>) -> Result<Vec<String>> {
        Ok(self.0.keys(start.0, end.0, uid.map(id).transpose()?)?)
    }

    fn scan_pattern(&self) -> String {
        self.0.scan_pattern()
    }

    fn expires(&self, date: Day, retention_days: Int) -> Result<Day> {
        Ok(Day(self.0.expires(date.0, int("retention_days", retention_days)?)?))
    }

    #[pyo3(signature = (users, days, *, ttl=false, whole=false))]
    fn estimate_memory<'py>(
        &self,
        py: Python<'py>,
        users: Int,
        days: Int,
        ttl: bool,
        whole: bool,
    ) -> Result<Object<'py>> {
        let estimate = self.0.estimate_memory(
            int("users", users)?,
            int("days", days)?,
            MemoryOptions { ttl, whole },
        )?;
        record(py, "MemoryEstimate", (estimate.keys, estimate.value_bytes, estimate.bytes))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        delegate(this.py(), "daybits._pickles", "reduce_key_pattern", (this,))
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
        format!(
            "KeyPattern({:?}{})",
            self.pattern(),
            String::from_iter(options.into_iter().flatten())
        )
    }
}
