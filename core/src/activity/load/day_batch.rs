//! Up to 32 days, collected as a word for each user and then turned into each day's users.

use crate::activity::Day;
use crate::activity::day::{TILE_BYTES, TiledBuilder};
use crate::activity::transpose::{self, Block, USERS};
use crate::date::Span;
use crate::{Result, memory};

/// Keys come in no order. Sorted this coarsely, their words are put in place within the cache.
const BUCKET: usize = 8 * TILE_BYTES;
/// With fewer users in a bucket, picking out each day's is quicker than turning all its blocks.
const FEW_USERS: usize = 512;
/// It takes all higher offsets too, so that one stray id costs little before it is refused.
const LAST_BUCKET: usize = 2047;

pub(super) struct DayBatch {
    pub days: Span,
    /// Where a user's value has the first of them.
    pub bit: usize,
    /// Offsets and their words.
    buckets: Vec<Vec<(u32, u32)>>,
}

impl DayBatch {
    pub fn new(days: Span, bit: usize) -> Self {
        Self { days, bit, buckets: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, offset: u32, word: u32) -> Result<()> {
        if word == 0 {
            return Ok(());
        }
        let index = (offset as usize / BUCKET).min(LAST_BUCKET);
        if let Some(lacking) = index.checked_sub(self.buckets.len()) {
            memory::reserve(&mut self.buckets, lacking + 1)?;
            self.buckets.resize(index + 1, Vec::new());
        }
        memory::push(&mut self.buckets[index], (offset, word))
    }

    pub fn users(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.len() as u64).sum()
    }

    pub fn into_days<'a>(mut self) -> Result<Vec<Day<'a>>> {
        let mut days = Vec::from_iter(self.days.days().map(|_| TiledBuilder::default()));
        let mut highest = self.buckets.get_mut(LAST_BUCKET).map(std::mem::take).unwrap_or_default();
        highest.sort_unstable();
        let bucket_of = |entry: &(u32, u32)| entry.0 as usize / BUCKET;
        let lower = self.buckets.iter().map(Vec::as_slice).filter(|bucket| !bucket.is_empty());
        for bucket in lower.chain(highest.chunk_by(|a, b| bucket_of(a) == bucket_of(b))) {
            match bucket.len() < FEW_USERS {
                true => pick_out(bucket, &mut days)?,
                false => turn(bucket, bucket_of(&bucket[0]) * TILE_BYTES, &mut days)?,
            }
        }
        days.into_iter().map(TiledBuilder::finish).collect()
    }
}

fn pick_out(bucket: &[(u32, u32)], days: &mut [TiledBuilder]) -> Result<()> {
    let mut users = bucket.to_vec();
    users.sort_unstable();
    for (day, builder) in days.iter_mut().enumerate() {
        let active = users.iter().filter(|&&(_, word)| word << day >> 31 == 1);
        let mut offsets = Vec::from_iter(active.map(|&(offset, _)| offset));
        offsets.dedup();
        builder.add_offsets(&offsets)?;
    }
    Ok(())
}

/// `start` is the bucket's first byte in a day.
fn turn(bucket: &[(u32, u32)], start: usize, days: &mut [TiledBuilder]) -> Result<()> {
    let mut blocks: Vec<Block> = memory::zeroed(BUCKET / USERS)?;
    for &(offset, word) in bucket {
        let user = offset as usize % BUCKET;
        *transpose::user_word(&mut blocks[user / USERS], user) |= word;
    }
    blocks.iter_mut().for_each(transpose::transpose);
    for (day, builder) in days.iter_mut().enumerate() {
        let row = Vec::from_iter(blocks.iter().map(|block| transpose::day_bytes(block[day])));
        builder.add_bytes(start, row.as_flattened())?;
    }
    Ok(())
}
