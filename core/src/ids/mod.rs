//! Between users' own ids and bit offsets.

mod hash;
mod id;
mod index;
mod list;
mod map;
mod segment;
mod space;
mod uids;

pub use hash::{hash_collisions, hash_offset};
pub use id::Id;
pub use map::IdMap;
pub(crate) use segment::check_segment_size;
pub use segment::{join_id, split_id};
pub(crate) use space::IdSpace;
pub use uids::Uids;
