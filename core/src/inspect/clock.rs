//! The time at which the keys were read, as evidence about their dates.

use super::readings::{Reading, Year};
use crate::Date;

const HOUR: i64 = 3600;
/// Three years.
const LONG_AGO_DAYS: i64 = 1096;

/// The dates that it was at that moment. The program that wrote the keys may be in any time zone.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub earliest: Date,
    pub latest: Date,
    /// The same, from California to Japan.
    pub in_the_west: Date,
    pub in_the_east: Date,
}

impl Clock {
    pub fn at(unix_seconds: i64) -> Option<Self> {
        let date_in_zone = |hours: i64| {
            let seconds = unix_seconds.checked_add(hours * HOUR)?;
            Date::from_unix_days(seconds.div_euclid(24 * HOUR)).ok()
        };
        Some(Self {
            earliest: date_in_zone(-12)?,
            latest: date_in_zone(14)?,
            in_the_west: date_in_zone(-8)?,
            in_the_east: date_in_zone(9)?,
        })
    }

    /// On 30 January 2026, `sign:7:202605` can be week 5, and cannot be May.
    pub fn is_before(self, date: &Reading) -> bool {
        let last_start = date.dates.last().map(|(_, days)| days.first);
        date.year != Year::Absent && last_start.is_some_and(|start| start > self.latest)
    }

    /// In 2026, `dau:130526` is 13 May of that year, and hardly 26 May 2013.
    pub fn is_long_after(self, date: &Reading) -> bool {
        let age = date.span().map_or(0, |days| self.earliest.days_since(days.last));
        date.year != Year::Absent && age > LONG_AGO_DAYS
    }

    pub fn speaks_against(self, date: &Reading) -> bool {
        self.is_before(date) || self.is_long_after(date)
    }
}
