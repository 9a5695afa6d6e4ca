//! How an activity's offsets stand for users' own ids.

use crate::error::{Result, ensure};
use crate::{Id, IdMap, Uids, memory};

#[derive(Clone)]
pub(crate) enum IdSpace {
    /// An offset is the id plus this.
    Shift(i64),
    Map(IdMap),
}

impl IdSpace {
    pub fn new(shift: i64, ids: Option<&IdMap>) -> Result<Self> {
        ensure!(shift > i64::MIN + (1 << 32), Range, "with a shift of {shift}, ids pass 64 bits");
        ensure!(
            shift == 0 || ids.is_none(),
            Invalid,
            "offsets come from a shift or an IdMap, not both"
        );
        Ok(ids.cloned().map_or(Self::Shift(shift), Self::Map))
    }

    pub fn map(&self) -> Option<&IdMap> {
        match self {
            Self::Shift(_) => None,
            Self::Map(ids) => Some(ids),
        }
    }

    pub fn shift(&self) -> i64 {
        match *self {
            Self::Shift(shift) => shift,
            Self::Map(_) => 0,
        }
    }

    /// How many offsets there are, when the longest day has `size` bytes.
    pub fn offsets(&self, size: usize) -> u64 {
        self.map().map_or(size as u64 * 8, |ids| ids.places() as u64)
    }

    pub fn find(&self, uid: Id) -> Result<Option<u32>> {
        match self {
            Self::Shift(shift) => uid.offset(*shift).map(Some),
            Self::Map(ids) => Ok(ids.offset(uid)),
        }
    }

    /// Loading refuses a set bit that has no id, so every active offset has one.
    pub fn uid(&self, offset: u32) -> Id<'_> {
        let mapped = self.map().and_then(|ids| ids.uid(offset));
        mapped.unwrap_or_else(|| (i64::from(offset) - self.shift()).into())
    }

    pub fn uids(&self, offsets: &[u32]) -> Result<Uids> {
        match self {
            Self::Shift(shift) => {
                memory::collect(offsets.iter().map(|&at| i64::from(at) - shift)).map(Uids::Signed)
            }
            Self::Map(ids) => ids.uids(offsets),
        }
    }

    pub fn check_aligned(&self, other: &Self) -> Result<()> {
        let is_aligned = match (self, other) {
            (Self::Shift(ours), Self::Shift(theirs)) => ours == theirs,
            (Self::Map(ours), Self::Map(theirs)) => ours.extends(theirs) || theirs.extends(ours),
            _ => false,
        };
        ensure!(
            is_aligned,
            Mismatch,
            "these activities give one user different offsets: load both with the same IdMap or shift"
        );
        Ok(())
    }
}
