//! The objects in wasm memory that can be passed back in as options.

use daybits::host::{self, ActivityValue, SharedBitmap, SharedIds, share};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::convert::Result;
use crate::store::from_host;
use crate::value::Argument;

#[wasm_bindgen]
pub struct Activity(pub(crate) host::Population);

#[wasm_bindgen]
#[derive(Default)]
pub struct IdMap(pub(crate) SharedIds);

// Rust can take an exported object back only by consuming it, so JavaScript hands over a twin.

#[wasm_bindgen]
impl Activity {
    pub fn twin_activity(&self) -> Self {
        Self(self.0.clone())
    }
}

#[wasm_bindgen]
impl IdMap {
    pub fn twin_ids(&self) -> Self {
        Self(self.0.clone())
    }
}

#[wasm_bindgen(raw_module = "#js/handle.ts")]
extern "C" {
    #[wasm_bindgen(catch, js_name = twin)]
    fn twin_activity(value: &JsValue, method: &str, expected: &str) -> Result<Activity, JsValue>;
    #[wasm_bindgen(catch, js_name = twin)]
    fn twin_ids(value: &JsValue, method: &str, expected: &str) -> Result<IdMap, JsValue>;
}

#[wasm_bindgen(raw_module = "#js/bytes.ts")]
extern "C" {
    #[wasm_bindgen(catch, js_name = usersView)]
    fn users_view(value: &JsValue, expected: &str) -> Result<Uint8Array, JsValue>;
}

impl ActivityValue for Argument {
    fn activity(&self, expected: &str) -> Result<daybits::Activity<'static>> {
        Ok(twin_activity(&self.0, "twin_activity", expected)?.0.activity)
    }

    fn users(&self, expected: &str) -> Result<SharedBitmap<'static>> {
        Ok(share(from_host(&users_view(&self.0, expected)?)?))
    }

    fn ids(&self) -> Result<SharedIds> {
        Ok(twin_ids(&self.0, "twin_ids", "an IdMap as ids")?.0)
    }
}
