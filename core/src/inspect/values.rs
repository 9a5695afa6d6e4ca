//! What a group's values seem to be.

use super::Inspector;
use crate::bitmap::Bitmap;
use crate::words::word_enum;

/// So many values show what a group holds.
const SAMPLE: u64 = 64;
const FEW: u64 = 8;
/// Fewer bytes of a real bitmap are often all printable.
const SHORTEST_TEXT: usize = 5;
/// How Java objects, gzip, zstd, PNG, JPEG, pickles and our own saved forms begin.
const OTHER_FORMATS: [&[u8]; 8] = [
    b"\xac\xed\x00\x05",
    b"\x1f\x8b\x08\x00",
    b"\x28\xb5\x2f\xfd",
    b"\x89PNG",
    b"\xff\xd8\xff\xe0",
    b"\x80\x04\x95",
    b"\x80\x05\x95",
    b"daybits",
];
const FLAGS: [&[u8]; 6] = [b"Y", b"N", b"y", b"n", b"[]", b"{}"];

word_enum! {
    /// What the values of a [`Family`](super::Family) are.
    #[non_exhaustive]
    pub enum Holds("holds") {
        /// Bytes that are none of the others.
        Bitmap = "bitmap",
        /// What PFADD writes.
        HyperLogLog = "hyperloglog",
        /// Roaring's portable format.
        Roaring = "roaring",
        /// Decimal text, as INCR writes.
        Number = "number",
        /// Text, or another known format.
        Other = "other",
    }
}

/// What is kept of a value that has a set bit.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub last: u32,
    pub is_lone: bool,
}

#[derive(Clone, Default)]
pub(super) struct Values {
    /// How many were looked at, and how many of those have bit 0 and bit 1.
    pub seen: u64,
    pub with_bit: [u64; 2],
    pub longest: usize,
    /// Of the first ones: how many look like each of [`Holds`], and how many are a short word.
    sampled: u64,
    like: [u64; 5],
    words: u64,
}

impl Values {
    pub fn is_sampling(&self) -> bool {
        self.sampled < SAMPLE
    }

    #[inline]
    pub fn add(&mut self, value: &[u8]) -> Option<Bits> {
        let head = &value[..value.len().min(Inspector::HEAD)];
        let first = *head.first()?;
        if self.is_sampling() {
            self.sampled += 1;
            self.like[looks_like(head) as usize] += 1;
            self.words += u64::from(head.len() > 1 && head.iter().all(u8::is_ascii_alphabetic));
        }
        self.seen += 1;
        self.with_bit[0] += u64::from(first >> 7);
        self.with_bit[1] += u64::from(first >> 6 & 1);
        self.longest = self.longest.max(head.len());
        if head.len() == Inspector::HEAD {
            return Some(Bits { last: u32::MAX, is_lone: false });
        }
        let last = head.iter().rposition(|&byte| byte != 0)?;
        Some(Bits {
            last: last as u32 * 8 + 7 - head[last].trailing_zeros(),
            is_lone: head[last].is_power_of_two() && head[..last].iter().all(|&byte| byte == 0),
        })
    }

    pub fn absorb(&mut self, other: &Self) {
        self.seen += other.seen;
        self.sampled += other.sampled;
        self.words += other.words;
        self.longest = self.longest.max(other.longest);
        let theirs = other.with_bit.iter().chain(&other.like);
        self.with_bit.iter_mut().chain(&mut self.like).zip(theirs).for_each(|(a, b)| *a += b);
    }

    /// The 3rd and 4th of a month spell "0", so a few single digits may be bitmaps after all.
    pub fn are_digits_by_chance(&self) -> bool {
        self.holds() == Holds::Number && self.longest == 1 && (2..FEW).contains(&self.seen)
    }

    /// A few days can spell a number or a word by chance, so those take nearly every value.
    /// Values that were never read may be bitmaps.
    #[inline]
    pub fn holds(&self) -> Holds {
        let like = |holds: Holds| self.like[holds as usize];
        let is_most = |count: u64| count * 2 > self.sampled;
        let is_nearly_all = |count: u64| count * 10 > self.sampled * 9;
        match () {
            () if is_most(like(Holds::HyperLogLog)) => Holds::HyperLogLog,
            () if is_most(like(Holds::Roaring)) => Holds::Roaring,
            () if is_nearly_all(like(Holds::Number)) => Holds::Number,
            () if is_most(like(Holds::Other)) => Holds::Other,
            () if is_nearly_all(like(Holds::Other) + like(Holds::Number)) => Holds::Other,
            () if is_nearly_all(self.words) => Holds::Other,
            () => Holds::Bitmap,
        }
    }
}

fn looks_like(head: &[u8]) -> Holds {
    let bitmap = Bitmap::new(head);
    let is_cut = head.len() == Inspector::HEAD;
    if bitmap.is_hyperloglog() {
        Holds::HyperLogLog
    } else if bitmap.is_roaring() || is_cut && bitmap.starts_like_foreign() {
        Holds::Roaring
    } else if is_number(head) {
        Holds::Number
    } else if is_text(head)
        || FLAGS.contains(&head)
        || OTHER_FORMATS.iter().any(|start| head.starts_with(start))
    {
        Holds::Other
    } else {
        Holds::Bitmap
    }
}

fn is_number(text: &[u8]) -> bool {
    let mut parts = text.strip_prefix(b"-").unwrap_or(text).splitn(2, |&byte| byte == b'.');
    parts.all(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// Nearly all is enough: a head may end inside a letter, and packed formats are mostly text.
fn is_text(head: &[u8]) -> bool {
    let letters = head.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    let printable = letters.filter(|letter| !letter.is_control() || letter.is_ascii_whitespace());
    head.len() >= SHORTEST_TEXT
        && printable.map(char::len_utf8).sum::<usize>() * 100 >= head.len() * 85
}
