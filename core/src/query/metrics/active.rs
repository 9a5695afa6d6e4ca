//! How many users were active in each window.

use crate::activity::{Day, Period};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::kernel::Or;
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table};
use crate::query::tile::Tile;
use crate::query::{Grouped, GroupedQuery, Query, Table, Window};
use crate::{Date, memory};

const ROLLING: Cost = Cost::new(0.2, 3.0);

counting_table! {
    kind: "active",
    title: "Active users {window}, {range}",
    saved_as: "Active users {window}, {range}",
    labels: { date: Date },
    counts: { users },
    /// The distinct users of one window.
    row: Active {
        /// A rolling window's last day, or a calendar period's first.
        date: Date,
        /// Those active on any of its days.
        users: u64,
    }
}

/// A window's users.
#[derive(Clone)]
pub(super) struct WindowCount {
    /// A calendar window's period, or a rolling one's last day.
    pub days: Span,
    pub date: Date,
    pub users: u64,
    pub is_complete: bool,
}

impl Query<'_, '_> {
    /// Distinct users in each window: DAU, WAU or MAU. A window that is not wholly in range has no row.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Query, Window};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 8], [1, 2, 3].map(may), &Default::default())?;
    /// let table = Query::new(&visits).active(Window::Rolling(2))?;
    /// let rows: Vec<_> = table.rows().map(|row| (row.date, row.users)).collect();
    /// assert_eq!(rows, [(may(2), 2), (may(3), 1)]);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` for a window of no days.
    pub fn active(&self, window: Window) -> Result<Table<Active>> {
        self.active_tables(window).map(only)
    }

    fn active_tables(&self, window: Window) -> Result<PerGroup<Table<Active>>> {
        let question =
            Question::new(&SHAPE).with("window", window).with("range", self.activity.span);
        let table = |counts: &Vec<WindowCount>| {
            let rows = counts.iter().map(|&WindowCount { date, users, .. }| Cells { date, users });
            let complete = counts.iter().map(|count| count.is_complete);
            Table::new(question.clone(), rows)?.scoped(self, complete)
        };
        self.count_windows(window)?.iter().map(table).collect()
    }

    pub(super) fn count_windows(&self, window: Window) -> Result<PerGroup<Vec<WindowCount>>> {
        match window {
            Window::Calendar(period) => self.count_periods(period),
            Window::Rolling(1) => self.count_periods(Period::Day),
            Window::Rolling(width) => self.count_rolling_windows(width as usize),
        }
    }

    fn count_periods(&self, period: Period) -> Result<PerGroup<Vec<WindowCount>>> {
        let periods = self.periods(period);
        let periods = &periods[self.asked_among(&periods)];
        let dated = |counts: Vec<u64>| {
            memory::collect(periods.iter().zip(counts).map(|(&days, users)| {
                let date = period.around(days.first).first;
                WindowCount { days, date, users, is_complete: period.is_whole(days) }
            }))
        };
        self.count_each(Or, &self.activity.days_of_each(periods)?)?.into_iter().map(dated).collect()
    }

    fn count_rolling_windows(&self, width: usize) -> Result<PerGroup<Vec<WindowCount>>> {
        ensure!(width > 0, Range, "a window has at least one day");
        self.activity.check_has_days()?;
        let span = self.activity.span;
        let asked = self.terms.scope.dates.unwrap_or(span);
        let first_whole = span.first.0.saturating_add(width as u32 - 1);
        let first =
            if self.terms.scope.partial { asked.first.0 } else { asked.first.0.max(first_whole) };
        if first > asked.last.0 {
            return Ok(vec![Vec::new(); self.terms.groups.len().max(1)]);
        }
        let ends = Span { first: Date(first), last: asked.last };
        self.check_counts(ends.len())?;

        let opening = Date(first.saturating_sub(width as u32 - 1)).max(span.first);
        let days = self.activity.days_of(Span { first: opening, last: ends.last })?;
        let dated = |counts: Vec<u64>| {
            memory::collect(ends.days().zip(counts).map(|(date, users)| WindowCount {
                days: Span::of(date, 1),
                date,
                users,
                is_complete: date.0 >= first_whole,
            }))
        };
        self.count_rolling(days, width, ends.len())?.into_iter().map(dated).collect()
    }

    /// The users of the windows that end on the last so many of these days.
    fn count_rolling(&self, days: &[Day], width: usize, ends: usize) -> Result<PerGroup<Vec<u64>>> {
        let (width, skipped) = (width.min(days.len()), days.len() - ends);
        self.scan(width + 1).or_listed(&[days], ROLLING).sum(ends, &|tile, rows, counts| {
            if tile.is_listed {
                return count_listed_windows(tile, days, width, counts);
            }
            let (unfinished, whole) = counts.split_at_mut((width - 1).saturating_sub(skipped));
            if !unfinished.is_empty() {
                tile.combine(Or, rows[0], &days[..skipped]);
                for (count, day) in unfinished.iter_mut().zip(days[skipped..].chunks(1)) {
                    tile.fold(Or, rows[0], day);
                    *count += tile.kernel.count(rows[0]);
                }
            }
            count_whole_windows(tile, rows, days, whole);
        })
    }
}

/// The days are cut into blocks as long as a window. Each window is then the tail of one block and
/// the head of the next, so its cost does not grow with its width.
fn count_whole_windows(tile: Tile, rows: &mut [&mut [u8]], days: &[Day], counts: &mut [u64]) {
    let [head, tails @ ..] = rows else { return };
    let width = tails.len();
    for (counts, start) in counts.chunks_mut(width).zip((0..).step_by(width)) {
        let (block, later) = days[start..].split_at(width);
        tile.gather(tails, block);
        tile.accumulate_backwards(tails);
        head.fill(0);
        for (index, (count, tail)) in counts.iter_mut().zip(&*tails).enumerate() {
            // The first window is the block itself. Each later one takes one more day.
            let newest_day = &later[index.saturating_sub(1)..index];
            tile.fold(Or, head, newest_day);
            *count += tile.kernel.count_of(Or, tail, head);
        }
    }
}

/// A user is in a day's window until `width` days after their latest event.
fn count_listed_windows(tile: Tile, days: &[Day], width: usize, counts: &mut [u64]) {
    let mut leaves_on = tile.for_each_user(0_u32);
    let mut leaving = vec![0_i64; days.len() + width];
    let (mut inside, skipped) = (0, days.len() - counts.len());
    for (today, day) in days.iter().enumerate() {
        inside -= leaving[today];
        let mut comers = 0;
        tile.visit(day, |user| {
            let earlier = std::mem::replace(&mut leaves_on[user], (today + width) as u32) as usize;
            // For a user who has left already, this changes a day that is past.
            leaving[earlier] -= 1;
            inside += i64::from(earlier <= today);
            comers += 1;
        });
        leaving[today + width] += comers;
        if let Some(row) = today.checked_sub(skipped) {
            counts[row] += inside as u64;
        }
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::active`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn active(&self, window: Window) -> Result<Grouped<Active>> {
        self.query.active_tables(window).map(|tables| self.named(tables))
    }
}
