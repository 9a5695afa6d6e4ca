//! Redis's own serialisation: DUMP payloads and RDB files.
//!
//! [`read_rdb`] streams a backup's string keys. A single key's payload goes through
//! [`Bitmap::from_dump`](crate::bitmap::Bitmap::from_dump).
//!
//! ```
//! // One string key, and no checksum. A real caller opens `dump.rdb`.
//! let file = &b"REDIS0009\x00\x0edau:2026-05-01\x01\x60\xff\0\0\0\0\0\0\0\0"[..];
//! for entry in daybits::rdb::read_rdb(file, 0)? {
//!     let (key, value) = entry?;
//!     assert_eq!(key, b"dau:2026-05-01");
//!     assert_eq!(daybits::bitmap::Bitmap::new(value).offsets()?, [1, 2]);
//! }
//! # Ok::<(), daybits::Error>(())
//! ```

mod dump;
mod expiries;
mod file;
mod input;
mod layout;
mod lookalikes;
mod origin;
mod skip;

pub use expiries::read_expiries;
pub(crate) use file::Rdb;
pub use file::read_rdb;
pub(crate) use layout::Kind;
pub(crate) use origin::Origin;
