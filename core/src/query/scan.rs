//! Runs a query over every [`Tile`].
//!
//! A tile is small enough for all of its rows to stay in the cache, so each byte comes from memory
//! once, however often the query reads it. Tiles share no user. Threads can therefore take them
//! from one queue in any order, each adding to totals of its own, and the totals add up at the end.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex, PoisonError};

use super::cost::Cost;
use super::counter::Counter;
use crate::activity::{Day, TILE_BYTES};
use crate::bitmap::storage::BLOCK;
use crate::bitmap::{Bitmap, SharedBitmap};
use crate::error::{Result, ensure};
use crate::kernel::WIDEST;
use crate::query::Query;
use crate::query::groups::PerGroup;
use crate::query::tile::{Tile, as_slices};
use crate::{memory, threads};

/// What the rows of a tile may take together, to stay in the second-level cache.
const NEAR_CACHE: usize = 400 * 1024;
/// The same for the third level.
const FAR_CACHE: usize = 2 << 20;
const MOST_SCRATCH: usize = 32 << 20;
/// Memory is slow to give runs shorter than a page, which makes these worth the far cache.
const STREAMED_TILE: usize = 4096;
/// Totals that outgrow the cache are too slow to visit for shorter tiles than this.
const TRIANGLE_TILE: usize = 4096;
/// A word for each user of the shortest listed tile fits the second-level cache.
const LISTED_TILES: RangeInclusive<usize> = 16 * 1024..=256 * 1024;
/// Finding a tile's part of a day takes as long as several events, so it should have more.
const EVENTS_IN_A_PART: usize = 32;
/// The most bytes that a query keeps for one user, or for one event, of a listed tile.
const LISTED_STATE: usize = 16;
/// A listed tile has rows only for its results.
const LISTED_ROWS: usize = 1;
/// An event takes as long as so many bytes.
const EVENT_WORK: usize = 64;
/// A thread pays for its start only on about this many bytes.
const THREAD_WORK: usize = 2 << 20;

type ShouldStop = dyn Fn() -> bool + Send + Sync;

// A query's work on one tile is behind `dyn`, so that the threads' code is compiled only once.
type AddTile<'f> = dyn Fn(Tile, &mut [&mut [u8]], &mut [u64]) + Sync + 'f;
type BuildRows<'f> = dyn Fn(Tile, &mut [&mut [u8]], &mut Counter) + Sync + 'f;
type FillRow<'f> = dyn Fn(Tile, &mut [&mut [u8]]) + Sync + 'f;
type WritePart<'f, P> = dyn Fn(Tile, &mut [&mut [u8]], P) -> Result<()> + Sync + 'f;
type Visit<'f, P, T> = dyn Fn(Tile, &mut [&mut [u8]], P, &mut T) -> Result<()> + Sync + 'f;

#[derive(Clone, Default)]
pub(crate) struct Control {
    pub threads: usize,
    pub forces_lists: Option<bool>,
    pub should_stop: Option<Arc<ShouldStop>>,
}

/// A pass over the users, with some scratch rows as long as a tile.
pub(super) struct Scan<'s> {
    query: &'s Query<'s, 's>,
    should_stop: Option<&'s ShouldStop>,
    among: Option<&'s [u8]>,
    size: usize,
    rows: usize,
    /// A short first tile starts the others on a cache line. Large allocations are all skewed alike.
    first_len: usize,
    tile_len: usize,
    threads: usize,
    /// If given, a tile in which none of these has a bit is passed over. The longest comes first.
    occupants: Option<Vec<&'s Day<'s>>>,
    pub is_listed: bool,
    /// About the most that a listed tile allocates as it goes.
    listed_room: usize,
}

impl Query<'_, '_> {
    /// A pass over the tiles in which anybody is ever active.
    pub(super) fn scan(&self, rows: usize) -> Scan<'_> {
        self.scan_of(self.activity.size, rows).within(&self.activity.days)
    }

    /// A pass over `size` bytes of each day.
    pub(super) fn scan_of(&self, size: usize, rows: usize) -> Scan<'_> {
        let among = self.terms.among.as_ref().map(SharedBitmap::as_bytes);
        let size = among.map_or(size, |among| size.min(among.len()));
        let work = size.saturating_mul(self.activity.days.len());
        let first_bits = self.activity.days[0].bits().filter(|bits| !bits.is_empty());
        let cached_rows = rows + self.terms.groups.len();
        let streamed_len = tile_len_within(FAR_CACHE, cached_rows).min(STREAMED_TILE);
        Scan {
            query: self,
            should_stop: self.terms.control.should_stop.as_deref(),
            among,
            size,
            rows,
            first_len: first_bits.map_or(0, |bits| bits.as_ptr().align_offset(WIDEST) % WIDEST),
            tile_len: tile_len_within(NEAR_CACHE, cached_rows).max(streamed_len),
            threads: self.terms.control.threads.min(work / THREAD_WORK).max(1),
            occupants: None,
            is_listed: false,
            listed_room: 0,
        }
    }
}

/// The length at which so many rows take about so many bytes.
fn tile_len_within(bytes: usize, rows: usize) -> usize {
    (bytes / rows).next_power_of_two().clamp(4 * WIDEST, BLOCK)
}

impl<'s> Scan<'s> {
    /// Passes over the tiles in which nobody is active on any of these days.
    pub fn within(mut self, days: &'s [Day]) -> Self {
        let mut occupants = Vec::from_iter(days);
        occupants.sort_by_cached_key(|day| std::cmp::Reverse(day.strlen()));
        self.occupants = Some(occupants);
        self
    }

    /// For a query that counts every pair of its rows, and so needs them in the near cache.
    pub fn for_triangle(mut self) -> Self {
        let least = tile_len_within(MOST_SCRATCH, self.rows).min(TRIANGLE_TILE);
        self.tile_len = tile_len_within(NEAR_CACHE, self.rows).max(least);
        self
    }

    /// For a query that builds days, which take whole tiles of their own, and in order.
    pub fn for_building_days(self) -> Self {
        let tile_len = if self.is_listed { self.tile_len } else { TILE_BYTES };
        Self { first_len: 0, tile_len, threads: 1, ..self }
    }

    fn is_vacant(&self, tile: Tile) -> bool {
        self.occupants.as_ref().is_some_and(|days| {
            let mut reaching = days.iter().take_while(|day| day.strlen() > tile.start);
            !reaching.any(|day| day.has_users_in(tile.bytes()))
        })
    }

    /// Has the tiles read as lists, if for these days that is quicker. It comes last.
    pub fn or_listed(self, days: &[&[Day]], cost: Cost) -> Self {
        let Some(events) = self.query.events_to_list(days, cost) else { return self };
        let parts = days.iter().map(|days| days.len()).sum::<usize>() * EVENTS_IN_A_PART;
        let worthwhile = self.size / (events / parts.max(1)).max(1);
        let tile_len =
            worthwhile.next_power_of_two().clamp(*LISTED_TILES.start(), *LISTED_TILES.end());
        let most_threads = events.saturating_mul(EVENT_WORK) / THREAD_WORK;
        Self {
            rows: LISTED_ROWS,
            first_len: 0,
            tile_len,
            listed_room: (8 * tile_len.min(self.size))
                .saturating_add(events)
                .saturating_mul(LISTED_STATE),
            threads: self.query.terms.control.threads.min(most_threads).max(1),
            is_listed: true,
            ..self
        }
    }

    /// The bytes of each tile, in order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> + Send + use<> {
        let Self { size, first_len, tile_len, .. } = *self;
        let first = Some(0..size.min(first_len)).filter(|first| !first.is_empty());
        let later_starts = (first_len..size).step_by(tile_len);
        first.into_iter().chain(later_starts.map(move |start| start..size.min(start + tile_len)))
    }

    /// Totals that each tile adds to.
    pub fn sum(&self, cells: usize, add: &AddTile) -> Result<PerGroup<Vec<u64>>> {
        let groups = self.groups_for(cells)?;
        if groups.is_empty() {
            return Ok(vec![self.sum_once(cells, add)?]);
        }
        self.sum_for_each(groups.len(), cells, &|tile, rows, counts| {
            for (users, counts) in groups.iter().zip(counts.chunks_mut(cells.max(1))) {
                add(tile.among(Some(users.as_bytes())), rows, counts);
            }
        })
    }

    /// As [`sum`](Self::sum), for totals that are each the users of a row. `build` sees everyone.
    pub fn count(&self, cells: usize, build: &BuildRows) -> Result<PerGroup<Vec<u64>>> {
        let groups = self.groups_for(cells)?;
        let groups =
            if groups.is_empty() { Vec::from_iter(self.among) } else { as_slices(&groups) };
        self.sum_for_each(groups.len().max(1), cells, &|tile, rows, counts| {
            let everyone = tile.among(None);
            build(everyone, rows, &mut Counter::new(everyone, &groups, counts));
        })
    }

    /// Translating a group can take long, so the limit comes first.
    fn groups_for(&self, cells: usize) -> Result<Vec<SharedBitmap<'s>>> {
        self.query.check_counts(cells)?;
        self.query.offsets_of_groups()
    }

    /// `add` is given every group's cells, end to end.
    fn sum_for_each(
        &self,
        groups: usize,
        cells: usize,
        add: &AddTile,
    ) -> Result<PerGroup<Vec<u64>>> {
        let all = self.sum_once(cells * groups, add)?;
        (0..groups).map(|group| memory::copied(&all[group * cells..][..cells])).collect()
    }

    fn sum_once(&self, cells: usize, add: &AddTile) -> Result<Vec<u64>> {
        let zeros = || memory::zeroed::<u64>(cells);
        let mut shares = self.run(std::iter::repeat(()), &zeros, &|tile, rows, (), counts| {
            add(tile, rows, counts);
            Ok(())
        })?;
        let mut totals = shares.pop().unwrap_or_default();
        for share in shares {
            totals.iter_mut().zip(share).for_each(|(total, count)| *total += count);
        }
        Ok(totals)
    }

    /// A bitmap, of which each tile leaves its part in the first row.
    pub fn bitmap(&self, fill: &FillRow) -> Result<Bitmap> {
        let mut bytes = memory::zeroed(self.size)?;
        let mut unwritten = &mut bytes[..];
        let parts = self.ranges().filter_map(|range| unwritten.split_off_mut(..range.len()));
        self.write(parts, &|tile, rows, part| {
            fill(tile, rows);
            part.copy_from_slice(&rows[0][..part.len()]);
            Ok(())
        })?;
        Ok(Bitmap::new(bytes))
    }

    /// Gives each tile one of `parts`, which is its share of an output.
    pub fn write<P>(
        &self,
        parts: impl Iterator<Item = P> + Send,
        visit: &WritePart<P>,
    ) -> Result<()> {
        let no_state = || Ok(());
        self.run(parts, &no_state, &|tile, rows, part, ()| visit(tile, rows, part)).map(drop)
    }

    /// Visits each tile with its part and its thread's state. Returns each thread's state.
    pub fn run<P, T: Send>(
        &self,
        parts: impl Iterator<Item = P> + Send,
        new_state: &(dyn Fn() -> Result<T> + Sync),
        visit: &Visit<P, T>,
    ) -> Result<Vec<T>> {
        let queue = Queue::new(self.ranges().zip(parts));
        let work_through_queue = |should_stop: Option<&ShouldStop>| {
            let mut state = new_state()?;
            memory::check_room(self.listed_room)?;
            let mut scratch = Scratch::new(self.rows, self.tile_len.min(self.size))?;
            loop {
                let is_stopped = should_stop.is_some_and(|should_stop| should_stop());
                ensure!(!is_stopped, Interrupted, "the query was interrupted");
                let Some((bytes, part)) = queue.next() else { return Ok(state) };
                let tile = Tile::new(bytes, self.among, self.is_listed);
                if !self.is_vacant(tile) {
                    visit(tile, &mut scratch.rows(tile.len), part, &mut state)?;
                }
            }
        };
        let work = |should_stop| work_through_queue(should_stop).inspect_err(|_| queue.abandon());
        // Only the calling thread is given the interrupt check, which may need a lock that it holds.
        threads::share(self.threads, || work(self.should_stop), || work(None))
    }
}

/// The tiles that no thread has taken yet.
struct Queue<I>(Mutex<Option<I>>);

impl<I: Iterator> Queue<I> {
    fn new(tiles: I) -> Self {
        Self(Mutex::new(Some(tiles)))
    }

    fn next(&self) -> Option<I::Item> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_mut()?.next()
    }

    /// Once one thread fails, the others stop after their present tile.
    fn abandon(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// One thread's rows, each starting on a vector boundary.
struct Scratch {
    bytes: Vec<u8>,
    rows: usize,
    stride: usize,
}

impl Scratch {
    fn new(rows: usize, longest: usize) -> Result<Self> {
        // A spare vector after each row keeps the rows from competing for the same cache sets.
        let stride = longest.next_multiple_of(WIDEST) + WIDEST;
        // The spare row is room to align the first.
        Ok(Self { bytes: memory::zeroed((rows + 1) * stride)?, rows, stride })
    }

    fn rows(&mut self, len: usize) -> Vec<&mut [u8]> {
        let aligned = self.bytes.as_ptr().align_offset(WIDEST).min(WIDEST);
        let rows = self.bytes[aligned..].chunks_exact_mut(self.stride).take(self.rows);
        rows.map(|row| &mut row[..len]).collect()
    }
}
