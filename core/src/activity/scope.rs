//! Which rows a dated table has.

use super::{Activity, Period};
use crate::date::Span;
use crate::{Date, Result};

#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub dates: Option<Span>,
    pub partial: bool,
}

impl Activity<'_> {
    /// Limits the rows of dated tables, and a funnel's entry days. Unlike after
    /// [`between`](Self::between), the other days still count, as history and as returns.
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn with_rows(mut self, start: Date, end: Date) -> Result<Self> {
        let dates = Span::new(start, end)?;
        self.check_loaded(dates)?;
        self.scope.dates = Some(dates).filter(|&dates| dates != self.span);
        Ok(self)
    }

    /// Gives rows to periods and windows that are not wholly in range too, and tables the column
    /// `complete`. A funnel then counts entry days whose window is not over.
    pub fn with_partial(mut self) -> Self {
        self.scope.partial = true;
        self
    }

    /// The periods that get rows, each cut to the range.
    pub(super) fn periods(&self, period: Period) -> Vec<Span> {
        let firsts = self
            .span
            .days()
            .filter(|&date| date == self.span.first || period.around(date).first == date);
        let cut = firsts.filter_map(|date| period.around(date).overlap(self.span));
        cut.filter(|&days| self.scope.partial || period.is_whole(days)).collect()
    }
}
