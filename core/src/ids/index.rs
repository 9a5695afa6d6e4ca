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
            return out.iter_mut().zip(ids).for_each(|(slot, id)| *slot = found(self.find(id)));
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

    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let Self { list, table, hasher } = self;
        let reserved = table.try_reserve(more, |&at| hash(hasher, list.key(at)));
        reserved.map_err(|_| memory::exhausted::<u64>(table.len() + more))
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
