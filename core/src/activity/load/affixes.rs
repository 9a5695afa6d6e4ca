//! Reads the id from a key of a period that has been seen, with no call and no loop over bytes.

/// The text around the id in one period's keys.
pub(super) struct Affixes {
    before: Box<[u8]>,
    after: Box<[u8]>,
    /// What of that text is in a key's first and last eight bytes, as a mask and a value.
    ends: [(u64, u64); 2],
}

impl Affixes {
    pub fn new(before: &[u8], after: &[u8]) -> Self {
        let pack = |bytes: &mut dyn Iterator<Item = &u8>| {
            let placed = bytes.zip((0..64).step_by(8));
            placed.fold((0, 0), |(mask, value), (&byte, at)| {
                (mask | 0xff << at, value | u64::from(byte) << at)
            })
        };
        let ends = [pack(&mut before.iter()), pack(&mut after.iter().rev())];
        Self { before: before.into(), after: after.into(), ends }
    }

    /// The id, if the key is these affixes around up to 16 digits. Any other key is left to the parser.
    #[inline(always)]
    pub fn uid(&self, key: &[u8]) -> Option<u64> {
        let words =
            [u64::from_le_bytes(*key.first_chunk()?), u64::from_be_bytes(*key.last_chunk()?)];
        let [(first_mask, first), (last_mask, last)] = self.ends;
        let start = self.before.len();
        let end = key.len().checked_sub(self.after.len())?;
        let fits = words[0] & first_mask == first
            && words[1] & last_mask == last
            && (start <= 8 || key.starts_with(&self.before))
            && (self.after.len() <= 8 || key.ends_with(&self.after));
        match end.checked_sub(start).filter(|_| fits)? {
            2.. if key[start] == b'0' => None,
            len @ 1..=8 => digits(key, start, len),
            len @ 9..=16 => {
                Some(digits(key, start, len - 8)? * 100_000_000 + digits(key, end - 8, 8)?)
            }
            _ => None,
        }
    }
}

/// The value of one to eight digits, in a key of at least eight bytes.
#[inline(always)]
fn digits(key: &[u8], start: usize, len: usize) -> Option<u64> {
    const EACH: u64 = u64::MAX / 0xff;
    let from = start.min(key.len() - 8);
    let text = u64::from_le_bytes(*key[from..].first_chunk()?) >> (8 * (start - from));
    // The last digit goes to the top byte, and zeros come in below the first.
    let mut number = (text ^ (EACH * u64::from(b'0'))) << (8 * (8 - len));
    if (number | number.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    number = (number * 10 + (number >> 8)) & 0x00ff_00ff_00ff_00ff;
    number = (number * 100 + (number >> 16)) & 0x0000_ffff_0000_ffff;
    Some((number * 10_000 + (number >> 32)) & 0xffff_ffff)
}
