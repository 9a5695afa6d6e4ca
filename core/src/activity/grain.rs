//! Activities of weekly or monthly keys, which do not know on which day a user came.
//!
//! A period's users are kept at its first day, and its other days are empty. Any union of whole
//! periods is then right. Every other way to read days asks [`Activity::days_of`], which refuses.

use super::{Activity, Day, Period};
use crate::Weekday;
use crate::date::Span;
use crate::error::{Error, Result, ensure, error};
use crate::keys::{KeyPattern, KeyPeriod};

impl<'a> Activity<'a> {
    /// The shortest period that it can answer by: a day, unless it is of weekly or monthly keys.
    pub fn period(&self) -> Period {
        self.grain
    }

    pub(crate) fn check_has_days(&self) -> Result<()> {
        if self.grain == Period::Day { Ok(()) } else { Err(self.too_fine()) }
    }

    fn too_fine(&self) -> Error {
        let period = self.grain;
        let start = if period == Period::Month { "" } else { " from Monday" };
        error!(
            Invalid,
            "these keys say who came in each {period}{start}, and not on which days. They answer count_any over whole ones; for active, retention and lifecycle, ask by the period \"{period}\""
        )
    }

    pub(crate) fn check_loaded(&self, span: Span) -> Result<()> {
        ensure!(
            self.span.overlap(span) == Some(span),
            Range,
            "{span} goes outside the days that were loaded, {}",
            self.span
        );
        Ok(())
    }

    /// Each day of `span`.
    pub(crate) fn days_of(&self, span: Span) -> Result<&[Day<'a>]> {
        self.check_has_days()?;
        self.parts_of(span)
    }

    /// Days whose union is the users of `span`.
    pub(crate) fn parts_of(&self, span: Span) -> Result<&[Day<'a>]> {
        self.check_loaded(span)?;
        if self.grain.whole_ones_in(span) != Some(span) {
            return Err(self.too_fine());
        }
        Ok(&self.days[span.first.days_since(self.span.first) as usize..][..span.len()])
    }
}

impl Period {
    /// What an activity of these keys can answer by.
    pub(crate) fn of_keys(keys: &KeyPattern) -> Self {
        match keys.period() {
            KeyPeriod::Week if keys.layout().bit_is_user() => Self::Week(Weekday::Monday),
            KeyPeriod::Month if keys.layout().bit_is_user() => Self::Month,
            _ => Self::Day,
        }
    }

    /// The days of the periods that lie wholly in `span`.
    pub(crate) fn whole_ones_in(self, span: Span) -> Option<Span> {
        if self == Self::Day {
            return Some(span);
        }
        let (opening, closing) = (self.around(span.first), self.around(span.last));
        let first = if opening.first < span.first { opening.last.offset(1)? } else { span.first };
        let last = if closing.last > span.last { closing.first.offset(-1)? } else { span.last };
        (first <= last).then_some(Span { first, last })
    }

    pub(crate) fn expect_whole_ones_in(self, span: Span) -> Result<Span> {
        let whole = self.whole_ones_in(span);
        whole.ok_or_else(|| error!(Range, "a key holds a {self}, and {span} has no whole one"))
    }
}
