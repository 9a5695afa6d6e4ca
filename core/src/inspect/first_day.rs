//! Whether the first day of a user's key is bit 0 or bit 1.

use super::clock::Clock;
use super::group::Group;
use super::readings::{Reading, Year};
use crate::Date;

/// With no first day among so many second days, bit 1 is more likely the first.
const ENOUGH_SECOND_DAYS: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstDay {
    Known(u32),
    Guessed(u32),
    Unknown,
}

impl FirstDay {
    pub fn of(group: &Group, date: &Reading, clock: Option<Clock>) -> Self {
        let [firsts, seconds] = group.values.with_bit;
        if date.period.is_daily() {
            // Any bit of such a key stands for its one day.
            return Self::Known(0);
        }
        // Bit 30 of `sign:7:202604` is past April's days, unless bit 1 is the first.
        if date.one_over > 10 * firsts {
            return Self::Known(1);
        }
        if firsts > 0 {
            return Self::Known(0);
        }
        // Were they shifted, somebody would have signed on the last day of a period that is over.
        let lacks_first_day = date.dates.len() == 1 && seconds >= ENOUGH_SECOND_DAYS;
        let by_clock = clock.and_then(|clock| Self::by_the_last_day(date, clock));
        by_clock.unwrap_or(if lacks_first_day { Self::Guessed(1) } else { Self::Unknown })
    }

    /// Keys that are in use end on the day of their backup. In one of noon on 13 May, a last bit 12
    /// of May suggests bit 0, and a last bit 13 suggests bit 1. A last bit 5 says nothing.
    fn by_the_last_day(date: &Reading, clock: Clock) -> Option<Self> {
        let (first, bit) = date.latest.filter(|_| date.year != Year::Absent)?;
        let unshifted = first.offset(bit.into())?;
        let shifted = unshifted.offset(-1)?;
        if shifted == clock.latest && date.values_at_latest > 1 {
            // Unshifted, several users came on a day that had begun nowhere.
            Some(Self::Known(1))
        } else if (clock.in_the_east..=clock.latest).contains(&shifted) {
            Some(Self::Guessed(1))
        } else {
            (clock.earliest..=clock.in_the_west).contains(&unshifted).then_some(Self::Guessed(0))
        }
    }

    pub fn shift(self) -> Option<u32> {
        match self {
            Self::Known(shift) | Self::Guessed(shift) => Some(shift),
            Self::Unknown => None,
        }
    }

    /// Each shift that could be right, with the likelier first.
    pub fn shifts(self) -> Vec<u32> {
        match self {
            Self::Known(shift) => vec![shift],
            Self::Guessed(shift) => vec![shift, 1 - shift],
            Self::Unknown => vec![0, 1],
        }
    }
}

/// How many values have a bit that can be no day.
pub(super) fn strays(group: &Group, date: &Reading, shift: u32) -> u64 {
    match shift {
        _ if date.period.is_daily() => 0,
        0 => date.far_over + date.one_over,
        _ => date.far_over + group.values.with_bit[0],
    }
}

/// The last day that anyone signed.
pub(super) fn last_signed(date: &Reading, shift: u32) -> Option<Date> {
    let end = date.span()?.last;
    match date.latest.filter(|_| !date.period.is_daily()) {
        Some((first, bit)) => Some(first.offset(bit.saturating_sub(shift).into())?.min(end)),
        None => Some(end),
    }
}
