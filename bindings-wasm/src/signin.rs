//! JavaScript holds a `SignIns` as its short text form, which is `days` here.

use daybits::{Bitmap, Date, Id, SignIns, Streak, StreakRules};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::bytes::{HostBytes, to_host};
use crate::convert::{Result, array, exact, object, parse_or_default, text, text_or_null};
use crate::keys::{Keys, slot_object};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Rules;
    #[wasm_bindgen(method, getter)]
    fn grace(this: &Rules) -> bool;
    #[wasm_bindgen(method, getter, js_name = restDays)]
    fn rest_days(this: &Rules) -> Array;
    #[wasm_bindgen(method, getter)]
    fn frozen(this: &Rules) -> Array;
}

impl Rules {
    pub fn streak_rules(&self) -> Result<StreakRules> {
        Ok(StreakRules { grace: self.grace(), rest_days: parse_each(&self.rest_days())?, frozen: parse_each(&self.frozen())? })
    }
}

fn parse_each<T: std::str::FromStr<Err = daybits::Error>>(texts: &Array) -> Result<Vec<T>> {
    let mut values = Vec::new();
    for item in texts.iter() {
        values.push(item.as_string().unwrap_or_default().parse()?);
    }
    Ok(values)
}

pub fn read(days: &str) -> Result<SignIns> {
    Ok(days.parse()?)
}

pub fn streak_object(run: Streak) -> JsValue {
    object(&[
        ("length", run.length.into()),
        ("span", run.span.into()),
        ("start", text_or_null(run.start)),
        ("end", text_or_null(run.end)),
        ("signedToday", run.signed_today.into()),
        ("truncated", run.truncated.into()),
        ("needs", text_or_null(run.needs)),
    ])
}

fn host_bytes(value: JsValue) -> HostBytes {
    value.unchecked_into::<Uint8Array>().into()
}

fn entry((name, value): (impl std::fmt::Display, Bitmap)) -> JsValue {
    array([text(name), to_host(value.as_bytes())])
}

#[wasm_bindgen]
pub fn from_months(months: &Array, values: &Array, shift: u32, stray: Option<String>) -> Result<JsValue> {
    let (mut sign_ins, stray) = (SignIns::default(), parse_or_default(stray)?);
    for (month, value) in parse_each(months)?.into_iter().zip(values.iter()) {
        sign_ins.add_month(month, &host_bytes(value), shift, stray)?;
    }
    Ok(text(sign_ins))
}

#[wasm_bindgen]
pub fn from_keys(names: &Array, values: &Array, keys: &Keys, uid: Option<String>, stray: Option<String>) -> Result<JsValue> {
    let pairs = names.iter().map(|name| host_bytes(name).view.to_vec()).zip(values.iter().map(host_bytes));
    let uid = uid.as_deref().map(Id::Text);
    Ok(text(SignIns::from_keys(pairs, &keys.compile()?, uid, parse_or_default(stray)?)?))
}

#[wasm_bindgen]
pub fn from_bitfield(month: &str, reply: &str, width: u32, shift: u32, stray: Option<String>) -> Result<JsValue> {
    let reply = daybits::parse_reply(reply)?;
    Ok(text(SignIns::from_bitfield(month.parse()?, reply, width, shift, parse_or_default(stray)?)?))
}

#[wasm_bindgen]
pub fn from_days(dates: &Array, replies: &Array) -> Result<JsValue> {
    let replies = replies.iter().map(|reply| reply.is_truthy());
    Ok(text(SignIns::from_days(parse_each(dates)?.into_iter().zip(replies))))
}

#[wasm_bindgen]
pub fn from_dates(dates: &Array) -> Result<JsValue> {
    Ok(text(SignIns::from_dates(parse_each(dates)?)))
}

/// Also checks and normalises a single form.
#[wasm_bindgen]
pub fn merge(days: &str, other: &str) -> Result<JsValue> {
    let mut sign_ins = read(days)?;
    sign_ins.merge(&read(other)?);
    Ok(text(sign_ins))
}

#[wasm_bindgen]
pub fn to_months(days: &str) -> Result<JsValue> {
    Ok(array(read(days)?.to_months()?.into_iter().map(entry)))
}

#[wasm_bindgen]
pub fn to_keys(days: &str, keys: &Keys, uid: &str) -> Result<JsValue> {
    Ok(array(read(days)?.to_keys(&keys.compile()?, uid)?.into_iter().map(entry)))
}

#[wasm_bindgen]
pub fn dates(days: &str) -> Result<JsValue> {
    Ok(array(read(days)?.dates().map(text)))
}

#[wasm_bindgen]
pub fn count(days: &str, start: &str, end: &str) -> Result<u32> {
    Ok(read(days)?.count(start.parse()?, end.parse()?)?)
}

#[wasm_bindgen]
pub fn first_missed(days: &str, start: &str, end: &str) -> Result<JsValue> {
    Ok(text_or_null(read(days)?.first_missed(start.parse()?, end.parse()?)?))
}

#[wasm_bindgen]
pub fn recent(days: &str, today: &str, count: u32) -> Result<JsValue> {
    Ok(exact(read(days)?.recent(today.parse()?, count)?.into()))
}

#[wasm_bindgen]
pub fn streak(days: &str, today: &str, rules: &Rules) -> Result<JsValue> {
    Ok(streak_object(read(days)?.streak(today.parse()?, &rules.streak_rules()?)))
}

#[wasm_bindgen]
pub fn longest_streak(days: &str, today: &str, rules: &Rules) -> Result<JsValue> {
    Ok(streak_object(read(days)?.longest_streak(today.parse()?, &rules.streak_rules()?)))
}

#[wasm_bindgen]
pub fn runs(days: &str, today: &str, rules: &Rules) -> Result<JsValue> {
    Ok(array(read(days)?.runs(today.parse()?, &rules.streak_rules()?).into_iter().map(streak_object)))
}

#[wasm_bindgen]
pub fn next_fetch(days: &str, keys: &Keys, uid: &str, today: &str, rules: &Rules, lookback_days: Option<u32>) -> Result<JsValue> {
    let next = read(days)?.next_fetch(&keys.compile()?, uid.into(), today.parse()?, &rules.streak_rules()?, lookback_days)?;
    Ok(next.map_or(JsValue::NULL, |(date, slot)| array([text(date), slot_object(slot)])))
}

#[wasm_bindgen]
pub fn date_at_hour(date: &str, hour: u8, day_starts_at: u8) -> Result<JsValue> {
    Ok(text(date.parse::<Date>()?.at_hour(hour, day_starts_at)?))
}
