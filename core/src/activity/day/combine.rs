//! New days from old ones, in time that follows their users.

use super::tiled::suit_bits;
use super::{Day, TiledBuilder};
use crate::bitmap::{BitOp, Bitmap, bitop, share};
use crate::{Result, memory};

impl<'a> Day<'a> {
    /// As BITOP of the two.
    pub fn combine(&self, op: BitOp, other: &Self) -> Result<Self> {
        if let (Self::Bits(ours), Self::Bits(theirs)) = (self, other) {
            return bitop(op, &[ours, theirs]).map(|bits| share(bits).into());
        }
        if suit_bits(self.bitcount() + other.bitcount(), self.strlen().max(other.strlen())) {
            return Self::from_bytes(bitop(op, &[self.to_bits()?, other.to_bits()?])?.into_bytes());
        }
        // What the operator makes of a user who is only ours, only theirs, and in both.
        let truth = bitop(op, &[[0b1010_0000], [0b0110_0000]])?;
        let [keeps_ours, keeps_theirs, keeps_both] = [0, 1, 2].map(|case| truth.getbit(case));
        let mut users = Vec::new();
        for offset in self.pages().flat_map(|page| page.into_owned()) {
            if if other.getbit(offset) { keeps_both } else { keeps_ours } {
                memory::push(&mut users, offset)?;
            }
        }
        for offset in other.pages().take_while(|_| keeps_theirs).flat_map(|page| page.into_owned())
        {
            if !self.getbit(offset) {
                memory::push(&mut users, offset)?;
            }
        }
        Self::from_offsets(users)
    }

    /// Only those of its users who are among these.
    pub fn narrowed(&self, among: &[u8]) -> Result<Self> {
        if let Some(bits) = self.bits() {
            let shared = bits.len().min(among.len());
            return Self::from_bytes(
                bitop(BitOp::And, &[&bits[..shared], &among[..shared]])?.into_bytes(),
            );
        }
        let mut builder = TiledBuilder::default();
        for page in self.pages() {
            let mut kept = page.into_owned();
            kept.retain(|&offset| Bitmap::new(among).getbit(offset));
            builder.add_offsets(&kept)?;
        }
        builder.finish()
    }

    /// Each user at a new offset, or else left out.
    pub fn moved(&self, new_offset: impl Fn(u32) -> Option<u32>) -> Result<Self> {
        let mut users = memory::with_capacity(self.bitcount() as usize)?;
        self.pages().for_each(|page| users.extend(page.iter().copied().filter_map(&new_offset)));
        Self::from_offsets(users)
    }
}
