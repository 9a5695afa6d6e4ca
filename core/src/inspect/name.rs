//! A key's name as a shape and its slots: `sign:1001:202605` is `sign:0:6`, with two slots.
//!
//! No digit is left in a shape's own text, so digits serve as its marks.

use std::ops::Range;

use crate::keys::Serializer;
use crate::words::decimal;

const NUMBER: u8 = b'0';
/// A slot with text: a UUID, a hash, or whatever stands where a text id was found.
pub(super) const TOKEN: u8 = b'1';
/// It starts the shape of a serialised name, and is no slot.
pub(super) const JAVA: u8 = b'2';
/// In a name with no whole year, a number that is as long as some date. So
/// `checkin_261201` is not lost among counters such as `checkin_7`.
const FOUR_DIGITS: u8 = b'7';
const SIX_DIGITS: u8 = b'8';
const MORE_DIGITS: u8 = b'9';
/// A number of six digits that starts like a year.
pub(super) const YEAR_AND_MONTH: u8 = b'4';

const LONGEST_NAME: usize = 1024;
const MOST_SLOTS: usize = 12;
/// A word that turns between letters and digits this often is no word.
const TOKEN_TURNS: usize = 4;
const UUID_LEN: usize = 36;

pub(super) struct Slot {
    range: Range<usize>,
    pub number: Option<u64>,
}

/// Its buffers are used again for each key.
#[derive(Default)]
pub(super) struct Name {
    text: Vec<u8>,
    pub shape: Vec<u8>,
    pub slots: Vec<Slot>,
    pub looks_dated: bool,
}

pub(super) fn is_slot(mark: u8) -> bool {
    mark.is_ascii_digit() && mark != JAVA
}

/// Whether the slot has a number that starts like a year, and is as long as some date.
pub(super) fn is_date_like(mark: u8) -> bool {
    mark > JAVA && mark < FOUR_DIGITS
}

/// The mark without its length, which matters only until groups of one shape are compared.
pub(super) fn without_length(mark: u8) -> u8 {
    if (FOUR_DIGITS..=MORE_DIGITS).contains(&mark) { NUMBER } else { mark }
}

/// The mark without what it says of a number's digits.
pub(super) fn plain(mark: u8) -> u8 {
    if is_slot(mark) && mark != TOKEN { NUMBER } else { mark }
}

pub(super) fn count_slots(shape: &[u8]) -> usize {
    shape.iter().filter(|&&mark| is_slot(mark)).count()
}

/// The text before each slot, and then that after the last.
pub(super) fn literals(shape: &[u8]) -> Vec<&[u8]> {
    shape.strip_prefix(&[JAVA]).unwrap_or(shape).split(|&mark| is_slot(mark)).collect()
}

/// Whether any word of the shape is one of these, in any case.
pub(super) fn has_word(shape: &[u8], words: &[&str]) -> bool {
    let mut own = shape.split(|byte| !byte.is_ascii_alphabetic());
    own.any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word.as_bytes())))
}

/// Whether a slot has no letter right beside it, as `v2` has.
pub(super) fn stands_alone(literals: &[&[u8]], slot: usize) -> bool {
    let mut neighbours = literals[slot].last().into_iter().chain(literals[slot + 1].first());
    !neighbours.any(u8::is_ascii_alphabetic)
}

impl Name {
    /// False for a name that is too long, or has too many slots, to be of any family.
    pub fn read(&mut self, key: &[u8]) -> bool {
        self.text.clear();
        self.shape.clear();
        self.slots.clear();
        self.looks_dated = false;
        if key.len() > LONGEST_NAME {
            return false;
        }
        match Serializer::Java.unwrap(key) {
            Some(text) => {
                self.shape.push(JAVA);
                self.text.extend_from_slice(&text);
            }
            None => self.text.extend_from_slice(key),
        }
        let mut at = 0;
        while let Some(&byte) = self.text.get(at) {
            if byte.is_ascii_alphanumeric() {
                at = self.read_word(at);
            } else {
                self.shape.push(byte);
                at += 1;
            }
        }
        if !self.looks_dated && !self.slots.is_empty() {
            self.mark_lengths();
        }
        self.slots.len() <= MOST_SLOTS
    }

    #[inline]
    fn mark_lengths(&mut self) {
        let marks = self.shape.iter_mut().filter(|mark| is_slot(**mark));
        for (mark, slot) in marks.zip(&self.slots).filter(|(mark, _)| **mark == NUMBER) {
            *mark = match slot.range.len() {
                4 => FOUR_DIGITS,
                6 => SIX_DIGITS,
                7.. => MORE_DIGITS,
                _ => NUMBER,
            };
        }
    }

    /// Gives where the word ends.
    #[inline]
    fn read_word(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let (len, turns) =
            if starts_with_uuid(rest) { (UUID_LEN, TOKEN_TURNS) } else { word(rest) };
        let end = start + len;
        if turns >= TOKEN_TURNS {
            self.shape.push(TOKEN);
            self.slots.push(Slot { range: start..end, number: None });
        } else if turns == 0 {
            self.read_run(start..end);
        } else {
            let mut from = start;
            for at in start + 1..=end {
                if at == end || self.text[at].is_ascii_digit() != self.text[from].is_ascii_digit() {
                    self.read_run(from..at);
                    from = at;
                }
            }
        }
        end
    }

    /// Only letters, or only digits.
    #[inline]
    fn read_run(&mut self, range: Range<usize>) {
        let run = &self.text[range.clone()];
        if !run[0].is_ascii_digit() {
            return self.shape.extend_from_slice(run);
        }
        let number = decimal(run);
        // Each length of date has its own mark, so that days and months under one prefix stay apart.
        let mark = match run.len() {
            len @ (4 | 6 | 8 | 10) if run.starts_with(b"20") => b'1' + len as u8 / 2,
            _ if number.is_some() => NUMBER,
            _ => TOKEN,
        };
        self.looks_dated |= is_date_like(mark);
        self.shape.push(mark);
        self.slots.push(Slot { range, number });
    }

    #[inline]
    pub fn text_of(&self, slot: usize) -> &[u8] {
        &self.text[self.slots[slot].range.clone()]
    }

    /// Makes one token of this part of the shape.
    pub fn replace_with_token(&mut self, part: Range<usize>) {
        let slots = count_slots(&self.shape[..part.start])..count_slots(&self.shape[..part.end]);
        let range = self.text_at(part.start, slots.start)..self.text_at(part.end, slots.end);
        self.slots.drain(slots.clone());
        self.slots.insert(slots.start, Slot { range, number: None });
        self.shape[part.start] = TOKEN;
        self.shape.drain(part.start + 1..part.end);
    }

    /// Where in the text a place in the shape is, which has so many slots before it.
    fn text_at(&self, place: usize, slots: usize) -> usize {
        let in_slots: usize = self.slots[..slots].iter().map(|slot| slot.range.len()).sum();
        (place + in_slots).saturating_sub(slots + usize::from(self.shape[0] == JAVA))
    }
}

/// The length of the word that `text` starts with, and how often it turns between letters and digits.
#[inline]
fn word(text: &[u8]) -> (usize, usize) {
    const ALPHANUMERIC: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_alphanumeric();
            byte += 1;
        }
        table
    };
    let mut len = 1;
    let mut turns = 0;
    // A table and no branch on the kind of byte, since a token's turns cannot be predicted.
    while len < text.len() && ALPHANUMERIC[usize::from(text[len])] {
        turns += usize::from((text[len] <= b'9') != (text[len - 1] <= b'9'));
        len += 1;
    }
    (len, turns)
}

#[inline]
fn starts_with_uuid(text: &[u8]) -> bool {
    let Some((uuid, rest)) = text.split_at_checked(UUID_LEN) else { return false };
    [8, 13, 18, 23].iter().all(|&at| uuid[at] == b'-')
        && uuid.iter().filter(|byte| byte.is_ascii_hexdigit()).count() == 32
        && !rest.first().is_some_and(u8::is_ascii_alphanumeric)
}
