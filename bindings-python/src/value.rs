//! How a Python object is read.

use daybits::Date;
use daybits::memory::push;
use daybits_shared::{ActivityValue, HostBitmap, Options, SharedIds, Uid, Value};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFrozenSet, PyMapping, PySet, PyString};
use pyo3::{PyClass, intern};

use crate::bytes::Bytes;
use crate::classes::{Activity, Bitmap, Content, IdMap, KeyPattern, SignIns};
use crate::convert::{
    Day, Int, Items, Keywords, Object, bit, each_pair, is_text, key_bytes, read_uid,
};
use crate::error::{Failure, Result, wrong_type};

#[derive(FromPyObject)]
pub struct Argument<'py>(pub Object<'py>);

/// Gives a call's keywords to a reader, and refuses any that it leaves.
pub fn read_options<'py, T>(
    keywords: Option<&Keywords<'py>>,
    read: impl FnOnce(&mut Options<Argument<'py>>) -> Result<T>,
) -> Result<T> {
    let mut options = Vec::new();
    for (name, value) in keywords.into_iter().flatten() {
        options.push((name.extract()?, Argument(value)));
    }
    Options::read(options, read)
}

impl<'py> Argument<'py> {
    /// The native object behind an instance of a class that is written in Python.
    fn inner<T: PyClass>(&self, expected: &str) -> Result<Bound<'py, T>> {
        let inner = self.0.getattr(intern!(self.0.py(), "_inner")).ok();
        inner.and_then(|inner| inner.cast_into().ok()).ok_or_else(|| wrong_type(&self.0, expected))
    }
}

impl Value for Argument<'_> {
    type Error = Failure;
    type Bytes = Bytes;
    type Integer = i128;

    fn spell(name: &str) -> String {
        name.into()
    }

    fn type_error(message: String) -> Failure {
        PyTypeError::new_err(message).into()
    }

    fn in_option(name: &str, error: Failure) -> Failure {
        let error = PyErr::from(error);
        Python::attach(|py| match error.is_instance_of::<PyTypeError>(py) {
            true => Self::type_error(format!("{name}: {}", error.value(py))),
            false => error.into(),
        })
    }

    fn is_null(&self) -> bool {
        self.0.is_none()
    }

    fn is_text(&self) -> bool {
        self.0.is_instance_of::<PyString>()
    }

    fn is_mapping(&self) -> bool {
        self.0.is_instance_of::<PyMapping>()
    }

    fn is_unordered(&self) -> bool {
        self.0.is_instance_of::<PySet>() || self.0.is_instance_of::<PyFrozenSet>()
    }

    fn flag(&self) -> Result<bool> {
        Ok(self.0.extract()?)
    }

    fn bit(&self) -> Result<bool> {
        bit(self.0.extract()?)
    }

    fn integer(&self, _: &str) -> Result<i128> {
        Ok(self.0.extract::<Int>()?.0)
    }

    fn text(&self) -> Result<String> {
        Ok(self.0.extract()?)
    }

    fn date(&self) -> Result<Date> {
        Ok(self.0.extract::<Day>()?.0)
    }

    fn uid(&self) -> Result<Uid> {
        read_uid(&self.0)
    }

    fn bytes(&self) -> Result<Bytes> {
        self.0.extract()
    }

    fn key(&self) -> Result<Vec<u8>> {
        Ok(key_bytes(&self.0)?.to_vec())
    }

    fn items(&self) -> Result<Vec<Self>> {
        Ok(self.0.extract::<Items<Object>>()?.0.into_iter().map(Self).collect())
    }

    fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        let mut pairs = Vec::new();
        each_pair(&self.0, |key, value| {
            Ok(push(&mut pairs, (Self(key.clone()), Self(value.clone())))?)
        })?;
        Ok(pairs)
    }

    fn sign_ins(&self) -> Result<daybits::streaks::SignIns> {
        Ok(self.inner::<SignIns>("SignIns")?.get().0.clone())
    }

    fn key_pattern(&self) -> Result<daybits::keys::KeyPattern> {
        match self.0.cast::<PyString>() {
            Ok(text) => Ok(text.to_str()?.parse()?),
            Err(_) => Ok(self.0.cast::<KeyPattern>()?.get().0.clone()),
        }
    }
}

impl ActivityValue for Argument<'_> {
    fn activity(&self, expected: &str) -> Result<daybits::activity::Activity<'static>> {
        Ok(self.inner::<Activity>(expected)?.get().0.activity.clone())
    }

    fn users(&self, expected: &str) -> Result<HostBitmap> {
        self.0.extract::<Content>().map(Into::into).map_err(|_| wrong_type(&self.0, expected))
    }

    fn ids(&self) -> Result<SharedIds> {
        Ok(self.0.cast::<IdMap>()?.get().0.clone())
    }

    /// The keys of a frame's `groupby` may be of any type.
    fn group_name(&self) -> Result<String> {
        // An older numpy's False would pass for the integer 0.
        if self.0.extract::<bool>().is_ok() {
            return Ok(self.0.str()?.extract()?);
        }
        match read_uid(&self.0) {
            Err(_) if !is_text(&self.0) => Ok(self.0.str()?.extract()?),
            name => Ok(name?.text),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Content {
    type Error = Failure;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        match value.cast::<Bitmap>() {
            Ok(bitmap) => Ok(bitmap.get().0.lock().clone()),
            Err(_) => Ok(Self { bytes: value.extract()?, space: None }),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Bytes {
    type Error = Failure;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self> {
        if let Ok(bytes) = value.cast::<PyBytes>() {
            return Ok(bytes.to_owned().into());
        }
        if value.is_none() {
            return Ok(Vec::new().into());
        }
        if let Ok(bitmap) = value.cast::<Bitmap>() {
            return Ok(bitmap.get().snapshot().into_bytes());
        }
        if value.is_instance_of::<PyString>() {
            let fix = "bytes: read the key with decode_responses=False, or for pasted text use Bitmap.from_cli, from_hex or from_base64";
            return Err(wrong_type(&value, fix));
        }
        // A numpy array of ids or of booleans is a buffer too, but not of a bitmap's bytes.
        let holds_bytes = PyUntypedBuffer::get(&value).is_ok_and(|buffer| {
            buffer.item_size() == 1 && buffer.format() != c"?" && buffer.dimensions() > 0
        });
        if !holds_bytes {
            let fix = "bytes, a Bitmap or None; for offsets, use Bitmap.from_offsets";
            return Err(wrong_type(&value, fix));
        }
        value.py().get_type::<PyBytes>().call1((value,))?.extract()
    }
}
