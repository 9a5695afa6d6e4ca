//! Days whose range and size are not known until the last event has come.

use std::collections::VecDeque;

use super::MAX_DAYS;
use crate::bitmap::mask;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::{Date, memory};

/// How many bytes are brought into the cache before they are set.
const TOUCHED: usize = 256;

/// Each day ends with the byte of its highest offset, as SETBIT would leave it.
#[derive(Default)]
pub(super) struct GrowingDays {
    first: u32,
    days: VecDeque<Vec<u8>>,
}

impl GrowingDays {
    pub fn span(&self) -> Option<Span> {
        (!self.days.is_empty()).then(|| Span::of(Date(self.first), self.days.len() as u32))
    }

    /// Makes room for these days, which stay empty until they are set.
    pub fn cover(&mut self, span: Span) -> Result<()> {
        let old = self.span().unwrap_or(Span::of(span.first, 1));
        let new = Span { first: old.first.min(span.first), last: old.last.max(span.last) };
        ensure!(
            new.len() <= MAX_DAYS,
            Limit,
            "{new} is more than the {MAX_DAYS} days that an activity holds"
        );
        (new.first.0..old.first.0).for_each(|_| self.days.push_front(Vec::new()));
        self.days.resize(new.len(), Vec::new());
        self.first = new.first.0;
        Ok(())
    }

    /// What the days would take with these events, which it covers, set too.
    pub fn bytes_with(&self, events: &[(Date, u32)]) -> u64 {
        let mut sizes = Vec::from_iter(self.days.iter().map(Vec::len));
        for &(date, offset) in events {
            let size = &mut sizes[(date.0 - self.first) as usize];
            *size = (*size).max(offset as usize / 8 + 1);
        }
        sizes.into_iter().map(|size| size as u64).sum()
    }

    /// Sets events of the days that it covers.
    pub fn set(&mut self, events: &[(Date, u32)]) -> Result<()> {
        let days = self.days.make_contiguous();
        let place =
            |&(date, offset): &(Date, u32)| ((date.0 - self.first) as usize, offset as usize / 8);
        for events in events.chunks(TOUCHED) {
            // Reads alone wait for memory together, where a read after a write may have to wait its turn.
            let bytes =
                events.iter().map(place).map(|(day, at)| days[day].get(at).map_or(0, |byte| *byte));
            std::hint::black_box(bytes.fold(0, |any, byte| any | byte));
            for event in events {
                let (day, at) = place(event);
                if at >= days[day].len() {
                    lengthen(&mut days[day], at + 1)?;
                }
                days[day][at] |= mask(event.1);
            }
        }
        Ok(())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        self.days.iter_mut()
    }

    pub fn into_days(self) -> impl Iterator<Item = Vec<u8>> {
        self.days.into_iter()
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
