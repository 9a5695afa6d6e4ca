//! A day as bytes: its plain bits, or else how many users it has and the gap before each.

use super::{Day, SHORT_DAY};
use crate::bitmap::{MAX_BYTES, share};
use crate::saved::{Reader, Writer};
use crate::{Result, memory};

const BITS: u8 = 0;
const GAPS: u8 = 1;

impl Day<'_> {
    /// A gap takes a byte or more. Gaps are also slower, and so have to save half.
    pub(in crate::activity) fn is_saved_as_gaps(&self) -> bool {
        (SHORT_DAY..=MAX_BYTES).contains(&self.strlen())
            && 2 * self.bitcount() <= self.strlen() as u64
    }

    pub(in crate::activity) fn write(&self, out: &mut Writer, version: u8) -> Result<()> {
        if version == 1 {
            return out.sized(self.to_bits()?.as_bytes());
        }
        if !self.is_saved_as_gaps() {
            out.packed(BITS)?;
            return out.packed_bytes(self.to_bits()?.as_bytes());
        }
        out.packed(GAPS)?;
        out.packed(self.bitcount())?;
        let mut next = 0;
        for page in self.pages() {
            for offset in page.iter().copied().map(u64::from) {
                out.packed(offset - next)?;
                next = offset + 1;
            }
        }
        Ok(())
    }

    pub(in crate::activity) fn read(input: &mut Reader) -> Result<Self> {
        if input.version == 1 {
            return Self::from_bytes(memory::copied(input.sized()?)?);
        }
        match input.packed()? {
            BITS => Ok(share(memory::copied(input.packed_bytes()?)?).into()),
            GAPS => Self::from_sorted(&read_offsets(input)?),
            _ => Err(input.damaged()),
        }
    }
}

fn read_offsets(input: &mut Reader) -> Result<Vec<u32>> {
    let (mut offsets, mut next) = (Vec::new(), 0);
    for _ in 0..input.packed::<u32>()? {
        let offset = next + u64::from(input.packed::<u32>()?);
        memory::push(&mut offsets, offset.try_into().map_err(|_| input.damaged())?)?;
        next = offset + 1;
    }
    Ok(offsets)
}
