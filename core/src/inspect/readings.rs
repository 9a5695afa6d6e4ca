//! The ways in which a shape's slots could be a date, each with the evidence for it so far.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use super::group::Variation;
use super::name::{self, Name, TOKEN};
use super::values::Bits;
use crate::Date;
use crate::date::Span;
use crate::keys::KeyPeriod;
use crate::words::decimal;

const YEARS: RangeInclusive<u32> = 2000..=2059;
const SHORT_YEARS: RangeInclusive<u32> = 10..=59;
/// It stands in for a year that names lack, since it has a 29 February and a week 53.
pub(super) const ANY_YEAR: u32 = 2032;

/// The fields of neighbouring slots, in a pattern's letters. `?` is a slot in between. A field of
/// one letter takes two digits too.
const FORMATS: [&str; 33] = [
    "yyyyMMddHH",
    "yyyyMMdd H",
    "yyyy M d H",
    "yyyyMMdd",
    "yyyy M d",
    "yyyyMM dd",
    "ddMMyyyy",
    "MMddyyyy",
    "d M yyyy",
    "M d yyyy",
    "yyyyMM",
    "yyyy M",
    "yyyyM",
    "yyyy ? M",
    "MMyyyy",
    "M yyyy",
    "yyyyww",
    "yyyy w",
    "yyyy",
    "yyMMdd",
    "ddMMyy",
    "MMddyy",
    "yy M d",
    "d M yy",
    "M d yy",
    "yyMM",
    "yy M",
    "yyww",
    "yy w",
    "MMdd",
    "M d",
    "M",
    "w",
];

/// Those that are also tried with an id joined to either end.
const JOINED_FORMATS: [&str; 9] =
    ["yyyyMMdd", "yyyy M d", "yyyyMM", "yyyy M", "yyyyww", "yyyy w", "yyyy", "yyMMdd", "yyMM"];
/// An id can come only before this one. After it, `2026117` could be January or November.
pub(super) const BARE_MONTH: &str = "yyyyM";

/// How much of a year a format has. The more, the less an id can look like it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Year {
    Full,
    Short,
    Absent,
}

/// On which side of the date an id is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

/// An id that shares a slot with the date, as the 7 of `sign:7202611` does.
#[derive(Clone)]
pub(super) struct JoinedId {
    pub side: Side,
    pub slot: usize,
    pub ids: Variation,
    /// Whether letters touch the slot on that side, so that the id needs no digit: `sign:ada202611`.
    touches_letters: bool,
    /// Whether a colon does, which no id has.
    touches_colon: bool,
}

#[derive(Clone)]
pub(super) struct Reading {
    pub format: &'static str,
    /// Each of its slots, with the letters for it.
    pub fields: Vec<(usize, &'static str)>,
    pub period: KeyPeriod,
    pub year: Year,
    pub joined: Option<Box<JoinedId>>,
    /// Names that are no date this way.
    pub misses: u64,
    /// The days of each date that was met, in the order of its digits as yyyyMMdd.
    pub dates: Vec<(u32, Span)>,
    /// Values that end one bit past their period's days, and those that are no user's days.
    pub one_over: u64,
    pub far_over: u64,
    /// The latest period with a set bit, and the last such bit.
    pub latest: Option<(Date, u32)>,
    pub values_at_latest: u64,
}

impl Reading {
    pub fn all_for(shape: &[u8]) -> Vec<Self> {
        let marks = Vec::from_iter(shape.iter().copied().filter(|&mark| name::is_slot(mark)));
        let literals = name::literals(shape);
        let plain = FORMATS.iter().map(|&format| (format, None));
        let joined = JOINED_FORMATS
            .iter()
            .flat_map(|&format| [(format, Some(Side::Before)), (format, Some(Side::After))])
            .chain([(BARE_MONTH, Some(Side::Before))]);
        let mut readings = Vec::new();
        for (format, side) in plain.chain(joined) {
            for first in 0..marks.len() {
                let last = first + format.matches(' ').count();
                let joined_slot = side.map(|side| if side == Side::Before { first } else { last });
                if last < marks.len() && suits(format, first, joined_slot, &marks, &literals) {
                    let joined = side
                        .zip(joined_slot)
                        .map(|(side, slot)| JoinedId::new(side, slot, &literals).into());
                    readings.push(Self { joined, ..Self::new(format, first) });
                }
            }
        }
        readings
    }

    fn new(format: &'static str, first: usize) -> Self {
        let has = |letter| format.contains(letter);
        let periods = [
            ('H', KeyPeriod::Hour),
            ('d', KeyPeriod::Day),
            ('w', KeyPeriod::Week),
            ('M', KeyPeriod::Month),
        ];
        Self {
            format,
            fields: (first..).zip(format.split(' ')).filter(|field| field.1 != "?").collect(),
            period: periods
                .into_iter()
                .find(|period| has(period.0))
                .map_or(KeyPeriod::Year, |period| period.1),
            year: year_of(format),
            joined: None,
            misses: 0,
            dates: Vec::new(),
            one_over: 0,
            far_over: 0,
            latest: None,
            values_at_latest: 0,
        }
    }

    /// Takes a group's first name. False if that already rules the reading out.
    pub fn begins_with(&mut self, name: &Name) -> bool {
        let first_id = self.joined_id(name).map(Variation::new);
        if let Some((joined, first_id)) = self.joined.as_mut().zip(first_id) {
            joined.ids = first_id;
        }
        let allows_misses = self.year == Year::Full && self.joined.is_none();
        allows_misses || self.digits(name).and_then(|digits| self.first_day(digits)).is_some()
    }

    #[inline]
    pub fn add(&mut self, name: &Name, bits: Option<Bits>) {
        let Some(days) = self.digits(name).and_then(|digits| self.days_of(digits)) else {
            self.misses += 1;
            return;
        };
        if self.joined.is_some() {
            self.add_joined_id(name);
        }
        match bits.map(|bits| bits.last) {
            Some(bit) if self.period.is_daily() => {
                self.far_over +=
                    u64::from(!bits.is_some_and(|bits| marks_the_day(bits, days.first)));
                self.note_last_bit(Some((days.first, bit)), 1);
            }
            Some(bit) if bit as usize > days.len() => self.far_over += 1,
            Some(bit) => {
                self.one_over += u64::from(bit as usize == days.len());
                self.note_last_bit(Some((days.first, bit)), 1);
            }
            None => (),
        }
    }

    #[inline]
    fn note_last_bit(&mut self, last: Option<(Date, u32)>, values: u64) {
        match last.cmp(&self.latest) {
            Ordering::Greater => (self.latest, self.values_at_latest) = (last, values),
            Ordering::Equal => self.values_at_latest += values,
            Ordering::Less => (),
        }
    }

    #[inline(never)]
    fn add_joined_id(&mut self, name: &Name) {
        if let Some((id, joined)) = self.joined_id(name).zip(self.joined.as_mut()) {
            joined.ids.add(id, if id.is_empty() { Some(0) } else { decimal(id) });
        }
    }

    fn joined_id<'n>(&self, name: &'n Name) -> Option<&'n [u8]> {
        let joined = self.joined.as_ref()?;
        let (_, letters) = self.fields.iter().find(|field| field.0 == joined.slot)?;
        Some(joined.split(name.text_of(joined.slot), letters.as_bytes())?.0)
    }

    /// A name's date as yyyyMMdd, with a week in the month's place.
    #[inline]
    fn digits(&self, name: &Name) -> Option<u32> {
        // The year, the month or week, the day and the hour.
        let mut numbers = [0; 4];
        for &(slot, letters) in &self.fields {
            let (mut text, letters) = (name.text_of(slot), letters.as_bytes());
            if let Some(joined) = self.joined.as_ref().filter(|joined| joined.slot == slot) {
                (_, text) = joined.split(text, letters)?;
            }
            let last = letters.len() - 1;
            let is_wider = match letters {
                [_] => text.len() == 2,
                [.., b'y', b'M'] => text.len() == letters.len() + 1 && text[last] != b'0',
                _ => false,
            };
            if text.len() != letters.len() && !is_wider {
                return None;
            }
            // Each two digits belong to one letter.
            for (at, pair) in text.chunks(2).enumerate() {
                let number = &mut numbers[match letters[last.min(2 * at)] {
                    b'y' => 0,
                    b'd' => 2,
                    b'H' => 3,
                    _ => 1,
                }];
                let digit = |byte: u8| u32::from(byte - b'0');
                *number = match *pair {
                    [tens, ones] => *number * 100 + digit(tens) * 10 + digit(ones),
                    _ => digit(pair[0]),
                };
            }
        }
        let [year, month, day, hour] = numbers;
        let year = match self.year {
            Year::Full => YEARS.contains(&year).then_some(year)?,
            Year::Short => SHORT_YEARS.contains(&year).then_some(2000 + year)?,
            Year::Absent => ANY_YEAR,
        };
        (hour < 24).then_some(year * 10_000 + month * 100 + day)
    }

    #[inline]
    fn days_of(&mut self, digits: u32) -> Option<Span> {
        let at = match self.dates.binary_search_by_key(&digits, |date| date.0) {
            Ok(at) => return Some(self.dates[at].1),
            Err(at) => at,
        };
        let days = self.period.around(self.first_day(digits)?, Date::MIN);
        self.dates.insert(at, (digits, days));
        Some(days)
    }

    fn first_day(&self, digits: u32) -> Option<Date> {
        let month = if self.period == KeyPeriod::Year { 1 } else { digits / 100 % 100 };
        let day = if self.period.is_daily() { digits % 100 } else { 1 };
        self.period.first_day((digits / 10_000) as i32, month as u8, day as u8)
    }

    pub fn span(&self) -> Option<Span> {
        Some(Span { first: self.dates.first()?.1.first, last: self.dates.last()?.1.last })
    }

    /// How many periods between the first and the last have no key.
    pub fn gaps(&self) -> u32 {
        let days = self.span().into_iter().flat_map(Span::days);
        let starts = days.filter(|&day| self.period.around(day, Date::MIN).first == day);
        (starts.count() - self.dates.len()) as u32
    }

    /// Whether a fair share of the periods between the first and the last have a key.
    pub fn is_a_run(&self) -> bool {
        self.gaps() as usize <= 4 * self.dates.len()
    }

    /// Whether nearly all of so many values could be one user's days, at a shift of 0 or 1.
    pub fn fits_days(&self, values: u64) -> bool {
        let is_possible = match self.period {
            KeyPeriod::Hour => false,
            KeyPeriod::Day => self.latest.is_some(),
            _ => true,
        };
        is_possible && self.far_over * 10 <= values
    }

    /// Whether a number varies that can be no part of its joined id. In `sign:7:202605` beside
    /// `sign:8:202605`, that rules out the year 2026 of a user 05.
    pub fn has_two_ids(&self, slots: &[Variation]) -> bool {
        let Some(joined) = &self.joined else { return false };
        let is_apart = |slot: usize| match joined.side {
            _ if joined.touches_colon => true,
            Side::Before => slot > joined.slot,
            Side::After => slot < joined.slot,
        };
        (0..slots.len()).any(|slot| slots[slot].varies && !self.uses(slot) && is_apart(slot))
    }

    pub fn uses(&self, slot: usize) -> bool {
        self.fields.iter().any(|field| field.0 == slot)
    }

    pub fn uses_every_slot_of(&self, other: &Self) -> bool {
        other.fields.iter().all(|field| self.uses(field.0))
    }

    pub fn shares_a_slot_with(&self, other: &Self) -> bool {
        other.fields.iter().any(|field| self.uses(field.0))
    }

    pub fn joined_side(&self) -> Option<Side> {
        self.joined.as_ref().map(|joined| joined.side)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.fields == other.fields && self.joined_side() == other.joined_side()
    }

    /// Whether these slots can become one text id: they have no part of the date, but for one that
    /// is joined to their end.
    pub fn allows_id_in(&self, slots: &Range<usize>) -> bool {
        let joined = self.joined.as_ref().filter(|joined| match joined.side {
            Side::Before => joined.slot + 1 == slots.end,
            Side::After => joined.slot == slots.start,
        });
        let is_joined = |slot| joined.is_some_and(|joined| joined.slot == slot);
        slots.clone().all(|slot| !self.uses(slot) || is_joined(slot))
    }

    /// Follows a shape in which these slots became one text id. False if that leaves it no date.
    pub fn renumber(&mut self, replaced: &Range<usize>) -> bool {
        let renumbered = |slot: usize| match slot {
            _ if slot >= replaced.end => slot + 1 - replaced.len(),
            _ => slot.min(replaced.start),
        };
        let is_kept = self.allows_id_in(replaced);
        if let Some(joined) = &mut self.joined {
            if replaced.contains(&joined.slot) {
                joined.ids = Variation::of_text();
            }
            joined.slot = renumbered(joined.slot);
        }
        self.fields.iter_mut().for_each(|field| field.0 = renumbered(field.0));
        is_kept
    }

    pub fn absorb(&mut self, other: &Self) {
        self.misses += other.misses;
        self.one_over += other.one_over;
        self.far_over += other.far_over;
        self.note_last_bit(other.latest, other.values_at_latest);
        if let Some((ours, theirs)) = self.joined.as_mut().zip(other.joined.as_ref()) {
            ours.ids.absorb(&theirs.ids);
        }
        self.dates.extend(&other.dates);
        self.dates.sort_by_key(|date| date.0);
        self.dates.dedup();
    }
}

impl JoinedId {
    fn new(side: Side, slot: usize, literals: &[&[u8]]) -> Self {
        let neighbour = match side {
            Side::Before => literals[slot].last(),
            Side::After => literals[slot + 1].first(),
        };
        let touches_letters = neighbour.is_some_and(u8::is_ascii_alphabetic);
        let touches_colon = neighbour == Some(&b':');
        Self { side, slot, ids: Variation::default(), touches_letters, touches_colon }
    }

    /// The slot's text as the id, and the digits of a field with these letters.
    #[inline]
    fn split<'t>(&self, text: &'t [u8], letters: &[u8]) -> Option<(&'t [u8], &'t [u8])> {
        let width = match (letters, text) {
            ([.., b'y', b'M'], [.., b'2', b'0', _, _, b'1', _]) => letters.len() + 1,
            _ => letters.len().max(2),
        };
        let id_len =
            text.len().checked_sub(width).filter(|&len| len > 0 || self.touches_letters)?;
        let (id, digits) = match self.side {
            Side::Before => text.split_at(id_len),
            Side::After => (&text[width..], &text[..width]),
        };
        digits.iter().all(u8::is_ascii_digit).then_some((id, digits))
    }
}

/// One user's day has one bit: the first, or the one that the day would have in a month's key.
/// In `act:7:2026-12-09`, it accepts bit 0, 1, 8 or 9, and rejects bit 5, or two bits.
fn marks_the_day(bits: Bits, day: Date) -> bool {
    let day_of_month = u32::from(day.parts().2);
    bits.is_lone && [0, 1, day_of_month - 1, day_of_month].contains(&bits.last)
}

fn year_of(format: &str) -> Year {
    match format.matches('y').count() {
        4 => Year::Full,
        2 => Year::Short,
        _ => Year::Absent,
    }
}

/// Whether the slots from `first` on are numbers, and are joined as the parts of a date are.
fn suits(
    format: &str,
    first: usize,
    joined_slot: Option<usize>,
    marks: &[u8],
    literals: &[&[u8]],
) -> bool {
    let fields = Vec::from_iter((first..).zip(format.split(' ')));
    let is_number = |&(slot, letters): &(usize, &str)| match marks.get(slot) {
        Some(_) if letters == "?" || Some(slot) == joined_slot => true,
        Some(&mark) => {
            // The 2 of `v2` is no month.
            let is_apart = year_of(format) == Year::Full
                || format.contains(['w', 'd'])
                || name::stands_alone(literals, slot);
            mark != TOKEN
                && is_apart
                && (name::is_date_like(mark)
                    || !letters.starts_with("yyyy")
                    || letters == BARE_MONTH)
        }
        None => false,
    };
    let is_joined = |&(slot, letters): &(usize, &str)| match literals[slot] {
        _ if format.contains('?') => true,
        text if letters == "w" && name::has_word(text, &["w", "week"]) => true,
        text if letters == "M" && name::has_word(text, &["month"]) => true,
        [_] if letters == "H" => true,
        text @ [byte] => text == literals[first + 1] && !byte.is_ascii_alphabetic(),
        // Such as 年 and 月.
        text => text.len() == 3 && !text[0].is_ascii(),
    };
    fields.iter().all(is_number) && fields[1..].iter().all(is_joined)
}
