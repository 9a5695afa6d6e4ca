//! The calls of a host's `SignIns` class.

use super::{Call, Data, StreakFetch, Uid, Value};
use crate::error::error;
use crate::{
    CheckIn, Cycle, Date, GoalStreak, KeyPattern, Month, Rules, RunRules, SignIns, Stray, Weekday,
    parse_reply,
};

/// Answers the call with this name. A method's first argument is the sign-ins that it is asked of.
pub fn ask_sign_ins<V: Value>(name: &str, call: &mut Call<V>) -> Result<Data, V::Error> {
    let made = match name {
        "from_months" => from_months(call)?,
        "from_keys" => from_keys(call)?,
        "from_bitfield" => from_bitfield(call)?,
        "from_days" => from_days(call)?,
        "from_dates" => SignIns::from_dates(call.argument::<Vec<_>>("dates")?),
        "reward_cycle" => return reward_cycle(call),
        _ => return ask_of(call.argument("sign_ins")?, name, call),
    };
    Ok(made.into())
}

fn ask_of<V: Value>(mut days: SignIns, name: &str, call: &mut Call<V>) -> Result<Data, V::Error> {
    Ok(match name {
        "copy" => days.into(),
        "merge" => {
            days.merge(&call.argument("other")?);
            days.into()
        }
        "dates" => Data::list(days.dates()),
        "count" => days.count(call.argument("start")?, call.argument("end")?)?.into(),
        "first_missed" => days.first_missed(call.argument("start")?, call.argument("end")?)?.into(),
        "recent" => days.recent(call.argument("today")?, call.argument("days")?)?.into(),
        "to_months" => {
            let months = days.to_months()?.into_iter();
            Data::values(months.map(|(month, value)| (month.to_string(), value)))?
        }
        "to_keys" => {
            require_keys::<V>()?;
            let keys: KeyPattern = call.argument("keys")?;
            let uid: Uid = call.argument("uid")?;
            Data::stored_values(&keys, days.to_keys(&keys.text_names(), uid.id())?)?
        }
        "streak" => call.options::<RunRules>()?.streak(&days, call.argument("today")?)?.into(),
        "longest_streak" => {
            call.options::<RunRules>()?.longest_streak(&days, call.argument("today")?)?.into()
        }
        "runs" => call.options::<RunRules>()?.runs(&days, call.argument("today")?)?.into(),
        "goal_streak" => goal_streak(&days, call)?.into(),
        "month_grid" => {
            let month: Month = call.argument("month")?;
            grid(&days, month.first_day(), month.last_day(), call)?
        }
        "year_grid" => {
            let year = call.argument("year")?;
            grid(&days, Date::new(year, 1, 1)?, Date::new(year, 12, 31)?, call)?
        }
        "range_grid" => grid(&days, call.argument("start")?, call.argument("end")?, call)?,
        "check_in" => check_in(&days, call)?.into(),
        _ => return Err(V::type_error(format!("sign-ins have no {name}"))),
    })
}

#[inline(always)]
fn require_keys<V: Value>() -> crate::Result<()> {
    match V::HAS_KEYS {
        true => Ok(()),
        false => Err(error!(Invalid, "to use key patterns, import SignIns from \"daybits\"")),
    }
}

fn from_months<V: Value>(call: &mut Call<V>) -> Result<SignIns, V::Error> {
    let shift = call.option_or("shift", 0)?;
    let stray = call.option_or("stray", Stray::Refuse)?;
    call.refuse_rest()?;
    let mut days = SignIns::default();
    for (month, value) in call.next("months")?.pairs()? {
        days.add_month(month.text()?.parse()?, &value.bytes()?, shift, stray)?;
    }
    Ok(days)
}

fn from_keys<V: Value>(call: &mut Call<V>) -> Result<SignIns, V::Error> {
    require_keys::<V>()?;
    let mut values = Vec::new();
    for (key, value) in call.next("values")?.pairs()? {
        values.push((key.key()?, value.bytes()?));
    }
    let keys = call.argument("keys")?;
    let uid = call.option::<Uid>("uid")?;
    let stray = call.option_or("stray", Stray::Refuse)?;
    call.refuse_rest()?;
    Ok(SignIns::from_keys(values, &keys, uid.as_ref().map(Uid::id), stray)?)
}

fn from_bitfield<V: Value>(call: &mut Call<V>) -> Result<SignIns, V::Error> {
    let month: Month = call.argument("month")?;
    let reply: Uid = call.argument("reply")?;
    if reply.is_integer && reply.text.starts_with('-') {
        return Err(error!(Range, "an unsigned GET cannot reply {}", reply.text).into());
    }
    let width = call.option_or("width", 31)?;
    let shift = call.option_or("shift", 0)?;
    let stray = call.option_or("stray", Stray::Refuse)?;
    call.refuse_rest()?;
    Ok(SignIns::from_bitfield(month, parse_reply(&reply.text)?, width, shift, stray)?)
}

fn from_days<V: Value>(call: &mut Call<V>) -> Result<SignIns, V::Error> {
    let mut days = SignIns::default();
    for (date, reply) in call.next("days")?.pairs()? {
        days.add_day(date.date()?, reply.bit()?);
    }
    Ok(days)
}

fn grid<V: Value>(
    days: &SignIns,
    start: Date,
    end: Date,
    call: &mut Call<V>,
) -> Result<Data, V::Error> {
    let today = call.argument("today")?;
    Ok(call.options::<Rules>()?.range_grid(days, start, end, today)?.into())
}

/// For the element's strip: the reward lengths on either side of a streak's, if one lies ahead.
fn reward_cycle<V: Value>(call: &mut Call<V>) -> Result<Data, V::Error> {
    let length = call.argument("length")?;
    let rules: Rules = call.options()?;
    rules.check()?;
    let (previous, next) = rules.rewards_around(length);
    Ok(next.map_or(Data::Null, |next| Data::list([previous, next])))
}

fn goal_streak<V: Value>(days: &SignIns, call: &mut Call<V>) -> Result<GoalStreak, V::Error> {
    let today = call.argument("today")?;
    let goal = call.option("days")?.ok_or_else(|| V::type_error("days is missing".into()))?;
    let period = call.option_or("period", Cycle::Week)?;
    Ok(days.goal_streak(today, goal, period, call.option_or("week_start", Weekday::Monday)?)?)
}

fn check_in<V: Value>(days: &SignIns, call: &mut Call<V>) -> Result<CheckIn, V::Error> {
    let date = call.argument("date")?;
    let today = call.argument("today")?;
    let rules: Rules = call.options()?;
    let keys = call.take("keys");
    let makeup_keys = call.take("makeup_keys");
    let uid = call.take("uid");
    call.refuse_rest()?;
    match (keys, uid) {
        (Some(keys), Some(uid)) => {
            require_keys::<V>()?;
            let keys = keys.key_pattern()?;
            let makeup_keys = makeup_keys.as_ref().map(V::key_pattern).transpose()?;
            let decision = rules.check_in(days, date, today)?;
            Ok(decision.in_keys(&keys, makeup_keys.as_ref(), uid.uid()?.id())?)
        }
        (None, None) if makeup_keys.is_none() => Ok(rules.check_in(days, date, today)?),
        _ => Err(V::type_error("keys and uid go together".into())),
    }
}

/// Reads the call of `fetch_streak`, apart from its callback.
pub fn read_fetch<V: Value>(call: &mut Call<V>) -> Result<StreakFetch, V::Error> {
    let keys: KeyPattern = call.argument("keys")?;
    let today = call.argument("today")?;
    let uid = call.option::<Uid>("uid")?.ok_or_else(|| V::type_error("uid is missing".into()))?;
    let lookback_days = call.option("lookback_days")?;
    let rules: RunRules = call.options()?;
    rules.check()?;
    Ok(StreakFetch::new(&keys, uid.id(), today, rules, lookback_days)?)
}
