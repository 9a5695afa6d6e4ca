//! Finding set bits.

use fearless_simd::{dispatch, prelude::*, u32x8};

use super::Kernel;

/// For each byte, where its set bits are, counted from the top bit.
static POSITIONS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut bit = 0;
        let mut found = 0;
        while bit < 8 {
            if byte & (0x80 >> bit) != 0 {
                table[byte][found] = bit;
                found += 1;
            }
            bit += 1;
        }
        byte += 1;
    }
    table
};

impl Kernel {
    /// Writes the offsets of set bits until `out` is full, and returns how many it wrote.
    /// The top bit of `bytes` has the offset `base`.
    pub fn list(self, bytes: &[u8], base: u32, out: &mut [u32]) -> usize {
        dispatch!(self.0, simd => list(simd, bytes, base, out))
    }

    /// The index of the first byte that is not `filler`.
    pub fn skip(self, bytes: &[u8], filler: u8) -> Option<usize> {
        dispatch!(self.0, simd => skip(simd, bytes, filler))
    }
}

#[inline(always)]
fn list<S: Simd>(simd: S, bytes: &[u8], base: u32, out: &mut [u32]) -> usize {
    let mut read = 0;
    let mut written = 0;
    // Eight offsets are stored for every byte, and the next byte overwrites the spare ones.
    for word in bytes.as_chunks::<8>().0 {
        let Some(room) = out.get_mut(written..written + 64) else { break };
        if *word != [0; 8] {
            let mut start = u32x8::splat(simd, base + read as u32 * 8);
            let mut found = 0;
            for &byte in word {
                let positions = u32x8::from_slice(simd, &POSITIONS[usize::from(byte)]);
                (positions + start).store_slice(&mut room[found..found + 8]);
                found += byte.count_ones() as usize;
                start += 8;
            }
            written += found;
        }
        read += 8;
    }
    for (index, &byte) in bytes.iter().enumerate().skip(read) {
        for position in &POSITIONS[usize::from(byte)][..byte.count_ones() as usize] {
            let Some(slot) = out.get_mut(written) else { return written };
            *slot = base + index as u32 * 8 + position;
            written += 1;
        }
    }
    written
}

#[inline(always)]
fn skip<S: Simd>(simd: S, bytes: &[u8], filler: u8) -> Option<usize> {
    let mut start = 0;
    for chunk in bytes.chunks_exact(S::u8s::LEN) {
        if S::u8s::from_slice(simd, chunk).simd_eq(filler).any_false() {
            break;
        }
        start += chunk.len();
    }
    Some(start + bytes[start..].iter().position(|&byte| byte != filler)?)
}
