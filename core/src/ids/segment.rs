//! Keys sharded by id range.

use crate::error::{Result, ensure, error};

/// The segment that holds `id` and its offset there, for segments of `segment_size` ids.
///
/// ```
/// assert_eq!(daybits::split_id(12_345_678, 1_000_000)?, (12, 345_678));
/// assert_eq!(daybits::join_id(12, 345_678, 1_000_000)?, 12_345_678);
/// # Ok::<(), daybits::Error>(())
/// ```
///
/// # Errors
/// `Range` unless a segment has 1 to 2³² ids.
pub fn split_id(id: u64, segment_size: u64) -> Result<(u64, u32)> {
    check_segment_size(segment_size)?;
    Ok((id / segment_size, (id % segment_size) as u32))
}

/// The inverse of [`split_id`].
///
/// # Errors
/// `Range` if the offset is outside the segment, or the id outside 64 bits.
pub fn join_id(segment: u64, offset: u32, segment_size: u64) -> Result<u64> {
    check_segment_size(segment_size)?;
    ensure!(
        u64::from(offset) < segment_size,
        Range,
        "offset {offset} is outside a segment of {segment_size} ids"
    );
    let id = segment.checked_mul(segment_size).and_then(|base| base.checked_add(offset.into()));
    id.ok_or_else(|| error!(Range, "the ids of segment {segment} do not fit in 64 bits"))
}

pub(crate) fn check_segment_size(size: u64) -> Result<()> {
    ensure!((1..=1 << 32).contains(&size), Range, "a segment holds 1 to 2^32 ids, not {size}");
    Ok(())
}
