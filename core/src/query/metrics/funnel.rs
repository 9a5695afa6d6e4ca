//! Who went on from one event to the next, in time.
//!
//! From each entry day, a kernel walks through the window and carries each user as far along the
//! steps as that day's events allow. A user counts at the furthest step of any entry day.

use crate::Date;
use crate::activity::{Activity, Day};
use crate::date::Span;
use crate::error::{Result, ensure, error};
use crate::kernel::MOST_STEPS;
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table, ratio};
use crate::query::tile::{Tile, as_slices};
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
    /// the first to the last. Steps may share a day. Only entry days whose whole window is in range
    /// count, unless it is asked [`with_partial`](Self::with_partial).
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
    /// let funnel = Query::new(&visits).funnel(&[&buys], 7)?;
    /// assert!(funnel.rows().map(|row| row.users).eq([2, 1]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if no entry day counts or a step lacks some of the days, and `Limit` past 32 steps.
    pub fn funnel(&self, steps: &[&Activity], within: u32) -> Result<Table<FunnelStep>> {
        self.funnel_tables(steps, within).map(only)
    }

    fn funnel_tables(
        &self,
        steps: &[&Activity],
        within: u32,
    ) -> Result<PerGroup<Table<FunnelStep>>> {
        ensure!(!steps.is_empty(), Invalid, "a funnel needs a step after its first");
        ensure!(steps.len() < MOST_STEPS, Limit, "a funnel has at most {MOST_STEPS} steps");
        let entries = self.entry_days(within)?;
        let last = entries
            .last
            .offset(within.into())
            .map_or(self.activity.end(), |last| last.min(self.activity.end()));
        let span = Span { first: entries.first, last };

        let aligned = steps
            .iter()
            .map(|step| step.days_of(span).and_then(|_| step.aligned_with(self.activity)));
        let aligned = aligned.collect::<Result<Vec<_>>>()?;
        let mut days = vec![self.activity.days_of(span)?];
        for step in &aligned {
            days.push(step.days_of(span)?);
        }
        let (entry_days, window) = (entries.len(), within as usize);
        let cost = Cost::new(0.06 + 0.02 * days.len() as f64, 2.5);
        let scan = self.scan(days.len() * (1 + span.len())).or_listed(&days, cost);
        let counts = if scan.is_listed {
            scan.sum(days.len(), &|tile, _, counts| {
                count_listed(tile, &days, entry_days, window, counts)
            })?
        } else {
            scan.count(days.len(), &|tile, rows, counter| {
                let (reached, events) = rows.split_at_mut(days.len());
                for (rows, days) in events.chunks_mut(span.len()).zip(&days) {
                    tile.gather(rows, days);
                }
                tile.kernel.funnel(&as_slices(events), entry_days, window, reached);
                for (step, users) in reached.iter().enumerate() {
                    counter.add(step, users);
                }
            })?
        };

        let question = Question::new(&SHAPE)
            .with("steps", days.len())
            .with("within", within)
            .with("entries", entries);
        let is_cut = (span.len() - entries.len()) < within as usize;
        let question =
            question.qualified(if is_cut { format!(", as of {last}") } else { String::new() });
        let table = |counts: &Vec<u64>| {
            let rows =
                (1..).zip(counts).map(|(step, &users)| Cells { step, users, entered: counts[0] });
            Table::new(question.clone(), rows)
        };
        counts.iter().map(table).collect()
    }

    fn entry_days(&self, within: u32) -> Result<Span> {
        let asked = self.terms.scope.dates.unwrap_or(self.activity.span);
        if self.terms.scope.partial {
            return Ok(asked);
        }
        let last = self.activity.end().offset(-i64::from(within));
        last.and_then(|last| asked.overlap(Span { first: Date::MIN, last })).ok_or_else(|| {
            error!(Range, "no day of {asked} has {within} more after it in the range: shorten the window, or set partial")
        })
    }
}

/// A user's state at each step is the latest entry day, counting from 1, from which they reach it.
/// A later entry leaves more of its window, so no earlier one can get further.
fn count_listed(tile: Tile, steps: &[&[Day]], entries: usize, within: usize, counts: &mut [u64]) {
    let mut entered = vec![tile.for_each_user(0_u16); steps.len()];
    for (day, stamp) in (0..steps[0].len()).zip(1..=u16::MAX) {
        if day < entries {
            tile.visit(&steps[0][day], |user| {
                counts[0] += u64::from(std::mem::replace(&mut entered[0][user], stamp) == 0);
            });
        }
        for step in 1..steps.len() {
            let (earlier, later) = entered.split_at_mut(step);
            let (before, reached) = (&earlier[step - 1], &mut later[0]);
            tile.visit(&steps[step][day], |user| {
                let is_in_time = usize::from(stamp - before[user]) <= within;
                let entry = if is_in_time { before[user] } else { reached[user] };
                counts[step] += u64::from(reached[user] == 0 && entry != 0);
                reached[user] = entry;
            });
        }
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::funnel`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn funnel(&self, steps: &[&Activity], within: u32) -> Result<Grouped<FunnelStep>> {
        self.query.funnel_tables(steps, within).map(|tables| self.named(tables))
    }
}
