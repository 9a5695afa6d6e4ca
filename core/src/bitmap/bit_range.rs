//! Runs of bits that start anywhere, copied a byte at a time.

/// The `len` bits from bit `first`, as a value of their own with no zero byte at its end.
pub(crate) fn cut(bytes: &[u8], first: u64, len: u64) -> crate::Result<Vec<u8>> {
    let from = usize::try_from(first / 8).ok().and_then(|at| bytes.get(at..)).unwrap_or_default();
    let size = len.div_ceil(8).min(from.len() as u64) as usize;
    let skipped = (first % 8) as u32;
    let mut part = crate::memory::with_capacity(size)?;
    let join = |high: u8, low: u8| (u16::from_be_bytes([high, low]) << skipped >> 8) as u8;
    let following = from.get(1..).unwrap_or_default();
    part.extend(from[..size].iter().zip(following).map(|(&high, &low)| join(high, low)));
    part.extend(from[part.len()..size].iter().map(|&last| join(last, 0)));
    if let Some(partial) = part.get_mut((len / 8).min(size as u64) as usize) {
        *partial &= !(u8::MAX >> (len % 8));
    }
    while part.pop_if(|byte| *byte == 0).is_some() {}
    Ok(part)
}

/// ORs `part` into `bytes` from bit `first` on. Its bits past the end are dropped.
pub(crate) fn paste(bytes: &mut [u8], first: u64, part: &[u8]) {
    let into = &mut bytes[(first / 8) as usize..];
    let skipped = (first % 8) as u32;
    into.iter_mut().zip(part).for_each(|(byte, bits)| *byte |= bits >> skipped);
    if skipped > 0 {
        into.iter_mut().skip(1).zip(part).for_each(|(byte, bits)| *byte |= bits << (8 - skipped));
    }
}
