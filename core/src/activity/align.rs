//! Between an activity's offsets and users from anywhere else.

use crate::activity::{Activity, Day};
use crate::bitmap::SharedBitmap;
use crate::error::Result;
use crate::ids::{Id, IdSpace, Translation, Users};

impl<'a> Activity<'a> {
    /// The users with these ids, those whom it has never seen included. Its map is not changed.
    /// [`warning_about`](Self::warning_about) says whether the ids look wrong.
    ///
    /// # Errors
    /// `Range` for an id that gives no offset, where there is no map.
    pub fn select<'i>(
        &self,
        uids: impl IntoIterator<Item: Into<Id<'i>>>,
    ) -> Result<Users<'static>> {
        Users::from_ids(uids, &self.space)
    }

    /// The users at these of its own offsets.
    pub(crate) fn identify<'u>(&self, offsets: impl AsRef<[u8]> + Send + Sync + 'u) -> Users<'u> {
        Users::from_offsets(offsets, &self.space)
    }

    /// Its offsets for these users. Those who were never active in it may be left out.
    pub(crate) fn offsets_of<'u>(&self, users: &Users<'u>) -> Result<SharedBitmap<'u>> {
        users.offsets_in(&self.space, self.space.offsets(self.size).div_ceil(8) as usize)
    }

    /// Those who were active on any day.
    pub(super) fn everyone(&self) -> Result<Users<'static>> {
        Ok(self.identify(Day::union(&self.days, self.size)?))
    }

    /// Its days at the offsets of `other`, for as many of its users as `other` has.
    pub(crate) fn aligned_with(&self, other: &Activity) -> Result<Self> {
        if self.space.agrees_with(&other.space) {
            return Ok(self.clone());
        }
        let days = self.days_in(&other.space, other.size)?;
        Ok(Self { grain: self.grain, ..Self::new(self.span, days, other.space.clone()) })
    }

    /// Its days, at the offsets of `space` that lie within `size` bytes.
    pub(super) fn days_in(&self, space: &IdSpace, size: usize) -> Result<Vec<Day<'a>>> {
        if space.includes(&self.space) {
            return Ok(self.days.to_vec());
        }
        let translation = Translation::new(&self.everyone()?.bits, &self.space, space, size)?;
        self.days.iter().map(|day| day.moved(|old| translation.of(old))).collect()
    }
}
