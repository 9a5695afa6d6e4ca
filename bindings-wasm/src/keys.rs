//! Key patterns, and the calls on sign-ins that take one.

use daybits::{Id, KeyOptions, KeyPattern, MemoryOptions, SignIns, Slot};
use js_sys::{Array, JsString};
use wasm_bindgen::prelude::*;

use crate::calendar::{Options, decision_object};
use crate::convert::{Result, array, exact, object, parse, parse_or_default, text, text_or_null};
use crate::signin::{Rules, entry, host_bytes, read};

#[wasm_bindgen]
extern "C" {
    /// A `KeyPattern` of `js/keys.ts`. Compiling it for each call spares users a `free()`.
    #[wasm_bindgen(
        typescript_type = "{ pattern: string; shift: number; epoch: string | null; segmentSize: number | null }"
    )]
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

fn slot_object(Slot { key, offset }: Slot) -> JsValue {
    object(&[("key", text(key)), ("offset", offset.into())])
}

#[wasm_bindgen]
pub fn layout(keys: &Keys) -> Result<JsValue> {
    Ok(keys.compile()?.layout().name().into())
}

#[wasm_bindgen]
pub fn locate(keys: &Keys, date: &JsString, uid: &str) -> Result<JsValue> {
    Ok(slot_object(keys.compile()?.locate(parse(date)?, uid)?))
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
pub fn list_keys(
    keys: &Keys,
    start: &JsString,
    end: &JsString,
    uid: Option<String>,
) -> Result<JsValue> {
    let names = keys.compile()?.keys(parse(start)?, parse(end)?, uid.as_deref().map(Id::Text))?;
    Ok(array(names.into_iter().map(text)))
}

#[wasm_bindgen]
pub fn scan_pattern(keys: &Keys) -> Result<JsValue> {
    Ok(text(keys.compile()?.scan_pattern()))
}

#[wasm_bindgen]
pub fn expires(keys: &Keys, date: &JsString, retention_days: u32) -> Result<JsValue> {
    Ok(text(keys.compile()?.expires(parse(date)?, retention_days)?))
}

#[wasm_bindgen]
pub fn from_keys(
    names: &Array,
    values: &Array,
    keys: &Keys,
    uid: Option<String>,
    stray: &JsValue,
) -> Result<JsValue> {
    let pairs =
        names.iter().map(|name| host_bytes(name).view.to_vec()).zip(values.iter().map(host_bytes));
    let uid = uid.as_deref().map(Id::Text);
    Ok(text(SignIns::from_keys(pairs, &keys.compile()?, uid, parse_or_default(stray)?)?))
}

#[wasm_bindgen]
pub fn to_keys(days: &JsString, keys: &Keys, uid: &str) -> Result<JsValue> {
    Ok(array(read(days)?.to_keys(&keys.compile()?, uid)?.into_iter().map(entry)))
}

#[wasm_bindgen]
pub fn next_fetch(
    days: &JsString,
    keys: &Keys,
    uid: &str,
    today: &JsString,
    rules: &Rules,
    lookback_days: Option<u32>,
) -> Result<JsValue> {
    let next = read(days)?.next_fetch(
        &keys.compile()?,
        uid.into(),
        parse(today)?,
        &rules.streak_rules()?,
        lookback_days,
    )?;
    Ok(next.map_or(JsValue::NULL, |(date, slot)| array([text(date), slot_object(slot)])))
}

#[wasm_bindgen]
pub fn check_in_to_keys(
    days: &JsString,
    date: &JsString,
    today: &JsString,
    options: &Options,
    keys: &Keys,
    makeup_keys: Option<Keys>,
    uid: &str,
) -> Result<JsValue> {
    let (keys, makeup_keys) =
        (keys.compile()?, makeup_keys.map(|keys| keys.compile()).transpose()?);
    let decision = read(days)?.check_in(parse(date)?, parse(today)?, &options.read()?)?;
    Ok(decision_object(decision.in_keys(&keys, makeup_keys.as_ref(), uid)?))
}

#[wasm_bindgen]
pub fn estimate_memory(
    keys: &Keys,
    users: f64,
    days: u32,
    ttl: bool,
    whole: bool,
) -> Result<JsValue> {
    let estimate =
        keys.compile()?.estimate_memory(users as u64, days, MemoryOptions { ttl, whole })?;
    let number = |count: u64| JsValue::from(count as f64);
    Ok(object(&[
        ("keys", number(estimate.keys)),
        ("valueBytes", number(estimate.value_bytes)),
        ("bytes", number(estimate.bytes)),
    ]))
}
