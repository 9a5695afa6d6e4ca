use std::{fmt, sync::Arc};

use super::index::Index;
use super::list::Kind;
use super::{Id, Uids};
use crate::error::{Quoted, Result, ensure, error};
use crate::saved::Format;
use crate::{Bitmap, memory};

const FORMAT: Format = Format { name: "IdMap", kind: b'I', newest: 1 };
/// An adopted mapping may leave this many offsets unused, and 16 more for each id.
const MAX_GAPS: usize = 1 << 24;

/// Gives users' own ids dense offsets, which are never reassigned. A clone is cheap: it shares
/// memory until one of the two grows.
///
/// ```
/// let mut ids = daybits::IdMap::default();
/// assert_eq!([ids.intern("9f1c")?, ids.intern("07aa")?, ids.intern("9f1c")?], [0, 1, 0]);
/// assert_eq!(ids.uid(1), Some("07aa".into()));
/// assert_eq!(daybits::IdMap::load(&ids.save()?)?, ids);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct IdMap(Arc<Index>);

impl IdMap {
    /// A map with no id.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adopts an existing mapping of ids to offsets, which may have gaps.
    ///
    /// # Errors
    /// `Mismatch` if an id has two offsets or an offset two ids, and `Limit` if the offsets are far
    /// from dense.
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (Id<'a>, u32)>) -> Result<Self> {
        let mut pairs = memory::collect(pairs.into_iter())?;
        pairs.sort_unstable_by_key(|pair| pair.1);
        let highest = pairs.last().map_or(0, |pair| pair.1 as usize);
        ensure!(
            highest / 17 <= MAX_GAPS / 17 + pairs.len(),
            Limit,
            "offset {highest} is far too high for {} ids: an IdMap's offsets are dense",
            pairs.len()
        );
        let mut index = Index::default();
        index.reserve(pairs.len())?;
        for (id, offset) in pairs {
            match index.find(id) {
                Some(at) if at == offset => continue,
                Some(at) => {
                    return Err(error!(
                        Mismatch,
                        "id {} has two offsets, {at} and {offset}",
                        Quoted(&id.as_text())
                    ));
                }
                None => {
                    (index.list.words.len()..offset as usize).try_for_each(|_| index.list.skip())?
                }
            }
            if index.push(id)? != offset {
                let first = index.list.id(offset).as_text();
                let second = id.as_text();
                return Err(error!(
                    Mismatch,
                    "ids {} and {} share offset {offset}",
                    Quoted(&first),
                    Quoted(&second)
                ));
            }
        }
        Ok(Self(Arc::new(index)))
    }

    /// How many ids it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no id.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id's offset, which is the next free one if the id is new.
    ///
    /// # Errors
    /// `Mismatch` for an id of another kind than the map's: text among integers, or a negative one
    /// among those of 2⁶³ or more.
    pub fn intern<'a>(&mut self, id: impl Into<Id<'a>>) -> Result<u32> {
        let id = id.into();
        self.0.find(id).map_or_else(|| self.unshared()?.push(id), Ok)
    }

    /// Interns every id, or none of them if one is refused.
    ///
    /// # Errors
    /// As [`intern`](Self::intern).
    pub fn intern_all<'a>(
        &mut self,
        ids: impl IntoIterator<Item: Into<Id<'a>>>,
    ) -> Result<Vec<u32>> {
        let places = self.places();
        let kind = self.0.list.kind;
        let mut ids = ids.into_iter();
        let mut offsets = memory::with_capacity(ids.size_hint().0)?;
        let outcome = ids.try_for_each(|id| memory::push(&mut offsets, self.intern(id)?));
        if outcome.is_err() && self.places() > places {
            self.unshared()?.truncate(places, kind);
        }
        outcome.map(|()| offsets)
    }

    /// The id's offset, if it has one.
    pub fn offset<'a>(&self, id: impl Into<Id<'a>>) -> Option<u32> {
        self.0.find(id.into())
    }

    /// Writes each id's offset to `out`, or -1 for an id that has none. Several times as fast as
    /// asking one by one.
    pub fn fill_offsets<'a>(&self, ids: impl IntoIterator<Item: Into<Id<'a>>>, out: &mut [i64]) {
        self.0.find_each(ids.into_iter().map(Into::into), out);
    }

    /// The id at an offset.
    pub fn uid(&self, offset: u32) -> Option<Id<'_>> {
        self.0.holds(offset).then(|| self.0.list.id(offset))
    }

    /// The ids at these offsets, all of which must have one.
    ///
    /// # Errors
    /// `Missing` for an offset that has none.
    pub fn uids(&self, offsets: &[u32]) -> Result<Uids> {
        match offsets.iter().find(|&&offset| !self.0.holds(offset)) {
            Some(offset) => Err(error!(
                Missing,
                "no id has offset {offset}: is this the map that the bitmap was written with?"
            )),
            None => self.0.list.gather(offsets.iter().copied()),
        }
    }

    /// The versioned, checksummed form that [`load`](Self::load) reads.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.writer();
        let list = &self.0.list;
        let gaps = memory::collect((0..self.places() as u32).filter(|&at| !self.0.holds(at)))?;
        out.number(list.kind as u64)?;
        out.numbers(gaps.into_iter().map(u64::from))?;
        out.numbers(list.words.iter().copied())?;
        out.sized(list.text.as_bytes())?;
        Ok(out.finish())
    }

    /// Reads a saved map, and refuses one that was cut short or altered.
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
            let id = match kind {
                _ if kind == Kind::Text as u8 => {
                    text.get(index.list.text.len()..word as usize).map(Id::Text)
                }
                _ if kind == Kind::Signed as u8 => Some((word as i64).into()),
                _ => Some(word.into()),
            };
            index
                .push(id.filter(|&id| index.find(id).is_none()).ok_or_else(|| input.damaged())?)?;
        }
        input.check(
            gaps.next().is_none() && index.list.kind as u8 == kind && index.list.text == text,
        )?;
        input.finish().map(|()| Self(Arc::new(index)))
    }

    /// One past the highest offset.
    pub(crate) fn places(&self) -> usize {
        self.0.list.words.len()
    }

    /// The offsets that have an id.
    pub(crate) fn held(&self) -> Result<Bitmap> {
        if self.len() == self.places() {
            return Bitmap::default().complement(self.len() as u64);
        }
        Bitmap::from_offsets(&memory::collect(
            (0..self.places() as u32).filter(|&at| self.0.holds(at)),
        )?)
    }

    /// The same offsets, with every id as text.
    pub(crate) fn to_text(&self) -> Result<Self> {
        let mut index = Index::default();
        for at in 0..self.places() as u32 {
            match self.uid(at) {
                Some(id) => drop(index.push(Id::Text(&id.as_text()))?),
                None => index.list.skip()?,
            }
        }
        Ok(Self(Arc::new(index)))
    }

    /// Whether every offset of `other` means the same user here.
    pub(crate) fn extends(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (0..other.places() as u32)
                .all(|at| other.uid(at).is_none_or(|id| self.uid(at) == Some(id)))
    }

    fn unshared(&mut self) -> Result<&mut Index> {
        if Arc::strong_count(&self.0) > 1 {
            self.0 = Arc::new(self.0.try_clone()?);
        }
        Ok(Arc::get_mut(&mut self.0).expect("no other owner is left"))
    }
}

impl PartialEq for IdMap {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.extends(other)
    }
}

impl Eq for IdMap {}

impl fmt::Debug for IdMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<IdMap: {} ids>", self.len())
    }
}
