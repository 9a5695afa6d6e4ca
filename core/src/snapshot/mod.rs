//! Redis's own serialisation: DUMP payloads and RDB files.

mod dump;
mod input;
mod layout;
mod rdb;

pub(crate) use rdb::Rdb;
pub use rdb::read_rdb;
