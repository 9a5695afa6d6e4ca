use daybits::{Id, KeyOptions, KeyPattern, Slot};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, array, exact, object, text, text_or_null};

#[wasm_bindgen]
extern "C" {
    /// A `KeyPattern` of `js/keys.ts`. Compiling it for each call spares users a `free()`.
    #[wasm_bindgen(typescript_type = "{ pattern: string; shift: number; epoch: string | null; segmentSize: number | null }")]
    pub type Keys;
    #[wasm_bindgen(method, getter)]
    fn pattern(this: &Keys) -> String;
    #[wasm_bindgen(method, getter)]
    fn shift(this: &Keys) -> f64;
    #[wasm_bindgen(method, getter)]
    fn epoch(this: &Keys) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = segmentSize)]
    fn segment_size(this: &Keys) -> Option<f64>;
}

impl Keys {
    pub fn compile(&self) -> Result<KeyPattern> {
        let options = KeyOptions {
            shift: self.shift() as i64,
            epoch: self.epoch().map(|epoch| epoch.parse()).transpose()?,
            segment_size: self.segment_size().map(|size| size as u64),
        };
        Ok(KeyPattern::new(&self.pattern(), options)?)
    }
}

pub fn slot_object(Slot { key, offset }: Slot) -> JsValue {
    object(&[("key", text(key)), ("offset", offset.into())])
}

#[wasm_bindgen]
pub fn layout(keys: &Keys) -> Result<JsValue> {
    Ok(keys.compile()?.layout().name().into())
}

#[wasm_bindgen]
pub fn locate(keys: &Keys, date: &str, uid: &str) -> Result<JsValue> {
    Ok(slot_object(keys.compile()?.locate(date.parse()?, uid)?))
}

#[wasm_bindgen]
pub fn parse_key(keys: &Keys, key: &[u8]) -> Result<JsValue> {
    Ok(keys.compile()?.parse(key).map_or(JsValue::NULL, |key| {
        object(&[
            ("uid", text_or_null(key.uid)),
            ("segment", key.segment.map_or(JsValue::NULL, |segment| exact(segment.into()))),
            ("start", text(key.start)),
            ("end", text(key.end)),
        ])
    }))
}

#[wasm_bindgen]
pub fn list_keys(keys: &Keys, start: &str, end: &str, uid: Option<String>) -> Result<JsValue> {
    let names = keys.compile()?.keys(start.parse()?, end.parse()?, uid.as_deref().map(Id::Text))?;
    Ok(array(names.into_iter().map(text)))
}

#[wasm_bindgen]
pub fn scan_pattern(keys: &Keys) -> Result<JsValue> {
    Ok(text(keys.compile()?.scan_pattern()))
}

#[wasm_bindgen]
pub fn expires(keys: &Keys, date: &str, retention_days: u32) -> Result<JsValue> {
    Ok(text(keys.compile()?.expires(date.parse()?, retention_days)?))
}
