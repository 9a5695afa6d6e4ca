//! The ways into an `Activity`.

use daybits::{Date, Error, ErrorKind, LoadOptions};
use js_sys::{Array, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::activity::Activity;
use crate::columns::{read_offsets, read_uids};
use crate::convert::{Result, parse, parse_or_default};
use crate::ids::IdMap;
use crate::keys::Keys;
use crate::rdb::Chunks;
use crate::store::from_host;

/// The options of one load.
#[wasm_bindgen]
pub struct Request(LoadOptions);

fn optional_date(date: &JsValue) -> Result<Option<Date>> {
    (!date.is_undefined()).then(|| parse(date)).transpose()
}

fn optional_bytes(value: JsValue) -> daybits::Result<Option<Vec<u8>>> {
    (!value.is_null()).then(|| from_host(value.unchecked_ref())).transpose()
}

#[wasm_bindgen]
impl Request {
    pub fn read(
        start: &JsValue,
        end: &JsValue,
        missing: &JsValue,
        stray: &JsValue,
        shift: f64,
        max_offset: Option<u32>,
    ) -> Result<Self> {
        Ok(Self(LoadOptions {
            start: optional_date(start)?,
            end: optional_date(end)?,
            missing: parse_or_default(missing)?,
            stray: parse_or_default(stray)?,
            ids: None,
            shift: shift as i64,
            max_offset,
        }))
    }

    pub fn use_ids(&mut self, ids: &IdMap) {
        self.0.ids = Some(ids.0.clone());
    }

    /// Gives the caller's map the ids that the load added.
    pub fn share_ids(&self, activity: &Activity, ids: &mut IdMap) -> Result<()> {
        if self.0.ids.as_ref() != Some(&ids.0) {
            let message = "the IdMap gained other ids during this load: load again";
            return Err(Error::new(ErrorKind::Mismatch, message.into()).into());
        }
        activity.0.ids().inspect(|&grown| ids.0 = grown.clone());
        Ok(())
    }

    pub fn load_days(&self, dates: &Array, values: &Array) -> Result<Activity> {
        let days = dates
            .iter()
            .zip(values.iter())
            .map(|(date, value)| Ok((parse(&date)?, optional_bytes(value)?)));
        Ok(Activity(daybits::Activity::from_days(days.collect::<Result<Vec<_>>>()?, &self.0)?))
    }

    /// Each event's date is an index into `dates`, so that each is parsed once.
    pub fn load_events(
        &self,
        uids: &JsValue,
        dates: &Array,
        indexes: &Uint32Array,
    ) -> Result<Activity> {
        let dates = dates.iter().map(|date| parse(&date)).collect::<Result<Vec<Date>>>()?;
        let dates = read_offsets(indexes)?.into_iter().map(|index| dates[index as usize]);
        Ok(Activity(daybits::Activity::from_events(read_uids(uids)?.iter(), dates, &self.0)?))
    }

    pub fn loader(&self, keys: &Keys) -> Result<Loader> {
        Ok(Loader(daybits::Loader::new(&keys.compile()?, &self.0)?))
    }
}

#[wasm_bindgen]
pub struct Loader(daybits::Loader<'static>);

#[wasm_bindgen]
impl Loader {
    pub fn add(&mut self, key: &str, value: JsValue) -> Result<()> {
        Ok(self.0.add(key.as_bytes(), optional_bytes(value)?)?)
    }

    pub fn add_raw(&mut self, key: &Uint8Array, value: JsValue) -> Result<()> {
        Ok(self.0.add(&from_host(key)?, optional_bytes(value)?)?)
    }

    pub fn add_rdb(&mut self, file: Chunks, db: u32) -> Result<()> {
        Ok(self.0.add_rdb(file, db)?)
    }

    pub fn finish(self) -> Result<Activity> {
        Ok(Activity(self.0.finish()?))
    }
}
