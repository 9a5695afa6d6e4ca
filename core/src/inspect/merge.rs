//! Joins groups that are one family.
//!
//! One name cannot show that `ada` in `sign:ada:202605` is an id. Many shapes can, when they have
//! the same frame around different words. A few do only if their values are one user's days,
//! since `mau:ios:202605` and `mau:web:202605` are two families.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::group::Group;
use super::name::{self, JAVA, NUMBER, TOKEN};
use super::readings::{Reading, Year};
use super::settle::{is_named_for_everyone, settle};
use super::values::{Holds, Values};

/// So many different words in one place are never a product's events or platforms.
const MANY: usize = 64;
const SEVERAL: usize = 8;
const MOST_WORDS: usize = 16;

/// The parts of a shape on either side of an id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frame<Text = Vec<u8>> {
    before: Text,
    after: Text,
}

impl<Text: AsRef<[u8]>> Frame<Text> {
    /// Where the id is. It has no colon or brace, nor the separators that are around it.
    #[inline]
    pub fn inside(&self, shape: &[u8]) -> Option<Range<usize>> {
        let (before, after) = (self.before.as_ref(), self.after.as_ref());
        let id = shape.strip_prefix(before)?.strip_suffix(after)?;
        let is_barred = |byte: &u8| {
            b":{}2".contains(byte) || before.last() == Some(byte) || after.first() == Some(byte)
        };
        (!id.is_empty() && !id.iter().any(is_barred)).then(|| before.len()..before.len() + id.len())
    }

    fn has_a_word(&self) -> bool {
        let mut bytes = self.before.as_ref().iter().chain(self.after.as_ref());
        bytes.any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    }
}

/// The last step, when every tally is complete.
pub(super) fn all(groups: Vec<Group>) -> Vec<Group> {
    let mut groups = join_date_like_ids(groups);
    // A name may have two words that vary.
    for _ in 0..2 {
        merge_ids(&mut groups, false, are_ids);
    }
    groups
}

/// Merges what is certain while keys are still coming. Gives the frames of the ids that it found.
pub(super) fn many_ids(groups: &mut Vec<Group>, may_be_short: bool) -> Vec<Frame> {
    merge_ids(groups, may_be_short, |_, members| members.len() >= MANY)
}

/// The id 2026 gives a name another shape than 2100 does. Such groups are one, if they agree on
/// where the date is.
fn join_date_like_ids(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| Reverse(group.count));
    let mut by_plain_shape: BTreeMap<Vec<u8>, Vec<Group>> = BTreeMap::new();
    for group in groups {
        let plain =
            group.shape.iter().map(|&mark| if name::is_date_like(mark) { NUMBER } else { mark });
        let kin = by_plain_shape.entry(plain.collect()).or_default();
        match kin.iter_mut().find(|other| other.shape == group.shape || agree(other, &group)) {
            Some(larger) => larger.absorb(&group),
            None => kin.push(group),
        }
    }
    by_plain_shape.into_values().flatten().collect()
}

fn agree(one: &Group, other: &Group) -> bool {
    let shares_date = |of: &Group, with: &Group| {
        let date = settle(of).first()?.date;
        Some(with.sound_readings().any(|reading| reading.is_same_as(date)))
    };
    match (shares_date(one, other), shares_date(other, one)) {
        (None, None) => true,
        (forth, back) => forth == Some(true) || back == Some(true),
    }
}

fn merge_ids(
    groups: &mut Vec<Group>,
    may_be_short: bool,
    are_ids: fn(&Frame, &[&Group]) -> bool,
) -> Vec<Frame> {
    let candidates = candidate_frames(groups);
    let mut left = Vec::from_iter(groups.drain(..).map(Some));
    let mut frames = Vec::new();
    for (frame, places) in candidates {
        let members = Vec::from_iter(places.iter().filter_map(|&place| left[place].as_ref()));
        if members.len() < 2 || are_several_families(&frame, &members) || !are_ids(&frame, &members)
        {
            continue;
        }
        let holds = together(&members);
        let is_dated = members.iter().all(|member| likely_date(member).is_some());
        let mut merged: Option<Group> = None;
        for (place, group) in left.iter_mut().enumerate() {
            // In a frame that has a date, an id may look like one too.
            let belongs = |group: &mut Group| {
                let is_unlike =
                    group.values.seen >= SEVERAL as u64 && group.values.holds() != holds;
                frame.inside(&group.shape).is_some()
                    && !is_unlike
                    && (is_dated || places.contains(&place))
            };
            let Some(mut group) = group.take_if(belongs) else { continue };
            if let Some(id) = frame.inside(&group.shape) {
                group.replace_with_token(id);
            }
            match &mut merged {
                Some(merged) => merged.absorb(&group),
                None => {
                    merged =
                        Some(Group { may_be_short: may_be_short || group.may_be_short, ..group })
                }
            }
        }
        groups.extend(merged);
        frames.push(frame);
    }
    groups.extend(left.into_iter().flatten());
    frames
}

/// Each frame that several groups share, with their places. The likeliest to hold an id come first.
fn candidate_frames(groups: &[Group]) -> Vec<(Frame, Vec<usize>)> {
    let mut shared: BTreeMap<Frame<&[u8]>, Vec<usize>> = BTreeMap::new();
    for (place, group) in groups.iter().enumerate() {
        frames_of(group).for_each(|frame| shared.entry(frame).or_default().push(place));
    }
    let mut frames = Vec::from_iter(shared.into_iter().filter(|(_, places)| places.len() > 1));
    frames.sort_by_key(|(frame, places)| {
        (!frame.has_a_word(), Reverse(places.len()), Reverse(frame.before.len()), frame.after.len())
    });
    let owned =
        |frame: Frame<&[u8]>| Frame { before: frame.before.into(), after: frame.after.into() };
    frames.into_iter().map(|(frame, places)| (owned(frame), places)).collect()
}

/// Every run of whole words that could be an id, and is no part of the date.
fn frames_of(group: &Group) -> impl Iterator<Item = Frame<&[u8]>> {
    let shape = &group.shape[..];
    let date = likely_date(group);
    let is_edge = move |at: usize| shape.get(at).is_none_or(|&byte| is_separator(byte));
    let starts =
        (0..shape.len()).filter(move |&at| at == 0 || is_edge(at - 1) || shape[at - 1] == JAVA);
    let parts = starts.take(MOST_WORDS).flat_map(move |start| {
        (start + 1..=shape.len())
            .filter(move |&at| is_edge(at))
            .take(MOST_WORDS)
            .map(move |end| start..end)
    });
    parts
        .filter(move |part| {
            date.is_none_or(|date| !group.slots_in(part).any(|slot| date.uses(slot)))
        })
        .map(|part| Frame { before: &shape[..part.start], after: &shape[part.end..] })
        .filter(|frame| frame.inside(shape).is_some())
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric()
}

/// By its names alone, since one user's group cannot be settled yet.
fn likely_date(group: &Group) -> Option<&Reading> {
    let is_padded =
        |date: &Reading| date.fields.iter().any(|field| group.slots[field.0].has_leading_zero);
    let dates = group.sound_readings().filter(|date| date.year != Year::Absent || is_padded(date));
    dates.min_by_key(|date| (date.misses, date.year, Reverse(date.format.len())))
}

fn together(members: &[&Group]) -> Holds {
    let mut values = Values::default();
    members.iter().for_each(|member| values.absorb(&member.values));
    values.holds()
}

/// As in `app:sign_ada` and `app:login_ada`, where the would-be ids start with one of a few words.
fn are_several_families(frame: &Frame, members: &[&Group]) -> bool {
    let first_words = members.iter().map(|member| {
        let id = &member.shape[frame.inside(&member.shape)?];
        Some(&id[..id.iter().position(|byte| b"_-".contains(byte))?])
    });
    let first_words: Option<BTreeSet<&[u8]>> = first_words.collect();
    first_words.is_some_and(|words| {
        words.len() * SEVERAL <= members.len()
            && words.len() <= 3
            && words.iter().all(|word| name::count_slots(word) == 0)
    })
}

fn are_ids(frame: &Frame, members: &[&Group]) -> bool {
    let id_of = |group: &Group| frame.inside(&group.shape).unwrap_or_default();
    let has_tokens = members.iter().any(|member| member.shape[id_of(member)] == [TOKEN]);
    let is_undated = members.iter().all(|member| likely_date(member).is_none());
    let are_several = members.len() >= SEVERAL;
    if members.len() >= MANY {
        return true;
    }
    if !frame.has_a_word() {
        return are_several && hold_users_days(frame, members);
    }
    if has_tokens || are_several && (is_undated || together(members) != Holds::Bitmap) {
        return true;
    }
    // A group in which a number varies there has ids of its own, and a word beside them is a stray.
    let with_own_ids = members
        .iter()
        .filter(|member| member.slots_in(&id_of(member)).any(|slot| member.slots[slot].varies));
    let has_other_number = members.iter().any(|member| {
        let literals = name::literals(&member.shape);
        let is_other = |&slot: &usize| {
            !member.slots_in(&id_of(member)).contains(&slot)
                && likely_date(member).is_none_or(|date| !date.uses(slot))
        };
        (0..member.slots.len()).filter(is_other).any(|slot| name::stands_alone(&literals, slot))
    });
    hold_users_days(frame, members)
        && (are_several || with_own_ids.count() == 0 && !has_other_number)
}

/// Whether nearly each could be one user's keys, with no id outside the frame.
fn hold_users_days(frame: &Frame, members: &[&Group]) -> bool {
    let is_one_users = |group: &&&Group| {
        let Some((date, id)) = likely_date(group).zip(frame.inside(&group.shape)) else {
            return false;
        };
        let id_slots = group.slots_in(&id);
        date.fits_days(group.values.seen)
            && group.varying_slots(Some(date)).iter().all(|slot| id_slots.contains(slot))
            && !is_named_for_everyone(&group.shape)
    };
    members.iter().filter(is_one_users).count() * 5 >= members.len() * 4
}
