//! The users behind a funnel's counts.

use super::{FunnelOptions, Plan};
use crate::activity::Activity;
use crate::bitmap::mask;
use crate::error::{Result, ensure};
use crate::ids::Users;
use crate::query::Query;

impl Query<'_, '_> {
    /// The users whom [`funnel`](Self::funnel) counts at the step `reached`, counted from 1, or with
    /// `None` at the last. With a period, they are those of any row of
    /// [`funnel_periods`](Self::funnel_periods), which [`with_rows`](Self::with_rows) can narrow to one.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 9], [1, 1, 2].map(may), &Default::default())?;
    /// let buys = Activity::from_events([6, 7], [1, 2].map(may), &Default::default())?;
    /// let buyers = Query::new(&visits).funnel_users(&[&buys], 1, 2, &Default::default())?;
    /// assert!(buyers.contains(7) && buyers.len() == 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As those, and `Range` if there is no such step.
    pub fn funnel_users(
        &self,
        steps: &[&Activity],
        within: u32,
        reached: impl Into<Option<u32>>,
        options: &FunnelOptions,
    ) -> Result<Users<'static>> {
        let mut plan = Plan::new(self, steps, within, options)?;
        let last = plan.steps.len();
        let reached = reached.into().map_or(last, |step| step as usize);
        ensure!(
            (1..=last).contains(&reached),
            Range,
            "reached is a step from 1 to {last}, not {reached}"
        );
        plan.steps.truncate(reached);
        plan.walk.ends = vec![plan.walk.entries()];

        let offsets = plan.scan(self, reached, plan.cost(1)).bitmap(&|tile, rows| {
            if tile.is_listed {
                let users = &mut rows[0];
                users.fill(0);
                let add = |user: usize, _, _| users[user / 8] |= mask(user as u32);
                return plan.visit_finishes(tile, reached - 1, add);
            }
            let (at_each_step, events) = rows.split_at_mut(reached);
            tile.kernel.funnel(&plan.gather(tile, events), &plan.walk, at_each_step);
            at_each_step.swap(0, reached - 1);
        })?;
        Ok(self.activity.identify(offsets))
    }
}
