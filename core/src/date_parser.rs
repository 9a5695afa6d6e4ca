//! Dates and times as people save them. A spelling that could mean two days is refused.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use foldhash::fast::RandomState;
use jiff::civil::Time;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::date::Date;
use crate::error::{Error, Quoted, Result, ensure, error};

/// Beside `Date`'s own spellings, which have the year first.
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
/// The integers that are taken for dates.
const PLAUSIBLE: RangeInclusive<i128> = 1900_0101..=2199_1231;

/// Reads a column of dates or times as people save them. It remembers the dates that it has read,
/// so keep one for the whole column.
///
/// A date has its year first, as in `2026/5/13` and `2026年5月13日`, or its month in English, as in
/// `May 13, 2026`. A time may follow, and then `Z`, `UTC` or an offset.
///
/// ```
/// use daybits::{Date, DateParser};
///
/// let mut parser = DateParser::default();
/// let written = parser.parse("May 13, 2026 8:30 AM -0700")?.expect("the cell is not blank");
/// assert_eq!(written.date, Date::new(2026, 5, 13)?);
/// assert_eq!(written.second_of_day, Some(8 * 3600 + 30 * 60));
/// assert_eq!(written.utc_offset, Some(-7 * 3600));
///
/// assert_eq!(parser.parse_integer(20260513)?, written.date);
/// assert!(parser.parse("05/06/2026").is_err()); // May or June?
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DateParser {
    dates: HashMap<Box<str>, Date, RandomState>,
    /// Dates of up to 16 bytes, under keys that are numbers, with no text to compare.
    short: HashMap<(u64, u64, usize), Date, RandomState>,
    numbers: HashMap<u32, Date, RandomState>,
}

/// What a [`DateParser`] found in a text. Converting it to another time zone is left to the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrittenDate {
    /// The date, as it is written.
    pub date: Date,
    /// The whole seconds since midnight, if the text has a time.
    pub second_of_day: Option<u32>,
    /// How many seconds that time is ahead of UTC, if the text says.
    pub utc_offset: Option<i32>,
}

impl WrittenDate {
    #[inline]
    fn new(date: Date, time: Option<Time>, offset: Option<Offset>) -> Self {
        let seconds = |time: Time| {
            time.hour() as u32 * 3600 + time.minute() as u32 * 60 + time.second() as u32
        };
        Self { date, second_of_day: time.map(seconds), utc_offset: offset.map(Offset::seconds) }
    }
}

impl DateParser {
    /// Reads one cell, and gives `None` if it is blank.
    ///
    /// # Errors
    /// `Invalid` for any other spelling, and `Range` for a day that the calendar does not have.
    #[inline(always)]
    pub fn parse(&mut self, text: &str) -> Result<Option<WrittenDate>> {
        let text = text.trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        if let Some(written) = self.usual_time(text) {
            return Ok(Some(written));
        }
        match short_key(text).and_then(|key| self.short.get(&key)) {
            Some(&date) => Ok(Some(WrittenDate::new(date, None, None))),
            None => self.date_or_time(text).map(Some),
        }
    }

    /// Reads an integer such as 20260513.
    ///
    /// # Errors
    /// `Invalid` outside the years 1900 to 2199, since a count or a time can have eight digits too,
    /// and `Range` for a day that the calendar does not have.
    #[inline]
    pub fn parse_integer(&mut self, number: i128) -> Result<Date> {
        ensure!(PLAUSIBLE.contains(&number), Invalid, "{number} is not a date such as 20260513");
        if let Some(date) = self.numbers.get(&(number as u32)) {
            return Ok(*date);
        }
        let date = number.to_string().parse()?;
        self.numbers.insert(number as u32, date);
        Ok(date)
    }

    /// The commonest spelling, `2026-05-13 08:30:00`, with any `T`, fraction or `Z`.
    #[inline(always)]
    fn usual_time(&mut self, text: &str) -> Option<WrittenDate> {
        let (start, rest) = text.as_bytes().split_first_chunk::<19>()?;
        let [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1] =
            *start
        else {
            return None;
        };
        let second =
            two_digits(h0, h1, 24)? * 3600 + two_digits(m0, m1, 60)? * 60 + two_digits(s0, s1, 60)?;
        let (fraction, utc_offset) =
            rest.strip_suffix(b"Z").map_or((rest, None), |rest| (rest, Some(0)));
        match fraction {
            [] => {}
            [b'.', digits @ ..]
                if (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) => {}
            _ => return None,
        }
        let day = &text[..10];
        let known = self.short.get(&short_key(day)?).copied();
        let date = known.or_else(|| self.date(day).ok())?;
        Some(WrittenDate { date, second_of_day: Some(second), utc_offset })
    }

    #[inline]
    fn date_or_time(&mut self, text: &str) -> Result<WrittenDate> {
        let Some(colon) = text.bytes().position(|byte| byte == b':') else {
            return Ok(WrittenDate::new(self.date(text)?, None, None));
        };
        match Pieces::parse(text) {
            // A zone's name with no offset beside it would be lost.
            Ok(iso) if iso.offset().is_some() || iso.time_zone_annotation().is_none() => {
                let time = iso.time().unwrap_or_default();
                Ok(WrittenDate::new(iso.date().try_into()?, Some(time), iso.to_numeric_offset()))
            }
            _ => self.date_and_time(text, colon),
        }
    }

    fn date(&mut self, text: &str) -> Result<Date> {
        if let Some(date) = self.dates.get(text) {
            return Ok(*date);
        }
        let date = text.parse().or_else(|why: Error| {
            let spelt = |format| strtime::parse(format, text).ok()?.to_date().ok();
            // A year of two digits could be of any century.
            match DATES.iter().filter_map(spelt).find(|date| date.year() >= 1000) {
                Some(date) => date.try_into(),
                None => Err(why),
            }
        })?;
        if self.dates.len() < MOST_KNOWN {
            self.dates.insert(text.into(), date);
            self.short.extend(short_key(text).map(|key| (key, date)));
        }
        Ok(date)
    }

    fn date_and_time(&mut self, text: &str, colon: usize) -> Result<WrittenDate> {
        let before_hour = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let date = self.date(before_hour.trim_end_matches([' ', ',', 'T']))?;
        let rest = &text[before_hour.len()..];
        // The 12-hour formats come first, and most times cannot be one.
        let formats = if rest.contains(['M', 'm']) { &TIMES[..] } else { &TIMES[2..] };
        let found = formats.iter().find_map(|format| {
            let (time, used) = BrokenDownTime::parse_prefix(format, rest).ok()?;
            let offset = match rest.get(used..)?.trim() {
                "" => None,
                "Z" | "z" | "UTC" | "utc" | "GMT" => Some(Offset::UTC),
                zone => Some(numeric_offset(zone)?),
            };
            Some(WrittenDate::new(date, Some(time.to_time().ok()?), offset))
        });
        found.ok_or_else(|| {
            let fix = "write it as 2026-05-13 08:30:00, with any zone as UTC or -0700";
            error!(Invalid, "{} has no time that can be read: {fix}", Quoted(text))
        })
    }
}

#[inline(always)]
fn two_digits(tens: u8, ones: u8, limit: u32) -> Option<u32> {
    let [tens, ones] = [tens, ones].map(|digit| u32::from(digit.wrapping_sub(b'0')));
    Some(tens * 10 + ones).filter(|&number| ones < 10 && number < limit)
}

fn numeric_offset(zone: &str) -> Option<Offset> {
    OFFSETS.iter().find_map(|format| strtime::parse(format, zone).ok()?.offset())
}

/// A text of 8 to 16 bytes as its first eight, its last eight and its length.
#[inline]
fn short_key(text: &str) -> Option<(u64, u64, usize)> {
    let bytes = Some(text.as_bytes()).filter(|bytes| bytes.len() <= 16)?;
    Some((
        u64::from_le_bytes(*bytes.first_chunk()?),
        u64::from_le_bytes(*bytes.last_chunk()?),
        bytes.len(),
    ))
}
