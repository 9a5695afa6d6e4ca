//! Joins groups that are one family.
//!
//! One name cannot show that `ada` in `sign:ada:202605` is an id. Many shapes can, when they have
//! the same frame around different words. A few do only if their values are one user's days,
//! since `mau:ios:202605` and `mau:web:202605` are two families.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::frame::{Frame, candidate_frames};
use super::group::Group;
use super::name::{self, TOKEN, YEAR_AND_MONTH};
use super::readings::{BARE_MONTH, Reading, Year};
use super::sense::Sense;
use super::settle::{likely_date, settle};
use super::values::{Holds, Values};
use super::vocabulary::is_named_for_everyone;

/// So many different words in one place are never a product's events or platforms.
const MANY: usize = 64;
const SEVERAL: usize = 8;
/// Fewer bitmaps than this may all look like numbers.
const ENOUGH_VALUES: u64 = 3;

/// The last step, when every tally is complete.
pub(super) fn all(groups: Vec<Group>) -> Vec<Group> {
    let mut groups = join_date_like_ids(groups);
    for mark in groups.iter_mut().flat_map(|group| &mut group.shape) {
        *mark = name::without_length(*mark);
    }
    groups.iter_mut().for_each(mark_bare_month);
    // A name may have two words that vary.
    for _ in 0..2 {
        merge_ids(&mut groups, false, are_ids);
    }
    join_longer_ids(&mut groups, 1);
    groups
}

/// Gives `sign:ada:20269` the frame of `sign:bob:202610`.
fn mark_bare_month(group: &mut Group) {
    let is_bare = |date: &&Reading| date.format == BARE_MONTH && date.joined.is_none();
    let Some(slot) = likely_date(group).filter(is_bare).map(|date| date.fields[0].0) else {
        return;
    };
    if let Some(mark) = group.shape.iter_mut().filter(|mark| name::is_slot(**mark)).nth(slot) {
        *mark = YEAR_AND_MONTH;
    }
}

/// Merges what is certain while keys are still coming. Gives the frames of the ids that it found.
pub(super) fn many_ids(groups: &mut Vec<Group>, may_be_short: bool) -> Vec<Frame> {
    let mut frames = merge_ids(groups, may_be_short, |frame, members| {
        // Random names share frames of mere separators, which every later name would be tried on.
        let is_bare = frame.before.is_empty() && frame.after.is_empty();
        let has_date =
            frame.before.iter().chain(&frame.after).any(|&mark| name::is_date_like(mark));
        members.len() >= MANY && (frame.has_a_word() || has_date || is_bare)
    });
    frames.extend(join_longer_ids(groups, MANY));
    frames
}

/// Where `sign_ada_202605` has a text id, `sign_mary_jane_202605` has one too, and a loader would
/// take it so. One or two such groups with many ids of their own are other families instead.
fn join_longer_ids(groups: &mut Vec<Group>, least: usize) -> Vec<Frame> {
    let mut frames = Vec::from_iter(groups.iter().filter_map(Frame::around_text_id));
    frames.sort_by_key(|frame| frame.before.len() + frame.after.len());
    frames.retain(|frame| {
        let members =
            Vec::from_iter(groups.iter().filter(|group| frame.inside(&group.shape).is_some()));
        let is_a_family = |group: &&&Group| {
            group.count >= 2 * SEVERAL as u64 && group.varying_slots(likely_date(group)).len() == 1
        };
        let has_siblings = members.len() <= 3 && members.iter().filter(is_a_family).count() > 1;
        if members.len() <= least || has_siblings {
            return false;
        }
        let taken = groups.extract_if(.., |group| frame.inside(&group.shape).is_some());
        let merged = as_one(taken, frame);
        groups.extend(merged);
        true
    });
    frames
}

fn as_one(groups: impl Iterator<Item = Group>, frame: &Frame) -> Option<Group> {
    let with_token = groups.filter_map(|mut group| {
        group.replace_with_token(frame.inside(&group.shape)?);
        Some(group)
    });
    with_token.reduce(|mut merged, group| {
        merged.absorb(&group);
        merged
    })
}

/// The id 2026 gives a name another shape than 2100 does. Such groups are one, if they agree on
/// where the date is.
fn join_date_like_ids(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| Reverse(group.count));
    let mut by_plain_shape: BTreeMap<Vec<u8>, Vec<Group>> = BTreeMap::new();
    for group in groups {
        let plain = group.shape.iter().copied().map(name::plain);
        let kin = by_plain_shape.entry(plain.collect()).or_default();
        match kin.iter_mut().find(|other| other.shape == group.shape || agree(other, &group)) {
            Some(larger) => larger.absorb(&group),
            None => kin.push(group),
        }
    }
    by_plain_shape.into_values().flatten().collect()
}

/// It accepts `sign:2026:202605` beside `sign:7:202605`, and `sign:201849` among many such as
/// `sign:823`. It rejects days such as `checkin_261201` beside counters such as `checkin_7`.
fn agree(one: &Group, other: &Group) -> bool {
    let [ours, theirs] = [one, other].map(|group| settle(group, None).chosen);
    let has_date_of = |group: &Group, senses: &[Sense]| {
        senses.iter().any(|sense| group.sound_readings().any(|date| date.is_same_as(sense.date)))
    };
    if has_date_of(one, &theirs) || has_date_of(other, &ours) {
        return true;
    }
    if one.values.holds() != other.values.holds() {
        let are_both_known = one.values.seen.min(other.values.seen) >= ENOUGH_VALUES;
        return ours.is_empty() && theirs.is_empty() && !are_both_known;
    }
    // Among many ids, a few pass for a date.
    let is_by_chance = |of: &Group, senses: &[Sense], among: &Group, their_senses: &[Sense]| {
        let is_outnumbered = their_senses.is_empty() && among.count > of.count;
        senses.first().is_none_or(|Sense { date, .. }| {
            let is_a_run = date.dates.len() > 1 && date.is_a_run();
            !is_a_run && (date.year != Year::Full || is_outnumbered && date.fields.len() == 1)
        })
    };
    is_by_chance(one, &ours, other, &theirs) && is_by_chance(other, &theirs, one, &ours)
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
        let taken = left.iter_mut().enumerate().filter_map(|(place, group)| {
            // In a frame that has a date, an id may look like one too.
            let belongs = |group: &mut Group| {
                let is_unlike =
                    group.values.seen >= SEVERAL as u64 && group.values.holds() != holds;
                frame.inside(&group.shape).is_some()
                    && !is_unlike
                    && (is_dated || places.contains(&place))
            };
            group.take_if(belongs)
        });
        if let Some(mut merged) = as_one(taken, &frame) {
            merged.may_be_short |= may_be_short;
            groups.push(merged);
        }
        frames.push(frame);
    }
    groups.extend(left.into_iter().flatten());
    frames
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
    let are_emails = members.iter().all(|member| member.shape[id_of(member)].contains(&b'@'));
    if members.len() >= MANY || are_emails {
        return true;
    }
    // `sign72026-W05` and `login72026-W05` have no word in common.
    let has_joined_id =
        |member: &&Group| likely_date(member).is_some_and(|date| date.joined.is_some());
    if !frame.has_a_word() || frame.before.is_empty() && members.iter().any(has_joined_id) {
        return are_several && hold_users_days(frame, members);
    }
    if has_tokens || are_several && (is_undated || together(members) != Holds::Bitmap) {
        return true;
    }
    // A group with plain numbers there has ids of its own, and a word beside them is a stray.
    let with_own_ids = members
        .iter()
        .filter(|member| member.slots_in(&id_of(member)).any(|slot| member.slots[slot].varies));
    let own_ids = Vec::from_iter(with_own_ids.map(|member| id_of(member).len()));
    let are_mere_names = own_ids.is_empty() || own_ids.len() == 1 && own_ids[0] > 1;
    let has_other_number = members.iter().any(|member| {
        let literals = name::literals(&member.shape);
        let is_other = |&slot: &usize| {
            !member.slots_in(&id_of(member)).contains(&slot)
                && likely_date(member).is_none_or(|date| !date.uses(slot))
        };
        (0..member.slots.len()).filter(is_other).any(|slot| name::stands_alone(&literals, slot))
    });
    hold_users_days(frame, members) && (are_several || are_mere_names && !has_other_number)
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
