//! How long those who finish a funnel take.

use super::funnel::{FunnelOptions, Plan};
use crate::activity::Activity;
use crate::error::{Result, ensure};
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::table::counting_table;
use crate::query::tile::Tile;
use crate::query::{Grouped, GroupedQuery, Query, Table};

counting_table! {
    kind: "funnel_days",
    title: "Days to finish a funnel of {steps} steps within {within} days, entered {entries}",
    saved_as: "Days to finish a funnel of {steps} steps within {within} days, entered {entries}",
    labels: { days: u32 },
    counts: { users },
    /// Those who finished a funnel in so many days.
    row: FunnelDays {
        /// From the first step to the last. It is 0 if they are on one day.
        days: u32,
        /// Those whose shortest time this is.
        users: u64,
    }
}

impl Query<'_, '_> {
    /// The users at the last step of a [`funnel`](Self::funnel), by their shortest time from the first.
    /// There is a row for each of 0 to `within` days that the range has room for.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 9], [1, 1, 3].map(may), &Default::default())?;
    /// let buys = Activity::from_events([7, 8], [1, 3].map(may), &Default::default())?;
    /// let times = Query::new(&visits).funnel_days(&[&buys], 2, &Default::default())?;
    /// assert!(times.rows().map(|row| (row.days, row.users)).eq([(0, 1), (1, 0), (2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As that.
    pub fn funnel_days(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Table<FunnelDays>> {
        self.funnel_days_tables(steps, within, options).map(only)
    }

    fn funnel_days_tables(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<PerGroup<Table<FunnelDays>>> {
        ensure!(
            options.period.is_none(),
            Invalid,
            "the days to finish a funnel take no period: choose the entry days with start and end"
        );
        let plan = Plan::new(self, steps, within, options)?;
        let cells = plan.walk.width(plan.span.len());
        let scan = plan.scan(self, cells, Cost::new(0.06 + 0.01 * cells as f64, 3.0));
        let counts = if scan.is_listed {
            scan.sum(cells, &|tile, _, counts| count_listed(tile, &plan, counts))?
        } else {
            scan.count(cells, &|tile, rows, counter| {
                let (finishers, events) = rows.split_at_mut(cells);
                let events = plan.gather(tile, events);
                tile.kernel.funnel_days(&events, plan.steps.len(), &plan.walk, finishers);
                for (days, users) in finishers.iter().enumerate() {
                    counter.add(days, users);
                }
            })?
        };
        let table = |counts: &Vec<u64>| {
            let rows = (0..).zip(counts).map(|(days, &users)| Cells { days, users });
            Ok(Table::new(plan.question(&SHAPE), rows)?.with_warning(plan.warning.as_deref()))
        };
        counts.iter().map(table).collect()
    }
}

/// A user moves to another count whenever a shorter time turns up.
fn count_listed(tile: Tile, plan: &Plan, counts: &mut [u64]) {
    // Each is one more than the time, so that 0 is none.
    let mut shortest = tile.for_each_user(0_u16);
    plan.visit_finishes(tile, plan.steps.len() - 1, |user, _, days| {
        match usize::from(shortest[user]).checked_sub(1) {
            Some(known) if known <= days => return,
            Some(known) => counts[known] -= 1,
            None => (),
        }
        counts[days] += 1;
        shortest[user] = days as u16 + 1;
    });
}

impl GroupedQuery<'_, '_> {
    /// [`Query::funnel_days`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn funnel_days(
        &self,
        steps: &[&Activity],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Grouped<FunnelDays>> {
        self.query.funnel_days_tables(steps, within, options).map(|tables| self.named(tables))
    }
}
