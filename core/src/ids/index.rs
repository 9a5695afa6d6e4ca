//! From ids to their places in a list. The table stores only places, so each id is stored once.

use std::hash::{BuildHasher, Hasher};

use super::Id;
use super::list::{Key, Kind, List};
use super::table::Table;
use crate::error::Result;

/// How many lookups are in flight together, so that their cache misses overlap.
const BATCH: usize = 128;

#[derive(Default)]
pub(super) struct Index {
    pub list: List,
    table: Table,
    hasher: foldhash::fast::RandomState,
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

    #[inline(always)]
    fn hash(&self, key: Key) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        match key {
            Key::Word(word) => hasher.write_u64(word),
            Key::Text(text) => hasher.write(text.as_bytes()),
        }
        hasher.finish()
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
        self.table.find(self.hash(key), |at| self.list.key(at) == key)
    }

    fn has_gaps(&self) -> bool {
        self.len() < self.list.words.len()
    }

    /// Whether place `at` holds an id. An adopted mapping may leave gaps.
    #[inline]
    pub fn holds(&self, at: u32) -> bool {
        (at as usize) < self.list.words.len()
            && (!self.has_gaps() || self.find_key(self.list.key(at)) == Some(at))
    }

    /// Writes each id's place, or -1.
    ///
    /// A lookup's reads each wait for the last: the table, and then the id that it points to. So
    /// each is done for a whole batch, in a loop with nothing else to wait for.
    pub fn find_each<'a>(&self, ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        // A guess may point to a gap, which holds no id, whatever it looks like.
        if self.has_gaps() {
            return self.find_each_among_gaps(ids, out);
        }
        match self.list.kind {
            Kind::Text => self.find_texts(ids, out),
            _ => self.find_words(ids, out),
        }
    }

    fn find_each_among_gaps<'a>(&self, mut ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        let mut batch = Vec::with_capacity(BATCH);
        let mut hashes = Vec::with_capacity(BATCH);
        let hash = |&id: &Id| match self.list.kind {
            Kind::Text => Some(self.hash(Key::Text(&id.as_text()))),
            _ => Some(self.hash(Key::Word(self.list.word_of(id)?))),
        };
        for out in out.chunks_mut(BATCH) {
            batch.extend(ids.by_ref().take(out.len()));
            hashes.clear();
            hashes.extend(batch.iter().filter_map(hash));
            self.table.touch(&hashes);
            for (slot, id) in out.iter_mut().zip(batch.drain(..)) {
                *slot = self.find(id).map_or(-1, i64::from);
            }
        }
    }

    fn find_words<'a>(&self, mut ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        let mut words = [None; BATCH];
        let mut hashes = [0; BATCH];
        let mut guessed = [0; BATCH];
        let held = &self.list.words[..];
        for out in out.chunks_mut(BATCH) {
            let hashes = &mut hashes[..out.len()];
            for ((hash, word), id) in hashes.iter_mut().zip(&mut words).zip(&mut ids) {
                *word = self.list.word_of(id);
                *hash = self.hash(Key::Word(word.unwrap_or(0)));
            }
            let guesses = self.guesses(hashes);
            for (word, &at) in guessed.iter_mut().zip(&guesses[..out.len()]) {
                *word = held.get(at as usize).copied().unwrap_or(0);
            }
            for (row, slot) in out.iter_mut().enumerate() {
                let found = words[row].and_then(|word| {
                    if guessed[row] == word && !held.is_empty() {
                        return Some(guesses[row]);
                    }
                    self.table.find(hashes[row], |at| held[at as usize] == word)
                });
                *slot = found.map_or(-1, i64::from);
            }
        }
    }

    fn find_texts<'a>(&self, mut ids: impl Iterator<Item = Id<'a>>, out: &mut [i64]) {
        let mut batch = Vec::with_capacity(BATCH);
        let mut hashes = [0; BATCH];
        let mut guessed = [&b""[..]; BATCH];
        if self.len() == 0 {
            return out.iter_mut().zip(ids).for_each(|(slot, _)| *slot = -1);
        }
        for out in out.chunks_mut(BATCH) {
            batch.clear();
            batch.extend(ids.by_ref().take(out.len()).map(Id::as_text));
            touch(batch.iter().map(|text| text.as_bytes()));
            for (text, hash) in batch.iter().zip(&mut hashes) {
                *hash = self.hash(Key::Text(text));
            }
            let guesses = self.guesses(&hashes[..batch.len()]);
            let guessed = &mut guessed[..batch.len()];
            for (letters, &at) in guessed.iter_mut().zip(&guesses) {
                *letters = self.list.letters(at);
            }
            touch(guessed.iter().copied());
            for (row, (slot, text)) in out.iter_mut().zip(&batch).enumerate() {
                let text = text.as_bytes();
                let found = match guessed[row] == text {
                    true => Some(guesses[row]),
                    false => self.table.find(hashes[row], |at| self.list.letters(at) == text),
                };
                *slot = found.map_or(-1, i64::from);
            }
        }
    }

    /// For each hash, the likeliest place. Where none is likely, that is the last.
    fn guesses(&self, hashes: &[u64]) -> [u32; BATCH] {
        self.table.touch(hashes);
        let last = self.list.words.len().saturating_sub(1) as u32;
        let mut guesses = [0; BATCH];
        for (guess, &hash) in guesses.iter_mut().zip(hashes) {
            *guess = self.table.guess(hash).min(last);
        }
        guesses
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let entries = self.len().saturating_add(more);
        let places = self.list.words.len().saturating_add(more);
        if self.table.has_room_for(entries, places) { Ok(()) } else { self.grow(entries, places) }
    }

    #[cold]
    fn grow(&mut self, entries: usize, places: usize) -> Result<()> {
        let mut larger = Table::new(entries.max(self.table.capacity()), places)?;
        let held = self.has_gaps().then(|| self.table.places()).transpose()?;
        let place = |entry: usize| held.as_ref().map_or(entry as u32, |held| held[entry]);
        let mut hashes = Vec::with_capacity(BATCH);
        for first in (0..self.len()).step_by(BATCH) {
            let batch = (first..self.len().min(first + BATCH)).map(place);
            hashes.extend(batch.clone().map(|at| self.hash(self.list.key(at))));
            larger.touch(&hashes);
            hashes.drain(..).zip(batch).for_each(|(hash, at)| larger.push(hash, at));
        }
        self.table = larger;
        Ok(())
    }

    /// Gives the next place to an id that has none.
    pub fn push(&mut self, id: Id) -> Result<u32> {
        let at = self.list.words.len() as u32;
        self.reserve(1)?;
        self.list.push(id)?;
        // Text is hashed where it came from, as reading it back would wait for the write.
        let key = match (self.list.kind, id) {
            (Kind::Text, Id::Text(text)) => Key::Text(text),
            _ => self.list.key(at),
        };
        self.table.push(self.hash(key), at);
        Ok(at)
    }

    pub fn truncate(&mut self, places: usize, kind: Kind) {
        self.table.truncate(places);
        self.list.truncate(places, kind);
    }

    pub fn try_clone(&self) -> Result<Self> {
        let hasher = self.hasher.clone();
        Ok(Self { list: self.list.try_clone()?, table: self.table.try_clone()?, hasher })
    }
}
