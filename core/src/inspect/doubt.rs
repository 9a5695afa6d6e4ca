//! What speaks against a reading that could be right. Most doubts leave a family unsettled.

use super::group::{Group, Variation};
use super::name;
use super::readings::{Reading, Side, Year};
use super::sense::Sense;
use super::settle::is_unusual;
use super::vocabulary::{is_named_for_everyone, is_named_for_hours, names_a_month_or_quarter};
use crate::keys::KeyPeriod;

/// So many values that all end early were not cut short by chance.
const ENOUGH_VALUES: u64 = 4;
const WEEK_BYTES: usize = 1;
const MONTH_BYTES: usize = 4;
const QUARTER_BYTES: usize = 12;
/// Somebody comes this late in the day.
const AFTERNOON: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// A small number after a day may be an hour or a segment.
    Hour,
    /// Values as short as one user's days, in names that have no id.
    FewUsers,
    /// Numbers that are padded in one name or field and not in another.
    Padding,
    /// The values fill no more than a shorter period would.
    ShortValues,
    /// The name has more to say of its date, or says that it is everyone's.
    Name,
    /// The number that has the date may be no more than an id.
    MereId,
}

impl Doubt {
    /// The note that leaves a family unsettled. Short values only lower a reading's standing.
    pub fn question(self) -> Option<&'static str> {
        Some(match self {
            Self::Hour => {
                "unsettled: the last number may be an hour, as in this pattern, or a {segment}, which needs a segment_size"
            }
            Self::FewUsers => {
                "unsettled: a bit may be a user, as in this pattern, or one user's day, if a word of the name is a {uid}"
            }
            Self::Padding => {
                "unsettled: some numbers have a leading zero and others none, so check this pattern against the names"
            }
            Self::Name => {
                "unsettled: the name suggests another period than this pattern's, or that a bit is a user"
            }
            Self::MereId => {
                "unsettled: the number may have a date in it, as in this pattern, or be only an id"
            }
            Self::ShortValues => return None,
        })
    }
}

impl Sense<'_> {
    pub fn is_in_question(&self) -> bool {
        self.doubt.and_then(Doubt::question).is_some()
            || self.date.year == Year::Absent
            || !self.unexplained.is_empty()
    }
}

pub(super) fn doubt_of(group: &Group, sense: &Sense) -> Option<Doubt> {
    let date = sense.date;
    if date.period == KeyPeriod::Hour && !looks_like_hours(group, date) {
        Some(Doubt::Hour)
    } else if has_mixed_padding(group, date) {
        Some(Doubt::Padding)
    } else if sense.uid.is_none() && are_scattered_like_ids(group, date) {
        Some(Doubt::MereId)
    } else if sense.uid.is_none() {
        may_be_one_users_days(group, date).then_some(Doubt::FewUsers)
    } else if is_named_for_everyone(&group.shape) || names_part_of_year(group, date) {
        Some(Doubt::Name)
    } else if may_be_one_long_id(date) {
        Some(Doubt::MereId)
    } else {
        fills_only_a_shorter_period(group, date).then_some(Doubt::ShortValues)
    }
}

/// An hour is called one, or reaches 23. Otherwise it is padded or joined to its day, and does not
/// stop early on day after day. It accepts `dau:20260513:07`, and rejects `dau:20260513:7`, and
/// also 00 to 07 if the next day has no more.
fn looks_like_hours(group: &Group, date: &Reading) -> bool {
    let [_, .., (slot, _)] = date.fields[..] else { return true };
    let hours = &group.slots[slot];
    let is_written_so = hours.has_leading_zero || group.is_set_apart(date);
    let stops_early = date.dates.len() > 1 && hours.largest < AFTERNOON;
    is_surely_hours(group, date) || is_written_so && !stops_early
}

pub(super) fn is_surely_hours(group: &Group, date: &Reading) -> bool {
    let [_, .., (slot, _)] = date.fields[..] else { return true };
    group.slots[slot].largest == 23 || is_named_for_hours(&group.shape)
}

/// It doubts `dau:2026-05-7` beside `dau:2026-06-8`, and not `dau:2026-5-7`.
fn has_mixed_padding(group: &Group, date: &Reading) -> bool {
    let small_fields = date.fields.iter().filter(|field| field.1.len() == 1);
    let mut slots = small_fields.map(|field| &group.slots[field.0]);
    slots.clone().any(|slot| slot.has_leading_zero) && slots.any(Variation::has_one_digit)
}

/// Days come in runs. It doubts `seen:260513` beside `seen:310207`, and not beside `seen:260514`.
fn are_scattered_like_ids(group: &Group, date: &Reading) -> bool {
    let is_one_short_number = date.year == Year::Short && date.fields.len() == 1;
    is_one_short_number && !date.is_a_run() && !is_named_for_everyone(&group.shape)
}

/// Short values may be one user's, whose id is a word of the name.
/// With two bytes in it, it doubts `sign:ann:202605`, and not `mau:202605`.
fn may_be_one_users_days(group: &Group, date: &Reading) -> bool {
    let values = &group.values;
    let may_be_months = values.longest <= MONTH_BYTES && is_unusual(group, date);
    let may_be_days = values.seen > 0 && (date.fits_days(values.seen) || may_be_months);
    may_be_days && !date.period.is_daily() && !is_named_for_everyone(&group.shape)
}

/// Whether a year's values are short, beside what may be a month or a quarter.
/// It doubts `sign:1001:may:2026`, and not `sign:1001:2026`.
fn names_part_of_year(group: &Group, date: &Reading) -> bool {
    if date.period != KeyPeriod::Year || group.values.longest > QUARTER_BYTES {
        return false;
    }
    let literals = name::literals(&group.shape);
    let is_a_month = |(slot, numbers): (usize, &Variation)| {
        !numbers.varies
            && (1..=12).contains(&numbers.largest)
            && name::stands_alone(&literals, slot)
    };
    group.slots.iter().enumerate().any(is_a_month) || names_a_month_or_quarter(&group.shape)
}

/// Many an id begins with the year or the month in which it was given out, and all such ids are
/// equally long. It doubts `sign:2026110042` beside `sign:2026110043`, and not `sign:42202611`
/// beside `sign:43202611`.
fn may_be_one_long_id(date: &Reading) -> bool {
    let Some(joined) = &date.joined else { return false };
    let ids = &joined.ids;
    let is_like_a_serial = date.period == KeyPeriod::Year || ids.shortest == ids.longest;
    date.year != Year::Full || !ids.varies || joined.side == Side::After && is_like_a_serial
}

/// Whether several periods' values all end where a shorter period would. For `sign:1:202604` and
/// three more like it, it doubts months if each has one byte, and not if one has two.
fn fills_only_a_shorter_period(group: &Group, date: &Reading) -> bool {
    let shorter_bytes = match date.period {
        KeyPeriod::Month => WEEK_BYTES,
        KeyPeriod::Year => MONTH_BYTES,
        _ => 0,
    };
    let all_end_early = group.values.seen >= ENOUGH_VALUES && group.values.longest <= shorter_bytes;
    all_end_early && date.dates.len() > 1
}
