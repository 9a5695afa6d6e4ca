//! Queries take the users a tile at a time, so that each byte comes from memory once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Activity, Shared};
use crate::bitmap::storage::BLOCK;
use crate::error::{Result, ensure};
use crate::kernel::{And, Gate, Kernel, Or, WIDEST};
use crate::memory;

/// What the rows of a tile may take together, to stay in the second-level cache.
const CACHE: usize = 400 * 1024;
/// A thread pays for its start only on about this many bytes.
const THREAD_WORK: usize = 2 << 20;
/// More streams than this at once defeat the prefetcher.
const STREAMS: usize = 8;

static ZEROS: [u8; BLOCK] = [0; BLOCK];

#[derive(Clone, Default)]
pub(super) struct Control {
    pub threads: usize,
    pub should_stop: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

/// The same bytes of every day. The length is a whole number of vectors.
#[derive(Clone, Copy)]
pub(super) struct Tile<'t> {
    pub start: usize,
    end: usize,
    pub len: usize,
    pub kernel: Kernel,
    among: Option<&'t [u8]>,
}

impl Tile<'_> {
    /// The part of a value in this tile, narrowed, and padded where the value is short.
    pub fn read<'v>(&self, value: &'v (impl AsRef<[u8]> + ?Sized)) -> Cow<'v, [u8]> {
        let present = self.clip(value.as_ref());
        match self.among {
            _ if present.is_empty() => ZEROS[..self.len].into(),
            None if present.len() == self.len => present.into(),
            among => {
                let mut copy = [present, &ZEROS[present.len()..self.len]].concat();
                among.inspect(|among| self.kernel.apply(And, &mut copy, self.clip(among)));
                copy.into()
            }
        }
    }

    pub fn clip<'v>(&self, value: &'v [u8]) -> &'v [u8] {
        value.get(self.start..self.end.min(value.len())).unwrap_or_default()
    }

    /// Hands over the days a few at a time, with the place of the first.
    pub fn read_groups(
        &self,
        days: &[Shared],
        size: usize,
        mut visit: impl FnMut(usize, &[&[u8]]),
    ) {
        for (index, group) in days.chunks(size).enumerate() {
            let parts: Vec<_> = group.iter().map(|day| self.read(day)).collect();
            visit(index * size, &frozen(&parts));
        }
    }

    /// Folds the days into `target`.
    pub fn fold(&self, gate: impl Gate, target: &mut [u8], days: &[Shared]) {
        self.read_groups(days, STREAMS, |_, group| self.kernel.fold(gate, target, group));
    }

    /// Sets `target` to the fold of the days. With no day, it is every user for AND and none for OR.
    pub fn combine<G: Gate>(&self, gate: G, target: &mut [u8], days: &[Shared]) {
        target.fill(!G::apply(u8::MAX, 0));
        self.fold(gate, target, days);
    }

    /// Copies each day to a row.
    pub fn gather(&self, rows: &mut [&mut [u8]], days: &[Shared]) {
        rows.iter_mut().zip(days).for_each(|(row, day)| row.copy_from_slice(&self.read(day)));
    }

    /// Sets each row to the users who were active in one period.
    pub fn gather_periods(&self, rows: &mut [&mut [u8]], periods: &[&[Shared]]) {
        rows.iter_mut().zip(periods).for_each(|(row, days)| self.combine(Or, row, days));
    }

    /// As that, but a period of one day is read where it is.
    pub fn read_periods<'r>(
        &self,
        rows: &'r mut [&mut [u8]],
        periods: &[&'r [Shared]],
    ) -> Vec<Cow<'r, [u8]>> {
        let read = |(row, days): (&'r mut &mut [u8], &&'r [Shared])| match days {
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

pub(super) fn frozen(rows: &[impl AsRef<[u8]>]) -> Vec<&[u8]> {
    rows.iter().map(AsRef::as_ref).collect()
}

/// A pass over the users, with some scratch rows as long as a tile.
pub(super) struct Scan<'s> {
    control: &'s Control,
    among: Option<&'s [u8]>,
    size: usize,
    rows: usize,
    /// A short first tile starts the others on a cache line. Large allocations are all skewed alike.
    first_len: usize,
    tile_len: usize,
    threads: usize,
}

impl Activity<'_> {
    pub(super) fn scan(&self, rows: usize) -> Scan<'_> {
        self.scan_of(self.size, rows)
    }

    /// A pass over `size` bytes of each day.
    pub(super) fn scan_of(&self, size: usize, rows: usize) -> Scan<'_> {
        let among = self.among.as_ref().map(Shared::as_bytes);
        let size = among.map_or(size, |among| size.min(among.len()));
        let tile_len = (CACHE / rows).next_power_of_two().clamp(4 * WIDEST, BLOCK);
        let work = size.saturating_mul(self.days.len());
        let threads = self.control.threads.min(work / THREAD_WORK).max(1);
        let first_len = self.days[0].as_bytes().as_ptr().align_offset(WIDEST) % WIDEST;
        Scan { control: &self.control, among, size, rows, first_len, tile_len, threads }
    }
}

impl Scan<'_> {
    /// The bytes of each tile, in order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> + Send + use<> {
        let Self { size, first_len, tile_len, .. } = *self;
        let later =
            (first_len..size).step_by(tile_len).map(move |start| start..size.min(start + tile_len));
        std::iter::once(0..size.min(first_len)).filter(|first| !first.is_empty()).chain(later)
    }

    /// Totals that each tile adds to.
    pub fn sum(
        &self,
        cells: usize,
        add: impl Fn(Tile, &mut [&mut [u8]], &mut [u64]) + Sync,
    ) -> Result<Vec<u64>> {
        let start = || memory::zeroed::<u64>(cells);
        let shares = self.run(std::iter::repeat(()), start, |tile, rows, (), counts| {
            add(tile, rows, counts);
            Ok(())
        })?;
        let total = shares.into_iter().reduce(|mut total, share| {
            total.iter_mut().zip(share).for_each(|(total, count)| *total += count);
            total
        });
        Ok(total.unwrap_or_default())
    }

    /// A bitmap, of which each tile leaves its part in the first row.
    pub fn bitmap(&self, fill: impl Fn(Tile, &mut [&mut [u8]]) + Sync) -> Result<crate::Bitmap> {
        let mut bytes = memory::zeroed(self.size)?;
        let mut rest = &mut bytes[..];
        self.run(
            self.ranges().filter_map(|range| rest.split_off_mut(..range.len())),
            || Ok(()),
            |tile, rows, part, ()| {
                fill(tile, rows);
                part.copy_from_slice(&rows[0][..part.len()]);
                Ok(())
            },
        )?;
        Ok(crate::Bitmap::new(bytes))
    }

    /// Gives each tile one of `parts`, such as its share of an output. Returns each thread's state.
    pub fn run<P, T: Send>(
        &self,
        parts: impl Iterator<Item = P> + Send,
        start: impl Fn() -> Result<T> + Sync,
        visit: impl Fn(Tile, &mut [&mut [u8]], P, &mut T) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let queue = Mutex::new(Some(self.ranges().zip(parts)));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || lock().as_mut()?.next();
        let work = |should_stop: Option<&(dyn Fn() -> bool + Send + Sync)>| {
            // A spare vector after each row keeps the rows from competing for the same cache sets.
            let stride = self.tile_len.min(self.size.next_multiple_of(WIDEST)) + WIDEST;
            let (mut state, mut scratch) =
                (start()?, memory::zeroed::<u8>((self.rows + 1) * stride)?);
            let aligned = scratch.as_ptr().align_offset(WIDEST).min(WIDEST);
            loop {
                let is_stopped = should_stop.is_some_and(|should_stop| should_stop());
                ensure!(!is_stopped, Interrupted, "the query was interrupted");
                let Some((bytes, part)) = next() else { return Ok(state) };
                let (len, kernel) = (bytes.len().next_multiple_of(WIDEST), Kernel::best());
                let rows = scratch[aligned..].chunks_exact_mut(stride).take(self.rows);
                let mut rows: Vec<_> = rows.map(|row| &mut row[..len]).collect();
                let tile =
                    Tile { start: bytes.start, end: bytes.end, len, kernel, among: self.among };
                visit(tile, &mut rows, part, &mut state)?;
            }
        };
        let work = |should_stop| work(should_stop).inspect_err(|_| *lock() = None);
        if self.threads == 1 {
            return Ok(vec![work(self.control.should_stop.as_deref())?]);
        }
        // Unlike a pool, threads that end with the query survive a fork of the process.
        std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, || work(None)).ok();
            let helpers: Vec<_> = (1..self.threads).filter_map(spawn).collect();
            let own = work(self.control.should_stop.as_deref());
            let joined = helpers.into_iter().map(|helper| helper.join());
            let shares =
                joined.map(|share| share.unwrap_or_else(|why| std::panic::resume_unwind(why)));
            std::iter::once(own).chain(shares).collect()
        })
    }
}
