//! What `Activity` calls, apart from its questions.

use daybits::bitmap::BitOp;
use daybits_shared::{ActivityValue, Value, questions};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::bytes::to_host;
use crate::columns::{read_uids, uid_array};
use crate::convert::{Result, array, object, to_value};
use crate::handles::{Activity, IdMap, bitmap_parts};
use crate::store::from_host;
use crate::value::{Argument, read_options};

#[wasm_bindgen(typescript_custom_section)]
const FACTS: &str = r#"
export interface ActivityFacts {
  start: string;
  end: string;
  period: "day" | "week" | "month";
  shift: number;
  skippedKeys: string[];
  warnings: string[];
  summary: string;
}
"#;

#[wasm_bindgen]
impl Activity {
    #[wasm_bindgen(unchecked_return_type = "ActivityFacts")]
    pub fn describe(&self) -> JsValue {
        let activity = &self.0.activity;
        object([
            ("start", to_value(activity.start())),
            ("end", to_value(activity.end())),
            ("period", activity.period().to_string().into()),
            ("shift", (activity.shift() as f64).into()),
            ("skippedKeys", array(activity.skipped_keys())),
            ("warnings", array(activity.warnings())),
            ("summary", format!("{activity:?}").into()),
        ])
    }

    pub fn ids(&self) -> Option<IdMap> {
        self.0.ids.clone().map(IdMap)
    }

    pub fn between(&self, start: &Argument, end: &Argument) -> Result<Self> {
        Ok(Self(self.0.between(start.date()?, end.date()?)?))
    }

    pub fn extend(&self, later: &Self, options: &Argument) -> Result<Self> {
        Ok(Self(self.0.extend(&later.0, read_options(options, questions::extend)?)?))
    }

    pub fn and(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.combine(BitOp::And, &other.0)?))
    }

    pub fn or(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.combine(BitOp::Or, &other.0)?))
    }

    pub fn diff(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.combine(BitOp::Diff, &other.0)?))
    }

    pub fn save(&self) -> Result<Uint8Array> {
        Ok(to_host(&self.0.activity.save()?))
    }

    pub fn load(saved: &Uint8Array) -> Result<Self> {
        Ok(Self(daybits::activity::Activity::load(&from_host(saved)?)?.into()))
    }

    #[wasm_bindgen(unchecked_return_type = "Uids")]
    pub fn uids(&self, users: &Argument) -> Result<JsValue> {
        Ok(uid_array(self.0.uids(&users.users("a Bitmap")?)?))
    }

    /// The users, and any warning about them.
    #[wasm_bindgen(unchecked_return_type = "[UsersParts, string | undefined]")]
    pub fn select(&self, uids: &JsValue) -> Result<JsValue> {
        let (users, warning) = self.0.select(read_uids(uids)?.iter())?;
        Ok(array([bitmap_parts(users), warning.into()]))
    }

    #[wasm_bindgen(unchecked_return_type = "string")]
    pub fn sign_ins(&self, uid: &Argument) -> Result<JsValue> {
        Ok(to_value(self.0.activity.sign_ins(uid.uid()?.id())?))
    }
}
