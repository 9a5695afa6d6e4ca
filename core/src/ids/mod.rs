//! Between users' own ids and bit offsets.

mod hash;
mod id;
mod index;
mod labels;
mod layers;
mod list;
mod map;
mod saved;
mod segment;
mod space;
mod table;
mod uids;
mod users;

pub use hash::{hash_collisions, hash_offset};
pub use id::Id;
pub use labels::Labels;
pub use map::IdMap;
pub(crate) use segment::check_segment_size;
pub use segment::{join_id, split_id};
pub use space::IdSpace;
pub(crate) use space::Translation;
pub use uids::Uids;
pub use users::Users;
