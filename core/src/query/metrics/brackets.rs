//! Who came back so many days after their own first day: D1, D7 or D8 to D30, for each cohort.
//!
//! A cohort is split by the day on which each user joined it. Each such row meets the one row of
//! returns that holds its bracket's days.

use std::ops::RangeInclusive;

use super::retention::{Plan, RetentionMode, RetentionOptions, Sides};
use crate::Date;
use crate::activity::Day;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::kernel::{And, AndNot, Or};
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Shape, add_sparse_counts, counting_table, ratio};
use crate::query::tile::Tile;
use crate::query::{Grouped, GroupedQuery, Query, Table};

const MOST_BRACKETS: usize = 100;

counting_table! {
    kind: "brackets",
    title: "Retention of {cohort} by {period}{then?, to another event}, {range}",
    saved_as: "Retention of {cohort} by {period}{then?, to another event}, {range}",
    labels: { cohort: Date, age: u32, age_to: u32 },
    counts: { size, retained },
    /// One cohort in one bracket of ages.
    row: Bracket {
        /// The first day of the cohort's period.
        cohort: Date,
        /// The bracket's first age, in days.
        age: u32,
        /// Its last.
        age_to: u32,
        /// The cohort's users whose bracket is over.
        size: u64,
        /// Those of them who were active in it.
        retained: u64,
        /// `retained` over `size`.
        rate: Option<f64> = ratio(retained, size),
    }
}

/// A cell with no user has no row, so two shards may have different rows.
pub(super) const SPARSE_SHAPE: Shape =
    Shape { merge: |ours, theirs| add_sparse_counts(ours, theirs, LABELS), ..SHAPE };

impl Query<'_, '_> {
    /// Retention at ages in days, counted from each user's own first cohort day in the period.
    /// A user is retained if active on any day of a bracket, and counts only once it is over.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 3].map(may), &Default::default())?;
    /// let table = Query::new(&visits).retention_brackets(&[1..=1, 1..=2], &Default::default())?;
    /// assert!(table.rows().map(|row| (row.age_to, row.size, row.retained)).eq([(1, 2, 0), (2, 2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`retention`](Self::retention). `Invalid` for a `mode`, a `max_age`, no bracket or one that ends
    /// before it starts, and `Limit` past 100 brackets.
    pub fn retention_brackets(
        &self,
        brackets: &[RangeInclusive<u32>],
        options: &RetentionOptions,
    ) -> Result<Table<Bracket>> {
        self.retention_brackets_tables(brackets, options).map(only)
    }

    fn retention_brackets_tables(
        &self,
        brackets: &[RangeInclusive<u32>],
        options: &RetentionOptions,
    ) -> Result<PerGroup<Table<Bracket>>> {
        ensure!(
            options.mode == RetentionMode::On,
            Invalid,
            "a bracket is any of its days, and takes no mode"
        );
        ensure!(
            options.max_age.is_none(),
            Invalid,
            "brackets name their own ages, and take no max_age"
        );
        ensure!(
            brackets.len() <= MOST_BRACKETS,
            Limit,
            "a table has at most {MOST_BRACKETS} brackets"
        );
        let are_sound = !brackets.is_empty() && brackets.iter().all(|ages| !ages.is_empty());
        ensure!(are_sound, Invalid, "give at least one bracket, each with its lower age first");
        let mut brackets = Vec::from_iter(brackets.iter().map(|ages| (*ages.start(), *ages.end())));
        brackets.sort_unstable();
        brackets.dedup();

        // Aligning can copy every day of another activity, so the limit comes first.
        let cells = self.count_cohorts(options)? * brackets.len();
        self.check_counts(2 * cells)?;
        let sides = Sides::align(self, options)?;
        sides.members.activity.check_has_days()?;
        let plan = Plan::new(self, &sides, options)?;
        let first = plan.periods.first().map_or(self.activity.start(), |period| period.first);
        let returns = sides.returns.days_of(Span { first, last: self.activity.end() })?;
        let cost =
            Cost::new(0.05 + 0.06 * brackets.len() as f64, 2.0 + 1.5 * brackets.len() as f64);
        let scan = sides.members.scan(1 + 2 * returns.len()).or_listed(&plan.sources(), cost);
        let counts = scan.sum(2 * cells, &|tile, rows, counts| {
            let counts = counts.as_chunks_mut().0;
            match tile.is_listed {
                true => count_listed(tile, &plan, returns, &brackets, counts),
                false => count(tile, rows, &plan, returns, &brackets, counts),
            }
        })?;

        counts
            .iter()
            .map(|counts| self.brackets_table(options, &plan.periods, &brackets, counts))
            .collect()
    }

    fn brackets_table(
        &self,
        options: &RetentionOptions,
        periods: &[Span],
        brackets: &[(u32, u32)],
        counts: &[u64],
    ) -> Result<Table<Bracket>> {
        let labels =
            periods.iter().flat_map(|&days| brackets.iter().map(move |&ages| (days, ages)));
        let found = labels.zip(counts.as_chunks().0).filter(|(_, [size, _])| *size > 0);
        let rows = found.clone().map(|((days, (age, age_to)), &[size, retained])| Cells {
            cohort: options.period.around(days.first).first,
            age,
            age_to,
            size,
            retained,
        });
        let names = Vec::from_iter(brackets.iter().map(|&(first, last)| match first == last {
            true => format!("{first}"),
            false => format!("{first}-{last}"),
        }));
        let question = self.retention_question(options).for_shape(&SPARSE_SHAPE);
        let table =
            Table::new(question.qualified(format!(", at days {}", names.join(", "))), rows)?;
        table.scoped(self, found.map(|((days, _), _)| options.period.is_whole(days)))
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::retention_brackets`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn retention_brackets(
        &self,
        brackets: &[RangeInclusive<u32>],
        options: &RetentionOptions,
    ) -> Result<Grouped<Bracket>> {
        self.query.retention_brackets_tables(brackets, options).map(|tables| self.named(tables))
    }
}

/// Adds to the size and the retained of each cohort's each bracket.
fn count(
    tile: Tile,
    rows: &mut [&mut [u8]],
    plan: &Plan,
    returns: &[Day],
    brackets: &[(u32, u32)],
    counts: &mut [[u64; 2]],
) {
    let [seen, rows @ ..] = rows else { return };
    let (joined, windows) = rows.split_at_mut(returns.len());

    // Each day's cohort, and how many joined it on that day.
    let mut days = Vec::with_capacity(returns.len());
    plan.gather_history(tile, seen);
    for (cohort, members) in plan.cohorts.iter().enumerate() {
        if !plan.is_first_seen() {
            seen.fill(0);
        }
        for day in *members {
            let row = &mut joined[days.len()];
            row.copy_from_slice(&tile.read(day));
            tile.kernel.fold(AndNot, row, &[seen]);
            tile.kernel.fold(Or, seen, &[row]);
            days.push((cohort, tile.kernel.count(row)));
        }
    }

    for (bracket, &(first, last)) in brackets.iter().enumerate() {
        let finished = days.len().min(returns.len().saturating_sub(last as usize));
        if finished == 0 {
            continue;
        }
        let width = (last - first) as usize + 1;
        let wanted = &returns[first as usize..][..finished + width - 1];
        if width > 1 {
            gather_windows(tile, &mut windows[..wanted.len()], wanted, width);
        }
        for (day, &(cohort, users)) in days[..finished].iter().enumerate().filter(|day| day.1.1 > 0)
        {
            let [size, retained] = &mut counts[cohort * brackets.len() + bracket];
            *size += users;
            *retained += match width {
                1 => tile.kernel.count_of(And, joined[day], &tile.read(&wanted[day])),
                _ => tile.kernel.count_of(And, joined[day], windows[day]),
            };
        }
    }
}

/// Sets each row to the users of `width` days from its own. Each pass doubles what a row holds.
fn gather_windows(tile: Tile, rows: &mut [&mut [u8]], days: &[Day], width: usize) {
    tile.gather(rows, days);
    let mut held = 1;
    while held < width {
        let step = held.min(width - held);
        held += step;
        for day in 0..=rows.len() - held {
            let (earlier, later) = rows.split_at_mut(day + step);
            tile.kernel.fold(Or, earlier[day], &[later[0]]);
        }
    }
}

/// Going backwards, a user's state is their next return from the bracket's first day on.
fn count_listed(
    tile: Tile,
    plan: &Plan,
    returns: &[Day],
    brackets: &[(u32, u32)],
    counts: &mut [[u64; 2]],
) {
    let mut joining = plan.start_joining(tile);
    let mut days = Vec::new();
    for (cohort, members) in plan.cohorts.iter().enumerate() {
        joining.next_cohort();
        for day in *members {
            let mut joined = Vec::new();
            joining.add(tile, day, &mut joined);
            days.push((cohort, joined));
        }
    }

    for (bracket, &(first, last)) in brackets.iter().enumerate() {
        let (first, last) = (first as usize, last as usize);
        let finished = days.len().min(returns.len().saturating_sub(last));
        let mut next_return = tile.for_each_user(u16::MAX);
        let mut unread = finished + last;
        for (day, (cohort, joined)) in days[..finished].iter().enumerate().rev() {
            for earlier in (day + first..unread).rev() {
                tile.visit(&returns[earlier], |user| next_return[user] = earlier as u16);
            }
            unread = day + first;
            let has_returned =
                |&&user: &&u32| usize::from(next_return[user as usize]) <= day + last;
            let [size, retained] = &mut counts[cohort * brackets.len() + bracket];
            *size += joined.len() as u64;
            *retained += joined.iter().filter(has_returned).count() as u64;
        }
    }
}
