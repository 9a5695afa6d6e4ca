//! Users whom an activity does not know. A few are normal; all of them suggest ids in another form.

use super::Activity;
use crate::bitmap::{BitOp, bitop_count};
use crate::error::{Quoted, Result};
use crate::ids::{Id, Users};
use crate::kernel::Or;
use crate::memory;

impl Activity<'_> {
    /// A warning if it knows none of these users, as when they are numbers and its own ids are text
    /// such as `"17850.0"`. It knows those whom its map has, or with no map those who were active.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn warning_about(&self, users: &Users) -> Result<Option<String>> {
        let given = users.bits.iter().find_map(|offset| users.space.id_at(offset));
        let Some(given) = given else { return Ok(None) };
        if self.knows_any_of(users)? {
            return Ok(None);
        }
        // An activity of nobody has no form of id to differ from.
        Ok(self.some_uid().map(|own| {
            format!(
                "this activity knows none of these users: their ids are such as {}, and its own such as {}. If they should be the same users, give the ids in one form",
                as_written(given),
                as_written(own)
            )
        }))
    }

    fn knows_any_of(&self, users: &Users) -> Result<bool> {
        let offsets = self.offsets_of(users)?;
        if let Some(ids) = self.ids() {
            return Ok(offsets.iter().any(|offset| ids.uid(offset).is_some()));
        }
        // Leaving out the zeros before the first user makes one user cost a byte of each day.
        let Some(first) = offsets.first_set_from(0) else { return Ok(false) };
        let skipped = first as usize / 8;
        let wanted = &offsets.as_bytes()[skipped..];
        let mut row = memory::zeroed(wanted.len())?;
        self.days.iter().for_each(|day| day.fold_into(Or, skipped, &mut row));
        Ok(bitop_count(BitOp::And, &[&row[..], wanted])? > 0)
    }

    fn some_uid(&self) -> Option<Id<'_>> {
        self.space.id_at(self.days.iter().find_map(|day| day.first_set_from(0))?.try_into().ok()?)
    }
}

fn as_written(uid: Id) -> String {
    match uid {
        Id::Int(number) => number.to_string(),
        Id::Text(text) => Quoted(text).to_string(),
    }
}
