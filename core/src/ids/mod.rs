//! Between users' own ids and bit offsets.

mod id;
mod segment;

pub use id::Id;
pub(crate) use segment::check_segment_size;
pub use segment::{join_id, split_id};
