//! A reading of the date, together with whose days the keys then hold.

use super::believe::is_believable;
use super::doubt::{Doubt, doubt_of};
use super::group::{Group, Variation};
use super::name;
use super::readings::Reading;
use super::vocabulary::is_named_for_everyone;

#[derive(Clone)]
pub(super) struct Sense<'g> {
    pub date: &'g Reading,
    /// The slot of the user's id. Without one, a key is everyone's and a bit is a user.
    pub uid: Option<usize>,
    /// Slots that vary, and are neither.
    pub unexplained: Vec<usize>,
    pub doubt: Option<Doubt>,
}

impl<'g> Sense<'g> {
    /// Keys are one user's if the name has an id and the values fit that user's days.
    pub fn of(group: &Group, date: &'g Reading) -> Option<Self> {
        let fits_days = date.fits_days(group.values.seen);
        let mut sense = match Self::of_one_user(group, date) {
            Some(sense) if fits_days => sense,
            _ if date.joined.is_some() => return None,
            _ => Self::of_everyone(group, date),
        };
        sense.doubt = doubt_of(group, &sense);
        is_believable(group, &sense).then_some(sense)
    }

    pub fn of_everyone(group: &Group, date: &'g Reading) -> Self {
        Self { date, uid: None, unexplained: group.varying_slots(Some(date)), doubt: None }
    }

    /// `None` if nothing in the name could be an id.
    pub fn of_one_user(group: &Group, date: &'g Reading) -> Option<Self> {
        let mut unexplained = group.varying_slots(Some(date));
        let uid = match &date.joined {
            Some(joined) => (joined.ids.has_text || joined.ids.shortest > 0).then_some(joined.slot),
            None => likeliest_id(group, &unexplained).or_else(|| lone_user(group, date)),
        }?;
        unexplained.retain(|&slot| slot != uid);
        Some(Self { date, uid: Some(uid), unexplained, doubt: None })
    }

    pub fn ids(&self, group: &'g Group) -> Option<&'g Variation> {
        match &self.date.joined {
            Some(joined) => Some(&joined.ids),
            None => self.uid.map(|uid| &group.slots[uid]),
        }
    }
}

pub(super) fn likeliest_id(group: &Group, slots: &[usize]) -> Option<usize> {
    slots
        .iter()
        .copied()
        .max_by_key(|&slot| (group.slots[slot].has_text, group.slots[slot].largest))
}

/// With one user, the id is a number that never varies.
/// It accepts the 7 of `sign:7:202605`, and rejects that of `sign:v7:202605` and `mau:7:202605`.
fn lone_user(group: &Group, date: &Reading) -> Option<usize> {
    let literals = name::literals(&group.shape);
    let mut slots = (0..group.slots.len()).filter(|_| !is_named_for_everyone(&group.shape));
    slots.rfind(|&slot| {
        !date.uses(slot)
            && !group.slots[slot].has_leading_zero
            && name::stands_alone(&literals, slot)
    })
}
