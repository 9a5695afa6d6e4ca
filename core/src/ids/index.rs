//! From ids to their places in a list. The table stores only places, so each id is stored once.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::Id;
use super::list::{Key, Kind, List};
use crate::error::Result;
use crate::memory;

/// How many lookups are in flight together, so that their cache misses overlap.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct Index {
    pub list: List,
    table: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

#[inline]
fn hash(hasher: &impl BuildHasher, key: Key) -> u64 {
    match key {
        Key::Word(word) => hasher.hash_one(word),
        Key::Text(text) => hasher.hash_one(text),
    }
}

/// Brings both ends of each text into the cache.
#[inline]
fn touch<'t>(texts: impl Iterator<Item = &'t [u8]>) {
    let ends = |text: &[u8]| text.first().zip(text.last()).map_or(0, |(first, last)| first ^ last);
    std::hint::black_box(texts.fold(0, |any, text| any | ends(text)));
}

impl Index {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn find(&self, id: Id) -> Option<u32> {
        match self.list.kind {
            Kind::Text => self.find_key(Key::Text(&id.as_text())),
            _ => self.find_key(Key::Word(self.list.word_of(id)?)),
        }
    }

    #[inline]
    fn find_key(&self, key: Key) -> Option<u32> {
        self.table.find(hash(&self.hasher, key), |&at| self.list.key(at) == key).copied()
    }

    /// Whether place `at` holds an id. An adopted mapping may leave gaps.
    #[inline]
    pub fn holds(&self, at: u32) -> bool {
        let places = self.list.words.len();
        (at as usize) < places
            && (self.len() == places || self.find_key(self.list.key(at)) == Some(at))
    }

    /// Writes each id's place, or -1.
    pub fn find_each<'a>(&self, mut ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        let found = |at: Option<u32>| at.map_or(-1, i64::from);
        if self.list.kind == Kind::Text {
            return self.find_texts(ids, out);
        }
        let mut words = [None; BATCH];
        for batch in out.chunks_mut(BATCH) {
            words.iter_mut().zip(&mut ids).for_each(|(word, id)| *word = self.list.word_of(id));
            // The first entry with the right tag is nearly always the id, and is checked afterwards.
            let guess =
                |word| self.table.find(hash(&self.hasher, Key::Word(word)), |_| true).copied();
            batch
                .iter_mut()
                .zip(&words)
                .for_each(|(slot, word)| *slot = found(word.and_then(guess)));
            for (slot, word) in batch.iter_mut().zip(&words) {
                if self
                    .list
                    .words
                    .get(*slot as usize)
                    .is_some_and(|guessed| Some(*guessed) != *word)
                {
                    *slot = found(word.and_then(|word| self.find_key(Key::Word(word))));
                }
            }
        }
    }

    /// A text takes three reads that each wait for the last: the table, its ends and its letters.
    /// So each is done for a whole batch, in a loop with nothing else to wait for.
    fn find_texts<'a>(&self, mut ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        let mut batch = Vec::with_capacity(BATCH);
        let mut hashes = [0; BATCH];
        let mut guesses = [&b""[..]; BATCH];
        for out in out.chunks_mut(BATCH) {
            batch.clear();
            batch.extend(ids.by_ref().take(out.len()).map(Id::as_text));
            touch(batch.iter().map(|text| text.as_bytes()));
            for (text, slot) in batch.iter().zip(&mut hashes) {
                *slot = hash(&self.hasher, Key::Text(text));
            }
            for (slot, &hash) in out.iter_mut().zip(&hashes) {
                *slot = self.table.find(hash, |_| true).map_or(-1, |&at| at.into());
            }
            for (guess, &at) in guesses.iter_mut().zip(&*out) {
                *guess = if at < 0 { b"" } else { self.list.letters(at as u32) };
            }
            touch(guesses.iter().copied());
            for ((slot, text), guess) in out.iter_mut().zip(&batch).zip(guesses) {
                if *slot >= 0 && text.as_bytes() != guess {
                    *slot = self.find_key(Key::Text(text)).map_or(-1, i64::from);
                }
            }
        }
    }

    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let Self { list, table, hasher } = self;
        let rehash = |&at: &u32| hash(hasher, list.key(at));
        let len = table.len();
        let exhausted = |_| memory::exhausted::<u64>(len + more);
        let has_gaps = len < list.words.len();
        if has_gaps || table.capacity() - len >= more {
            return table.try_reserve(more, rehash).map_err(exhausted);
        }
        // The table would rehash in its own order, and so read the ids at random.
        let mut larger = HashTable::new();
        larger.try_reserve(len + more.max(len), rehash).map_err(exhausted)?;
        for at in 0..len as u32 {
            larger.insert_unique(rehash(&at), at, rehash);
        }
        *table = larger;
        Ok(())
    }

    /// Gives the next place to an id that has none.
    pub fn push(&mut self, id: Id) -> Result<u32> {
        let at = self.list.words.len();
        self.reserve(1)?;
        self.list.push(id)?;
        let Self { list, table, hasher } = self;
        let rehash = |&at: &u32| hash(hasher, list.key(at));
        table.insert_unique(rehash(&(at as u32)), at as u32, rehash);
        Ok(at as u32)
    }

    pub fn truncate(&mut self, places: usize, kind: Kind) {
        self.table.retain(|at| (*at as usize) < places);
        self.list.truncate(places, kind);
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self { list: self.list.try_clone()?, ..Self::default() };
        copy.reserve(self.len())?;
        let rehash = |&at: &u32| hash(&copy.hasher, copy.list.key(at));
        for at in &self.table {
            copy.table.insert_unique(rehash(at), *at, rehash);
        }
        Ok(copy)
    }
}
