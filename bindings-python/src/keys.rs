use daybits::host::{ask_pattern, read_pattern};
use daybits::{KeyNaming, KeyOptions, Serializer};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString, PyTuple};

use crate::classes::KeyPattern;
use crate::convert::{Day, Keywords, Object, reduce_with};
use crate::data::to_object;
use crate::error::Result;
use crate::value::read_call;

type This<'py> = Bound<'py, KeyPattern>;

fn ask<'py>(
    this: &This<'py>,
    name: &str,
    arguments: &[&Object<'py>],
    options: Option<&Keywords<'py>>,
) -> Result<Object<'py>> {
    let arguments = PyTuple::new(this.py(), [&[this.as_any()], arguments].concat())?;
    to_object(this.py(), read_call(Some(&arguments), options, |call| ask_pattern(name, call))?)
}

#[pymethods]
impl KeyPattern {
    #[new]
    #[pyo3(signature = (pattern, **options))]
    #[pyo3(
        text_signature = "(pattern, *, shift=0, epoch=None, segment_size=None, year=None, event=None, serializer=None, map_ids=False)"
    )]
    fn new(pattern: &str, options: Option<&Keywords>) -> Result<Self> {
        read_call(None, options, |call| read_pattern(pattern, call)).map(Self)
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

    #[doc = doc!("KeyPattern.period")]
    #[getter]
    fn period(&self) -> &str {
        self.0.period().name()
    }

    #[doc = doc!("KeyPattern.year")]
    #[getter]
    fn year(&self) -> Option<i32> {
        self.0.naming().year
    }

    #[doc = doc!("KeyPattern.event")]
    #[getter]
    fn event(&self) -> Option<&str> {
        self.0.naming().event.as_deref()
    }

    #[doc = doc!("KeyPattern.serializer")]
    #[getter]
    fn serializer(&self) -> Option<&str> {
        self.0.naming().serializer.map(Serializer::name)
    }

    #[doc = doc!("KeyPattern.map_ids")]
    #[getter]
    fn map_ids(&self) -> bool {
        self.0.naming().map_ids
    }

    #[doc = doc!("KeyPattern.locate")]
    fn locate<'py>(this: &This<'py>, date: &Object<'py>, uid: &Object<'py>) -> Result<Object<'py>> {
        ask(this, "locate", &[date, uid], None)
    }

    fn _user_bit<'py>(this: &This<'py>, uid: &Object<'py>) -> Result<Object<'py>> {
        ask(this, "user_bit", &[uid], None)
    }

    #[doc = doc!("KeyPattern.parse")]
    fn parse<'py>(this: &This<'py>, key: &Object<'py>) -> Result<Object<'py>> {
        ask(this, "parse", &[key], None)
    }

    #[doc = doc!("KeyPattern.keys")]
    #[pyo3(signature = (start, end, uid=None))]
    fn keys<'py>(
        this: &This<'py>,
        start: &Object<'py>,
        end: &Object<'py>,
        uid: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        ask(this, "keys", &[start, end], Some(&[("uid", uid)].into_py_dict(this.py())?))
    }

    #[doc = doc!("KeyPattern.scan_pattern")]
    fn scan_pattern(&self) -> String {
        self.0.scan_pattern()
    }

    #[doc = doc!("KeyPattern.expires")]
    fn expires<'py>(
        this: &This<'py>,
        date: &Object<'py>,
        retention_days: &Object<'py>,
    ) -> Result<Object<'py>> {
        ask(this, "expires", &[date, retention_days], None)
    }

    #[doc = doc!("KeyPattern.estimate_memory")]
    #[pyo3(signature = (users, days, **options))]
    #[pyo3(text_signature = "($self, users, days, *, ttl=False, whole=False)")]
    fn estimate_memory<'py>(
        this: &This<'py>,
        users: &Object<'py>,
        days: &Object<'py>,
        options: Option<&Keywords<'py>>,
    ) -> Result<Object<'py>> {
        ask(this, "estimate_memory", &[users, days], options)
    }

    /// Those that are not the default, as the constructor takes them.
    fn _options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let KeyOptions { shift, epoch, segment_size } = self.0.options();
        let KeyNaming { year, event, map_ids, .. } = self.0.naming();
        let all = PyDict::new(py);
        all.set_item("shift", shift)?;
        all.set_item("epoch", epoch.map(|epoch| epoch.to_string()))?;
        all.set_item("segment_size", segment_size)?;
        all.set_item("year", year)?;
        all.set_item("event", event)?;
        all.set_item("serializer", self.serializer())?;
        all.set_item("map_ids", map_ids)?;
        all.iter().filter(|(_, value)| value.is_truthy().unwrap_or(true)).into_py_dict(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        reduce_with("KeyPattern", self.pattern(), &self._options(py)?)
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        PyString::new(py, self.pattern()).hash()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let literal = |value: Object| match value.cast::<PyString>() {
            Ok(text) => {
                let options = [("ensure_ascii", false)].into_py_dict(py)?;
                py.import("json")?.call_method("dumps", (text,), Some(&options))?.extract()
            }
            Err(_) => PyResult::Ok(value.to_string()),
        };
        let mut arguments = literal(PyString::new(py, self.pattern()).into_any())?;
        for (name, value) in self._options(py)? {
            arguments += &format!(", {name}={}", literal(value)?);
        }
        Ok(format!("KeyPattern({arguments})"))
    }
}
