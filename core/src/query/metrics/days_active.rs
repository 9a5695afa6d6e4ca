//! On how many days users were active.

use crate::Date;
use crate::activity::Day;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::Users;
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table};
use crate::query::tile::{Tile, as_slices};
use crate::query::{Grouped, GroupedQuery, Query, Table};

const TALLY: Cost = Cost::new(0.15, 1.5);

counting_table! {
    kind: "days_active",
    title: "Days active, {range}",
    saved_as: "Days active, {range}",
    labels: { days: u32 },
    counts: { users },
    /// The users who were active on exactly so many days.
    row: DaysActive {
        /// From 1.
        days: u32,
        /// How many they are.
        users: u64,
    }
}

impl Query<'_, '_> {
    /// How many users were active on exactly 1, 2, ... of the days from `start` to `end`.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let table = Query::new(&visits).days_active(may(1), may(2))?;
    /// assert!(table.rows().map(|row| (row.days, row.users)).eq([(1, 1), (2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn days_active(&self, start: Date, end: Date) -> Result<Table<DaysActive>> {
        self.days_active_tables(start, end).map(only)
    }

    fn days_active_tables(&self, start: Date, end: Date) -> Result<PerGroup<Table<DaysActive>>> {
        let span = Span::new(start, end)?;
        let days = self.activity.days_of(span)?;
        let counts = self.scan(days.len()).or_listed(&[days], TALLY).sum(
            days.len() + 1,
            &|tile, rows, counts| {
                add_to_histogram(counts, &tally(tile, rows, days));
            },
        )?;
        let table = |counts: Vec<u64>| {
            let rows = (0..).zip(counts).skip(1).map(|(days, users)| Cells { days, users });
            Table::new(Question::new(&SHAPE).with("range", span), rows)
        };
        counts.into_iter().map(table).collect()
    }

    /// The users who were active on at least `days` days from `start` to `end`.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let regulars = Query::new(&visits).users_at_least(2, may(1), may(2))?;
    /// assert!(regulars.contains(7) && regulars.len() == 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` for 0 days, or unless the whole range was loaded.
    pub fn users_at_least(&self, days: u32, start: Date, end: Date) -> Result<Users<'static>> {
        ensure!(days > 0, Range, "give 1 day or more: everyone has at least 0");
        let all = self.activity.days_of(Span::new(start, end)?)?;
        let offsets = self.scan(all.len()).or_listed(&[all], TALLY).bitmap(&|tile, rows| {
            let tallies = tally(tile, rows, all);
            for (byte, users) in rows[0].iter_mut().zip(tallies.as_chunks::<8>().0) {
                *byte = users
                    .iter()
                    .fold(0, |bits, &tally| bits << 1 | u8::from(u32::from(tally) >= days));
            }
        })?;
        Ok(self.activity.identify(offsets))
    }
}

/// On how many of the days each user of a tile came.
fn tally(tile: Tile, rows: &mut [&mut [u8]], days: &[Day]) -> Vec<u16> {
    let mut tallies = tile.for_each_user(0);
    if tile.is_listed {
        tile.visit_all(days, |user| tallies[user] += 1);
    } else {
        tile.gather(rows, days);
        tile.kernel.tally(&as_slices(rows), &mut tallies);
    }
    tallies
}

/// Counts each value. Zeros may be left out, as no table has a row for them.
pub(super) fn add_to_histogram(counts: &mut [u64], values: &[u16]) {
    let groups =
        values.chunks(32).filter(|group| group.iter().fold(0, |any, value| any | value) != 0);
    groups.flatten().for_each(|&value| counts[usize::from(value)] += 1);
}

impl GroupedQuery<'_, '_> {
    /// [`Query::days_active`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn days_active(&self, start: Date, end: Date) -> Result<Grouped<DaysActive>> {
        self.query.days_active_tables(start, end).map(|tables| self.named(tables))
    }
}
