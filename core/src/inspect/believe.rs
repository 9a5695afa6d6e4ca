//! Many an id passes for a year, or for a date that has no whole year. So the less a date's digits
//! prove, the more the rest of the name must.

use super::group::Group;
use super::name;
use super::readings::{BARE_MONTH, Reading, Year};
use super::sense::Sense;
use super::values::Holds;
use super::vocabulary::{is_named_for_everyone, is_named_for_weeks};
use crate::keys::KeyPeriod;

/// Whether the numbers that it reads as a date are more than an id.
pub(super) fn is_believable(group: &Group, sense: &Sense) -> bool {
    match sense.date.year {
        _ if sense.date.joined.is_some() => believes_joined_id(group, sense),
        Year::Full => believes_full_year(group, sense),
        Year::Short => leaves_nothing_open(group, sense) && believes_short_year(group, sense),
        Year::Absent => leaves_nothing_open(group, sense) && believes_no_year(group, sense),
    }
}

/// A number is cut into an id and a date only in the names of bitmaps, where nothing else varies.
/// It accepts `sign:7202611`, and rejects it if that is a counter.
fn believes_joined_id(group: &Group, sense: &Sense) -> bool {
    group.values.holds() == Holds::Bitmap && group.values.seen > 0 && sense.unexplained.is_empty()
}

fn believes_full_year(group: &Group, sense: &Sense) -> bool {
    match sense.date.format {
        "yyyy ? M" => has_ids_between_year_and_month(group, sense),
        "M yyyy" => has_marked_month(group, sense.date),
        BARE_MONTH => has_owner_for_five_digits(group, sense),
        "yyyy" => has_user_beside_year(sense),
        _ => true,
    }
}

/// Only ids that vary may part a year from its month.
/// It accepts `sign:2026:1001:05` beside `sign:2026:1002:05`, and rejects it alone.
fn has_ids_between_year_and_month(group: &Group, sense: &Sense) -> bool {
    let after_year = sense.date.fields[0].0 + 1;
    sense.uid == Some(after_year) && group.slots[after_year].varies
}

/// A month before its year is padded, or joined to it by a separator of their own.
/// It accepts `seen:05:2026` and `seen:5-2026`, and rejects `seen:5:2026`.
fn has_marked_month(group: &Group, date: &Reading) -> bool {
    group.is_padded(date) || group.is_set_apart(date)
}

/// Five digits may be days since 1970, so a month needs a user, or a name for monthly users.
/// It accepts `mau:20265` and `sign:1001:20265`, and rejects `dau:20511`.
fn has_owner_for_five_digits(group: &Group, sense: &Sense) -> bool {
    sense.uid.is_some() || name::has_word(&group.shape, &["mau"])
}

/// No layout has a key for everyone's year. It accepts `sign:1001:2026`, and rejects `user:2026`.
fn has_user_beside_year(sense: &Sense) -> bool {
    sense.uid.is_some()
}

/// Without a whole year, nothing else may vary but the user, and a week must be called one.
/// It accepts `wau:2620`, and rejects `seen:260513:1001` beside `seen:260513:1002`.
fn leaves_nothing_open(group: &Group, sense: &Sense) -> bool {
    let is_unnamed_week = sense.date.period == KeyPeriod::Week && !is_named_for_weeks(&group.shape);
    sense.unexplained.is_empty() && !is_unnamed_week
}

/// A year of two digits needs a whole day, a name for everyone, or ids that vary.
/// It accepts `mau:2605`, and rejects `cart:2605`.
fn believes_short_year(group: &Group, sense: &Sense) -> bool {
    let has_several_users = sense.uid.is_some_and(|uid| group.slots[uid].varies);
    sense.date.period.is_daily() || is_named_for_everyone(&group.shape) || has_several_users
}

/// A date with no year needs bitmaps, and then a name for everyone, a user or a padded day.
/// It accepts `sign:1001:05` and `seen:05-13`, and rejects `seen:5-13`.
fn believes_no_year(group: &Group, sense: &Sense) -> bool {
    let is_padded_day = sense.date.period.is_daily() && group.is_padded(sense.date);
    let has_evidence = is_named_for_everyone(&group.shape) || sense.uid.is_some() || is_padded_day;
    group.values.holds() == Holds::Bitmap && has_evidence
}
