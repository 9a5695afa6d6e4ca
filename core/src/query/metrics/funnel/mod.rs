//! Who went on from one event to the next, in time.
//!
//! From each entry day, a kernel walks through the window and carries each user as far along the
//! steps as that day's events allow. A user counts at the furthest step of any entry day.

mod listed;
mod options;
mod plan;
mod users;

pub use options::FunnelOptions;
pub(super) use plan::Plan;

use crate::activity::Activity;
use crate::error::{Result, ensure};
use crate::query::groups::{PerGroup, only};
use crate::query::table::{counting_table, ratio};
use crate::query::{Grouped, GroupedQuery, Query, Table};

counting_table! {
    kind: "funnel",
    title: "Funnel of {steps} steps within {within} days, entered {entries}",
    saved_as: "Funnel of {steps} steps within {within} days, entered {entries}",
    labels: { step: u32 },
    counts: { users, entered },
    /// One step of a funnel.
    row: FunnelStep {
        /// From 1.
        step: u32,
        /// Those who got this far.
        users: u64,
        /// `users` over those of step 1, if there are any.
        rate: Option<f64> = ratio(users, entered),
    }
}

impl Query<'_, '_> {
    /// How many users did this, and then each of `steps` in order, with at most `within` days from
    /// the first to the last. Steps may share a day, unless the options say not. Only entry days
    /// whose whole window is in range count, unless it is asked [`with_partial`](Self::with_partial).
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::{Activity, LoadOptions};
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let options = LoadOptions { start: Some(may(1)), end: Some(may(9)), ..Default::default() };
    /// let visits = Activity::from_events([7, 8], [may(1), may(1)], &options)?;
    /// let buys = Activity::from_events([7, 8], [may(8), may(9)], &options)?;
    /// let funnel = Query::new(&visits).funnel(&[&buys], 7, &Default::default())?;
    /// assert!(funnel.rows().map(|row| row.users).eq([2, 1]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if no entry day counts or a step lacks some of the days, and `Limit` past 32 steps.
    /// `Invalid` unless any names are one for each step, and for a period, which
    /// [`funnel_periods`](Self::funnel_periods) takes.
    pub fn funnel(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Table<FunnelStep>> {
        self.funnel_tables(steps, within, options).map(only)
    }

    fn funnel_tables(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<PerGroup<Table<FunnelStep>>> {
        ensure!(options.period.is_none(), Invalid, "with a period, call funnel_periods");
        let plan = Plan::new(self, steps, within, options)?;
        let question = plan.question(&SHAPE).with_step_names(&plan.names);
        let table = |counts: &Vec<u64>| {
            let rows =
                (1..).zip(counts).map(|(step, &users)| Cells { step, users, entered: counts[0] });
            Ok(Table::new(question.clone(), rows)?.with_warning(plan.warning.as_deref()))
        };
        plan.count_steps(self)?.iter().map(table).collect()
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::funnel`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn funnel(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Grouped<FunnelStep>> {
        self.query.funnel_tables(steps, within, options).map(|tables| self.named(tables))
    }
}
