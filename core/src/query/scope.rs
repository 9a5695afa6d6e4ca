//! Which rows a dated table has.

use std::ops::Range;

use crate::Date;
use crate::activity::Period;
use crate::date::Span;
use crate::error::Result;
use crate::query::Query;

#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub dates: Option<Span>,
    pub partial: bool,
}

impl Query<'_, '_> {
    /// Limits the rows of dated tables, and a funnel's entry days. `None` is the activity's own
    /// start or end. Unlike after [`between`](crate::activity::Activity::between), the other days still count, as history
    /// and as returns.
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn with_rows(
        mut self,
        start: impl Into<Option<Date>>,
        end: impl Into<Option<Date>>,
    ) -> Result<Self> {
        let Span { first, last } = self.activity.span;
        let dates = Span::new(start.into().unwrap_or(first), end.into().unwrap_or(last))?;
        self.activity.check_loaded(dates)?;
        self.terms.scope.dates = Some(dates).filter(|&dates| dates != self.activity.span);
        Ok(self)
    }

    /// Gives rows to periods and windows that are not wholly in range too, and tables the column
    /// `complete`. A funnel then counts entry days whose window is not over.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Query, Window};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let table = Query::new(&visits).with_partial().active(Window::Rolling(2))?;
    /// assert_eq!(table.complete(), Some(&[false, true][..]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn with_partial(mut self) -> Self {
        self.terms.scope.partial = true;
        self
    }

    /// The periods that get rows, each cut to the range.
    pub(super) fn periods(&self, period: Period) -> Vec<Span> {
        let firsts =
            self.activity.span.days().filter(|&date| {
                date == self.activity.span.first || period.around(date).first == date
            });
        let cut = firsts.filter_map(|date| period.around(date).overlap(self.activity.span));
        cut.filter(|&days| self.terms.scope.partial || period.is_whole(days)).collect()
    }

    /// The places in `periods` of those that get rows.
    pub(super) fn asked_among(&self, periods: &[Span]) -> Range<usize> {
        let dates = self.terms.scope.dates.unwrap_or(self.activity.span);
        let first = periods.partition_point(|period| period.first < dates.first);
        first..periods.partition_point(|period| period.first <= dates.last).max(first)
    }
}
