//! A tile is the same run of bytes in every day: a few thousand users, through all of the range.
//! A query works on one tile at a time, with scratch rows as long as the tile.

use std::borrow::Cow;
use std::ops::Range;

use crate::activity::Day;
use crate::bitmap::mask;
use crate::bitmap::storage::BLOCK;
use crate::kernel::{And, Gate, Kernel, Or, WIDEST};

/// More streams than this at once defeat the prefetcher.
const STREAMS: usize = 8;

static ZEROS: [u8; BLOCK] = [0; BLOCK];

#[derive(Clone, Copy)]
pub(super) struct Tile<'t> {
    pub start: usize,
    end: usize,
    /// From `start` to `end`, rounded up to whole vectors.
    pub len: usize,
    pub kernel: Kernel,
    /// Whether to read it as [lists](super::lists). It then has few scratch rows.
    pub is_listed: bool,
    among: Option<&'t [u8]>,
}

impl<'t> Tile<'t> {
    pub fn new(bytes: Range<usize>, among: Option<&'t [u8]>, is_listed: bool) -> Self {
        let len = bytes.len().next_multiple_of(WIDEST);
        Self { start: bytes.start, end: bytes.end, len, kernel: Kernel::best(), is_listed, among }
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The part in this tile of the users that it is narrowed to.
    pub fn narrowed_to(&self) -> Option<&'t [u8]> {
        self.among.map(|among| self.clip(among))
    }

    /// The same bytes, narrowed to other users, or with `None` not narrowed.
    pub fn among(self, among: Option<&'t [u8]>) -> Self {
        Self { among, ..self }
    }

    /// How many of this tile's users a day has.
    pub fn count(&self, day: &Day) -> u64 {
        let Some(among) = self.narrowed_to() else { return day.count_in(self.bytes()) };
        let Some(day) = day.bits_in(self.bytes()) else {
            let mut users = 0;
            self.visit(day, |_| users += 1);
            return users;
        };
        let shared = day.len().min(among.len());
        self.kernel.count_of(And, &day[..shared], &among[..shared])
    }

    /// A day's row of this tile: narrowed, and padded where the day is short.
    pub fn read<'v>(&self, day: &'v Day) -> Cow<'v, [u8]> {
        if let Some(present) = day.bits_in(self.bytes()) {
            return self.padded(present);
        }
        let mut row = vec![0; self.len];
        day.fold_into(Or, self.start, &mut row[..self.end - self.start]);
        self.narrow(&mut row);
        row.into()
    }

    /// The same, for a set of users.
    pub fn read_users<'v>(&self, users: &'v [u8]) -> Cow<'v, [u8]> {
        self.padded(self.clip(users))
    }

    fn padded<'v>(&self, present: &'v [u8]) -> Cow<'v, [u8]> {
        if present.is_empty() {
            return ZEROS[..self.len].into();
        }
        if present.len() == self.len && self.among.is_none() {
            return present.into();
        }
        let mut row = [present, &ZEROS[present.len()..self.len]].concat();
        self.narrow(&mut row);
        row.into()
    }

    fn narrow(&self, row: &mut [u8]) {
        if let Some(among) = self.narrowed_to() {
            self.kernel.apply(And, row, among);
        }
    }

    /// The part of a value in this tile, as it is.
    pub fn clip<'v>(&self, value: &'v [u8]) -> &'v [u8] {
        value.get(self.start..self.end.min(value.len())).unwrap_or_default()
    }

    /// Hands over the days a few at a time, with the place of the first.
    pub fn read_groups(&self, days: &[Day], size: usize, mut visit: impl FnMut(usize, &[&[u8]])) {
        for (index, group) in days.chunks(size).enumerate() {
            let parts: Vec<_> = group.iter().map(|day| self.read(day)).collect();
            visit(index * size, &as_slices(&parts));
        }
    }

    /// Folds the days into `target`.
    pub fn fold<G: Gate>(&self, gate: G, target: &mut [u8], days: &[Day]) {
        if G::IGNORES_ZEROS && days.iter().any(|day| day.bits().is_none()) {
            return days.iter().for_each(|day| self.fold_sparse(gate, target, day));
        }
        self.read_groups(days, STREAMS, |_, group| self.kernel.fold(gate, target, group));
    }

    /// Touches only the bytes of the day's users.
    fn fold_sparse<G: Gate>(&self, gate: G, target: &mut [u8], day: &Day) {
        match day.bits_in(self.bytes()) {
            _ if self.among.is_none() => {
                day.fold_into(gate, self.start, &mut target[..self.end - self.start])
            }
            Some([]) => (),
            Some(present) => self.kernel.fold(gate, target, &[&self.padded(present)]),
            None => self.visit(day, |user| {
                target[user / 8] = G::apply(target[user / 8], mask(user as u32));
            }),
        }
    }

    /// Sets `target` to the fold of the days. With no day, it is every user for AND and none for OR.
    pub fn combine<G: Gate>(&self, gate: G, target: &mut [u8], days: &[Day]) {
        let neutral = !G::apply(u8::MAX, 0);
        target.fill(neutral);
        if G::IGNORES_ZEROS {
            return self.fold(gate, target, days);
        }
        // Once nobody is left, later days cannot matter.
        for days in days.chunks(4 * STREAMS) {
            self.fold(gate, target, days);
            if self.kernel.skip(target, 0).is_none() {
                break;
            }
        }
    }

    /// Copies each day to a row.
    pub fn gather(&self, rows: &mut [&mut [u8]], days: &[Day]) {
        for (row, day) in rows.iter_mut().zip(days) {
            row.copy_from_slice(&self.read(day));
        }
    }

    /// Sets each row to the users who were active in one period.
    pub fn gather_periods(&self, rows: &mut [&mut [u8]], periods: &[&[Day]]) {
        for (row, days) in rows.iter_mut().zip(periods) {
            self.combine(Or, row, days);
        }
    }

    /// As that, but a period of one day is read where it is.
    pub fn read_periods<'r>(
        &self,
        rows: &'r mut [&mut [u8]],
        periods: &[&'r [Day]],
    ) -> Vec<Cow<'r, [u8]>> {
        let read = |(row, days): (&'r mut &mut [u8], &&'r [Day])| match days {
            [day] => self.read(day),
            _ => {
                self.combine(Or, row, days);
                Cow::from(&**row)
            }
        };
        rows.iter_mut().zip(periods).map(read).collect()
    }

    /// Adds to each row the users of all later rows.
    pub fn accumulate_backwards(&self, mut rows: &mut [&mut [u8]]) {
        while let [.., earlier, last] = rows {
            self.kernel.fold(Or, earlier, &[last]);
            rows.split_off_last_mut();
        }
    }
}

/// Rows as the kernels read them.
pub(super) fn as_slices(rows: &[impl AsRef<[u8]>]) -> Vec<&[u8]> {
    rows.iter().map(AsRef::as_ref).collect()
}
