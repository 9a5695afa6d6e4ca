//! Events whose ids are places in a dictionary, each of whose values is looked up once.

use super::{CHUNK, EventLoader, Slot};
use crate::error::{Result, ensure};
use crate::ids::Id;
use crate::{Date, memory};

/// In a dictionary's offsets, a value that no event has used yet.
const UNUSED: u32 = u32::MAX;

impl EventLoader {
    /// As [`add`](Self::add), for ids that are places in a dictionary. Each value is looked up
    /// once, and `offsets` keeps the results: give an empty list with each new dictionary.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::EventLoader;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut loader = EventLoader::new(&Default::default())?.mapping_if_needed();
    /// let (dictionary, mut offsets) = (["ada".into(), "bob".into()], Vec::new());
    /// loader.add_coded(&dictionary, &mut offsets, &[1, 0, 1], &[1, 1, 2].map(may))?;
    /// assert_eq!(loader.finish()?.ids().unwrap().len(), 2);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`add`](Self::add), and `Mismatch` for a code or a list that is not of this dictionary.
    pub fn add_coded(
        &mut self,
        dictionary: &[Id],
        offsets: &mut Vec<u32>,
        codes: &[u32],
        dates: &[Date],
    ) -> Result<()> {
        let id_of = |code: usize| dictionary[code];
        self.add_coded_with((dictionary.len(), id_of), offsets, codes, dates, None)
    }

    /// As [`add_coded`](Self::add_coded), for a dictionary that is given as its length and a
    /// function from a code to its id. Any `kinds` are as in [`add_kinds`](Self::add_kinds).
    ///
    /// # Errors
    /// As those.
    pub fn add_coded_with<'i>(
        &mut self,
        (len, id_of): (usize, impl Fn(usize) -> Id<'i>),
        offsets: &mut Vec<u32>,
        codes: &[u32],
        dates: &[Date],
        kinds: Option<&[u32]>,
    ) -> Result<()> {
        if offsets.is_empty() {
            *offsets = memory::collect(std::iter::repeat_n(UNUSED, len))?;
        }
        let slots = self.slots_of(dates, kinds)?;
        let mut events = memory::with_capacity(slots.len())?;
        let in_range = self.in_range(codes.iter().copied(), slots.into_iter())?;
        events.extend(in_range.map(|(code, slot)| (slot, code)));
        let highest = events.iter().map(|event| event.1).max();
        ensure!(
            offsets.len() == len && highest.is_none_or(|code| (code as usize) < len),
            Mismatch,
            "these codes or offsets are not those of a dictionary of {len} ids"
        );
        self.has_unnamed_events |= kinds.is_none() && !events.is_empty();
        for events in events.chunks_mut(CHUNK) {
            let new = unused_codes(events, offsets);
            if !new.is_empty() {
                let uids = Vec::from_iter(new.iter().map(|&code| id_of(code)));
                let found = self.offsets_of(uids.iter().copied())?;
                new.iter().zip(found).for_each(|(&code, offset)| offsets[code] = offset);
            }
            events.iter_mut().for_each(|(_, code)| *code = offsets[*code as usize]);
            self.add_offsets(events)?;
        }
        Ok(())
    }
}

/// The events' codes that have no offset yet. No branch depends on one, so their misses overlap.
fn unused_codes(events: &[(Slot, u32)], offsets: &[u32]) -> Vec<usize> {
    let known = Vec::from_iter(events.iter().map(|event| offsets[event.1 as usize]));
    let mut codes = vec![0; events.len()];
    let mut len = 0;
    for (&(_, code), offset) in events.iter().zip(known) {
        codes[len] = code as usize;
        len += usize::from(offset == UNUSED);
    }
    codes.truncate(len);
    codes
}
