//! What `KeyPattern` and `fetchStreak` call.

use daybits::host::{self, Data, Uid, Value};
use daybits::{KeyOptions, KeyPattern};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::convert::{Result, object, to_value};
use crate::value::{Argument, compile_pattern, read_call};

/// The fields of a new `KeyPattern`.
#[wasm_bindgen]
pub fn describe_pattern(pattern: JsValue, options: &JsValue) -> Result<JsValue> {
    let keys = compile_pattern(&Argument(pattern).text()?, options)?;
    let KeyOptions { shift, epoch, segment_size } = keys.options();
    Ok(object([
        ("shift", (shift as f64).into()),
        ("epoch", to_value(epoch)),
        ("segmentSize", to_value(segment_size)),
        ("layout", to_value(keys.layout())),
    ]))
}

/// The first argument is the pattern that is asked.
#[wasm_bindgen]
pub fn ask_pattern(name: &str, values: &Array, options: &JsValue) -> Result<JsValue> {
    let answer: Data = read_call(values, options, |call| {
        let keys: KeyPattern = call.argument("keys")?;
        Ok(match name {
            "locate" => {
                keys.locate(call.argument("date")?, call.argument::<Uid>("uid")?.id())?.into()
            }
            "parse" => keys.parse(&call.next("key")?.key()?).into(),
            "keys" => {
                let uid = call.option::<Uid>("uid")?;
                let uid = uid.as_ref().map(Uid::id);
                keys.keys(call.argument("start")?, call.argument("end")?, uid)?.into()
            }
            "scan_pattern" => keys.scan_pattern().into(),
            "expires" => {
                keys.expires(call.argument("date")?, call.argument("retention_days")?)?.into()
            }
            "estimate_memory" => {
                let users = call.argument("users")?;
                keys.estimate_memory(users, call.argument("days")?, call.options()?)?.into()
            }
            _ => return Err(Argument::type_error(format!("a key pattern has no {name}"))),
        })
    })?;
    Ok(to_value(answer))
}

#[wasm_bindgen]
pub struct StreakFetch(host::StreakFetch);

#[wasm_bindgen]
impl StreakFetch {
    pub fn start(values: &Array, options: &JsValue) -> Result<Self> {
        read_call(values, options, host::read_fetch).map(Self)
    }

    pub fn next_key(&mut self) -> Result<Option<String>> {
        Ok(self.0.next_key()?)
    }

    pub fn add_reply(&mut self, reply: JsValue) -> Result<()> {
        let is_number = reply.as_f64().is_some();
        self.0.add_reply(&Argument(reply), is_number)
    }

    pub fn streak(&self) -> JsValue {
        to_value(self.0.streak())
    }
}
