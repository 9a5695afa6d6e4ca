//! Days whose range, size and form are not known until the last event has come.
//!
//! An event is first appended to its date's list, since few places to write are quick places. Once
//! that list is long, it is shared out among the kinds of event. A kind whose users are dense then
//! has them set as bits, which stay in the cache for all of them.

use std::collections::VecDeque;

use super::MAX_DAYS;
use crate::activity::Day;
use crate::bitmap::{BitOp, mask};
use crate::date::Span;
use crate::error::{Error, Result, ensure, error};
use crate::{Date, memory};

/// With more dates, the ends of their lists outgrow the cache, and events wait to be sorted by date.
const FEW_DATES: usize = 128;
const MOST_UNSORTED: usize = 1 << 16;
const LONG_LIST: usize = 1 << 14;
/// A list of sparse users is searched for repeats once it is this long.
const VERY_LONG_LIST: usize = 1 << 17;
/// Bits may grow by this much for each listed event.
const BYTES_FOR_EACH_EVENT: usize = 8;

/// Which day of which kind of event.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub date: Date,
    pub kind: u32,
}

#[derive(Default)]
pub(super) struct GrowingDays {
    first: u32,
    dates: VecDeque<GrowingDate>,
    unsorted: Vec<(Date, Fresh)>,
    headroom: memory::Headroom,
}

impl GrowingDays {
    pub fn span(&self) -> Option<Span> {
        (!self.dates.is_empty()).then(|| Span::of(Date(self.first), self.dates.len() as u32))
    }

    /// Makes room for these dates, which stay empty until they get events.
    pub fn cover(&mut self, span: Span) -> Result<()> {
        let old = self.span().unwrap_or(Span::of(span.first, 1));
        let new = Span { first: old.first.min(span.first), last: old.last.max(span.last) };
        ensure!(
            new.len() <= MAX_DAYS,
            Limit,
            "{new} is more than the {MAX_DAYS} days that an activity holds"
        );
        (new.first.0..old.first.0).for_each(|_| self.dates.push_front(GrowingDate::default()));
        self.dates.resize_with(new.len(), GrowingDate::default);
        self.first = new.first.0;
        Ok(())
    }

    /// Adds events of the dates that it covers.
    pub fn add(&mut self, events: &[(Slot, u32)]) -> Result<()> {
        let fresh = |&(Slot { date, kind }, offset)| (date, Fresh { offset, kind: kind as u16 });
        if self.dates.len() <= FEW_DATES {
            return self.add_one_by_one(events.iter().map(fresh)).map_err(with_advice);
        }
        for events in events.chunks(MOST_UNSORTED) {
            memory::reserve(&mut self.unsorted, events.len()).map_err(with_advice)?;
            self.unsorted.extend(events.iter().map(fresh));
            if self.unsorted.len() >= MOST_UNSORTED {
                self.add_unsorted().map_err(with_advice)?;
            }
        }
        Ok(())
    }

    fn add_one_by_one(&mut self, events: impl Iterator<Item = (Date, Fresh)>) -> Result<()> {
        let dates = self.dates.make_contiguous();
        for (date, event) in events {
            let date = &mut dates[(date.0 - self.first) as usize];
            if date.fresh.len() == date.fresh.capacity() {
                date.make_room(1, &mut self.headroom)?;
            }
            date.fresh.push(event);
        }
        Ok(())
    }

    /// Sorts the waiting events by counting, so that each date's list is visited once for them all.
    fn add_unsorted(&mut self) -> Result<()> {
        let place_of = |date: Date| (date.0 - self.first) as usize;
        let mut counts = memory::zeroed::<u32>(self.dates.len())?;
        self.unsorted.iter().for_each(|&(date, _)| counts[place_of(date)] += 1);
        let mut total = 0;
        let mut next = memory::collect(counts.iter().map(|count| {
            total += count;
            total - count
        }))?;

        let mut sorted = memory::collect(self.unsorted.iter().map(|&(_, event)| event))?;
        for (date, event) in self.unsorted.drain(..) {
            let next = &mut next[place_of(date)];
            sorted[*next as usize] = event;
            *next += 1;
        }

        let mut rest = &sorted[..];
        for (date, count) in self.dates.iter_mut().zip(counts) {
            let events = rest.split_off(..count as usize).unwrap_or_default();
            if date.fresh.len() + events.len() > date.fresh.capacity() {
                date.make_room(events.len(), &mut self.headroom)?;
            }
            date.fresh.extend_from_slice(events);
        }
        Ok(())
    }

    /// Gives every user a new offset.
    pub fn renumber(&mut self, mut renumber: impl FnMut(&mut [u32]) -> Result<()>) -> Result<()> {
        self.add_unsorted()?;
        for date in &mut self.dates {
            date.share_out(&mut self.headroom)?;
            for day in &mut date.kinds {
                let users = std::mem::take(day).finish()?;
                day.listed = memory::collect(users.pages().flat_map(|page| page.into_owned()))?;
                renumber(&mut day.listed)?;
            }
        }
        Ok(())
    }

    /// Takes out the days of each of so many kinds.
    pub fn finish<'a>(&mut self, kinds: usize) -> Result<Vec<Vec<Day<'a>>>> {
        self.take_days(kinds).map_err(with_advice)
    }

    fn take_days<'a>(&mut self, kinds: usize) -> Result<Vec<Vec<Day<'a>>>> {
        self.add_unsorted()?;
        let no_days = |_| memory::with_capacity(self.dates.len());
        let mut all = (0..kinds).map(no_days).collect::<Result<Vec<Vec<Day>>>>()?;
        for mut date in self.dates.drain(..) {
            date.share_out(&mut self.headroom)?;
            date.kinds.resize_with(kinds, GrowingDay::default);
            for (days, day) in all.iter_mut().zip(date.kinds) {
                self.headroom.take(size_of_val(&day.listed[..]))?;
                days.push(day.finish()?);
            }
        }
        Ok(all)
    }
}

/// Only memory can fail here.
#[cold]
fn with_advice(why: Error) -> Error {
    error!(Limit, "{why}: load fewer days, with start and end, or a part of the users at a time")
}

#[derive(Default)]
struct GrowingDate {
    fresh: Vec<Fresh>,
    /// Up to the last kind that has been given an event.
    kinds: Vec<GrowingDay>,
}

#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Fresh {
    offset: u32,
    kind: u16,
}

impl GrowingDate {
    #[cold]
    fn make_room(&mut self, events: usize, headroom: &mut memory::Headroom) -> Result<()> {
        if self.fresh.len() + events > LONG_LIST {
            self.share_out(headroom)?;
            self.kinds.iter_mut().try_for_each(GrowingDay::compact)?;
        }
        if self.fresh.len() + events <= self.fresh.capacity() {
            return Ok(());
        }
        let more = self.fresh.len().max(events).max(8);
        headroom.take(more * size_of::<Fresh>())?;
        memory::reserve(&mut self.fresh, more)
    }

    fn share_out(&mut self, headroom: &mut memory::Headroom) -> Result<()> {
        let kinds = self.fresh.iter().map(|event| usize::from(event.kind) + 1).max().unwrap_or(0);
        headroom.take(kinds * size_of::<GrowingDay>() + size_of_val(&self.fresh[..]))?;
        self.kinds.resize_with(kinds.max(self.kinds.len()), GrowingDay::default);
        if kinds == 1 {
            let listed = &mut self.kinds[0].listed;
            memory::reserve(listed, self.fresh.len())?;
            listed.extend(self.fresh.drain(..).map(|event| event.offset));
            return Ok(());
        }
        let mut counts = vec![0; kinds];
        self.fresh.iter().for_each(|event| counts[usize::from(event.kind)] += 1);
        for (day, count) in self.kinds.iter_mut().zip(counts) {
            memory::reserve(&mut day.listed, count)?;
        }
        for Fresh { offset, kind } in self.fresh.drain(..) {
            self.kinds[usize::from(kind)].listed.push(offset);
        }
        Ok(())
    }
}

#[derive(Default)]
struct GrowingDay {
    /// In no order, and with repeats.
    listed: Vec<u32>,
    /// They end with the byte of their highest offset, as SETBIT would leave them.
    bits: Vec<u8>,
    /// The length of the list at which to try again to shorten it.
    next_compaction: usize,
}

impl GrowingDay {
    fn compact(&mut self) -> Result<()> {
        if self.listed.len() < self.next_compaction.max(LONG_LIST / 2) {
            return Ok(());
        }
        self.set_bits()?;
        if self.listed.len() >= VERY_LONG_LIST {
            self.listed.sort_unstable();
            self.listed.dedup();
        }
        self.next_compaction = 2 * self.listed.len();
        Ok(())
    }

    /// Moves the listed users to the bits, but for any who are too far beyond them.
    fn set_bits(&mut self) -> Result<()> {
        let affordable = 2 * self.bits.len() + BYTES_FOR_EACH_EVENT * self.listed.len();
        let needed = self.listed.iter().max().map_or(0, |&highest| highest as usize / 8 + 1);
        if needed > self.bits.len() && needed <= affordable {
            lengthen(&mut self.bits, needed)?;
        }
        let bits = &mut self.bits[..];
        if needed <= bits.len() {
            self.listed.drain(..).for_each(|offset| bits[offset as usize / 8] |= mask(offset));
        } else if !bits.is_empty() {
            let mut set =
                |offset: u32| bits.get_mut(offset as usize / 8).map(|byte| *byte |= mask(offset));
            self.listed.retain(|&offset| set(offset).is_none());
        }
        Ok(())
    }

    fn finish<'a>(mut self) -> Result<Day<'a>> {
        if self.bits.is_empty() {
            return Day::from_offsets(self.listed);
        }
        self.set_bits()?;
        let dense = Day::from_bytes(self.bits)?;
        if self.listed.is_empty() {
            return Ok(dense);
        }
        dense.combine(BitOp::Or, &Day::from_offsets(self.listed)?)
    }
}

#[cold]
pub(super) fn lengthen(bytes: &mut Vec<u8>, len: usize) -> Result<()> {
    // Fresh pages are zero already, and take no memory until they are written.
    if len > 2 * bytes.capacity() {
        let mut longer = memory::zeroed(len)?;
        longer[..bytes.len()].copy_from_slice(bytes);
        *bytes = longer;
        return Ok(());
    }
    if len > bytes.capacity() {
        let room = len + len / 8 - bytes.len();
        bytes.try_reserve_exact(room).map_err(|_| memory::exhausted::<u8>(len))?;
    }
    bytes.resize(len, 0);
    Ok(())
}
