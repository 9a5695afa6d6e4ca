//! How many of a window's users come on a day.

use super::active::WindowCount;
use crate::Date;
use crate::error::Result;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table, ratio};
use crate::query::{Grouped, GroupedQuery, Query, Table, Window};

counting_table! {
    kind: "stickiness",
    title: "Stickiness {window}, {range}",
    saved_as: "Stickiness {window}, {range}",
    labels: { date: Date, days: u32 },
    counts: { dau_sum, users },
    /// How many of a window's users come on a day.
    row: Stickiness {
        /// A rolling window's last day, or a calendar period's first.
        date: Date,
        /// That day's users, or their mean over the period.
        dau: f64 = mean(dau_sum, days),
        /// Those active on any of its days.
        users: u64,
        /// `dau` over `users`, if there are any.
        stickiness: Option<f64> = (users > 0).then(|| mean(dau_sum, days) / users as f64),
    }
}

const NO_WINDOW: &str = "with no window, stickiness is always 100%: the usual one is window=30";

fn mean(sum: u64, days: u32) -> f64 {
    ratio(sum, days.into()).unwrap_or(0.0)
}

impl Query<'_, '_> {
    /// DAU over the users of each window. For a calendar period, it is the mean DAU.
    /// With no window it is always 100%, and the table has a [warning](Table::warnings).
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Query, Window};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let table = Query::new(&visits).stickiness(Some(Window::Rolling(2)))?;
    /// assert!(table.rows().map(|row| row.stickiness).eq([Some(0.5)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` for a window of no days.
    pub fn stickiness(&self, window: Option<Window>) -> Result<Table<Stickiness>> {
        self.stickiness_tables(window).map(only)
    }

    fn stickiness_tables(&self, window: Option<Window>) -> Result<PerGroup<Table<Stickiness>>> {
        let warning = window.is_none().then_some(NO_WINDOW);
        let window = window.unwrap_or_default();
        let question =
            Question::new(&SHAPE).with("window", window).with("range", self.activity.span);
        let table = |(daily, counts): (Vec<WindowCount>, Vec<WindowCount>)| {
            let rows = counts.iter().map(|&WindowCount { days, date, users, .. }| {
                let first = days.first.days_since(daily[0].date) as usize;
                let dau_sum = daily[first..][..days.len()].iter().map(|day| day.users).sum();
                Cells { date, days: days.len() as u32, dau_sum, users }
            });
            let complete = counts.iter().map(|count| count.is_complete);
            Table::new(question.clone(), rows)?.with_warning(warning).scoped(self, complete)
        };
        // The last row's period can go on past the dates that are asked for.
        let mut to_periods_end = self.clone();
        if let (Some(dates), Window::Calendar(period)) =
            (&mut to_periods_end.terms.scope.dates, window)
        {
            dates.last = period.around(dates.last).last.min(self.activity.end());
        }
        let daily = to_periods_end.count_windows(Window::Rolling(1))?;
        daily.into_iter().zip(self.count_windows(window)?).map(table).collect()
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::stickiness`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn stickiness(&self, window: Option<Window>) -> Result<Grouped<Stickiness>> {
        self.query.stickiness_tables(window).map(|tables| self.named(tables))
    }
}
