//! How many users have a current streak of each length.
//!
//! With no day excused, no streak is worked out. ANDing the days from today backwards leaves, after n days,
//! those whose streak is at least n long; the difference of two such counts is one length.

use super::days_active::add_to_histogram;
use super::streaks::TileStreaks;
use crate::Date;
use crate::activity::Day;
use crate::error::Result;
use crate::query::excuses::RunDays;
use crate::query::groups::{PerGroup, only};
use crate::query::table::counting_table;
use crate::query::tile::Tile;
use crate::query::{Excuses, Grouped, GroupedQuery, Query, Table};

/// How many days a chain reads together.
const STREAMS: usize = 6;

counting_table! {
    kind: "streak_histogram",
    title: "Current streaks on {today}{grace? with grace}, counted from {start}",
    saved_as: "Current streaks on {today}{grace? with grace}, counted from {start}",
    labels: { length: u32, truncated: bool },
    counts: { users },
    /// The users whose current streak is exactly so long.
    row: StreakLength {
        /// From 1.
        length: u32,
        /// How many they are.
        users: u64,
        /// Such a streak can reach the range's first day, so the length means "at least".
        truncated: bool,
    }
}

impl Query<'_, '_> {
    /// How many users have a current streak of exactly 1, 2, ... days. With
    /// [grace](Self::with_grace), the last two rows can both reach the first day.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let table = Query::new(&visits).streak_histogram(may(2))?;
    /// assert!(table.rows().map(|row| (row.length, row.users)).eq([(1, 0), (2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if `today` was not loaded.
    pub fn streak_histogram(&self, today: Date) -> Result<Table<StreakLength>> {
        self.streak_histogram_tables(today).map(only)
    }

    fn streak_histogram_tables(&self, today: Date) -> Result<PerGroup<Table<StreakLength>>> {
        let grace = self.terms.grace;
        let runs = self.run_days(today, grace)?;
        let users = match self.terms.excuses == Excuses::default() {
            true => self.count_strict_streaks(runs.days, grace)?,
            false => self.count_streaks(&runs)?,
        };
        let table = |users: Vec<u64>| {
            let rows = (1..).zip(users).map(|(length, users)| Cells {
                length,
                users,
                truncated: length as usize >= runs.least_to_reach_start,
            });
            Table::new(self.streak_question(&SHAPE, today), rows)
        };
        users.into_iter().map(table).collect()
    }

    /// How many users have each length from 1, by working out each one's.
    fn count_streaks(&self, runs: &RunDays) -> Result<PerGroup<Vec<u64>>> {
        let counts = runs.choose(self.scan(runs.scratch_rows())).sum(
            runs.days.len() + 1,
            &|tile, rows, counts| {
                add_to_histogram(counts, &TileStreaks::new(tile, rows, runs).current);
            },
        )?;
        Ok(counts.into_iter().map(|mut counts| counts.split_off(1)).collect())
    }

    fn count_strict_streaks(&self, days: &[Day], grace: bool) -> Result<PerGroup<Vec<u64>>> {
        let mut latest_first = days.to_vec();
        latest_first.reverse();
        let days = latest_first.len();

        // Each chain ends in a zero, for the streaks that are longer than the range.
        let counts = self.scan(1).sum(2 * (days + 1), &|tile, rows, counts| {
            let (from_today, from_yesterday) = counts.split_at_mut(days + 1);
            count_chain(tile, rows[0], &latest_first, from_today);
            if grace {
                count_chain(tile, rows[0], &latest_first[1..], from_yesterday);
            }
        })?;
        Ok(counts.iter().map(|chains| users_of_each_length(chains, days, grace)).collect())
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::streak_histogram`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn streak_histogram(&self, today: Date) -> Result<Grouped<StreakLength>> {
        self.query.streak_histogram_tables(today).map(|tables| self.named(tables))
    }
}

/// From the counts of the chain that starts today, and then of the one that starts yesterday.
fn users_of_each_length(counts: &[u64], days: usize, grace: bool) -> Vec<u64> {
    let (from_today, from_yesterday) = counts.split_at(days + 1);
    let longer_than = |length: usize| match from_today.get(length + 1) {
        // Those who were active on all of both chains' days would be counted twice.
        Some(in_both) if grace => from_today[length] + from_yesterday[length] - in_both,
        _ => from_today[length],
    };

    (1..=days).map(|length| longer_than(length - 1) - longer_than(length)).collect()
}

/// Counts the users who are active on the first day, on the first two, and so on.
fn count_chain(tile: Tile, alive: &mut [u8], days: &[Day], counts: &mut [u64]) {
    alive.fill(u8::MAX);
    for (days, counts) in days.chunks(STREAMS).zip(counts.chunks_mut(STREAMS)) {
        tile.read_groups(days, STREAMS, |_, group| tile.kernel.count_chain(alive, group, counts));
        if tile.kernel.skip(alive, 0).is_none() {
            break;
        }
    }
}
