//! The stretches of days that users are counted over.

use std::fmt;

use crate::activity::{Activity, Day};
use crate::date::Span;
use crate::error::Result;
use crate::{Date, Weekday, words};

/// A calendar period. One that is not wholly in an activity's range gives no row.
///
/// ```
/// use daybits::Weekday;
/// use daybits::activity::Period;
///
/// assert_eq!(Period::named("week", Weekday::Sunday)?, Period::Week(Weekday::Sunday));
/// assert_eq!(Period::from_options(Some("week"), None)?, Some(Period::Week(Weekday::Monday)));
/// # Ok::<(), daybits::Error>(())
/// ```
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

impl Period {
    /// Reads `day`, `week` or `month`.
    ///
    /// # Errors
    /// `Invalid` for any other word.
    pub fn named(word: &str, week_start: Weekday) -> Result<Self> {
        let index = words::position("period", word, &["day", "week", "month"])?;
        Ok([Self::Day, Self::Week(week_start), Self::Month][index])
    }

    /// The period that two optional settings give, if they name one. Weeks start on Monday unless
    /// `week_start` is another day.
    ///
    /// # Errors
    /// As [`named`](Self::named).
    pub fn from_options(word: Option<&str>, week_start: Option<Weekday>) -> Result<Option<Self>> {
        word.map(|word| Self::named(word, week_start.unwrap_or(Weekday::Monday))).transpose()
    }

    /// The period that holds `date`.
    pub(crate) fn around(self, date: Date) -> Span {
        match self {
            Self::Day => Span::of(date, 1),
            Self::Week(first) => date.week_span(first),
            Self::Month => date.month().span(),
        }
    }

    /// Whether these days of one period are all of it. Years 1 and 9999 may cut a week short.
    pub(crate) fn is_whole(self, days: Span) -> bool {
        if matches!(self, Self::Week(_)) {
            days.len() == 7
        } else {
            self.around(days.first) == days
        }
    }
}

impl<'a> Activity<'a> {
    pub(crate) fn days_of_each(&self, periods: &[Span]) -> Result<Vec<&[Day<'a>]>> {
        periods.iter().map(|&period| self.parts_of(period)).collect()
    }

    /// The days of a partial period at the start, which count only as history.
    pub(crate) fn days_before(&self, periods: &[Span]) -> &[Day<'a>] {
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
