//! How each record of an RDB file is laid out. None states its size, so to step over one is to
//! walk it.

use std::io::Read;

use Part::{Bytes, Each, Length as L, Module, String as S};

use super::input::Input;
use crate::error::{Result, error};

#[derive(Clone, Copy)]
pub(super) enum Part {
    Length,
    String,
    Bytes(u64),
    /// A count, and then these parts that many times.
    Each(&'static [Part]),
    /// These parts, one after another.
    All(&'static [Part]),
    /// A tag, and then the part that it picks.
    OneOf(&'static [Part]),
    /// Tagged values, up to the tag 0.
    Module,
    /// A score as text, in the oldest sorted sets.
    Score,
    /// A count, a cursor that may be absent, and then that many tagged items.
    Array,
}

/// What a key holds.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub(super) parts: &'static [Part],
}

impl Kind {
    pub fn is_string(self) -> bool {
        self.name == "string"
    }
}

const ENTRIES: Part = Part::All(&[Each(&[S, S]), L, L, L, L, L, L, L, L]);
const IDS: Part = Each(&[Bytes(16)]);
const PENDING: Part = Each(&[Bytes(24), L]);
const GROUP: Part = Part::All(&[S, L, L, L, PENDING, Each(&[S, Bytes(16), IDS])]);
const PRODUCERS: Part = Part::All(&[L, L, Each(&[S, Each(&[S, L, L])]), L, L]);

/// The layout of a key's value.
pub(super) fn value(kind: u8, is_valkey: bool) -> Option<Kind> {
    let (name, parts): (_, &[Part]) = match (kind, is_valkey) {
        (0, _) => ("string", &[S]),
        (1 | 14, _) => ("list", &[Each(&[S])]),
        (10, _) => ("list", &[S]),
        (18, _) => ("list", &[Each(&[L, S])]),
        (2, _) => ("set", &[Each(&[S])]),
        (11 | 20, _) => ("set", &[S]),
        (3, _) => ("sorted set", &[Each(&[S, Part::Score])]),
        (5, _) => ("sorted set", &[Each(&[S, Bytes(8)])]),
        (12 | 17, _) => ("sorted set", &[S]),
        (4, _) => ("hash", &[Each(&[S, S])]),
        (9 | 13 | 16, _) => ("hash", &[S]),
        (22, true) => ("hash", &[Each(&[S, S, Bytes(8)])]),
        (24, false) => ("hash", &[Bytes(8), Each(&[L, S, S])]),
        (25, false) => ("hash", &[Bytes(8), S]),
        (7, _) => ("module's value", &[L, Module]),
        (15, _) => (
            "stream",
            &[Each(&[S, S]), L, L, L, Each(&[S, L, L, PENDING, Each(&[S, Bytes(8), IDS])])],
        ),
        (19, _) => ("stream", &[ENTRIES, Each(&[S, L, L, L, PENDING, Each(&[S, Bytes(8), IDS])])]),
        (21, _) => ("stream", &[ENTRIES, Each(&[GROUP])]),
        (26, false) => ("stream", &[ENTRIES, Each(&[GROUP]), PRODUCERS]),
        (27, false) => ("stream", &[ENTRIES, Each(&[GROUP, IDS]), PRODUCERS]),
        (28, false) => ("array", &[Part::Array]),
        _ => return None,
    };
    Some(Kind { name, parts })
}

/// The layout of a record that is not a key, nor a change of database.
pub(super) fn aside(opcode: u8, is_valkey: bool) -> Option<&'static [Part]> {
    Some(match (opcode, is_valkey) {
        (253, _) => &[Bytes(4)],  // the next key's expiry in seconds
        (252, _) => &[Bytes(8)],  // the same in milliseconds
        (251, _) => &[L, L],      // table sizes
        (250, _) => &[S, S],      // a named field
        (249, _) => &[Bytes(1)],  // the next key's use count
        (248, _) => &[L],         // its idle time
        (247, _) => &[L, Module], // a module's own data
        (245, _) => &[S],         // a function library
        (244, _) => &[L, L, L],   // a cluster slot's sizes
        (243, false) => &[Each(&[Bytes(4), Module])], // the next key's metadata
        (243, true) => &[S, Each(&[L, L])], // a slot import in progress
        _ => return None,
    })
}

impl<R: Read> Input<R> {
    pub(super) fn skip_parts(&mut self, parts: &[Part]) -> Result<()> {
        parts.iter().try_for_each(|&part| self.skip_part(part))
    }

    fn skip_part(&mut self, part: Part) -> Result<()> {
        match part {
            L => self.length().map(drop),
            S => self.skip_string(),
            Bytes(len) => self.skip(len),
            Each(parts) => (0..self.length()?).try_for_each(|_| self.skip_parts(parts)),
            Part::All(parts) => self.skip_parts(parts),
            Part::OneOf(parts) => {
                let tag = self.length()?;
                self.skip_tagged(tag, parts)
            }
            Module => loop {
                match self.length()? {
                    0 => return Ok(()),
                    tag => self.skip_tagged(tag - 1, &[L, L, Bytes(4), Bytes(8), S])?,
                }
            },
            Part::Score => match self.byte()? {
                253.. => Ok(()),
                len => self.skip(len.into()),
            },
            Part::Array => {
                let count = self.length()?;
                self.skip_part(Part::OneOf(&[Bytes(0), L]))?;
                (0..count).try_for_each(|_| {
                    self.skip_parts(&[L, Part::OneOf(&[S, Bytes(8), Bytes(8), S])])
                })
            }
        }
    }

    fn skip_tagged(&mut self, tag: u64, parts: &[Part]) -> Result<()> {
        let part = usize::try_from(tag).ok().and_then(|tag| parts.get(tag));
        self.skip_part(
            *part.ok_or_else(|| {
                error!(Corrupt, "a value has an unknown tag: the data is damaged")
            })?,
        )
    }
}
