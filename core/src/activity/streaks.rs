//! Everyone's runs of active days.

use super::scan::{Tile, frozen};
use super::table::{Metric, rows};
use super::{Activity, Column, Shared, Table};
use crate::error::{Result, ensure};
use crate::kernel::And;
use crate::{Bitmap, Date, Uids, memory};

/// How many days a chain reads together.
const STREAMS: usize = 6;

/// Everyone's streaks, a row for each offset. A column is built when it is asked for.
#[derive(Clone, Debug)]
pub struct Streaks<'a> {
    /// Ends today. If it is narrowed, it is so to exactly the rows.
    activity: Activity<'a>,
    grace: bool,
    len: usize,
}

impl<'a> Activity<'a> {
    /// How many users have a current streak of exactly 1, 2, ... days. With `grace`, an inactive
    /// today ends no streak, and so the last two rows can both reach the first day.
    pub fn streak_histogram(&self, today: Date, grace: bool) -> Result<Table<rows::StreakLength>> {
        let mut days = self.days_up_to(today)?.to_vec();
        days.reverse();
        let len = days.len();
        let counts = self.scan(1).sum(2 * (len + 1), |tile, rows, counts| {
            let (from_today, from_yesterday) = counts.split_at_mut(len + 1);
            count_chain(tile, rows[0], &days, from_today);
            if grace {
                count_chain(tile, rows[0], &days[1..], from_yesterday);
            }
        })?;
        let (from_today, from_yesterday) = counts.split_at(len + 1);
        // Those whose streak is longer than `days`. Today's users are in both chains.
        let beyond = |days: usize| match from_today.get(days + 1) {
            Some(longer) if grace => from_today[days] + from_yesterday[days] - longer,
            _ => from_today[days],
        };
        let cells = (1..=len).map(|length| {
            let truncated = length + usize::from(grace) >= len;
            [length as u64, truncated.into(), beyond(length - 1) - beyond(length)]
        });
        Table::new(Metric::StreakLength, self.streak_title("Current streaks", today, grace), cells)
    }

    /// Everyone's current and longest streak, users who were never active included.
    ///
    /// ```
    /// use daybits::{Activity, Date, LoadOptions};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let days = [(may(1), Some([0xc0])), (may(2), Some([0xc0])), (may(3), Some([0x40]))];
    /// let streaks = Activity::from_days(days, &LoadOptions::default())?.streaks(may(3), false)?;
    /// let (current, longest) = streaks.lengths()?;
    /// assert_eq!((&current[..3], &longest[..3]), (&[0, 3, 0][..], &[2, 3, 0][..]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn streaks(&self, today: Date, grace: bool) -> Result<Streaks<'a>> {
        self.days_up_to(today)?;
        let mut activity = self.between(self.start(), today)?;
        let ids = self.ids().filter(|ids| self.among.is_some() || ids.len() < ids.places());
        if let Some(held) = ids.map(|ids| ids.held()).transpose()? {
            activity = activity.among(held)?;
        }
        let rows = activity.among.as_ref().map(Shared::bitcount);
        let len = usize::try_from(rows.unwrap_or(self.space.offsets(self.size)));
        Ok(Streaks { activity, grace, len: len.unwrap_or(usize::MAX) })
    }

    pub(super) fn streak_title(&self, what: &str, today: Date, grace: bool) -> String {
        let grace = if grace { " with grace" } else { "" };
        format!("{what} on {today}{grace}, counted from {}", self.start())
    }

    /// The days that a streak has to cover to reach the first one.
    pub(super) fn days_to_truncate(&self, today: Date, grace: bool) -> Result<&[Shared<'a>]> {
        let days = self.days_up_to(today)?;
        Ok(&days[..days.len() - usize::from(grace)])
    }
}

/// Counts the users who are active on the first day, on the first two, and so on.
fn count_chain(tile: Tile, alive: &mut [u8], days: &[Shared], counts: &mut [u64]) {
    alive.fill(u8::MAX);
    tile.read_groups(days, STREAMS, |at, group| {
        tile.kernel.count_chain(alive, group, &mut counts[at..]);
    });
}

/// The current and longest streak of each of a tile's offsets.
pub(super) fn lengths_in(
    tile: Tile,
    rows: &mut [&mut [u8]],
    days: &[Shared],
    grace: bool,
) -> [Vec<u16>; 2] {
    let [mut current, mut longest] = [(); 2].map(|()| vec![0; tile.len * 8]);
    tile.gather(rows, days);
    tile.kernel.runs(&frozen(rows), grace, &mut current, &mut longest);
    [current, longest]
}

impl Streaks<'_> {
    /// As [`Activity::with_interrupt`], for building the columns.
    #[doc(hidden)]
    pub fn with_interrupt(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { activity: self.activity.with_interrupt(should_stop), ..self }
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
    #[doc(hidden)]
    pub fn header(&self) -> Table<rows::UserStreak<'static>> {
        let title = self.activity.streak_title("Streaks", self.activity.end(), self.grace);
        Table::empty(Metric::Streaks, title)
    }

    /// One column, by name.
    #[doc(hidden)]
    pub fn column(&self, name: &str) -> Result<Column> {
        match name {
            "uid" => self.uids().map(Column::Uids),
            "current" => Ok(Column::Lengths(self.lengths()?.0)),
            "longest" => Ok(Column::Lengths(self.lengths()?.1)),
            "truncated" => self.truncated().map(Column::Flags),
            _ => self.header().column(name),
        }
    }

    /// The current and the longest streaks.
    pub fn lengths(&self) -> Result<(Vec<u16>, Vec<u16>)> {
        let (mut current, mut longest) = (memory::zeroed(self.len)?, memory::zeroed(self.len)?);
        self.fill_lengths(&mut current, &mut longest)?;
        Ok((current, longest))
    }

    /// [`lengths`](Self::lengths), for a caller who brings the buffers.
    pub fn fill_lengths<'b>(
        &self,
        mut current: &'b mut [u16],
        mut longest: &'b mut [u16],
    ) -> Result<()> {
        let len = self.len;
        ensure!(
            [current.len(), longest.len()] == [len; 2],
            Mismatch,
            "each buffer takes {len} rows"
        );
        let (days, among) = (&self.activity.days, self.activity.among.as_ref());
        let size = among.map_or(len.div_ceil(8), Shared::strlen);
        let scan = self.activity.scan_of(size, days.len());
        let parts = scan.ranges().map(|bytes| {
            let rows = match among {
                Some(among) => Bitmap::new(&among.as_bytes()[bytes]).bitcount() as usize,
                None => current.len().min(bytes.len() * 8),
            };
            [&mut current, &mut longest].map(|rest| rest.split_off_mut(..rows).unwrap_or_default())
        });
        let outcome = scan.run(
            parts,
            || Ok(()),
            |tile, rows, [current, longest], ()| {
                let Some(among) = among else {
                    tile.gather(rows, days);
                    tile.kernel.runs(&frozen(rows), self.grace, current, longest);
                    return Ok(());
                };
                if current.is_empty() {
                    return Ok(());
                }
                let offsets = Bitmap::new(tile.clip(among.as_bytes())).offsets()?;
                for (out, all) in
                    [current, longest].into_iter().zip(lengths_in(tile, rows, days, self.grace))
                {
                    out.iter_mut().zip(&offsets).for_each(|(out, &at)| *out = all[at as usize]);
                }
                Ok(())
            },
        );
        outcome.map(drop)
    }

    /// Each row's own id.
    pub fn uids(&self) -> Result<Uids> {
        self.activity.space.uids(&self.offsets()?)
    }

    /// Whether each current streak reaches the range's first day, and so may be longer.
    pub fn truncated(&self) -> Result<Vec<bool>> {
        let days = self.activity.days_to_truncate(self.activity.end(), self.grace)?;
        let reaching = self.activity.users_of(And, days)?;
        memory::collect(
            self.offsets()?.into_iter().map(|at| days.is_empty() || reaching.getbit(at)),
        )
    }

    /// All four columns, as a table that can be saved and merged.
    pub fn to_table(&self) -> Result<Table<rows::UserStreak<'static>>> {
        let ((current, longest), truncated) = (self.lengths()?, self.truncated()?);
        let cells =
            (0..self.len).map(|at| [current[at].into(), longest[at].into(), truncated[at].into()]);
        Ok(Table::new(Metric::Streaks, self.header().title().into(), cells)?
            .with_uids(self.uids()?))
    }

    fn offsets(&self) -> Result<Vec<u32>> {
        match &self.activity.among {
            Some(among) => among.offsets(),
            None => memory::collect((0..self.len).map(|at| at as u32)),
        }
    }
}
