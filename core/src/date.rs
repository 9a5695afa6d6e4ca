//! Civil dates as day numbers. Time zones belong to the caller.

use std::{fmt, str::FromStr};

use jiff_core::civil::{self, UnixEpochDay};

use crate::error::{Error, Quoted, Result, ensure, error};
use crate::words::{self, decimal};

/// A day from 0001-01-01 to 9999-12-31, with no time and no zone.
///
/// ```
/// use daybits::{Date, Weekday};
///
/// let leap_day: Date = "2028-02-29".parse()?;
/// assert_eq!(leap_day.add_days(1)?, Date::new(2028, 3, 1)?);
/// assert!("2026-02-29".parse::<Date>().is_err());
///
/// assert_eq!(leap_day.parts(), (2028, 2, 29));
/// assert_eq!(leap_day.weekday(), Weekday::Tuesday);
/// assert_eq!(leap_day.days_since(leap_day.month().first_day()), 28);
/// assert_eq!(Date::from_unix_days(leap_day.unix_days())?, leap_day);
/// assert!(Date::MIN < leap_day && leap_day < Date::MAX);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(
    /// Days since 0001-01-01, which was a Monday.
    pub(crate) u32,
);

/// A calendar month, written `2026-05`.
///
/// ```
/// use daybits::{Date, Month};
///
/// let february: Month = "2028-02".parse()?;
/// assert_eq!(february, Month::new(2028, 2)?);
/// assert_eq!(february.first_day(), Date::new(2028, 2, 1)?);
/// assert_eq!(february.last_day(), Date::new(2028, 2, 29)?);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(Date);

/// A day of the week. It parses from English names and their first three letters.
///
/// ```
/// use daybits::Weekday;
///
/// assert_eq!("Sun".parse::<Weekday>()?, Weekday::Sunday);
/// assert_eq!(Weekday::Sunday.name(), "sunday");
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Weekday {
    #[default]
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl Date {
    /// 0001-01-01.
    pub const MIN: Self = Self(0);
    /// 9999-12-31.
    pub const MAX: Self = Self(3_652_058);
    const UNIX_EPOCH: Self = Self(719_162);

    /// The date with these parts, if the calendar has it.
    ///
    /// # Errors
    /// `Range` if it does not.
    pub fn new(year: i32, month: u8, day: u8) -> Result<Self> {
        Self::checked(year, month, day).ok_or_else(|| {
            error!(Range, "{year:04}-{month:02}-{day:02} is not a day in the years 1 to 9999")
        })
    }

    pub(crate) fn checked(year: i32, month: u8, day: u8) -> Option<Self> {
        let civil = civil::Date::new(year.try_into().ok()?, month as i8, day as i8).ok()?;
        Self::UNIX_EPOCH.offset(civil.to_unix_epoch_day().day().into())
    }

    /// Reads a date as `parse` does, from bytes that need not be UTF-8.
    pub(crate) fn from_ascii(text: &[u8]) -> Option<Self> {
        let (year, month, day) = year_first(text, 2)?;
        Self::checked(year, month, day)
    }

    /// The date this many days after 1970-01-01.
    ///
    /// # Errors
    /// `Range` outside the years 1 to 9999.
    pub fn from_unix_days(days: i64) -> Result<Self> {
        Self::UNIX_EPOCH.add_days(days)
    }

    /// Days since 1970-01-01. Times 86,400, it is the Unix time of the day's start in UTC.
    pub fn unix_days(self) -> i64 {
        self.days_since(Self::UNIX_EPOCH)
    }

    /// The day that a wall-clock hour of this date belongs to, where days turn at `day_starts_at`.
    ///
    /// ```
    /// use daybits::Date;
    ///
    /// // 01:30 on 1 July is still June for a game whose day turns at 04:00.
    /// assert_eq!(Date::new(2025, 7, 1)?.at_hour(1, 4)?, Date::new(2025, 6, 30)?);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` for an hour past 23.
    pub fn at_hour(self, hour: u8, day_starts_at: u8) -> Result<Self> {
        let latest = hour.max(day_starts_at);
        ensure!(latest < 24, Range, "an hour runs from 0 to 23, not {latest}");
        self.add_days(-i64::from(hour < day_starts_at))
    }

    /// A later date, or an earlier one for a negative count.
    ///
    /// # Errors
    /// `Range` outside the years 1 to 9999.
    pub fn add_days(self, days: i64) -> Result<Self> {
        self.offset(days)
            .ok_or_else(|| error!(Range, "{days} days from {self} is outside the years 1 to 9999"))
    }

    pub(crate) fn offset(self, days: i64) -> Option<Self> {
        let number = u32::try_from(days.checked_add(self.0.into())?).ok()?;
        (number <= Self::MAX.0).then_some(Self(number))
    }

    /// How many days after `earlier` this date is.
    pub fn days_since(self, earlier: Self) -> i64 {
        i64::from(self.0) - i64::from(earlier.0)
    }

    /// The year, the month from 1 and the day from 1.
    pub fn parts(self) -> (i32, u8, u8) {
        let civil = self.civil();
        (civil.year().into(), civil.month() as u8, civil.day() as u8)
    }

    /// The month that holds this date.
    pub fn month(self) -> Month {
        Month(Self(self.0 + 1 - self.civil().day() as u32))
    }

    /// The day of the week.
    pub fn weekday(self) -> Weekday {
        Weekday::ALL[self.0 as usize % 7]
    }

    /// Days since the latest `week_start`, from 0 to 6.
    pub(crate) fn day_of_week(self, week_start: Weekday) -> u32 {
        (self.0 + 7 - week_start as u32) % 7
    }

    /// Years 1 and 9999 may cut a week short.
    pub(crate) fn week_span(self, week_start: Weekday) -> Span {
        let before = i64::from(self.day_of_week(week_start));
        let first = self.offset(-before).unwrap_or(Self::MIN);
        Span { first, last: self.offset(6 - before).unwrap_or(Self::MAX) }
    }

    /// The ISO week and its year, which is that of the week's Thursday.
    pub(crate) fn iso_week(self) -> (i32, u8) {
        let thursday = Self(self.0 - self.day_of_week(Weekday::Monday) + 3).civil();
        (thursday.year().into(), ((thursday.day_of_year() + 6) / 7) as u8)
    }

    /// The Monday of an ISO week, if the year has that week.
    pub(crate) fn of_iso_week(year: i32, week: u8) -> Option<Self> {
        let fourth = Self::checked(year, 1, 4)?;
        let later = 7 * (i64::from(week) - 1) - i64::from(fourth.day_of_week(Weekday::Monday));
        fourth.offset(later).filter(|monday| monday.iso_week() == (year, week))
    }

    pub(crate) fn year_span(self) -> Span {
        let first = self.0 + 1 - self.civil().day_of_year() as u32;
        Span::of(Self(first), self.civil().days_in_year() as u32)
    }

    fn civil(self) -> civil::Date {
        UnixEpochDay::new(self.unix_days() as i32).map_or(civil::Date::MAX, UnixEpochDay::to_date)
    }
}

impl Month {
    /// The month with these parts; January is 1.
    ///
    /// # Errors
    /// `Range` if the calendar has no such month.
    pub fn new(year: i32, month: u8) -> Result<Self> {
        Date::new(year, month, 1).map(Self)
    }

    /// The 1st.
    pub fn first_day(self) -> Date {
        self.0
    }

    /// The 28th to the 31st.
    pub fn last_day(self) -> Date {
        self.span().last
    }

    pub(crate) fn span(self) -> Span {
        Span::of(self.0, self.0.civil().days_in_month() as u32)
    }
}

impl Weekday {
    const ALL: [Self; 7] = {
        use Weekday::*;
        [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
    };
    const NAMES: [&str; 7] =
        ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

    /// The English name, in lower case.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// One or more consecutive days, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub first: Date,
    pub last: Date,
}

impl Span {
    pub const ALL: Self = Self { first: Date::MIN, last: Date::MAX };

    pub fn new(first: Date, last: Date) -> Result<Self> {
        ensure!(first <= last, Range, "the range starts on {first}, after its end on {last}");
        Ok(Self { first, last })
    }

    pub fn of(first: Date, days: u32) -> Self {
        Self { first, last: Date(first.0 + days - 1) }
    }

    pub fn len(self) -> usize {
        (self.last.0 - self.first.0) as usize + 1
    }

    pub fn contains(self, date: Date) -> bool {
        self.first <= date && date <= self.last
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (first <= last).then_some(Self { first, last })
    }

    /// Its days in runs of `len`, of which the last may be shorter.
    pub fn pieces(self, len: u32) -> impl Iterator<Item = Self> {
        let piece = move |first| Self { first, last: Self::of(first, len).last.min(self.last) };
        self.days().step_by(len as usize).map(piece)
    }

    pub fn days(self) -> impl DoubleEndedIterator<Item = Date> {
        (self.first.0..self.last.0 + 1).map(Date)
    }
}

/// Reads a year and the one or two parts that follow it: `2026-05-13`, `2026/5/13` or `20260513`.
fn year_first(text: &[u8], parts: usize) -> Option<(i32, u8, u8)> {
    let (year, mut rest) = text.trim_ascii().split_at_checked(4)?;
    let separator = rest.first().copied().filter(|byte| b"-/.".contains(byte));
    let mut numbers = [1; 2];
    for number in &mut numbers[..parts] {
        let mut width = 2;
        if let Some(separator) = separator {
            rest = rest.strip_prefix(&[separator])?;
            width = rest.iter().take(2).take_while(|byte| byte.is_ascii_digit()).count();
        }
        let (digits, later) = rest.split_at_checked(width)?;
        (*number, rest) = (decimal(digits)? as u8, later);
    }
    rest.is_empty().then_some((decimal(year)? as i32, numbers[0], numbers[1]))
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (year, month, day) = year_first(text.as_bytes(), 2).ok_or_else(|| {
            let fix = match text.bytes().any(|byte| byte == b':') {
                true => "an instant needs a time zone to become one",
                false => "write it year first, as 2026-05-13",
            };
            error!(Invalid, "{} is not a date: {fix}", Quoted(text))
        })?;
        Self::new(year, month, day)
    }
}

impl FromStr for Month {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        year_first(text.as_bytes(), 1)
            .and_then(|(year, month, _)| Date::checked(year, month, 1).map(Self))
            .ok_or_else(|| error!(Invalid, "{} is not a month: write it as 2026-05", Quoted(text)))
    }
}

impl FromStr for Weekday {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut names = Self::NAMES;
        if text.trim_ascii().len() <= 3 {
            names = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
        }
        Ok(Self::ALL[words::position("a weekday", text, &names)?])
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}", self.month(), self.parts().2)
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, _) = self.0.parts();
        write!(f, "{year:04}-{month:02}")
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.len() {
            1 => write!(f, "{}", self.first),
            _ => write!(f, "{} to {}", self.first, self.last),
        }
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "jiff")]
impl TryFrom<jiff::civil::Date> for Date {
    type Error = Error;

    fn try_from(date: jiff::civil::Date) -> Result<Self> {
        Self::new(date.year().into(), date.month() as u8, date.day() as u8)
    }
}

#[cfg(feature = "jiff")]
impl From<Date> for jiff::civil::Date {
    fn from(date: Date) -> Self {
        let civil = date.civil();
        Self::constant(civil.year(), civil.month(), civil.day())
    }
}
