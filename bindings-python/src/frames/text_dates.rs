//! Dates and times as people save them. A spelling that could mean two days is refused.

use daybits::Date;
use foldhash::HashMap;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::Pieces;

use super::clock::{Clock, DAY_SECONDS, invalid};
use crate::error::{Failure, Result};

/// Beside the core's own spellings, which have the year first.
const DATES: [&str; 9] = [
    "%Y年%m月%d日",
    "%Y년 %m월 %d일",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
];
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const OFFSETS: [&str; 3] = ["%:z", "%z", "%:::z"];
/// An activity has no more days than this, so no more spellings are worth keeping.
const MOST_KNOWN: usize = 1 << 16;
/// An integer is a date only within these years, since a count or a time can have eight digits too.
const PLAUSIBLE: std::ops::RangeInclusive<i128> = 1900_0101..=2199_1231;

#[derive(Default)]
pub struct TextDates {
    dates: HashMap<Box<str>, Date>,
    short: HashMap<(u64, u64, usize), Date>,
    numbers: HashMap<u32, Date>,
}

impl TextDates {
    /// `None` for an empty cell.
    #[inline]
    pub fn read(&mut self, text: &str, clock: &mut Clock) -> Result<Option<Date>> {
        let text = text.trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        if let Some(date) = self.short_date(text) {
            return clock.expect_local().map(|()| Some(date));
        }
        let Some(colon) = text.bytes().position(|byte| byte == b':') else {
            clock.expect_local()?;
            return self.date(text).map(Some);
        };
        let (seconds, offset) = match Pieces::parse(text) {
            Ok(iso) if iso.offset().is_some() || iso.time_zone_annotation().is_none() => {
                let date = Date::new(
                    iso.date().year().into(),
                    iso.date().month() as u8,
                    iso.date().day() as u8,
                )?;
                (wall_clock(date, iso.time().unwrap_or_default()), iso.to_numeric_offset())
            }
            _ => self.date_and_time(text, colon)?,
        };
        match offset {
            Some(offset) => clock.of_instant(seconds - i64::from(offset.seconds())).map(Some),
            None => clock.expect_local().and_then(|()| clock.of_local(seconds)).map(Some),
        }
    }

    /// A date of up to 16 bytes that has been read before. Its key is a number, with no text to compare.
    #[inline]
    fn short_date(&self, text: &str) -> Option<Date> {
        self.short.get(&short_key(text)?).copied()
    }

    fn date(&mut self, text: &str) -> Result<Date> {
        if let Some(date) = self.dates.get(text) {
            return Ok(*date);
        }
        let date = text.parse().or_else(|why: daybits::Error| {
            let spelt = |format| strtime::parse(format, text).ok()?.to_date().ok();
            // A year of two digits could be of any century.
            match DATES.iter().filter_map(spelt).find(|date| date.year() >= 1000) {
                Some(date) => {
                    Ok(Date::new(date.year().into(), date.month() as u8, date.day() as u8)?)
                }
                None if why.kind() == daybits::ErrorKind::Range && !is_number(text) => {
                    Err(why.into())
                }
                None => Err(unreadable(text)),
            }
        })?;
        if self.dates.len() < MOST_KNOWN {
            self.dates.insert(text.into(), date);
            self.short.extend(short_key(text).map(|key| (key, date)));
        }
        Ok(date)
    }

    fn date_and_time(
        &mut self,
        text: &str,
        colon: usize,
    ) -> Result<(i64, Option<jiff::tz::Offset>)> {
        let before_hour = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let date = self.date(before_hour.trim_end_matches([' ', ',', 'T']))?;
        let rest = &text[before_hour.len()..];
        // The 12-hour formats come first, and most times cannot be one.
        let formats = if rest.contains(['M', 'm']) { &TIMES[..] } else { &TIMES[2..] };
        let found = formats.iter().find_map(|format| {
            let (time, used) = BrokenDownTime::parse_prefix(format, rest).ok()?;
            let offset = match rest[used..].trim() {
                "" => None,
                "Z" | "z" | "UTC" | "utc" | "GMT" => Some(jiff::tz::Offset::UTC),
                zone => Some(
                    OFFSETS
                        .iter()
                        .find_map(|format| strtime::parse(format, zone).ok()?.offset())?,
                ),
            };
            Some((wall_clock(date, time.to_time().ok()?), offset))
        });
        found.ok_or_else(|| {
            invalid(format!("{} has no time that can be read: write it as 2026-05-13 08:30:00, with any zone as UTC or -0700", shortened(text)))
        })
    }

    /// An integer such as 20260513.
    #[inline]
    pub fn of_digits(&mut self, number: i128) -> Result<Date> {
        if !PLAUSIBLE.contains(&number) {
            return Err(unreadable(&number.to_string()));
        }
        if let Some(date) = self.numbers.get(&(number as u32)) {
            return Ok(*date);
        }
        let date = self.date(&number.to_string())?;
        self.numbers.insert(number as u32, date);
        Ok(date)
    }
}

#[inline]
fn short_key(text: &str) -> Option<(u64, u64, usize)> {
    let bytes = Some(text.as_bytes()).filter(|bytes| bytes.len() <= 16)?;
    Some((
        u64::from_le_bytes(*bytes.first_chunk()?),
        u64::from_le_bytes(*bytes.last_chunk()?),
        bytes.len(),
    ))
}

fn wall_clock(date: Date, time: jiff::civil::Time) -> i64 {
    let minutes = i64::from(time.hour()) * 60 + i64::from(time.minute());
    date.unix_days() * DAY_SECONDS + minutes * 60 + i64::from(time.second())
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

fn shortened(text: &str) -> String {
    format!("{:?}", String::from_iter(text.chars().take(60)))
}

/// What a number of so many digits is likely to be. A wrong guess would convert with no error.
/// pandas is to read any number as a Unix time, so a format needs the column as text.
fn arguments_for_number(text: &str) -> &'static str {
    match (text.split('.').next().unwrap_or(text).len(), text.starts_with("20")) {
        (5, _) => {
            "column, unit=\"D\", origin=\"1899-12-30\") if it is Excel's, or origin=\"unix\" for days since 1970"
        }
        (10, true) => "column.astype(str), format=\"%Y%m%d%H\")",
        (12, true) => "column.astype(str), format=\"%Y%m%d%H%M\")",
        (14, true) => "column.astype(str), format=\"%Y%m%d%H%M%S\")",
        (9 | 10, _) => "column, unit=\"s\", utc=True) if it is a Unix time",
        (12 | 13, _) => "column, unit=\"ms\", utc=True) if it is a Unix time",
        (15 | 16, _) => "column, unit=\"us\", utc=True) if it is a Unix time",
        (18 | 19, _) => "column, unit=\"ns\", utc=True) if it is a Unix time",
        _ => "column.astype(str), format=...), and the format that it has",
    }
}

#[cold]
fn unreadable(text: &str) -> Failure {
    let fix = if is_number(text) {
        format!("convert the column with pd.to_datetime({}", arguments_for_number(text))
    } else if text.starts_with(|letter: char| letter.is_ascii_digit()) {
        "the day or the month could come first, so convert the column with pd.to_datetime(column, format=\"%d/%m/%Y\"), or \"%m/%d/%Y\"".into()
    } else {
        "write it year first, as 2026-05-13".into()
    };
    invalid(format!("{} is not a date: {fix}", shortened(text)))
}
