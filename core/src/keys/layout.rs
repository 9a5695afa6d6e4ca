//! What one key holds. Code elsewhere asks a layout what it needs to know, and names no variant.

use super::template::{Number, Template};
use crate::date::Span;
use crate::words::word_enum;
use crate::{Date, Weekday};

word_enum! {
    /// What a bit of a key is. The pattern's fields decide it, and [`KeyPeriod`] too.
    ///
    /// ```
    /// use daybits::keys::{KeyPattern, Layout};
    ///
    /// assert_eq!("sign:{uid}:{yyyy}".parse::<KeyPattern>()?.layout(), Layout::UserYear);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub enum Layout("layout") {
        /// One user's month, or week; a bit is a day of it. Or one user's day, which any bit marks.
        UserMonth = "user_month",
        /// One user's year; a bit is a day of the year.
        UserYear = "user_year",
        /// One user's whole history; a bit is a day since the epoch.
        UserEpoch = "user_epoch",
        /// Everyone's day, or hour, week or month; a bit is a user.
        Day = "day",
    }
}

word_enum! {
    /// How much time one key holds.
    ///
    /// ```
    /// use daybits::keys::{KeyPattern, KeyPeriod};
    ///
    /// assert_eq!("wau:{yyyy}-W{ww}".parse::<KeyPattern>()?.period(), KeyPeriod::Week);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    #[non_exhaustive]
    pub enum KeyPeriod("period") {
        /// An hour. A day is the union of its hours.
        Hour = "hour",
        /// A day.
        Day = "day",
        /// An ISO week, from Monday.
        Week = "week",
        /// A month.
        Month = "month",
        /// A year.
        Year = "year",
        /// Every day since an epoch.
        Endless = "endless",
    }
}

impl Layout {
    pub(crate) fn of(has_uid: bool, period: KeyPeriod) -> Option<Self> {
        use KeyPeriod::*;
        match (has_uid, period) {
            (true, Day | Week | Month) => Some(Self::UserMonth),
            (true, Year) => Some(Self::UserYear),
            (true, Endless) => Some(Self::UserEpoch),
            (false, Hour | Day | Week | Month) => Some(Self::Day),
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
}

impl KeyPeriod {
    /// The period that a template's date fields name, if they name one.
    pub(super) fn of(template: &Template) -> Option<Self> {
        let fields = [Number::Week, Number::Month, Number::Day, Number::Hour];
        match fields.map(|field| template.has(field)) {
            [false, false, false, false] if template.has_year() => Some(Self::Year),
            [false, false, false, false] => Some(Self::Endless),
            [true, false, false, false] => Some(Self::Week),
            [false, true, false, false] => Some(Self::Month),
            [false, true, true, false] => Some(Self::Day),
            [false, true, true, true] => Some(Self::Hour),
            _ => None,
        }
    }

    /// The days that share a key with `date`. `epoch` is the first day that any key holds.
    pub(crate) fn around(self, date: Date, epoch: Date) -> Span {
        match self {
            Self::Hour | Self::Day => Span::of(date, 1),
            Self::Week => date.week_span(Weekday::Monday),
            Self::Month => date.month().span(),
            Self::Year => date.year_span(),
            Self::Endless => Span { first: epoch, last: Date::MAX },
        }
    }

    /// The first day of the period with these numbers. A week's year is its ISO year.
    pub(crate) fn first_day(self, year: i32, month_or_week: u8, day: u8) -> Option<Date> {
        match self {
            Self::Week => Date::of_iso_week(year, month_or_week),
            _ => Date::checked(year, month_or_week, day),
        }
    }

    /// Whether a key holds no more than a day.
    pub(crate) fn is_daily(self) -> bool {
        matches!(self, Self::Hour | Self::Day)
    }

    /// How many keys share those days.
    pub(crate) fn hours(self) -> u8 {
        if self == Self::Hour { 24 } else { 1 }
    }

    /// The most days that a key holds, and the mean.
    pub(super) fn days(self) -> (u64, f64) {
        match self {
            Self::Hour | Self::Day => (1, 1.0),
            Self::Week => (7, 7.0),
            Self::Month => (31, 30.44),
            Self::Year => (366, 365.25),
            Self::Endless => (u64::MAX, f64::INFINITY),
        }
    }
}
