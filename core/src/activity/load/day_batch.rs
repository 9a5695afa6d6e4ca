//! Up to 32 days, collected as a word for each user and then turned into a bitmap for each day.

use crate::activity::transpose::{self, Block, USERS};
use crate::date::Span;
use crate::{Result, memory};

/// Keys come in no order. Sorted this coarsely, their words are put in place within the cache.
const BUCKET: usize = 1 << 16;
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

    /// What its days will take together.
    pub fn bytes(&self) -> u64 {
        (self.blocks() * (USERS / 8)) as u64 * self.days.len() as u64
    }

    fn blocks(&self) -> usize {
        let highest = self.buckets.last().and_then(|bucket| bucket.iter().map(|word| word.0).max());
        highest.map_or(0, |highest| highest as usize / USERS + 1)
    }

    pub fn into_days(mut self) -> Result<Vec<Vec<u8>>> {
        let total = self.blocks();
        let empty = |_| Ok((memory::zeroed(total)?, 0));
        let mut days: Vec<(Vec<[u8; USERS / 8]>, usize)> =
            self.days.days().map(empty).collect::<Result<_>>()?;
        let mut blocks: Vec<Block> = memory::zeroed(total.min(BUCKET / USERS))?;
        let mut highest = self.buckets.get_mut(LAST_BUCKET).map(std::mem::take).unwrap_or_default();
        highest.sort_unstable();
        let bucket_of = |entry: &(u32, u32)| entry.0 as usize / BUCKET;
        let lower = self.buckets.iter().map(Vec::as_slice).filter(|bucket| !bucket.is_empty());
        for bucket in lower.chain(highest.chunk_by(|a, b| bucket_of(a) == bucket_of(b))) {
            for &(offset, word) in bucket {
                let user = offset as usize % BUCKET;
                *transpose::user_word(&mut blocks[user / USERS], user) |= word;
            }
            for (at, block) in (bucket_of(&bucket[0]) * (BUCKET / USERS)..).zip(&mut blocks) {
                transpose::transpose(block);
                // Pages that are never written take no memory.
                for ((bytes, used), row) in days.iter_mut().zip(&*block) {
                    if row.iter().fold(0, |any, word| any | word) != 0 {
                        (bytes[at], *used) = (transpose::day_bytes(*row), at + 1);
                    }
                }
                *block = Block::default();
            }
        }
        let trim = |(mut bytes, used): (Vec<_>, _)| {
            bytes.truncate(used);
            let mut bytes = bytes.into_flattened();
            while bytes.pop_if(|byte| *byte == 0).is_some() {}
            bytes
        };
        Ok(days.into_iter().map(trim).collect())
    }
}
