//! What the data suggests but cannot prove. Each doubt is a warning with its evidence and the
//! likely fix, and the days are still counted as they are.
//!
//! Any one value could be a real user's days, so each check waits for more evidence than chance
//! would give a small population.

mod events;
mod scan;
mod stray_ids;
mod values;

pub(super) use events::{empty_days, padded_ids, placeholder_id, stray_dates, swapped_dates};
pub(super) use scan::ScanEvidence;
pub(super) use stray_ids::stray_ids;
pub(super) use values::ValueEvidence;
