//! A row for each user who was ever active.
//!
//! Dates come from counting too. If each row also holds the users of all earlier ones, a user is
//! in as many rows as there are days from their first; and likewise for their last.

use super::streaks::TileStreaks;
use crate::error::{Error, Quoted, Result, ensure};
use crate::ids::{Id, Uids};
use crate::kernel::Or;
use crate::query::excuses::RunDays;
use crate::query::table::{Cell, Field, Records, Shape};
use crate::query::tile::{Tile, as_slices};
use crate::query::{Column, Query, Table};
use crate::{Date, memory};

/// One user's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct User<'a> {
    /// Their own id.
    pub uid: Id<'a>,
    /// Their first active day in the range.
    pub first_seen: Date,
    /// Their last, up to today.
    pub last_seen: Date,
    /// On how many days they were active.
    pub days: u16,
    /// The streak that is alive today.
    pub current: u16,
    /// Their longest.
    pub longest: u16,
}

/// Both dates share one cell and the three lengths another, as there may be many millions of rows.
type Cells = [u64; 2];

pub(super) const SHAPE: Shape = Shape {
    kind: "users",
    title: "Users up to {today}{grace? with grace}, counted from {start}",
    saved_as: "Users up to {today}{grace? with grace}, counted from {start}",
    width: 2,
    columns: &[
        ("uid", |records| records.uids.try_clone().map(Column::Uids)),
        ("first_seen", |records| Field::column(User::read(records).map(|row| row.first_seen))),
        ("last_seen", |records| Field::column(User::read(records).map(|row| row.last_seen))),
        ("days", |records| Field::column(User::read(records).map(|row| u32::from(row.days)))),
        ("current", |records| Field::column(User::read(records).map(|row| row.current))),
        ("longest", |records| Field::column(User::read(records).map(|row| row.longest))),
    ],
    has_uids: true,
    is_sound: |cells| (cells[0] >> 32).max(cells[0] & u64::from(u32::MAX)) <= <Date as Cell>::MAX,
    merge,
};

impl<'t> User<'t> {
    fn cells(first_seen: Date, last_seen: Date, [days, current, longest]: [u16; 3]) -> Cells {
        let lengths = u64::from(days) << 32 | u64::from(current) << 16 | u64::from(longest);
        [first_seen.to_cell() << 32 | last_seen.to_cell(), lengths]
    }

    fn read(records: Records<'t>) -> impl ExactSizeIterator<Item = Self> {
        records.uids.iter().zip(records.cells()).map(|(uid, cells)| Self {
            uid,
            first_seen: Date((cells[0] >> 32) as u32),
            last_seen: Date(cells[0] as u32),
            days: (cells[1] >> 32) as u16,
            current: (cells[1] >> 16) as u16,
            longest: cells[1] as u16,
        })
    }
}

fn merge(ours: Records, theirs: Records) -> Result<Table> {
    super::streaks::check_same_kind_of_id(ours, theirs)?;
    let both =
        [ours, theirs].into_iter().flat_map(|records| records.uids.iter().zip(records.cells()));
    let mut rows = memory::collect(both)?;
    rows.sort_unstable();
    for pair in rows.windows(2) {
        let uid = pair[0].0;
        ensure!(
            uid != pair[1].0,
            Mismatch,
            "user {} is in both tables, and a merge is for different users",
            Quoted(&uid.as_text())
        );
    }
    let cells = memory::collect(rows.iter().flat_map(|row| row.1).copied())?;
    Ok(Table::of_cells(ours.question.clone(), cells)
        .with_uids(Uids::collect(rows.iter().map(|row| row.0))?))
}

impl Table<User<'_>> {
    /// The rows, in the order of the offsets.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = User<'_>> {
        User::read(self.records())
    }
}

impl TryFrom<Table> for Table<User<'static>> {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        table.expect_kind(SHAPE.kind)
    }
}

impl Query<'_, '_> {
    /// A row for each user who was active up to `today`, with their dates, days and streaks.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let table = Query::new(&visits).users(may(2))?;
    /// assert!(table.rows().map(|user| (user.last_seen, user.days)).eq([(may(2), 2), (may(1), 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if `today` was not loaded.
    pub fn users(&self, today: Date) -> Result<Table<User<'static>>> {
        let runs = self.run_days(today, self.terms.grace)?;
        let everyone = self.offsets_any(self.activity.start(), today)?;
        let offsets = everyone.offsets()?;
        let mut cells: Vec<Cells> = memory::zeroed(offsets.len())?;

        let scan = runs.choose(self.scan(runs.scratch_rows()));
        let mut unwritten = (&offsets[..], &mut cells[..]);
        let parts = scan.ranges().filter_map(|bytes| {
            let users = unwritten.0.partition_point(|&offset| offset as usize / 8 < bytes.end);
            unwritten.0.split_off(..users).zip(unwritten.1.split_off_mut(..users))
        });
        scan.write(parts, &|tile, rows, (offsets, cells)| {
            match tile.is_listed {
                true => describe_listed(tile, &runs, self.activity.start(), offsets, cells),
                false => describe(tile, rows, &runs, self.activity.start(), offsets, cells),
            }
            Ok(())
        })?;
        let table = Table::of_cells(self.streak_question(&SHAPE, today), cells.into_flattened());
        Ok(table.with_uids(self.activity.space.uids(&offsets)?))
    }
}

fn describe(
    tile: Tile,
    rows: &mut [&mut [u8]],
    runs: &RunDays,
    start: Date,
    offsets: &[u32],
    cells: &mut [Cells],
) {
    let TileStreaks { current, longest } = TileStreaks::new(tile, rows, runs);
    let rows = &mut rows[..runs.days.len()];
    let tally = |rows: &[&mut [u8]]| {
        let mut tallies = vec![0; tile.len * 8];
        tile.kernel.tally(&as_slices(rows), &mut tallies);
        tallies
    };
    let days = tally(rows);
    tile.accumulate_backwards(rows);
    let until_last = tally(rows);
    tile.gather(rows, runs.days);
    for day in 1..rows.len() {
        let (earlier, later) = rows.split_at_mut(day);
        tile.kernel.fold(Or, later[0], &[earlier[day - 1]]);
    }
    let from_first = tally(rows);

    for (cells, &offset) in cells.iter_mut().zip(offsets) {
        let at = offset as usize - tile.start * 8;
        let first_seen = Date(start.0 + rows.len() as u32 - u32::from(from_first[at]));
        let last_seen = Date(start.0 + u32::from(until_last[at]) - 1);
        *cells = User::cells(first_seen, last_seen, [days[at], current[at], longest[at]]);
    }
}

fn describe_listed(tile: Tile, runs: &RunDays, start: Date, offsets: &[u32], cells: &mut [Cells]) {
    let mut totals = tile.for_each_user([0_u16; 3]);
    let last_runs = runs.walk(tile, |today, user, length| {
        let [first, days, longest] = totals[user];
        let first = if days == 0 { today as u16 } else { first };
        totals[user] = [first, days + 1, longest.max(length)];
    });
    for (cells, &offset) in cells.iter_mut().zip(offsets) {
        let user = offset as usize - tile.start * 8;
        let ([first, days, longest], run) = (totals[user], last_runs[user]);
        let [first_seen, last_seen] =
            [first, run.last - 1].map(|day| Date(start.0 + u32::from(day)));
        *cells = User::cells(first_seen, last_seen, [days, runs.current_length(run), longest]);
    }
}
