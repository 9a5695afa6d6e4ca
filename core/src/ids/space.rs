//! Whose bit is it? How a bitmap's offsets stand for users' own ids.

use crate::bitmap::{Bitmap, Source, mask};
use crate::error::{Result, ensure};
use crate::ids::{Id, IdMap, Uids};
use crate::memory;

/// How the offsets of a bitmap stand for users' own ids. Each activity and set of users has one.
///
/// ```
/// use daybits::ids::{IdSpace, Users};
///
/// let from_1000 = IdSpace::new(-1000, None)?;
/// assert!(Users::from_offsets([0x40], &from_1000).contains(1001));
/// assert_eq!((from_1000.shift(), from_1000.map()), (-1000, None));
/// assert!(from_1000.warning_about_offsets().is_some());
/// assert!(!from_1000.agrees_with(&IdSpace::Shift(0)));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum IdSpace {
    /// An offset is the id plus this.
    Shift(i64),
    /// This map gives each id's offset.
    Map(IdMap),
}

impl IdSpace {
    /// By the map if there is one, and otherwise by the shift.
    ///
    /// # Errors
    /// `Invalid` for both a map and a shift, and `Range` for a shift that takes ids past 64 bits.
    pub fn new(shift: i64, ids: Option<&IdMap>) -> Result<Self> {
        ensure!(shift > i64::MIN + (1 << 32), Range, "with a shift of {shift}, ids pass 64 bits");
        ensure!(
            shift == 0 || ids.is_none(),
            Invalid,
            "offsets come from a shift or an IdMap, not both"
        );
        Ok(ids.cloned().map_or(Self::Shift(shift), Self::Map))
    }

    /// Its map, if it has one.
    pub fn map(&self) -> Option<&IdMap> {
        match self {
            Self::Shift(_) => None,
            Self::Map(ids) => Some(ids),
        }
    }

    /// Its shift, which is 0 with a map.
    pub fn shift(&self) -> i64 {
        match *self {
            Self::Shift(shift) => shift,
            Self::Map(_) => 0,
        }
    }

    /// The warning for a caller who reads a set of these users bit by bit, unless offsets are ids.
    pub fn warning_about_offsets(&self) -> Option<String> {
        let cause = match self {
            Self::Shift(0) => return None,
            Self::Shift(shift) => format!("are shifted by {shift}"),
            Self::Map(_) => "come from an IdMap".into(),
        };
        Some(format!(
            "this Bitmap's offsets {cause}, and so are not its users' ids: get those from activity.uids(bitmap), and give them to activity.select. To mean offsets, make a new Bitmap of its bytes"
        ))
    }

    /// How many offsets there are, when the longest day has `size` bytes.
    pub(crate) fn offsets(&self, size: usize) -> u64 {
        self.map().map_or(size as u64 * 8, |ids| ids.places() as u64)
    }

    /// Refuses an id that no shift can place, as that is a mistake and not a user who never came.
    pub(crate) fn find(&self, uid: Id) -> Result<Option<u32>> {
        match self {
            Self::Shift(shift) => uid.offset(*shift).map(Some),
            Self::Map(ids) => Ok(ids.offset(uid)),
        }
    }

    pub(crate) fn offset_of(&self, uid: Id) -> Option<u32> {
        match self {
            Self::Shift(shift) => uid.checked_offset(*shift),
            Self::Map(ids) => ids.offset(uid),
        }
    }

    pub(crate) fn id_at(&self, offset: u32) -> Option<Id<'_>> {
        match self {
            Self::Shift(shift) => Some((i64::from(offset) - shift).into()),
            Self::Map(ids) => ids.uid(offset),
        }
    }

    /// Loading refuses a set bit that has no id, so every active offset has one.
    pub(crate) fn uid(&self, offset: u32) -> Id<'_> {
        self.id_at(offset).unwrap_or(offset.into())
    }

    pub(crate) fn uids(&self, offsets: &[u32]) -> Result<Uids> {
        match self {
            Self::Shift(shift) => {
                memory::collect(offsets.iter().map(|&at| i64::from(at) - shift)).map(Uids::Signed)
            }
            Self::Map(ids) => ids.uids(offsets),
        }
    }

    /// Whether every offset of `other` means the same user here.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shift(ours), Self::Shift(theirs)) => ours == theirs,
            (Self::Map(ours), Self::Map(theirs)) => ours.extends(theirs),
            _ => false,
        }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.includes(other) && other.includes(self)
    }

    /// Whether their bitmaps can be combined bit by bit.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.includes(other) || other.includes(self)
    }
}

/// Where some offsets of one space lie in another. Each id is looked up once, however many
/// bitmaps are then translated.
pub(crate) struct Translation {
    /// The old offset and the new, by the old.
    pairs: Vec<(u32, u32)>,
    size: usize,
    /// For each 64 old offsets: which of them have a pair, and the place of the first.
    index: Vec<(u64, u32)>,
}

impl Translation {
    /// Leaves out the users whom `to` lacks, or has beyond its first `size` bytes.
    pub fn new(
        users: &Bitmap<impl Source>,
        from: &IdSpace,
        to: &IdSpace,
        size: usize,
    ) -> Result<Self> {
        let new_offset =
            |old| to.offset_of(from.id_at(old)?).filter(|&new| new as usize / 8 < size);
        let pairs = memory::collect(users.iter().filter_map(|old| Some((old, new_offset(old)?))))?;
        let size = pairs.iter().map(|&(_, new)| new as usize / 8 + 1).max().unwrap_or(0);
        let words = pairs.last().map_or(0, |&(old, _)| old as usize / 64 + 1);
        let mut index = memory::zeroed::<(u64, u32)>(words)?;
        for (place, &(old, _)) in pairs.iter().enumerate().rev() {
            let (present, first) = &mut index[old as usize / 64];
            (*present, *first) = (*present | 1 << (old % 64), place as u32);
        }
        Ok(Self { pairs, size, index })
    }

    /// One user's new offset.
    #[inline]
    pub fn of(&self, old: u32) -> Option<u32> {
        let (present, first) = *self.index.get(old as usize / 64)?;
        let bit = 1 << (old % 64);
        let place = first + (present & (bit - 1)).count_ones();
        (present & bit != 0).then(|| self.pairs[place as usize].1)
    }

    pub fn apply(&self, old: &[u8]) -> Result<Bitmap> {
        let mut bytes = memory::zeroed::<u8>(self.size)?;
        for &(from, to) in &self.pairs {
            let Some(byte) = old.get(from as usize / 8) else { break };
            bytes[to as usize / 8] |= mask(to) * u8::from(byte & mask(from) != 0);
        }
        Ok(Bitmap::new(bytes))
    }
}
