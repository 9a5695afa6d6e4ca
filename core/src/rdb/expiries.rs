//! When the keys of an RDB file expire.

use std::io::Read;

use super::Rdb;
use crate::error::Result;

/// Calls `each` for every key of database `db` that has a time to live, with its name and the
/// Unix time, in seconds, at which it expires. No value is kept.
///
/// ```
/// // A string that expires 2,000 ms into 1970, and one that never does.
/// let file = b"REDIS0009\xfc\xd0\x07\0\0\0\0\0\0\x00\x01a\x01\x60\x00\x01b\x01\x60\xff\0\0\0\0\0\0\0\0";
/// let mut found = Vec::new();
/// daybits::rdb::read_expiries(&file[..], 0, |key, second| found.push((key.to_vec(), second)))?;
/// assert_eq!(found, [(b"a".to_vec(), 2)]);
/// # Ok::<(), daybits::Error>(())
/// ```
///
/// # Errors
/// As [`read_rdb`](super::read_rdb).
pub fn read_expiries(file: impl Read, db: u32, mut each: impl FnMut(&[u8], u64)) -> Result<()> {
    let mut rdb = Rdb::open(file, db)?;
    let mut key = Vec::new();
    while let Some(kind) = rdb.next_key(&mut key)? {
        if let Some(second) = rdb.expiry.take() {
            each(&key, second);
        }
        rdb.skip_value(kind)?;
    }
    Ok(())
}
