//! What one key holds. Code elsewhere asks a layout what it needs to know, and names no variant.

use crate::Date;
use crate::date::Span;
use crate::words::word_enum;

word_enum! {
    /// What one key holds. The pattern's fields decide it.
    pub enum Layout("layout") {
        /// One user's month; a bit is a day of the month.
        UserMonth = "user_month",
        /// One user's year; a bit is a day of the year.
        UserYear = "user_year",
        /// One user's whole history; a bit is a day since the epoch.
        UserEpoch = "user_epoch",
        /// Everyone's day; a bit is a user.
        Day = "day",
    }
}

/// What tells one key of a pattern from another.
pub(super) struct Named {
    pub uid: bool,
    pub year: bool,
    pub month: bool,
    pub day: bool,
}

impl Layout {
    pub(super) fn of(named: &Named, has_epoch: bool) -> Option<Self> {
        match (named.uid, [named.year, named.month, named.day], has_epoch) {
            (true, [true, true, false], false) => Some(Self::UserMonth),
            (true, [true, false, false], false) => Some(Self::UserYear),
            (true, [false, false, false], true) => Some(Self::UserEpoch),
            (false, [true, true, true], false) => Some(Self::Day),
            _ => None,
        }
    }

    /// Whether a key holds everyone, with a bit for each user. Otherwise it is one user's, with a
    /// bit for each day.
    pub(crate) fn bit_is_user(self) -> bool {
        self == Self::Day
    }

    /// Whether one key holds all of a user's days, and so never ends.
    pub(crate) fn is_endless(self) -> bool {
        self == Self::UserEpoch
    }

    /// The days that share a key with `date`. `epoch` is the first day that any key holds.
    pub(super) fn period(self, date: Date, epoch: Date) -> Span {
        match self {
            Self::UserMonth => date.month().span(),
            Self::UserYear => date.year_span(),
            Self::UserEpoch => Span { first: epoch, last: Date::MAX },
            Self::Day => Span::of(date, 1),
        }
    }

    /// The most days that a key holds, and the mean.
    pub(super) fn period_days(self) -> (u64, f64) {
        match self {
            Self::UserMonth => (31, 30.44),
            Self::UserYear => (366, 365.25),
            Self::UserEpoch => (u64::MAX, f64::INFINITY),
            Self::Day => (1, 1.0),
        }
    }
}
