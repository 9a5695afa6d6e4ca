//! JavaScript holds a `SignIns` as its short text form, which is `days` here.

use daybits::{Bitmap, Date, SignIns, Streak, StreakRules};
use js_sys::{Array, JsString, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::bytes::{HostBytes, to_host};
use crate::convert::{Result, array, exact, object, parse, parse_or_default, text, text_or_null};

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
        Ok(StreakRules {
            grace: self.grace(),
            rest_days: parse_each(&self.rest_days())?,
            frozen: parse_each(&self.frozen())?,
        })
    }
}

fn parse_each<T: std::str::FromStr<Err = daybits::Error>>(texts: &Array) -> Result<Vec<T>> {
    let mut values = Vec::new();
    for item in texts.iter() {
        values.push(parse(&item)?);
    }
    Ok(values)
}

pub fn read(days: &JsString) -> Result<SignIns> {
    parse(days)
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

pub fn host_bytes(value: JsValue) -> HostBytes {
    value.unchecked_into::<Uint8Array>().into()
}

pub fn entry((name, value): (impl std::fmt::Display, Bitmap)) -> JsValue {
    array([text(name), to_host(value.as_bytes())])
}

#[wasm_bindgen]
pub fn from_months(months: &Array, values: &Array, shift: u32, stray: &JsValue) -> Result<JsValue> {
    let (mut sign_ins, stray) = (SignIns::default(), parse_or_default(stray)?);
    for (month, value) in parse_each(months)?.into_iter().zip(values.iter()) {
        sign_ins.add_month(month, &host_bytes(value), shift, stray)?;
    }
    Ok(text(sign_ins))
}

#[wasm_bindgen]
pub fn from_bitfield(
    month: &JsString,
    reply: &JsString,
    width: u32,
    shift: u32,
    stray: &JsValue,
) -> Result<JsValue> {
    let reply = daybits::parse_reply(&reply.as_string().unwrap_or_default())?;
    Ok(text(SignIns::from_bitfield(parse(month)?, reply, width, shift, parse_or_default(stray)?)?))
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
pub fn merge(days: &JsString, other: &JsString) -> Result<JsValue> {
    let mut sign_ins = read(days)?;
    sign_ins.merge(&read(other)?);
    Ok(text(sign_ins))
}

#[wasm_bindgen]
pub fn to_months(days: &JsString) -> Result<JsValue> {
    Ok(array(read(days)?.to_months()?.into_iter().map(entry)))
}

#[wasm_bindgen]
pub fn dates(days: &JsString) -> Result<JsValue> {
    Ok(array(read(days)?.dates().map(text)))
}

#[wasm_bindgen]
pub fn count(days: &JsString, start: &JsString, end: &JsString) -> Result<u32> {
    Ok(read(days)?.count(parse(start)?, parse(end)?)?)
}

#[wasm_bindgen]
pub fn first_missed(days: &JsString, start: &JsString, end: &JsString) -> Result<JsValue> {
    Ok(text_or_null(read(days)?.first_missed(parse(start)?, parse(end)?)?))
}

#[wasm_bindgen]
pub fn recent(days: &JsString, today: &JsString, count: u32) -> Result<JsValue> {
    Ok(exact(read(days)?.recent(parse(today)?, count)?.into()))
}

#[wasm_bindgen]
pub fn streak(days: &JsString, today: &JsString, rules: &Rules) -> Result<JsValue> {
    Ok(streak_object(read(days)?.streak(parse(today)?, &rules.streak_rules()?)))
}

#[wasm_bindgen]
pub fn longest_streak(days: &JsString, today: &JsString, rules: &Rules) -> Result<JsValue> {
    Ok(streak_object(read(days)?.longest_streak(parse(today)?, &rules.streak_rules()?)))
}

#[wasm_bindgen]
pub fn runs(days: &JsString, today: &JsString, rules: &Rules) -> Result<JsValue> {
    Ok(array(
        read(days)?.runs(parse(today)?, &rules.streak_rules()?).into_iter().map(streak_object),
    ))
}

#[wasm_bindgen]
pub fn date_at_hour(date: &JsString, hour: u8, day_starts_at: u8) -> Result<JsValue> {
    Ok(text(parse::<Date>(date)?.at_hour(hour, day_starts_at)?))
}
