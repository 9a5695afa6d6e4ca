//! Where each period's users came from, and who left.

use crate::Date;
use crate::activity::{Day, Period};
use crate::date::Span;
use crate::error::{Result, error};
use crate::ids::Users;
use crate::kernel::{And, AndNot, Or};
use crate::query::cost::Cost;
use crate::query::counter::Counter;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table};
use crate::query::tile::Tile;
use crate::query::{Grouped, GroupedQuery, Query, Table};
use crate::words::word_enum;

const LIFECYCLE: Cost = Cost::new(0.12, 2.0);
/// A user's last period, if they have none, and if it was before all of those that are counted.
const NEVER: u32 = 0;
const LONG_AGO: u32 = 1;

counting_table! {
    kind: "lifecycle",
    title: "Lifecycle by {period}, {range}",
    saved_as: "Lifecycle by {period}, {range}",
    labels: { date: Date },
    counts: { new, returning, resurrected, dormant },
    /// Where a period's users came from, and who left.
    row: Lifecycle {
        /// The period's first day.
        date: Date,
        /// Never seen before.
        new: u64,
        /// Active now and in the last period.
        returning: u64,
        /// The other active users.
        resurrected: u64,
        /// Active in the last period, and not now.
        dormant: u64,
    }
}

/// The terms of [`Query::lifecycle`]. Start from the default, which is by day.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LifecycleOptions<'a> {
    /// What each row covers.
    pub period: Period,
    /// Users who were seen before the range, and so are never new.
    pub known_before: Option<&'a Users<'a>>,
}

word_enum! {
    /// A column of the lifecycle table.
    #[non_exhaustive]
    pub enum LifecycleState("the state") {
        /// Active now, and never before.
        New = "new",
        /// Active now and in the period before.
        Returning = "returning",
        /// Active now, and earlier, but not in the period before.
        Resurrected = "resurrected",
        /// Active in the period before, and not now.
        Dormant = "dormant",
    }
}

impl Query<'_, '_> {
    /// New, returning, resurrected and dormant users, from the second whole period on.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{LifecycleOptions, Query};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7, 9], [1, 1, 2, 2].map(may), &Default::default())?;
    /// let veterans = visits.select([9])?;
    /// let mut options = LifecycleOptions::default();
    /// options.known_before = Some(&veterans);
    /// let row = Query::new(&visits).lifecycle(&options)?.rows().next().unwrap();
    /// assert_eq!((row.new, row.returning, row.resurrected, row.dormant), (0, 1, 1, 1));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn lifecycle(&self, options: &LifecycleOptions) -> Result<Table<Lifecycle>> {
        self.lifecycle_tables(options).map(only)
    }

    fn lifecycle_tables(&self, options: &LifecycleOptions) -> Result<PerGroup<Table<Lifecycle>>> {
        let period = options.period;
        let periods = self.periods(period);
        let asked = self.asked_among(&periods);
        // A row compares its period with the one before.
        let periods = &periods[asked.start.saturating_sub(1)..asked.end];
        self.check_counts(periods.len() * 3)?;
        let known_before = self.known_offsets(options.known_before)?;
        let history = self.activity.days_before(periods);
        let days_of_periods = self.activity.days_of_each(periods)?;

        // Three counts for each period are enough: the columns are their differences.
        let cells = periods.len() * 3;
        let scan = self.scan(3).or_listed(&[&self.activity.days], LIFECYCLE);
        let count_listed = |tile: Tile, _: &mut [&mut [u8]], counts: &mut [u64]| {
            let mut last_period = tile.for_each_user(NEVER);
            tile.visit(&known_before, |user| last_period[user] = LONG_AGO);
            tile.visit_all(history, |user| last_period[user] = LONG_AGO);
            count_listed(tile, last_period, &days_of_periods, counts.as_chunks_mut().0);
        };
        let count_rows = |tile: Tile, rows: &mut [&mut [u8]], counter: &mut Counter| {
            let [seen, before, now] = rows else { return };
            seen.copy_from_slice(&tile.read(&known_before));
            tile.fold(Or, seen, history);
            for (index, days) in days_of_periods.iter().enumerate() {
                std::mem::swap(before, now);
                tile.combine(Or, now, days);
                tile.kernel.fold(Or, seen, &[now]);
                tile.kernel.fold(And, before, &[now]);
                for (cell, row) in (index * 3..).zip([&now, &seen, &before]) {
                    counter.add(cell, row);
                }
            }
        };
        let counts = match scan.is_listed {
            true => scan.sum(cells, &count_listed)?,
            false => scan.count(cells, &count_rows)?,
        };

        counts
            .iter()
            .map(|counts| self.lifecycle_table(period, periods, counts.as_chunks().0))
            .collect()
    }

    fn lifecycle_table(
        &self,
        period: Period,
        periods: &[Span],
        counts: &[[u64; 3]],
    ) -> Result<Table<Lifecycle>> {
        let rows = (1..periods.len()).map(|index| {
            let [active_before, seen_before, _] = counts[index - 1];
            let [active, seen, returning] = counts[index];
            let new = seen - seen_before;
            Cells {
                date: period.around(periods[index].first).first,
                new,
                returning,
                resurrected: active - new - returning,
                dormant: active_before - returning,
            }
        });
        let question =
            Question::new(&SHAPE).with("period", period).with("range", self.activity.span);
        let complete =
            periods.windows(2).map(|pair| pair.iter().all(|&days| period.is_whole(days)));
        Table::new(question, rows)?.scoped(self, complete)
    }

    /// The users behind one cell of [`lifecycle`](Self::lifecycle). `start` is its row's date.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{LifecycleState, Query};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let gone = Query::new(&visits).lifecycle_users(may(2), LifecycleState::Dormant, &Default::default())?;
    /// assert!(gone.contains(8));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if the table has no such row.
    pub fn lifecycle_users(
        &self,
        start: Date,
        state: LifecycleState,
        options: &LifecycleOptions,
    ) -> Result<Users<'static>> {
        let period = options.period;
        let periods = self.periods(period);
        let pair = periods.windows(2).find(|pair| pair[1].first == start).ok_or_else(|| {
            error!(Range, "the table has no row for a {period} that starts on {start}")
        })?;
        let known_before = self.known_offsets(options.known_before)?;
        let days_before = self.activity.parts_of(pair[0])?;
        let days_now = self.activity.parts_of(pair[1])?;
        let history = self.activity.days_before(&pair[1..]);
        let offsets = self.scan(2).bitmap(&|tile, rows| {
            let [users, other] = rows else { return };
            let is_dormant = state == LifecycleState::Dormant;
            tile.combine(Or, users, if is_dormant { days_before } else { days_now });
            tile.combine(Or, other, if is_dormant { days_now } else { days_before });
            match state {
                LifecycleState::Returning => return tile.kernel.fold(And, users, &[other]),
                _ => tile.kernel.fold(AndNot, users, &[other]),
            }
            other.copy_from_slice(&tile.read(&known_before));
            tile.fold(Or, other, history);
            match state {
                LifecycleState::New => tile.kernel.fold(AndNot, users, &[other]),
                LifecycleState::Resurrected => tile.kernel.fold(And, users, &[other]),
                _ => (),
            }
        })?;
        Ok(self.activity.identify(offsets))
    }
}

/// For each period: its users, all who have been seen by its end, and those of the one before too.
fn count_listed(
    tile: Tile,
    mut last_period: Vec<u32>,
    periods: &[&[Day]],
    counts: &mut [[u64; 3]],
) {
    let mut seen = 0;
    for (period, (days, counts)) in (LONG_AGO + 2..).zip(periods.iter().zip(counts)) {
        let (mut active, mut returning) = (0, 0);
        tile.visit_all(days, |user| {
            let last = std::mem::replace(&mut last_period[user], period);
            active += u64::from(last != period);
            seen += u64::from(last == NEVER);
            returning += u64::from(last == period - 1);
        });
        counts.iter_mut().zip([active, seen, returning]).for_each(|(count, more)| *count += more);
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::lifecycle`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn lifecycle(&self, options: &LifecycleOptions) -> Result<Grouped<Lifecycle>> {
        self.query.lifecycle_tables(options).map(|tables| self.named(tables))
    }
}
