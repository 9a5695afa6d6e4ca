use daybits::{
    CalendarOptions, Date, Error, ErrorKind, KeyOptions, KeyPattern, Result, SignIns, StreakRules,
};

use crate::Made;
use crate::step::{Step, bytes, entries, id, items, keys, parse, plain, values, word};

pub fn make(step: Step) -> Result<Made> {
    let (shift, stray) = (step.get_or::<i64>("shift", 0), word(step.option("stray"))?);
    Ok(Made::SignIns(match step.name() {
        "KeyPattern" => {
            let options = KeyOptions {
                shift,
                epoch: step.get_or("epoch", None),
                segment_size: step.get_or("segment_size", None),
            };
            return Ok(Made::Keys(KeyPattern::new(&step.get::<String>(0), options)?));
        }
        "db.date_of" => return Ok(plain(date_of(step)?)),
        "SignIns.from_months" => {
            let mut days = SignIns::default();
            for (month, value) in entries(step.arg(0)) {
                days.add_month(month.parse()?, &bytes(value), shift as u32, stray)?;
            }
            days
        }
        "SignIns.from_keys" => {
            let values = entries(step.arg(0)).map(|(key, value)| (key, bytes(value)));
            SignIns::from_keys(values, &keys(step.arg(1))?, id(step.option("uid")), stray)?
        }
        "SignIns.from_bitfield" => {
            let reply =
                step.arg(1).as_str().map_or_else(|| Ok(step.get(1)), daybits::parse_reply)?;
            SignIns::from_bitfield(
                step.parse(0)?,
                reply,
                step.get_or("width", 31),
                shift as u32,
                stray,
            )?
        }
        "SignIns.from_days" => SignIns::from_days(
            entries(step.arg(0)).map(|(date, bit)| (date.parse().unwrap(), bit == 1)),
        ),
        "SignIns.from_dates" => {
            SignIns::from_dates(items(step.arg(0)).map(|date| parse(date).unwrap()))
        }
        "SignIns.from_json" => step.parse(0)?,
        _ => step.unknown(),
    }))
}

/// Time zones are the host's, which in Rust means jiff.
fn date_of(step: Step) -> Result<Date> {
    let zoned = step
        .get::<String>(0)
        .parse()
        .and_then(|instant: jiff::Timestamp| instant.in_tz(&step.get::<String>(1)));
    let zoned = zoned.map_err(|why| Error::new(ErrorKind::Invalid, why.to_string()))?;
    Date::try_from(zoned.date())?.at_hour(zoned.hour() as u8, step.get_or("day_starts_at", 0))
}

pub fn keys_member(keys: &KeyPattern, step: Step) -> Result<Made> {
    Ok(match step.name() {
        "layout" => plain(keys.layout()),
        "locate" => plain(keys.locate(step.parse(0)?, id(step.arg(1)).unwrap())?),
        "parse" => plain(keys.parse(step.get::<String>(0).as_bytes())),
        "keys" => plain(keys.keys(step.parse(0)?, step.parse(1)?, id(step.arg(2)))?),
        "scan_pattern" => plain(keys.scan_pattern()),
        "estimate_memory" => {
            plain(keys.estimate_memory(step.get(0), step.get(1), Default::default())?)
        }
        "expires" => plain(keys.expires(step.parse(0)?, step.get(1))?),
        _ => step.unknown(),
    })
}

pub fn member(days: &SignIns, step: Step) -> Result<Made> {
    let rules = StreakRules {
        grace: step.get_or("grace", false),
        rest_days: items(step.option("rest_days")).map(parse).collect::<Result<_>>()?,
        frozen: step.get_or("frozen", Vec::new()),
    };
    Ok(match step.name() {
        "dates" => Made::SignIns(days.clone()),
        "count" => plain(days.count(step.parse(0)?, step.parse(1)?)?),
        "first_missed" => plain(days.first_missed(step.parse(0)?, step.parse(1)?)?),
        "recent" => plain(days.recent(step.parse(0)?, step.get(1))?),
        "streak" => plain(days.streak(step.parse(0)?, &rules)),
        "longest_streak" => plain(days.longest_streak(step.parse(0)?, &rules)),
        "runs" => plain(days.runs(step.parse(0)?, &rules)),
        "month_grid" => plain(days.month_grid(
            step.parse(0)?,
            step.parse(1)?,
            &calendar_options(step, rules),
        )?),
        "year_grid" => {
            plain(days.year_grid(step.get(0), step.parse(1)?, &calendar_options(step, rules))?)
        }
        "check_in" => {
            let decision =
                days.check_in(step.parse(0)?, step.parse(1)?, &calendar_options(step, rules))?;
            let Some(uid) = id(step.option("uid")) else { return Ok(plain(decision)) };
            let marks = step.option("makeup_keys").as_str().map(str::parse).transpose()?;
            plain(decision.in_keys(&keys(step.option("keys"))?, marks.as_ref(), uid)?)
        }
        "to_months" => values(days.to_months()?),
        "to_keys" => values(days.to_keys(&keys(step.arg(0))?, id(step.arg(1)).unwrap())?),
        _ => step.unknown(),
    })
}

fn calendar_options(step: Step, rules: StreakRules) -> CalendarOptions {
    CalendarOptions {
        rules,
        makeup_days: step.get_or("makeup_days", 0),
        makeups_per_month: step.get_or("makeups_per_month", None),
        made_up: step.get_or::<Option<Vec<Date>>>("made_up", None).map(SignIns::from_dates),
        reward_every: step.get_or("reward_every", None),
        milestones: step.get_or("milestones", Vec::new()),
        week_start: step.get_or("week_start", Default::default()),
    }
}
