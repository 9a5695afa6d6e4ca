//! The keys of one shape, as tallies that do not grow with their number.

use std::ops::Range;

use super::name::{self, Name, TOKEN};
use super::readings::{Reading, Year};
use super::values::{Holds, Values};
use crate::keys::KeyPeriod;

/// A reading that most of so many names miss is not tried again.
const TRIAL: u64 = 16;

#[derive(Clone)]
pub(super) struct Group {
    pub shape: Vec<u8>,
    pub example: Vec<u8>,
    pub count: u64,
    pub slots: Vec<Variation>,
    pub readings: Vec<Reading>,
    pub values: Values,
    /// It began after some keys had found no room, and those may have been its own.
    pub may_be_short: bool,
}

/// What has stood in one slot.
#[derive(Clone, Default)]
pub(super) struct Variation {
    pub first: Vec<u8>,
    pub varies: bool,
    pub largest: u64,
    pub has_text: bool,
    pub has_leading_zero: bool,
    /// The lengths of what has stood there.
    pub shortest: usize,
    pub longest: usize,
    /// How many words were merged into it, if it has nothing else.
    pub words: Option<usize>,
}

impl Group {
    pub fn new(name: &Name, key: &[u8], may_be_short: bool) -> Self {
        let mut readings = Reading::all_for(&name.shape);
        readings.retain_mut(|reading| reading.begins_with(name));
        readings.shrink_to_fit();
        Self {
            shape: name.shape.clone(),
            example: key.into(),
            count: 0,
            slots: (0..name.slots.len()).map(|slot| Variation::new(name.text_of(slot))).collect(),
            readings,
            values: Values::default(),
            may_be_short,
        }
    }

    /// Only values that may be one user's days are all needed, for the shift and the last day.
    #[inline]
    pub fn wants_value(&self) -> bool {
        let has_days = |date: &Reading| !date.period.is_daily() && date.fits_days(self.values.seen);
        self.values.is_sampling()
            || self.readings.iter().any(has_days) && self.values.holds() == Holds::Bitmap
    }

    #[inline]
    pub fn add(&mut self, name: &Name, value: Option<&[u8]>) {
        self.count += 1;
        for (slot, variation) in self.slots.iter_mut().enumerate() {
            variation.add(name.text_of(slot), name.slots[slot].number);
        }
        let bits = value.and_then(|value| self.values.add(value));
        self.readings.iter_mut().for_each(|reading| reading.add(name, bits));
        if self.count.is_multiple_of(TRIAL) {
            self.drop_hopeless_readings();
        }
    }

    fn drop_hopeless_readings(&mut self) {
        let slots = &self.slots;
        self.readings.retain(|date| date.misses * 2 <= self.count && !date.has_two_ids(slots));
    }

    /// The readings that its names bear out. Only a whole year excuses a few that are no dates.
    pub fn sound_readings(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(|reading| {
            reading.misses == 0 || reading.year == Year::Full && reading.misses * 10 <= self.count
        })
    }

    /// The slots that vary, but for those of a date.
    pub fn varying_slots(&self, date: Option<&Reading>) -> Vec<usize> {
        let is_free = |&slot: &usize| date.is_none_or(|date| !date.uses(slot));
        (0..self.slots.len()).filter(|&slot| self.slots[slot].varies).filter(is_free).collect()
    }

    /// Whether a part of the date has a leading zero in some name, as an id seldom has.
    pub fn is_padded(&self, date: &Reading) -> bool {
        date.fields.iter().any(|field| self.slots[field.0].has_leading_zero)
    }

    /// Whether one separator joins the date's parts, and another comes before them.
    /// It accepts `sign:2026-5-7`, and rejects `sign:2026:5:7` and `sign:u5:2026`.
    pub fn is_set_apart(&self, date: &Reading) -> bool {
        let literals = name::literals(&self.shape);
        let [(first, letters), (second, _), ref others @ ..] = date.fields[..] else {
            return false;
        };
        let is_day_and_hour = others.is_empty() && date.period == KeyPeriod::Hour;
        let ends_a_word =
            letters.len() == 1 && literals[first].last().is_some_and(u8::is_ascii_alphabetic);
        !is_day_and_hour
            && !ends_a_word
            && !literals[first].ends_with(literals[second])
            && others.iter().all(|field| literals[field.0] == literals[second])
    }

    /// The slots that lie in a part of its shape.
    pub fn slots_in(&self, part: &Range<usize>) -> Range<usize> {
        name::count_slots(&self.shape[..part.start])..name::count_slots(&self.shape[..part.end])
    }

    /// Makes a text id of this part of its shape.
    pub fn replace_with_token(&mut self, part: Range<usize>) {
        let slots = self.slots_in(&part);
        self.readings.retain_mut(|reading| reading.renumber(&slots));
        let is_one_word = self.slots[slots.clone()].iter().all(|slot| !slot.varies);
        self.slots
            .splice(slots, [Variation { words: is_one_word.then_some(1), ..Variation::of_text() }]);
        self.shape.splice(part, [TOKEN]);
    }

    /// Takes in a group that has the same slots.
    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.may_be_short |= other.may_be_short;
        self.values.absorb(&other.values);
        self.slots.iter_mut().zip(&other.slots).for_each(|(ours, theirs)| ours.absorb(theirs));
        self.readings.retain_mut(|ours| {
            let theirs = other.readings.iter().find(|theirs| theirs.is_same_as(ours));
            theirs.inspect(|theirs| ours.absorb(theirs)).is_some()
        });
    }
}

impl Variation {
    pub fn new(first: &[u8]) -> Self {
        Self { first: first.into(), shortest: first.len(), ..Self::default() }
    }

    /// Text ids, of which nothing more is known.
    pub fn of_text() -> Self {
        Self { varies: true, has_text: true, longest: usize::MAX, ..Self::default() }
    }

    pub fn has_one_digit(&self) -> bool {
        self.shortest == 1
    }

    #[inline]
    pub fn add(&mut self, text: &[u8], number: Option<u64>) {
        // These are a few bytes, for which a call to memcmp is slow.
        self.varies = self.varies || !text.iter().eq(&self.first);
        self.has_text |= number.is_none();
        self.largest = self.largest.max(number.unwrap_or(0));
        self.has_leading_zero |= matches!(text, [b'0', _, ..]);
        self.shortest = self.shortest.min(text.len());
        self.longest = self.longest.max(text.len());
    }

    pub fn absorb(&mut self, other: &Self) {
        self.varies |= other.varies || self.first != other.first;
        self.largest = self.largest.max(other.largest);
        self.has_text |= other.has_text;
        self.has_leading_zero |= other.has_leading_zero;
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
        self.words = self.words.zip(other.words).map(|(ours, theirs)| ours + theirs);
    }
}
