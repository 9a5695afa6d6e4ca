//! Everyone's runs of active days, with a row for each user.

use std::cmp::Reverse;
use std::fmt;

use crate::activity::Activity;
use crate::bitmap::{Bitmap, SharedBitmap};
use crate::error::{Error, Quoted, Result, ensure};
use crate::ids::{Id, Uids};
use crate::kernel::And;
use crate::query::Terms;
use crate::query::excuses::RunDays;
use crate::query::table::{Field, Question, ReadColumn, Records, Shape};
use crate::query::tile::Tile;
use crate::query::{Column, Query, Table};
use crate::{Date, memory};

/// One user's streaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct UserStreak<'a> {
    /// The user's own id.
    pub uid: Id<'a>,
    /// The streak that ends today.
    pub current: u16,
    /// The longest up to today.
    pub longest: u16,
    /// The current streak reaches the range's first day, and so may be longer.
    pub truncated: bool,
}

pub(super) const COLUMNS: [(&str, ReadColumn); 4] = [
    ("uid", |records| records.uids.try_clone().map(Column::Uids)),
    ("current", |records| Field::column(UserStreak::read(records).map(|row| row.current))),
    ("longest", |records| Field::column(UserStreak::read(records).map(|row| row.longest))),
    ("truncated", |records| Field::column(UserStreak::read(records).map(|row| row.truncated))),
];

pub(super) const SHAPE: Shape = Shape {
    kind: "streaks",
    title: "Streaks on {today}{grace? with grace}, counted from {start}",
    saved_as: "Streaks on {today}{grace? with grace}, counted from {start}",
    width: 3,
    columns: &COLUMNS,
    has_uids: true,
    is_sound: |_| true,
    merge: |ours, theirs| UserStreak::table(ours.question, &UserStreak::of_both(ours, theirs)?),
};

impl<'t> UserStreak<'t> {
    pub(super) fn cells(current: u16, longest: u16, truncated: bool) -> [u64; 3] {
        [current.into(), longest.into(), truncated.into()]
    }

    pub(super) fn read(records: Records<'t>) -> impl ExactSizeIterator<Item = Self> {
        records.uids.iter().zip(records.cells()).map(|(uid, cells)| Self {
            uid,
            current: cells[0] as u16,
            longest: cells[1] as u16,
            truncated: cells[2] != 0,
        })
    }

    pub(super) fn table(question: &Question, rows: &[Self]) -> Result<Table> {
        let cells = rows.iter().map(|row| Self::cells(row.current, row.longest, row.truncated));
        let uids = Uids::collect(rows.iter().map(|row| row.uid))?;
        Ok(Table::new(question.clone(), cells)?.with_uids(uids))
    }

    /// The rows of two shards, by id.
    pub(super) fn of_both(ours: Records<'t>, theirs: Records<'t>) -> Result<Vec<Self>> {
        check_same_kind_of_id(ours, theirs)?;
        let mut rows = memory::collect(Self::read(ours).chain(Self::read(theirs)))?;
        // An offset that is never active may have a row on both sides, and yields to the real user.
        rows.sort_unstable_by_key(|row| (row.uid, Reverse(row.longest)));
        for pair in rows.windows(2) {
            ensure!(
                pair[0].uid != pair[1].uid || pair[1].longest == 0,
                Mismatch,
                "user {} is active in both tables, and a merge is for different users",
                Quoted(&pair[0].uid.as_text())
            );
        }
        rows.dedup_by_key(|row| row.uid);
        Ok(rows)
    }
}

pub(super) fn check_same_kind_of_id(ours: Records, theirs: Records) -> Result<()> {
    let is_text = |records: Records| matches!(records.uids, Uids::Text(_));
    let is_empty = |records: Records| records.cells().len() == 0;
    ensure!(
        is_text(ours) == is_text(theirs) || is_empty(ours) || is_empty(theirs),
        Mismatch,
        "one table has integer ids and the other text, which sort differently: load both with one IdMap"
    );
    Ok(())
}

impl Table<UserStreak<'_>> {
    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = UserStreak<'_>> {
        UserStreak::read(self.records())
    }
}

impl TryFrom<Table> for Table<UserStreak<'static>> {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        table.expect_kind(SHAPE.kind)
    }
}

/// Everyone's streaks, a row for each offset. A column is built when it is asked for.
/// [`Query::streaks`] has an example.
#[derive(Clone)]
pub struct Streaks<'a> {
    /// Ends today.
    activity: Activity<'a>,
    /// If they narrow it, they do so to exactly the rows.
    terms: Terms<'a>,
    len: usize,
}

impl<'a> Query<'_, 'a> {
    /// Everyone's current and longest streak, users who were never active included.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Column, Query};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([0, 0, 1, 1, 1], [1, 2, 1, 2, 3].map(may), &Default::default())?;
    /// let streaks = Query::new(&visits).streaks(may(3))?;
    /// let (current, longest) = streaks.lengths()?;
    /// assert_eq!((&current[..3], &longest[..3]), (&[0, 3, 0][..], &[2, 3, 0][..]));
    /// assert_eq!(streaks.column("current")?, Column::Lengths(current));
    /// assert_eq!(streaks.to_table()?.columns(), streaks.header().columns());
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if `today` was not loaded.
    pub fn streaks(&self, today: Date) -> Result<Streaks<'a>> {
        self.activity.days_up_to(today)?;
        let activity = self.activity.between(self.activity.start(), today)?;
        let mut query = self.clone();
        // An offset that the map has no id for gets no row.
        if let Some(ids) = activity.ids()
            && (self.terms.among.is_some() || ids.len() < ids.places())
        {
            query = query.among(&activity.identify(ids.held()?))?;
        }
        let rows = match &query.terms.among {
            Some(among) => among.bitcount(),
            None => activity.space.offsets(activity.size),
        };
        Ok(Streaks {
            activity,
            terms: query.terms,
            len: usize::try_from(rows).unwrap_or(usize::MAX),
        })
    }

    pub(super) fn streak_question(&self, shape: &'static Shape, today: Date) -> Question {
        let question =
            Question::new(shape).with("today", today).with("start", self.activity.start());
        question.with_flag("grace", self.terms.grace).qualified(&self.terms.excuses)
    }
}

/// The streaks of each of a tile's offsets.
pub(super) struct TileStreaks {
    pub current: Vec<u16>,
    pub longest: Vec<u16>,
}

impl TileStreaks {
    pub fn new(tile: Tile, rows: &mut [&mut [u8]], runs: &RunDays) -> Self {
        let mut current = vec![0; tile.len * 8];
        let mut longest = vec![0; tile.len * 8];
        Self::fill(tile, rows, runs, &mut current, &mut longest);
        Self { current, longest }
    }

    /// For as many users as the buffers have room for.
    fn fill(
        tile: Tile,
        rows: &mut [&mut [u8]],
        runs: &RunDays,
        current: &mut [u16],
        longest: &mut [u16],
    ) {
        if !tile.is_listed {
            return runs.read(tile, rows, |active, keeps| {
                tile.kernel.runs(active, keeps, current, longest)
            });
        }
        longest.fill(0);
        let last_runs =
            runs.walk(tile, |_, user, length| longest[user] = longest[user].max(length));
        current
            .iter_mut()
            .zip(last_runs)
            .for_each(|(length, run)| *length = runs.current_length(run));
    }
}

impl<'a> Streaks<'a> {
    /// As [`Query::with_interrupt`], for building the columns.
    pub fn with_interrupt(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { terms: self.query().with_interrupt(should_stop).terms, ..self }
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A table with their title and columns, and no row.
    pub fn header(&self) -> Table<UserStreak<'static>> {
        Table::of_cells(self.question(), Vec::new())
    }

    /// One column, by name.
    ///
    /// # Errors
    /// `Invalid` if there is no such column.
    pub fn column(&self, name: &str) -> Result<Column> {
        match name {
            "uid" => self.uids().map(Column::Uids),
            "current" => self.lengths().map(|(current, _)| Column::Lengths(current)),
            "longest" => self.lengths().map(|(_, longest)| Column::Lengths(longest)),
            "truncated" => self.truncated().map(Column::Flags),
            _ => self.header().column(name),
        }
    }

    /// The current and the longest streaks.
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn lengths(&self) -> Result<(Vec<u16>, Vec<u16>)> {
        let mut current = memory::zeroed(self.len)?;
        let mut longest = memory::zeroed(self.len)?;
        self.fill_lengths(&mut current, &mut longest)?;
        Ok((current, longest))
    }

    /// [`lengths`](Self::lengths), for a caller who brings the buffers.
    ///
    /// # Errors
    /// `Mismatch` unless each buffer has [`len`](Self::len) items.
    pub fn fill_lengths<'b>(
        &self,
        mut current: &'b mut [u16],
        mut longest: &'b mut [u16],
    ) -> Result<()> {
        let len = self.len;
        let fit = current.len() == len && longest.len() == len;
        ensure!(fit, Mismatch, "each buffer takes {len} rows");
        let query = self.query();
        let runs = query.run_days(self.activity.end(), self.terms.grace)?;
        let among = self.terms.among.as_ref();
        let scan = runs.choose(query.scan_of(self.size(), runs.scratch_rows()));

        let parts = scan.ranges().map(|bytes| {
            let rows = match among {
                Some(among) => Bitmap::new(&among.as_bytes()[bytes]).bitcount() as usize,
                None => current.len().min(bytes.len() * 8),
            };
            [&mut current, &mut longest].map(|rest| rest.split_off_mut(..rows).unwrap_or_default())
        });
        scan.write(parts, &|tile, rows, [current, longest]| {
            match among {
                None => TileStreaks::fill(tile, rows, &runs, current, longest),
                Some(_) if current.is_empty() => (),
                Some(among) => {
                    let everyone = TileStreaks::new(tile, rows, &runs);
                    let chosen = Bitmap::new(tile.clip(among.as_bytes())).offsets()?;
                    for (row, at) in chosen.into_iter().enumerate() {
                        current[row] = everyone.current[at as usize];
                        longest[row] = everyone.longest[at as usize];
                    }
                }
            }
            Ok(())
        })
    }

    /// Each row's own id.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn uids(&self) -> Result<Uids> {
        self.activity.space.uids(&self.offsets()?)
    }

    /// Whether each current streak reaches the range's first day, and so may be longer.
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn truncated(&self) -> Result<Vec<bool>> {
        let query = self.query();
        let runs = query.run_days(self.activity.end(), self.terms.grace)?;
        let scan = runs.choose(query.scan_of(self.size(), 1 + runs.scratch_rows()));
        let reaching = scan.bitmap(&|tile, rows| {
            let [unbroken, rows @ ..] = rows else { return };
            if tile.is_listed {
                let add = |bits: u8, &run| bits << 1 | u8::from(runs.is_unbroken(run));
                let last_runs = runs.walk(tile, |_, _, _| ());
                let bytes = last_runs.chunks(8).map(|users| users.iter().fold(0, add));
                return unbroken.iter_mut().zip(bytes).for_each(|(byte, bits)| *byte = bits);
            }
            unbroken.fill(u8::MAX);
            runs.read(tile, rows, |_, keeps| tile.kernel.fold(And, unbroken, keeps));
        })?;
        memory::collect(self.offsets()?.into_iter().map(|at| reaching.getbit(at)))
    }

    /// All four columns, as a table that can be saved and merged.
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn to_table(&self) -> Result<Table<UserStreak<'static>>> {
        let (current, longest) = self.lengths()?;
        let truncated = self.truncated()?;
        let rows =
            (0..self.len).map(|at| UserStreak::cells(current[at], longest[at], truncated[at]));
        Ok(Table::new(self.question(), rows)?.with_uids(self.uids()?))
    }

    /// The bytes that the rows' offsets take. Those of `among` may be past all that were loaded.
    fn size(&self) -> usize {
        self.terms.among.as_ref().map_or(self.len.div_ceil(8), SharedBitmap::strlen)
    }

    fn query(&self) -> Query<'_, 'a> {
        Query { activity: &self.activity, terms: self.terms.clone() }
    }

    fn question(&self) -> Question {
        self.query().streak_question(&SHAPE, self.activity.end())
    }

    fn offsets(&self) -> Result<Vec<u32>> {
        match &self.terms.among {
            Some(among) => among.offsets(),
            None => memory::collect((0..self.len).map(|at| at as u32)),
        }
    }
}

impl fmt::Debug for Streaks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Streaks: {} rows>", self.len)
    }
}
