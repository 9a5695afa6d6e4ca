//! Which day a time belongs to. Python's own `tzinfo` is asked about each day, once.

use daybits::{Date, ErrorKind};
use foldhash::HashMap;
use pyo3::prelude::*;

use crate::convert::delegate;
use crate::error::{Failure, Result, refuse};

pub const DAY_SECONDS: i64 = 86_400;
/// So many days in a row each have a place of their own.
const RECENT_DAYS: usize = 1024;

/// A zone's offset from UTC before and after the one instant of a day at which it may change.
type Offsets = (i64, i64, i64);

pub struct Clock {
    /// The caller's zone, or else the column's own.
    zone: Option<Py<PyAny>>,
    is_zone_given: bool,
    day_starts_at: u8,
    recent: Vec<(i64, Offsets)>,
    known: HashMap<i64, Offsets>,
    /// Whether there has been a local time, and one that was not midnight.
    has_local_times: bool,
    has_hours: bool,
}

impl Clock {
    pub fn new(zone: Option<Py<PyAny>>, day_starts_at: u8) -> Self {
        Self {
            is_zone_given: zone.is_some(),
            zone,
            day_starts_at,
            recent: vec![(i64::MIN, (0, 0, 0)); RECENT_DAYS],
            known: HashMap::default(),
            has_local_times: false,
            has_hours: false,
        }
    }

    pub fn use_columns_zone(&mut self, name: &str) -> Result<()> {
        if self.zone.is_none() {
            let zone = |py: Python| {
                delegate(py, "daybits._time", "column_zone", (name,)).map(Bound::unbind)
            };
            self.zone = Some(Python::attach(zone)?);
        }
        Ok(())
    }

    /// Fails if the caller expects a conversion, which a plain date or a local time cannot have.
    pub fn expect_local(&mut self) -> Result<()> {
        self.has_local_times = true;
        match self.is_zone_given {
            true => Err(invalid(
                "this column has no time zone to convert from: say which it is in, with tz_localize in pandas or replace_time_zone in polars; or, if these are local dates or times, leave time_zone out",
            )),
            false => Ok(()),
        }
    }

    /// pandas keeps plain dates as times at midnight, which must not all move to the day before.
    pub fn check_hours_were_given(&self) -> Result<()> {
        match self.day_starts_at > 0 && self.has_local_times && !self.has_hours {
            true => Err(invalid(
                "these dates have no time of day or time zone, so leave day_starts_at out",
            )),
            false => Ok(()),
        }
    }

    /// Seconds since the start of 1970 on a wall clock.
    #[inline(always)]
    pub fn of_local(&mut self, seconds: i64) -> Result<Date> {
        self.has_hours |= seconds % DAY_SECONDS != 0;
        let from_days_start = seconds.saturating_sub(i64::from(self.day_starts_at) * 3600);
        Ok(Date::from_unix_days(from_days_start.div_euclid(DAY_SECONDS))?)
    }

    #[inline(always)]
    pub fn of_instant(&mut self, seconds: i64) -> Result<Date> {
        let day = seconds.div_euclid(DAY_SECONDS);
        let place = day as usize % RECENT_DAYS;
        if self.recent[place].0 != day {
            self.recent[place] = (day, self.offsets_on(day)?);
        }
        let (before, change, after) = self.recent[place].1;
        self.of_local(seconds + if seconds < change { before } else { after })
    }

    #[cold]
    fn offsets_on(&mut self, day: i64) -> Result<Offsets> {
        if let Some(offsets) = self.known.get(&day) {
            return Ok(*offsets);
        }
        Date::from_unix_days(day)?;
        let zone = self.zone.as_ref().ok_or_else(|| {
            invalid("these are instants, and an instant needs a time zone to become a date: give time_zone")
        })?;
        let offsets = Python::attach(|py| -> Result<Offsets> {
            Ok(delegate(py, "daybits._time", "offsets_on", (zone, day))?.extract()?)
        })?;
        self.known.insert(day, offsets);
        Ok(offsets)
    }
}

pub fn invalid(message: impl Into<String>) -> Failure {
    refuse(ErrorKind::Invalid, message.into())
}
