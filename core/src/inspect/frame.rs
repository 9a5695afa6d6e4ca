//! Where in a shape a text id may stand.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::group::Group;
use super::name::{self, JAVA, TOKEN};
use super::readings::Reading;
use super::settle::likely_date;
use super::vocabulary::{DATE_UNITS, is_no_user};

const MOST_WORDS: usize = 16;

/// The parts of a shape on either side of an id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frame<Text = Vec<u8>> {
    pub before: Text,
    pub after: Text,
    /// Whether the id may have the separators that are around it.
    is_loose: bool,
}

impl<Text: AsRef<[u8]>> Frame<Text> {
    /// Where the id is. It has no colon or brace, and is no word such as `total`.
    #[inline]
    pub fn inside(&self, shape: &[u8]) -> Option<Range<usize>> {
        let (before, after) = (self.before.as_ref(), self.after.as_ref());
        let id = before.len()..shape.len().checked_sub(after.len())?;
        // These are a few bytes, often none, for which a call to memcmp is slow.
        let is_framed = before.iter().zip(shape).all(|(a, b)| a == b)
            && after.iter().zip(&shape[id.end..]).all(|(a, b)| a == b);
        let is_barred = |byte: &u8| {
            let is_separator = before.last() == Some(byte) || after.first() == Some(byte);
            [b':', b'{', b'}', JAVA].contains(byte) || is_separator && !self.is_loose
        };
        let is_an_id = |id: &[u8]| !id.iter().any(is_barred) && !is_no_user(id);
        (is_framed && !id.is_empty() && is_an_id(&shape[id.clone()])).then_some(id)
    }

    pub fn has_a_word(&self) -> bool {
        let mut bytes = self.before.as_ref().iter().chain(self.after.as_ref());
        bytes.any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    }
}

impl Frame {
    /// The loose frame of a group that is one user's days for each text id.
    pub fn around_text_id(group: &Group) -> Option<Self> {
        let date = likely_date(group).filter(|date| date.fits_days(group.values.seen))?;
        let [slot] = group.varying_slots(Some(date))[..] else { return None };
        let mut marks = group.shape.iter().enumerate().filter(|mark| name::is_slot(*mark.1));
        let (at, _) = marks.nth(slot).filter(|mark| *mark.1 == TOKEN)?;
        let (before, after) = (group.shape[..at].to_vec(), group.shape[at + 1..].to_vec());
        Some(Self { before, after, is_loose: true }).filter(Self::has_a_word)
    }
}

/// Each frame that several groups share, with their places. The likeliest to hold an id come first.
pub(super) fn candidate_frames(groups: &[Group]) -> Vec<(Frame, Vec<usize>)> {
    let mut shared: BTreeMap<Frame<&[u8]>, Vec<usize>> = BTreeMap::new();
    for (place, group) in groups.iter().enumerate() {
        frames_of(group).for_each(|frame| shared.entry(frame).or_default().push(place));
    }
    let mut frames = Vec::from_iter(shared.into_iter().filter(|(_, places)| places.len() > 1));
    frames.sort_by_key(|(frame, places)| {
        (!frame.has_a_word(), Reverse(places.len()), Reverse(frame.before.len()), frame.after.len())
    });
    let owned = |frame: Frame<&[u8]>| Frame {
        before: frame.before.into(),
        after: frame.after.into(),
        is_loose: false,
    };
    frames.into_iter().map(|(frame, places)| (owned(frame), places)).collect()
}

/// Every run of whole words that could be an id, and is no part of the date.
fn frames_of(group: &Group) -> impl Iterator<Item = Frame<&[u8]>> {
    let shape = &group.shape[..];
    let date = likely_date(group);
    let within_ids: &[u8] = if shape.contains(&b'@') { b"@." } else { b"" };
    let is_edge = move |at: usize| {
        shape.get(at).is_none_or(|byte| is_separator(*byte) && !within_ids.contains(byte))
    };
    let follows_date = move |at: usize| {
        let before = |unit: &&str| shape[..at].strip_suffix(unit.as_bytes())?.last().copied();
        !is_edge(at) && DATE_UNITS.iter().filter_map(before).any(name::is_slot)
    };
    let starts = (0..shape.len())
        .filter(move |&at| at == 0 || is_edge(at - 1) || shape[at - 1] == JAVA || follows_date(at));
    let parts = starts.take(MOST_WORDS).flat_map(move |start| {
        (start + 1..=shape.len())
            .filter(move |&at| is_edge(at))
            .take(MOST_WORDS)
            .map(move |end| start..end)
    });
    parts
        .filter(move |part| {
            let slots = group.slots_in(part);
            // In `sign:ada202611`, the id's word ends in the date.
            let joins_id = |other: &Reading| {
                other.joined.is_some()
                    && other.allows_id_in(&slots)
                    && date.is_some_and(|date| date.fields == other.fields)
            };
            date.is_none_or(|date| date.allows_id_in(&slots))
                || group.sound_readings().any(joins_id)
        })
        .map(|part| Frame {
            before: &shape[..part.start],
            after: &shape[part.end..],
            is_loose: false,
        })
        .filter(|frame| frame.inside(shape).is_some())
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric()
}
