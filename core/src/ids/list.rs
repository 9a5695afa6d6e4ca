//! Ids by position, packed.

use std::fmt;

use super::Id;
use crate::error::{Quoted, Result, ensure, error};
use crate::memory;

/// What a map's ids are. The first id decides between integers and text; a negative or very large
/// one then decides how all 64 bits are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Undecided,
    Natural,
    Signed,
    Unsigned,
    Text,
}

#[derive(Default)]
pub(super) struct List {
    pub kind: Kind,
    /// An integer's bits, or where a text ends.
    pub words: Vec<u64>,
    pub text: String,
    /// The length of every text, while all have the same. Finding one then needs no word.
    width: Option<usize>,
}

/// An id as its list stores it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Key<'a> {
    Word(u64),
    Text(&'a str),
}

impl List {
    #[inline]
    pub fn key(&self, at: u32) -> Key<'_> {
        let word = self.words[at as usize];
        if self.kind != Kind::Text {
            return Key::Word(word);
        }
        let start = at.checked_sub(1).map_or(0, |before| self.words[before as usize]);
        Key::Text(&self.text[start as usize..word as usize])
    }

    /// A text's bytes. Unlike slicing a `str`, this reads none of them.
    #[inline]
    pub fn letters(&self, at: u32) -> &[u8] {
        if let Some(width) = self.width {
            return &self.text.as_bytes()[at as usize * width..][..width];
        }
        let start = at.checked_sub(1).map_or(0, |before| self.words[before as usize]);
        &self.text.as_bytes()[start as usize..self.words[at as usize] as usize]
    }

    #[inline]
    pub fn id(&self, at: u32) -> Id<'_> {
        match self.key(at) {
            Key::Text(text) => Id::Text(text),
            Key::Word(word) if self.kind == Kind::Signed => (word as i64).into(),
            Key::Word(word) => word.into(),
        }
    }

    /// The bits of `id`, if this is a list of integers that could hold it.
    #[inline]
    pub fn word_of(&self, id: Id) -> Option<u64> {
        match self.kind {
            Kind::Unsigned => id.as_int()?.try_into().ok(),
            Kind::Signed | Kind::Natural => Some(i64::try_from(id.as_int()?).ok()? as u64),
            _ => None,
        }
    }

    /// Appends `id`, which must suit the others.
    pub fn push(&mut self, id: Id) -> Result<()> {
        memory::reserve(&mut self.words, 1)?;
        if let (Kind::Text, _) | (Kind::Undecided, Id::Text(_)) = (self.kind, id) {
            let text = id.as_text();
            self.text
                .try_reserve(text.len())
                .map_err(|_| memory::exhausted::<u8>(self.text.len()))?;
            self.width =
                Some(text.len()).filter(|&len| self.words.is_empty() || self.width == Some(len));
            self.text.push_str(&text);
            self.words.push(self.text.len() as u64);
            self.kind = Kind::Text;
            return Ok(());
        }
        let number =
            id.as_int().filter(|number| (i64::MIN.into()..=u64::MAX.into()).contains(number));
        let number = number.ok_or_else(|| mixed(Quoted(&id.as_text())))?;
        let needed = match number {
            ..0 => Kind::Signed,
            0..=0x7fff_ffff_ffff_ffff => Kind::Natural,
            _ => Kind::Unsigned,
        };
        if matches!(self.kind, Kind::Undecided | Kind::Natural) {
            self.kind = needed;
        }
        ensure!(
            needed == Kind::Natural || needed == self.kind,
            Mismatch,
            "id {id} does not fit this map: its ids are all signed or all unsigned 64-bit integers"
        );
        self.words.push(number as u64);
        Ok(())
    }

    /// Holds a place for no id.
    pub fn skip(&mut self) -> Result<()> {
        memory::reserve(&mut self.words, 1)?;
        self.width = None;
        self.words.push(self.text.len() as u64);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize, kind: Kind) {
        self.words.truncate(len);
        self.text.truncate(
            self.words.last().filter(|_| kind == Kind::Text).map_or(0, |&end| end as usize),
        );
        self.kind = kind;
    }

    pub fn try_clone(&self) -> Result<Self> {
        let text = String::from_utf8(memory::copied(self.text.as_bytes())?).unwrap_or_default();
        Ok(Self { words: memory::copied(&self.words)?, text, ..*self })
    }
}

fn mixed(id: impl fmt::Display) -> crate::Error {
    error!(
        Mismatch,
        "this map holds 64-bit integers, and {id} is none: to mix them, give every id as text"
    )
}
