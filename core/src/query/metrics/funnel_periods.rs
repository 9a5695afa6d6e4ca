//! A funnel for each period of entry.

use super::funnel::{FunnelOptions, Plan};
use crate::Date;
use crate::activity::Activity;
use crate::error::Result;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{counting_table, ratio};
use crate::query::{Grouped, GroupedQuery, Query, Table};

counting_table! {
    kind: "funnel_periods",
    title: "Funnel of {steps} steps within {within} days, by {period}, entered {entries}",
    saved_as: "Funnel of {steps} steps within {within} days, by {period}, entered {entries}",
    labels: { date: Date, step: u32 },
    counts: { users, entered },
    /// One step of a funnel, for those who entered in one period.
    row: FunnelPeriod {
        /// The period's first day.
        date: Date,
        /// From 1.
        step: u32,
        /// Those who got this far from an entry in the period.
        users: u64,
        /// `users` over those of the period's step 1, if there are any.
        rate: Option<f64> = ratio(users, entered),
    }
}

impl Query<'_, '_> {
    /// A [`funnel`](Self::funnel) for each period of the options, or else for each day. A user counts
    /// in each period in which they entered. A period has rows only if it and all of its windows are
    /// wholly in range, unless it is asked [`with_partial`](Self::with_partial).
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7, 9], [1, 1, 2, 3].map(may), &Default::default())?;
    /// let buys = Activity::from_events([6, 7], [1, 3].map(may), &Default::default())?;
    /// let daily = Query::new(&visits).funnel_periods(&[&buys], 1, &Default::default())?;
    /// assert!(daily.rows().map(|row| row.users).eq([2, 0, 1, 1]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As that, and `Range` if no period has rows.
    pub fn funnel_periods(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Table<FunnelPeriod>> {
        self.funnel_period_tables(steps, within, options).map(only)
    }

    fn funnel_period_tables(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<PerGroup<Table<FunnelPeriod>>> {
        let period = options.period.unwrap_or_default();
        let options = FunnelOptions { period: Some(period), ..options.clone() };
        let plan = Plan::new(self, steps, within, &options)?;
        let question = plan.question(&SHAPE).with("period", period).with_step_names(&plan.names);
        let table = |counts: &Vec<u64>| {
            let funnels = plan.periods.iter().zip(counts.chunks(plan.steps.len()));
            let rows = funnels.flat_map(|(days, counts)| {
                let (date, entered) = (period.around(days.first).first, counts[0]);
                (1..).zip(counts).map(move |(step, &users)| Cells { date, step, users, entered })
            });
            let complete = plan.periods.iter().flat_map(|&days| {
                let is_complete = period.is_whole(days) && self.has_windows_of(days, within);
                std::iter::repeat_n(is_complete, plan.steps.len())
            });
            let table = Table::new(question.clone(), rows)?;
            table.with_warning(plan.warning.as_deref()).scoped(self, complete)
        };
        plan.count_steps(self)?.iter().map(table).collect()
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::funnel_periods`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn funnel_periods(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Grouped<FunnelPeriod>> {
        self.query.funnel_period_tables(steps, within, options).map(|tables| self.named(tables))
    }
}
