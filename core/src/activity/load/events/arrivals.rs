//! The order in which ids first came, which is the order of a map's offsets.

use super::{CHUNK, Slot};
use crate::activity::load::growing_days::lengthen;
use crate::bitmap::mask;
use crate::{Result, memory};

#[derive(Default)]
pub(super) struct Arrivals {
    seen: Vec<u8>,
    pub order: Vec<u32>,
}

impl Arrivals {
    pub fn note(&mut self, events: &[(Slot, u32)], highest: u32) -> Result<()> {
        if highest as usize / 8 >= self.seen.len() {
            lengthen(&mut self.seen, highest as usize / 8 + 1)?;
        }
        events.chunks(CHUNK).try_for_each(|events| self.note_chunk(events))
    }

    fn note_chunk(&mut self, events: &[(Slot, u32)]) -> Result<()> {
        // A loop that only reads lets its cache misses overlap, so the one that writes comes after.
        let seen = &mut self.seen[..];
        let bytes = Vec::from_iter(events.iter().map(|&(_, id)| seen[id as usize / 8]));
        let mut unseen = [0; CHUNK];
        let mut len = 0;
        for (&(_, id), byte) in events.iter().zip(bytes) {
            // No processor could predict a branch here, so a known id is written and overwritten.
            unseen[len] = id;
            len += usize::from(byte & mask(id) == 0);
        }

        memory::reserve(&mut self.order, len)?;
        for &id in &unseen[..len] {
            let byte = &mut seen[id as usize / 8];
            // It may have come twice in this chunk.
            if *byte & mask(id) == 0 {
                *byte |= mask(id);
                self.order.push(id);
            }
        }
        Ok(())
    }
}
