//! Errors and small values, on their way to JavaScript.

use std::{fmt::Display, str::FromStr};

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, Failure>;

/// Becomes a thrown `Error` with a `kind`.
pub struct Failure(daybits::Error);

impl From<daybits::Error> for Failure {
    fn from(error: daybits::Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        let thrown = js_sys::Error::new(error.message()).into();
        set(&thrown, "kind", &error.kind().name().into());
        thrown
    }
}

fn set(target: &JsValue, name: &str, value: &JsValue) {
    // Setting a property of a fresh object cannot throw.
    let _ = Reflect::set(target, &name.into(), value);
}

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new().into();
    fields.iter().for_each(|(name, value)| set(&object, name, value));
    object
}

pub fn array(items: impl IntoIterator<Item = impl Into<JsValue>>) -> JsValue {
    Array::from_iter(items.into_iter().map(Into::into)).into()
}

pub fn text(value: impl Display) -> JsValue {
    value.to_string().as_str().into()
}

pub fn text_or_null(value: Option<impl Display>) -> JsValue {
    value.map_or(JsValue::NULL, text)
}

/// A number where that is exact, and otherwise a BigInt.
pub fn exact(value: i128) -> JsValue {
    match value {
        _ if value.unsigned_abs() < 1 << 53 => (value as i64 as f64).into(),
        ..0 => (value as i64).into(),
        _ => (value as u64).into(),
    }
}

/// Taking strings as values, and not as `&str`, makes the glue of each export far smaller.
#[inline(never)]
pub fn parse<T: FromStr<Err = daybits::Error>>(text: &JsValue) -> Result<T> {
    Ok(text.as_string().unwrap_or_default().parse()?)
}

pub fn parse_or_default<T: FromStr<Err = daybits::Error> + Default>(word: &JsValue) -> Result<T> {
    if word.is_undefined() { Ok(T::default()) } else { parse(word) }
}
