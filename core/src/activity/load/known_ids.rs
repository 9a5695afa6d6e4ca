//! Looks up a batch of events' ids on several threads.
//!
//! The threads only read the map. The ids that it lacks are left to the caller, in the order of
//! their rows, so that a map is the same however many threads helped to build it.

use std::sync::{Mutex, PoisonError};

use super::growing_days::Slot;
use crate::error::Result;
use crate::ids::{Id, IdMap};
use crate::{memory, threads};

/// A thread takes so many rows at a time.
const SHARE: usize = 1024;

type Add<'f> = dyn FnMut(&[(Slot, u32)]) -> Result<()> + Send + 'f;

/// Gives `add` the events whose ids have an offset, in any order, and returns the other rows.
pub(super) fn add_known(
    ids: &IdMap,
    (uids, slots): (&[Id], &[Slot]),
    threads: usize,
    add: &mut Add,
) -> Result<Vec<usize>> {
    let queue = Mutex::new(uids.chunks(SHARE).enumerate());
    let next_share = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let add = Mutex::new(add);
    let work = || -> Result<Vec<usize>> {
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        let mut found = [0; SHARE];
        while let Some((share, uids)) = next_share() {
            let found = &mut found[..uids.len()];
            ids.fill_offsets(uids.iter().copied(), found);
            for (row, &offset) in (share * SHARE..).zip(&*found) {
                match u32::try_from(offset) {
                    Ok(offset) => memory::push(&mut known, (slots[row], offset))?,
                    Err(_) => memory::push(&mut unknown, row)?,
                }
            }
            // While another thread is adding, looking up more is better than waiting.
            if let Ok(mut add) = add.try_lock() {
                add(&known)?;
                known.clear();
            }
        }
        add.lock().unwrap_or_else(PoisonError::into_inner)(&known)?;
        Ok(unknown)
    };
    let mut unknown = Vec::new();
    for rows in threads::share(threads, work, work)? {
        memory::reserve(&mut unknown, rows.len())?;
        unknown.extend(rows);
    }
    // Each thread's rows are in order already, and this sort merges such runs.
    unknown.sort();
    Ok(unknown)
}
