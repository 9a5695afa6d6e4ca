//! A hash table of places in a list, in which a lookup nearly always reads one cache line.
//!
//! An entry is a place plus one, so that 0 is no entry. The bits that no place needs hold a tag
//! from the id's hash. Entries fill a bucket from its start, and pass on to another once it is full.

use crate::error::{Result, ensure};
use crate::memory;

const SLOTS: usize = 8;
/// With so many entries for each bucket, few buckets are full.
const MOST_LOAD: usize = 5;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket([u32; SLOTS]);

#[derive(Default)]
pub(super) struct Table {
    /// None, or a power of two.
    buckets: Vec<Bucket>,
    place_bits: u32,
    len: usize,
}

impl Table {
    /// An empty table for at least so many entries, among at least so many places.
    pub fn new(entries: usize, places: usize) -> Result<Self> {
        let places = places.max(entries) as u64;
        ensure!(places <= u32::MAX.into(), Limit, "an IdMap holds at most {} ids", u32::MAX);
        let buckets = entries.div_ceil(MOST_LOAD).next_power_of_two();
        let places = places.max(buckets as u64 * MOST_LOAD as u64);
        Ok(Self {
            buckets: memory::collect(std::iter::repeat_n(Bucket::default(), buckets))?,
            place_bits: u32::try_from((places + 1).next_power_of_two() - 1).unwrap_or(u32::MAX),
            len: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.buckets.len() * MOST_LOAD
    }

    #[inline]
    pub fn has_room_for(&self, entries: usize, places: usize) -> bool {
        entries <= self.capacity() && places <= self.place_bits as usize
    }

    #[inline]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.place_bits
    }

    #[inline]
    fn wrapped(&self, bucket: usize) -> usize {
        bucket & self.buckets.len().wrapping_sub(1)
    }

    /// Brings the first bucket of each hash into the cache. The loop is short, so its misses overlap.
    #[inline]
    pub fn touch(&self, hashes: &[u64]) {
        let buckets =
            hashes.iter().filter_map(|&hash| self.buckets.get(self.wrapped(hash as usize)));
        std::hint::black_box(buckets.fold(0, |any, bucket| any | bucket.0[0]));
    }

    /// Nearly always the place of the id with this hash, if it has one. Else it may be any number.
    #[inline]
    pub fn guess(&self, hash: u64) -> u32 {
        let Some(bucket) = self.buckets.get(self.wrapped(hash as usize)) else { return u32::MAX };
        let tag = self.tag(hash);
        let if_tagged = |&entry: &u32| if entry & !self.place_bits == tag { entry } else { 0 };
        let tagged = bucket.0.iter().map(if_tagged).fold(0, |all, entry| all | entry);
        (tagged & self.place_bits).wrapping_sub(1)
    }

    #[inline]
    pub fn find(&self, hash: u64, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        let tag = self.tag(hash);
        let (mut at, mut step) = (hash as usize, 0);
        loop {
            let entries = &self.buckets.get(self.wrapped(at))?.0;
            for &entry in entries {
                let place = (entry & self.place_bits).wrapping_sub(1);
                if entry & !self.place_bits == tag && entry != 0 && is_match(place) {
                    return Some(place);
                }
            }
            if entries[SLOTS - 1] == 0 {
                return None;
            }
            step += 1;
            at = at.wrapping_add(step);
        }
    }

    /// Adds a place that is higher than all others. The table must have room for it.
    #[inline]
    pub fn push(&mut self, hash: u64, place: u32) {
        let entry = self.tag(hash) | (place + 1);
        let (mut at, mut step) = (self.wrapped(hash as usize), 0);
        while self.buckets[at].0[SLOTS - 1] != 0 {
            step += 1;
            at = self.wrapped(at + step);
        }
        let entries = &mut self.buckets[at].0;
        let used: u32 = entries.iter().map(|&entry| u32::from(entry != 0)).sum();
        entries[used as usize] = entry;
        self.len += 1;
    }

    /// Keeps the places below this. The others came last, so no kept entry was passed on by them.
    pub fn truncate(&mut self, places: usize) {
        for entry in self.buckets.iter_mut().flat_map(|bucket| &mut bucket.0) {
            if (*entry & self.place_bits) as usize > places {
                *entry = 0;
                self.len -= 1;
            }
        }
    }

    /// Its places, from the lowest.
    pub fn places(&self) -> Result<Vec<u32>> {
        let entries = self.buckets.iter().flat_map(|bucket| bucket.0).filter(|&entry| entry != 0);
        let mut places = memory::collect(entries.map(|entry| (entry & self.place_bits) - 1))?;
        places.sort_unstable();
        Ok(places)
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { buckets: memory::copied(&self.buckets)?, ..*self })
    }
}
