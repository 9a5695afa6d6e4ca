//! An id map as bytes: its kind, its gaps, a word for each offset, and any text.

use super::index::Index;
use super::list::Kind;
use super::{Id, IdMap};
use crate::error::Result;
use crate::memory;
use crate::saved::Format;

const FORMAT: Format = Format { name: "IdMap", kind: b'I', newest: 1 };

impl IdMap {
    /// The versioned, checksummed form that [`load`](Self::load) reads.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn save(&self) -> Result<Vec<u8>> {
        let lists = || self.0.all().iter().map(|layer| &layer.index.list);
        let gaps = memory::collect((0..self.places() as u32).filter(|&at| self.uid(at).is_none()))?;
        let mut out = FORMAT.writer();
        out.number(self.0.kind() as u64)?;
        out.numbers(gaps.into_iter().map(u64::from))?;

        // A text id's word is where it ends, in the text of all layers together.
        let mut text_len = 0;
        out.number(self.places() as u64)?;
        for list in lists() {
            list.words.iter().try_for_each(|word| out.number(text_len + word))?;
            text_len += list.text.len() as u64;
        }
        out.number(text_len)?;
        lists().try_for_each(|list| out.bytes(list.text.as_bytes()))?;
        Ok(out.finish())
    }

    /// Reads a saved map.
    ///
    /// # Errors
    /// `Corrupt` if it was cut short or altered, or comes from a later release.
    pub fn load(saved: &[u8]) -> Result<Self> {
        let mut input = FORMAT.reader(saved)?;
        let kind: u8 = input.number()?;
        let mut gaps = input.numbers()?.peekable();
        let words = input.numbers()?;
        let text = input.text()?;

        let mut index = Index::default();
        index.reserve(words.len())?;
        memory::reserve(&mut index.list.words, words.len())?;
        for (at, word) in (0..).zip(words) {
            if gaps.next_if_eq(&at).is_some() {
                index.list.skip()?;
                continue;
            }
            let id = if kind == Kind::Text as u8 {
                text.get(index.list.text.len()..word as usize).map(Id::Text)
            } else if kind == Kind::Signed as u8 {
                Some((word as i64).into())
            } else {
                Some(word.into())
            };
            let new_id = id.filter(|&id| index.find(id).is_none());
            index.push(new_id.ok_or_else(|| input.damaged())?)?;
        }
        input.check(gaps.next().is_none())?;
        input.check(index.list.kind as u8 == kind && index.list.text == text)?;
        input.finish().map(|()| Self(index.into()))
    }
}
