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
    let (words, tail) = bytes.as_chunks::<8>();
    // With about one user to a word, no processor could predict which words are empty.
    let is_scattered = (words.len() / 8..words.len()).contains(&out.len());
    let mut written = 0;
    for (index, word) in words.iter().enumerate() {
        let first = base + index as u32 * 64;
        let bits = u64::from_be_bytes(*word);
        if is_scattered
            && bits.count_ones() <= 2
            && let Some([lowest, highest]) = out.get_mut(written..written + 2)
        {
            // The next word overwrites what is spare.
            *lowest = first.wrapping_add(bits.leading_zeros());
            *highest = (first + 63).wrapping_sub(bits.trailing_zeros());
            written += bits.count_ones() as usize;
        } else if bits != 0 {
            written += match out[written..].first_chunk_mut() {
                Some(room) => list_word(simd, word, first, room),
                None => list_one_by_one(word, first, &mut out[written..]),
            };
            if written == out.len() {
                return written;
            }
        }
    }
    let first = base.wrapping_add((words.len() as u32).wrapping_mul(64));
    written + list_one_by_one(tail, first, &mut out[written..])
}

/// Eight offsets are stored for every byte, and the next byte overwrites the spare ones.
#[inline(always)]
fn list_word<S: Simd>(simd: S, word: &[u8; 8], first: u32, room: &mut [u32; 64]) -> usize {
    let mut start = u32x8::splat(simd, first);
    let mut found = 0;
    for &byte in word {
        let positions = u32x8::from_slice(simd, &POSITIONS[usize::from(byte)]);
        (positions + start).store_slice(&mut room[found..found + 8]);
        found += byte.count_ones() as usize;
        start += 8;
    }
    found
}

#[inline(always)]
fn list_one_by_one(bytes: &[u8], first: u32, out: &mut [u32]) -> usize {
    let mut written = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        for position in &POSITIONS[usize::from(byte)][..byte.count_ones() as usize] {
            let Some(slot) = out.get_mut(written) else { return written };
            *slot = first + index as u32 * 8 + position;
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
