use daybits::BloomSize;
use wasm_bindgen::prelude::*;

use crate::convert::{Result, exact, object, parse_or_default};

#[wasm_bindgen]
pub fn bloom_size(capacity: f64, error_rate: f64, rounding: &JsValue) -> Result<JsValue> {
    let size = daybits::bloom_size(capacity as u64, error_rate, parse_or_default(rounding)?)?;
    Ok(object(&[("bits", exact(size.bits.into())), ("hashes", size.hashes.into())]))
}

#[wasm_bindgen]
pub fn bloom_error_rate(bits: f64, hashes: u32, items: f64) -> Result<f64> {
    Ok(daybits::bloom_error_rate(BloomSize { bits: bits as u64, hashes }, items as u64)?)
}
