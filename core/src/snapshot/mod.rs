//! Redis's own serialisation: DUMP payloads and RDB files.

mod dump;
mod input;
mod layout;
mod rdb;
mod skip;

pub(crate) use rdb::Rdb;
pub use rdb::read_rdb;
