use super::LoadOptions;
use crate::bitmap::check_offset;
use crate::error::Result;
use crate::ids::IdSpace;
use crate::{Id, IdMap};

/// Gives an offset to each id that loading meets.
pub(super) struct Assigner {
    pub space: IdSpace,
    max_offset: u32,
    /// A map that came empty holds integers until it meets an id that is none.
    may_turn_to_text: bool,
}

impl Assigner {
    pub fn new(shift: i64, options: &LoadOptions) -> Result<Self> {
        Ok(Self {
            space: IdSpace::new(shift, options.ids.as_ref())?,
            max_offset: options.max_offset.unwrap_or(u32::MAX),
            may_turn_to_text: options.ids.as_ref().is_some_and(IdMap::is_empty),
        })
    }

    /// The offset of an id that needs no map and no message.
    #[inline(always)]
    pub fn plain_offset(&self, uid: u64) -> Option<u32> {
        let IdSpace::Shift(shift) = self.space else { return None };
        u32::try_from(uid.checked_add_signed(shift)?)
            .ok()
            .filter(|&offset| offset <= self.max_offset)
    }

    #[inline]
    pub fn offset(&mut self, uid: Id) -> Result<u32> {
        let offset = match &mut self.space {
            IdSpace::Shift(shift) => uid.offset(*shift)?,
            IdSpace::Map(ids) if self.may_turn_to_text => ids.intern_any(uid)?,
            IdSpace::Map(ids) => ids.intern(uid)?,
        };
        check_offset(offset.into(), self.max_offset).map(|()| offset)
    }
}
