//! The stretches of days that users are counted over.

use std::fmt;

use super::{Activity, SharedBitmap};
use crate::date::Span;
use crate::error::{Result, error};
use crate::host::{Call, Value};
use crate::{Date, Weekday, words};

/// A calendar period. One that is not wholly in an activity's range gives no row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Period {
    /// Each day.
    #[default]
    Day,
    /// Each week, which starts on this day.
    Week(Weekday),
    /// Each month.
    Month,
}

/// The days over which distinct users are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Window {
    /// This many days, ending on each date.
    Rolling(u32),
    /// Each calendar period, dated by its first day.
    Calendar(Period),
}

impl Period {
    /// Reads `day`, `week` or `month`.
    ///
    /// # Errors
    /// `Invalid` for any other word.
    pub fn named(word: &str, week_start: Weekday) -> Result<Self> {
        let index = words::position("period", word, &["day", "week", "month"])?;
        Ok([Self::Day, Self::Week(week_start), Self::Month][index])
    }

    /// From a host's options `period` and `week_start`.
    pub(super) fn read<V: Value>(call: &mut Call<V>) -> Result<Option<Self>, V::Error> {
        let word = call.option::<String>("period")?;
        let week_start = call.option_or("week_start", Weekday::Monday)?;
        Ok(word.map(|word| Self::named(&word, week_start)).transpose()?)
    }

    /// The period that holds `date`.
    pub(super) fn around(self, date: Date) -> Span {
        match self {
            Self::Day => Span::of(date, 1),
            Self::Week(first) => date.week_span(first),
            Self::Month => date.month().span(),
        }
    }

    /// Whether these days of one period are all of it. Years 1 and 9999 may cut a week short.
    pub(super) fn is_whole(self, days: Span) -> bool {
        if matches!(self, Self::Week(_)) {
            days.len() == 7
        } else {
            self.around(days.first) == days
        }
    }
}

impl Window {
    pub(super) fn read<V: Value>(call: &mut Call<V>) -> Result<Self, V::Error> {
        Ok(Self::from_options(call.option("window")?, Period::read(call)?)?)
    }

    /// From the two options of Python and JavaScript. With neither, it is one day.
    #[doc(hidden)]
    pub fn from_options(window: Option<u32>, period: Option<Period>) -> Result<Self> {
        match (window, period) {
            (Some(_), Some(_)) => Err(error!(Invalid, "give a window or a period, not both")),
            (None, Some(period)) => Ok(Self::Calendar(period)),
            (days, None) => Ok(Self::Rolling(days.unwrap_or(1))),
        }
    }
}

impl<'a> Activity<'a> {
    pub(super) fn days_of_each(&self, periods: &[Span]) -> Result<Vec<&[SharedBitmap<'a>]>> {
        periods.iter().map(|&period| self.parts_of(period)).collect()
    }

    /// The days of a partial period at the start, which count only as history.
    pub(super) fn days_before(&self, periods: &[Span]) -> &[SharedBitmap<'a>] {
        let first = periods.first().map_or(self.span.first, |period| period.first);
        &self.days[..first.days_since(self.span.first) as usize]
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day => f.write_str("day"),
            Self::Week(Weekday::Monday) => f.write_str("week"),
            Self::Week(first) => write!(f, "week from {first:?}"),
            Self::Month => f.write_str("month"),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rolling(1) => f.write_str("by day"),
            Self::Rolling(days) => write!(f, "over rolling {days} days"),
            Self::Calendar(period) => write!(f, "by {period}"),
        }
    }
}
