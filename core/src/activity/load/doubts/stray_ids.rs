//! A doubt about ids: that a few of them, far above the rest, are no real users.

use std::collections::BTreeSet;

use crate::Result;
use crate::activity::{Activity, Day};

/// Lower ids cost a day less than 2 MiB, and do no harm.
const HARMLESS_BYTES: usize = 1 << 21;
const MOST_STRAYS: usize = 3;
/// How many times as high as all others a stray id is.
const FACTOR: usize = 64;

pub(in crate::activity::load) fn stray_ids(activity: &Activity) -> Result<Option<String>> {
    if activity.size <= HARMLESS_BYTES || activity.ids().is_some() {
        return Ok(None);
    }
    // The days of a real population end in users, so the first page of them settles it.
    let high = activity.size / FACTOR;
    let mut strays = BTreeSet::new();
    for day in activity.days.iter() {
        let later = |&found: &u64| day.first_set_from(found + 1);
        let found = std::iter::successors(day.first_set_from(high as u64 * 8), later);
        strays.extend(found.take(MOST_STRAYS + 1).filter_map(|offset| u32::try_from(offset).ok()));
        if strays.len() > MOST_STRAYS {
            return Ok(None);
        }
    }
    let others = Day::union(&activity.days, high)?.highest_offsets(1)?.pop();
    let uid = |offset: &u32| activity.space.uid(*offset).to_string();
    Ok(others.filter(|_| !strays.is_empty()).map(|others| {
        format!(
            "the id {} is far above all others, which end at {}, and makes a day take {} bytes: if it is no real user, drop it; if it is, give ids an IdMap",
            strays.iter().map(uid).collect::<Vec<_>>().join(" and "),
            uid(&others),
            activity.size
        )
    }))
}
