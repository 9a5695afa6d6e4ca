//! How a JavaScript value is read. The checks of JavaScript's own types are in `js/`.

use daybits::Date;
use daybits::keys::KeyPattern;
use daybits::streaks::SignIns;
use daybits_shared::{Options, Uid, Value, keys};
use js_sys::{Array, JsString, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::bytes::{HostBytes, text_from_host};
use crate::convert::{Failure, Result, camel_case};

#[wasm_bindgen(raw_module = "#js/check.ts")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn bit(value: &JsValue) -> Result<bool, JsValue>;
    #[wasm_bindgen(catch, js_name = safeInteger)]
    fn safe_integer(name: &JsValue, value: &JsValue) -> Result<f64, JsValue>;
    #[wasm_bindgen(catch)]
    fn text(value: &JsValue) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch)]
    fn day(value: &JsValue) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch)]
    fn digits(value: &JsValue) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch)]
    fn list(value: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch)]
    fn pairs(value: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(js_name = isMapping)]
    fn is_mapping(value: &JsValue) -> bool;
    #[wasm_bindgen(catch, js_name = optionPairs)]
    fn option_pairs(value: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch, js_name = shortForm)]
    fn short_form(value: &JsValue) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = keyParts)]
    fn key_parts(value: &JsValue) -> Result<Array, JsValue>;
}

#[wasm_bindgen(raw_module = "#js/bytes.ts")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn view(value: &JsValue) -> Result<Uint8Array, JsValue>;
    #[wasm_bindgen(catch)]
    fn utf8(value: &JsValue) -> Result<Uint8Array, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    /// Whatever the caller gave.
    #[wasm_bindgen(typescript_type = "unknown")]
    pub type Argument;
}

/// Gives a call's object of options to a reader, and refuses any that it leaves.
pub fn read_options<T>(
    options: &JsValue,
    read: impl FnOnce(&mut Options<Argument>) -> Result<T>,
) -> Result<T> {
    Options::read(named_options(options)?, read)
}

fn named_options(options: &JsValue) -> Result<Vec<(String, Argument)>> {
    let mut named = Vec::new();
    for (name, value) in to_pairs(&option_pairs(options)?) {
        named.push((string(&name), value));
    }
    Ok(named)
}

fn string(text: &JsValue) -> String {
    text.as_string().unwrap_or_default()
}

fn to_items(items: &Array) -> Vec<Argument> {
    let mut arguments = Vec::new();
    for item in items.iter() {
        arguments.push(Argument::from(item));
    }
    arguments
}

fn to_pairs(pairs: &Array) -> Vec<(Argument, Argument)> {
    let mut arguments = Vec::new();
    for pair in pairs.iter().map(Array::<JsValue>::unchecked_from_js) {
        arguments.push((Argument::from(pair.get(0)), Argument::from(pair.get(1))));
    }
    arguments
}

impl Value for Argument {
    type Error = Failure;
    type Bytes = HostBytes;
    type Integer = i64;

    const HAS_KEYS: bool = cfg!(feature = "full");

    fn spell(name: &str) -> String {
        camel_case(name)
    }

    fn type_error(message: String) -> Failure {
        Failure::new("type", &message)
    }

    fn is_null(&self) -> bool {
        self.is_null_or_undefined()
    }

    fn is_text(&self) -> bool {
        self.is_string()
    }

    fn is_mapping(&self) -> bool {
        is_mapping(self)
    }

    fn flag(&self) -> Result<bool> {
        self.bit()
    }

    fn bit(&self) -> Result<bool> {
        Ok(bit(self)?)
    }

    fn integer(&self, name: &str) -> Result<i64> {
        Ok(safe_integer(&name.into(), self)? as i64)
    }

    fn text(&self) -> Result<String> {
        Ok(text_from_host(&text(self)?)?)
    }

    fn date(&self) -> Result<Date> {
        Ok(text_from_host(&day(self)?)?.parse()?)
    }

    fn uid(&self) -> Result<Uid> {
        Ok(Uid { text: text_from_host(&digits(self)?)?, is_integer: !self.is_text() })
    }

    fn bytes(&self) -> Result<HostBytes> {
        Ok(view(self)?.into())
    }

    fn key(&self) -> Result<Vec<u8>> {
        Ok(utf8(self)?.to_vec())
    }

    fn items(&self) -> Result<Vec<Self>> {
        Ok(to_items(&list(self)?))
    }

    fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        Ok(to_pairs(&pairs(self)?))
    }

    fn sign_ins(&self) -> Result<SignIns> {
        Ok(text_from_host(&short_form(self)?)?.parse()?)
    }

    /// Compiling a pattern for each call spares users a `free()`.
    fn key_pattern(&self) -> Result<KeyPattern> {
        let parts = key_parts(self)?;
        compile_pattern(&string(&parts.get(0)), &parts.get(1))
    }
}

pub fn compile_pattern(pattern: &str, options: &JsValue) -> Result<KeyPattern> {
    read_options(options, |options| keys::new(pattern, options))
}
