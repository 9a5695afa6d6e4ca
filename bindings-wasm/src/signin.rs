//! What `SignIns` calls. JavaScript holds one as its short text form.

use daybits::host::{self, Value};
use js_sys::{Array, JsString};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, to_value};
use crate::value::{Argument, read_call};

#[wasm_bindgen]
pub fn ask_sign_ins(name: &JsString, values: &Array, options: &JsValue) -> Result<JsValue> {
    let name = name.as_string().unwrap_or_default();
    read_call(values, options, |call| host::ask_sign_ins(&name, call)).map(to_value)
}

#[wasm_bindgen]
pub fn date_at_hour(date: JsValue, hour: u8, day_starts_at: u8) -> Result<JsValue> {
    Ok(to_value(Argument(date).date()?.at_hour(hour, day_starts_at)?))
}
