//! The questions of `Activity`. A table goes as its saved form.

use daybits::ids::Labels;
use daybits::query::Query;
use daybits_shared::questions::{self, Scope};
use daybits_shared::{Data, Value, counted};
use js_sys::{Uint8Array, Uint16Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::columns::{read_offsets, read_uids, uid_array};
use crate::convert::{Result, array, object, to_value};
use crate::handles::{Activity, bitmap_parts};
use crate::packed;
use crate::table::{column_array, date_array, saved, shape};
use crate::value::{Argument, read_options};

impl Activity {
    fn query(&self, scope: &Scope) -> daybits::Result<Query<'_, 'static>> {
        scope.narrow(Query::new(&self.0.activity))
    }
}

#[wasm_bindgen]
impl Activity {
    pub fn after(&self, signups: &Self, options: &Argument) -> Result<Self> {
        let (days, scope) = read_options(options, |options| {
            questions::after(&self.0, options.take("days"), options)
        })?;
        Ok(Self(self.0.derived(self.query(&scope)?.after(&signups.0.activity, days)?)))
    }

    pub fn reached(&self, length: &Argument, options: &Argument) -> Result<Self> {
        let length = length.read("length")?;
        let scope = read_options(options, |options| questions::reached(&self.0, options))?;
        Ok(Self(self.0.derived(self.query(&scope)?.reached(length)?)))
    }

    /// Each group's name and users, and any warning about them.
    #[wasm_bindgen(unchecked_return_type = "[[string, UsersParts][], string | undefined]")]
    pub fn groups(
        &self,
        uids: &JsValue,
        codes: &Uint32Array,
        names: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let (top, scope) = read_options(options, |options| questions::groups(&self.0, options))?;
        let names: Vec<String> = names.read("labels")?;
        let mut labels = Labels::new(self.0.activity.space());
        labels.add_coded(read_uids(uids)?.iter(), &read_offsets(codes)?, &names)?;
        let found = self.query(&scope)?.groups(&labels, top)?;
        let groups = found.groups.into_iter();
        let groups = groups.map(|(name, users)| array([name.into(), bitmap_parts(users.into())]));
        Ok(array([array(groups), found.warning.into()]))
    }

    pub fn count_any(&self, start: &Argument, end: &Argument, options: &Argument) -> Result<f64> {
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        Ok(self.query(&scope)?.count_any(start, end)? as f64)
    }

    pub fn count_every(&self, start: &Argument, end: &Argument, options: &Argument) -> Result<f64> {
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        Ok(self.query(&scope)?.count_every(start, end)? as f64)
    }

    #[wasm_bindgen(unchecked_return_type = "UsersParts")]
    pub fn users_any(
        &self,
        start: &Argument,
        end: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        Ok(bitmap_parts(self.query(&scope)?.users_any(start, end)?.into()))
    }

    #[wasm_bindgen(unchecked_return_type = "UsersParts")]
    pub fn users_every(
        &self,
        start: &Argument,
        end: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        Ok(bitmap_parts(self.query(&scope)?.users_every(start, end)?.into()))
    }

    pub fn active(&self, options: &Argument) -> Result<Uint8Array> {
        let (window, scope) = read_options(options, |options| questions::active(&self.0, options))?;
        let query = self.query(&scope)?;
        saved(&counted!(scope, query.active(window.unwrap_or_default())))
    }

    /// The table, and its warnings.
    #[wasm_bindgen(unchecked_return_type = "[Uint8Array, string[]]")]
    pub fn stickiness(&self, options: &Argument) -> Result<JsValue> {
        let (window, scope) = read_options(options, |options| questions::active(&self.0, options))?;
        let query = self.query(&scope)?;
        let table = counted!(scope, query.stickiness(window));
        Ok(array([saved(&table)?.into(), array(table.warnings())]))
    }

    pub fn retention(&self, options: &Argument) -> Result<Uint8Array> {
        let (retention, scope) =
            read_options(options, |options| questions::retention(&self.0, options))?;
        let query = self.query(&scope)?;
        let options = retention.options();
        saved(&match &retention.brackets {
            Some(brackets) => counted!(scope, query.retention_brackets(brackets, &options)),
            None => counted!(scope, query.retention(&options)),
        })
    }

    #[wasm_bindgen(unchecked_return_type = "UsersParts")]
    pub fn retention_users(
        &self,
        start: &Argument,
        age: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let start = start.date()?;
        let age = age.read("age")?;
        let (retention, scope) =
            read_options(options, |options| questions::retention_users(&self.0, options))?;
        Ok(bitmap_parts(
            self.query(&scope)?.retention_users(start, age, &retention.options())?.into(),
        ))
    }

    pub fn lifecycle(&self, options: &Argument) -> Result<Uint8Array> {
        let (lifecycle, scope) =
            read_options(options, |options| questions::lifecycle(&self.0, options))?;
        let query = self.query(&scope)?;
        saved(&counted!(scope, query.lifecycle(&lifecycle.options())))
    }

    #[wasm_bindgen(unchecked_return_type = "UsersParts")]
    pub fn lifecycle_users(
        &self,
        start: &Argument,
        state: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let start = start.date()?;
        let state = state.read("state")?;
        let (lifecycle, scope) =
            read_options(options, |options| questions::lifecycle_users(&self.0, options))?;
        Ok(bitmap_parts(
            self.query(&scope)?.lifecycle_users(start, state, &lifecycle.options())?.into(),
        ))
    }

    pub fn days_active(
        &self,
        start: &Argument,
        end: &Argument,
        options: &Argument,
    ) -> Result<Uint8Array> {
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::days_active(&self.0, options))?;
        let query = self.query(&scope)?;
        saved(&counted!(scope, query.days_active(start, end)))
    }

    #[wasm_bindgen(unchecked_return_type = "UsersParts")]
    pub fn users_at_least(
        &self,
        days: &Argument,
        start: &Argument,
        end: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let days = days.read("days")?;
        let (start, end) = (start.date()?, end.date()?);
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        Ok(bitmap_parts(self.query(&scope)?.users_at_least(days, start, end)?.into()))
    }

    pub fn streak_histogram(&self, today: &Argument, options: &Argument) -> Result<Uint8Array> {
        let today = today.date()?;
        let scope = read_options(options, |options| questions::streak_histogram(&self.0, options))?;
        let query = self.query(&scope)?;
        saved(&counted!(scope, query.streak_histogram(today)))
    }

    pub fn streaks(&self, today: &Argument, options: &Argument) -> Result<Streaks> {
        let today = today.date()?;
        let scope = read_options(options, |options| questions::streaks(&self.0, options))?;
        Ok(Streaks(self.query(&scope)?.streaks(today)?))
    }

    pub fn leaderboard(&self, today: &Argument, options: &Argument) -> Result<Uint8Array> {
        let today = today.date()?;
        let (board, scope) =
            read_options(options, |options| questions::leaderboard(&self.0, options))?;
        saved(&self.query(&scope)?.leaderboard(today, &board)?)
    }

    /// The table, and its warnings.
    #[wasm_bindgen(unchecked_return_type = "[Uint8Array, string[]]")]
    pub fn funnel(
        &self,
        steps: &Argument,
        within: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let steps = questions::steps(steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (funnel, scope) = read_options(options, |options| questions::funnel(&self.0, options))?;
        let query = self.query(&scope)?;
        let table = match funnel.period {
            Some(_) => counted!(scope, query.funnel_periods(&steps, within, &funnel)),
            None => counted!(scope, query.funnel(&steps, within, &funnel)),
        };
        Ok(array([saved(&table)?.into(), array(table.warnings())]))
    }

    /// The table, and its warnings.
    #[wasm_bindgen(unchecked_return_type = "[Uint8Array, string[]]")]
    pub fn funnel_days(
        &self,
        steps: &Argument,
        within: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let steps = questions::steps(steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (funnel, scope) =
            read_options(options, |options| questions::funnel_days(&self.0, options))?;
        let query = self.query(&scope)?;
        let table = counted!(scope, query.funnel_days(&steps, within, &funnel));
        Ok(array([saved(&table)?.into(), array(table.warnings())]))
    }

    /// The users, and any warnings.
    #[wasm_bindgen(unchecked_return_type = "[UsersParts, string[]]")]
    pub fn funnel_users(
        &self,
        steps: &Argument,
        within: &Argument,
        options: &Argument,
    ) -> Result<JsValue> {
        let steps = questions::steps(steps)?;
        let steps = Vec::from_iter(&steps);
        let within = within.read("within")?;
        let (reached, funnel, scope) =
            read_options(options, |options| questions::funnel_users(&self.0, options))?;
        let query = self.query(&scope)?;
        let users = query.funnel_users(&steps, within, reached, &funnel)?;
        let warning = query.funnel_warning(&steps, &funnel);
        Ok(array([bitmap_parts(users.into()), array(warning.as_slice())]))
    }

    pub fn users(&self, today: &Argument, options: &Argument) -> Result<Uint8Array> {
        let today = today.date()?;
        let scope = read_options(options, |options| questions::streaks(&self.0, options))?;
        saved(&self.query(&scope)?.users(today)?)
    }

    pub fn rewards(&self, options: &Argument) -> Result<Uint8Array> {
        let (rewards, scope) =
            read_options(options, |options| questions::rewards(&self.0, options))?;
        let query = self.query(&scope)?;
        match rewards.has_amounts() {
            true => saved(&counted!(scope, query.points(&rewards))),
            false => saved(&counted!(scope, query.rewards(&rewards))),
        }
    }

    #[wasm_bindgen(unchecked_return_type = "PackedValues[] | Map<Bytes, Bytes>")]
    pub fn to_keys(&self, keys: &Argument, options: &Argument) -> Result<JsValue> {
        let keys = keys.key_pattern()?;
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        let values = self.query(&scope)?.to_keys(&keys.text_names())?;
        Ok(match keys.as_options().serializer {
            Some(_) => to_value(Data::stored_values(&keys, values)?),
            None => packed::pack(values),
        })
    }

    #[wasm_bindgen(unchecked_return_type = "{ uid: Uids; date: string[] }")]
    pub fn to_events(&self, options: &Argument) -> Result<JsValue> {
        let scope = read_options(options, |options| questions::filter(&self.0, options))?;
        let (uids, dates) = self.query(&scope)?.to_events()?;
        Ok(object([("uid", uid_array(uids)), ("date", date_array(&dates))]))
    }
}

/// Everyone's streaks: too many rows to build the columns that nobody reads.
#[wasm_bindgen]
pub struct Streaks(daybits::query::Streaks<'static>);

#[wasm_bindgen]
impl Streaks {
    #[wasm_bindgen(unchecked_return_type = "Shape")]
    pub fn shape(&self) -> JsValue {
        shape(&self.0.header(), self.0.len())
    }

    #[wasm_bindgen(unchecked_return_type = "{ current: Uint16Array; longest: Uint16Array }")]
    pub fn lengths(&self) -> Result<JsValue> {
        let (current, longest) = self.0.lengths()?;
        let column = |lengths: Vec<u16>| Uint16Array::from(&lengths[..]).into();
        Ok(object([("current", column(current)), ("longest", column(longest))]))
    }

    #[wasm_bindgen(unchecked_return_type = "AnyColumn")]
    pub fn column(&self, name: &str) -> Result<JsValue> {
        Ok(column_array(self.0.column(name)?))
    }

    pub fn saved(&self) -> Result<Uint8Array> {
        saved(&self.0.to_table()?)
    }
}
