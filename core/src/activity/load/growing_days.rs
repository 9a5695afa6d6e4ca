//! Days whose range, size and form are not known until the last event has come.
//!
//! An event is first appended to its day's list. Once a list is long, and its users are dense, it
//! is emptied into the day's bits, which then stay in the cache for all of it.

use std::collections::VecDeque;

use super::MAX_DAYS;
use crate::activity::Day;
use crate::bitmap::{BitOp, mask};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::{Date, memory};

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
    /// For each date, a day of each kind, up to the last that has an event.
    dates: VecDeque<Vec<GrowingDay>>,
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
        (new.first.0..old.first.0).for_each(|_| self.dates.push_front(Vec::new()));
        self.dates.resize_with(new.len(), Vec::new);
        self.first = new.first.0;
        Ok(())
    }

    /// Adds events of the dates that it covers.
    pub fn add(&mut self, events: &[(Slot, u32)]) -> Result<()> {
        let dates = self.dates.make_contiguous();
        for &(Slot { date, kind }, offset) in events {
            let (kinds, kind) = (&mut dates[(date.0 - self.first) as usize], kind as usize);
            if kind >= kinds.len() {
                self.headroom.take((kind + 1) * size_of::<GrowingDay>())?;
                kinds.resize_with(kind + 1, GrowingDay::default);
            }
            let day = &mut kinds[kind];
            if day.listed.len() == day.listed.capacity() {
                day.make_room(&mut self.headroom)?;
            }
            day.listed.push(offset);
        }
        Ok(())
    }

    /// Gives every user a new offset.
    pub fn renumber(&mut self, mut renumber: impl FnMut(&mut [u32]) -> Result<()>) -> Result<()> {
        for day in self.dates.iter_mut().flatten() {
            let users = std::mem::take(day).finish()?;
            day.listed = memory::collect(users.pages().flat_map(|page| page.into_owned()))?;
            renumber(&mut day.listed)?;
        }
        Ok(())
    }

    /// Takes out the days of one kind.
    pub fn finish<'a>(&mut self, kind: usize) -> Result<Vec<Day<'a>>> {
        let mut days = memory::with_capacity(self.dates.len())?;
        for kinds in &mut self.dates {
            let day = kinds.get_mut(kind).map(std::mem::take).unwrap_or_default();
            self.headroom.take(size_of_val(&day.listed[..]))?;
            days.push(day.finish()?);
        }
        Ok(days)
    }
}

#[derive(Default)]
struct GrowingDay {
    /// In no order, and with repeats.
    listed: Vec<u32>,
    /// They end with the byte of their highest offset, as SETBIT would leave them.
    bits: Vec<u8>,
}

impl GrowingDay {
    #[cold]
    fn make_room(&mut self, headroom: &mut memory::Headroom) -> Result<()> {
        if self.listed.len() >= LONG_LIST {
            self.set_bits()?;
        }
        if self.listed.len() >= VERY_LONG_LIST {
            self.listed.sort_unstable();
            self.listed.dedup();
        }
        let more = self.listed.len().max(8);
        headroom.take(more * size_of::<u32>())?;
        memory::reserve(&mut self.listed, more)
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
