use daybits::{Cohort, Period, RetentionOptions, Window};
use js_sys::{JsString, Uint8Array, Uint16Array};
use wasm_bindgen::prelude::*;

use crate::bytes::to_host;
use crate::columns::{read_uids, uid_array};
use crate::convert::{Result, array, object, parse, parse_or_default, text};
use crate::ids::IdMap;
use crate::keys::Keys;
use crate::signin::entry;
use crate::store::from_host;
use crate::table::{column_array, date_array, saved, shape};

#[wasm_bindgen]
pub struct Activity(pub(crate) daybits::Activity<'static>);

fn period(word: Option<String>, week_start: &JsValue) -> Result<Option<Period>> {
    let week_start = parse_or_default(week_start)?;
    Ok(word.map(|word| Period::named(&word, week_start)).transpose()?)
}

#[wasm_bindgen]
impl Activity {
    pub fn describe(&self) -> JsValue {
        object(&[
            ("start", text(self.0.start())),
            ("end", text(self.0.end())),
            ("shift", (self.0.shift() as f64).into()),
            ("skippedKeys", array(self.0.skipped_keys())),
            ("summary", text(format_args!("{:?}", self.0))),
        ])
    }

    pub fn ids(&self) -> Option<IdMap> {
        self.0.ids().cloned().map(IdMap)
    }

    pub fn between(&self, start: &JsString, end: &JsString) -> Result<Self> {
        Ok(Self(self.0.between(parse(start)?, parse(end)?)?))
    }

    pub fn among(&self, users: &Uint8Array) -> Result<Self> {
        Ok(Self(self.0.among(from_host(users)?)?))
    }

    pub fn uids(&self, users: &Uint8Array) -> Result<JsValue> {
        Ok(uid_array(self.0.uids(from_host(users)?)?))
    }

    pub fn select(&self, uids: &JsValue) -> Result<JsValue> {
        Ok(to_host(self.0.select(read_uids(uids)?.iter())?.as_bytes()))
    }

    pub fn sign_ins(&self, uid: &str) -> Result<JsValue> {
        Ok(text(self.0.sign_ins(uid)?))
    }

    pub fn count_any(&self, start: &JsString, end: &JsString) -> Result<f64> {
        Ok(self.0.count_any(parse(start)?, parse(end)?)? as f64)
    }

    pub fn count_every(&self, start: &JsString, end: &JsString) -> Result<f64> {
        Ok(self.0.count_every(parse(start)?, parse(end)?)? as f64)
    }

    pub fn users_any(&self, start: &JsString, end: &JsString) -> Result<JsValue> {
        Ok(to_host(self.0.users_any(parse(start)?, parse(end)?)?.as_bytes()))
    }

    pub fn users_every(&self, start: &JsString, end: &JsString) -> Result<JsValue> {
        Ok(to_host(self.0.users_every(parse(start)?, parse(end)?)?.as_bytes()))
    }

    pub fn active(
        &self,
        window: Option<u32>,
        word: Option<String>,
        week_start: &JsValue,
    ) -> Result<JsValue> {
        saved(self.0.active(Window::from_options(window, period(word, week_start)?)?))
    }

    pub fn stickiness(
        &self,
        window: Option<u32>,
        word: Option<String>,
        week_start: &JsValue,
    ) -> Result<JsValue> {
        saved(self.0.stickiness(Window::from_options(window, period(word, week_start)?)?))
    }

    pub fn retention(&self, question: &Question) -> Result<JsValue> {
        saved(self.0.retention(&question.options()))
    }

    pub fn retention_users(
        &self,
        start: &JsString,
        age: u32,
        question: &Question,
    ) -> Result<JsValue> {
        Ok(to_host(self.0.retention_users(parse(start)?, age, &question.options())?.as_bytes()))
    }

    pub fn lifecycle(
        &self,
        word: Option<String>,
        week_start: &JsValue,
        known_before: &Uint8Array,
    ) -> Result<JsValue> {
        saved(
            self.0.lifecycle(
                period(word, week_start)?.unwrap_or_default(),
                &from_host(known_before)?,
            ),
        )
    }

    pub fn days_active(&self, start: &JsString, end: &JsString) -> Result<JsValue> {
        saved(self.0.days_active(parse(start)?, parse(end)?))
    }

    pub fn streak_histogram(&self, today: &JsString, grace: bool) -> Result<JsValue> {
        saved(self.0.streak_histogram(parse(today)?, grace))
    }

    /// The shape of the streaks table, and its two columns of lengths.
    pub fn streaks(&self, today: &JsString, grace: bool) -> Result<JsValue> {
        let streaks = self.0.streaks(parse(today)?, grace)?;
        let (current, longest) = streaks.lengths()?;
        let [current, longest] =
            [current, longest].map(|lengths| Uint16Array::from(&lengths[..]).into());
        Ok(array([
            shape(&streaks.header(), streaks.len()),
            object(&[("current", current), ("longest", longest)]),
        ]))
    }

    pub fn streaks_column(&self, today: &JsString, grace: bool, name: &str) -> Result<JsValue> {
        Ok(column_array(self.0.streaks(parse(today)?, grace)?.column(name)?))
    }

    pub fn streaks_saved(&self, today: &JsString, grace: bool) -> Result<JsValue> {
        saved(self.0.streaks(parse(today)?, grace)?.to_table())
    }

    pub fn leaderboard(
        &self,
        today: &JsString,
        top: usize,
        by: &JsValue,
        grace: bool,
    ) -> Result<JsValue> {
        saved(self.0.leaderboard(parse(today)?, top, parse_or_default(by)?, grace))
    }

    pub fn to_keys(&self, keys: &Keys) -> Result<JsValue> {
        Ok(array(self.0.to_keys(&keys.compile()?)?.into_iter().map(entry)))
    }

    pub fn to_events(&self) -> Result<JsValue> {
        let (uids, dates) = self.0.to_events()?;
        Ok(object(&[("uid", uid_array(uids)), ("date", date_array(&dates))]))
    }
}

/// Retention options that own what they refer to.
#[wasm_bindgen]
pub struct Question {
    plain: RetentionOptions<'static>,
    cohort: Option<daybits::Activity<'static>>,
    then: Option<daybits::Activity<'static>>,
    known_before: Vec<u8>,
}

#[wasm_bindgen]
impl Question {
    pub fn read(
        cohort: &JsValue,
        mode: &JsValue,
        word: Option<String>,
        week_start: &JsValue,
        known_before: &Uint8Array,
    ) -> Result<Self> {
        let plain = RetentionOptions {
            cohort: parse_or_default(cohort)?,
            mode: parse_or_default(mode)?,
            period: period(word, week_start)?.unwrap_or_default(),
            ..RetentionOptions::default()
        };
        Ok(Self { plain, cohort: None, then: None, known_before: from_host(known_before)? })
    }

    pub fn use_cohort(&mut self, members: &Activity) {
        self.cohort = Some(members.0.clone());
    }

    pub fn use_return(&mut self, then: &Activity) {
        self.then = Some(then.0.clone());
    }
}

impl Question {
    fn options(&self) -> RetentionOptions<'_> {
        let cohort = self.cohort.as_ref().map_or(self.plain.cohort, Cohort::Of);
        RetentionOptions {
            cohort,
            then: self.then.as_ref(),
            known_before: &self.known_before,
            ..self.plain
        }
    }
}
