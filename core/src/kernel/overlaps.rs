//! Many intersections counted in one pass over rows of one length. Counts are added to.

use fearless_simd::{dispatch, prelude::*};

use super::count::count;
use super::{And, Kernel, WIDEST, lane_counts, load};

/// The side of a square of counts that is held in registers, of which AVX-512 has 32.
const SIDE: usize = 5;
/// So many left rows, and their counts, stay in the cache while the right ones pass.
const BAND: usize = 20 * SIDE;
/// How many rows a chain reads together.
const LINKS: usize = 6;

impl Kernel {
    /// Counts `left[i] AND right[j]` for each `i`, and within it for at most `width` values of `j`
    /// from `i` on.
    pub fn count_triangle(self, left: &[&[u8]], right: &[&[u8]], width: usize, counts: &mut [u64]) {
        dispatch!(self.0, simd => triangle(simd, left, right, width.min(right.len()), counts));
    }

    /// ANDs each row into `alive` in turn, and counts what is left each time.
    pub fn count_chain(self, alive: &mut [u8], rows: &[&[u8]], counts: &mut [u64]) {
        dispatch!(self.0, simd => chain(simd, alive, rows, counts));
    }
}

#[inline(always)]
fn triangle<S: Simd>(simd: S, left: &[&[u8]], right: &[&[u8]], width: usize, counts: &mut [u64]) {
    let cell = |i: usize, j: usize| {
        // Each of the last rows has one count fewer than the row before it.
        let short_rows = (i + width).saturating_sub(right.len() + 1);
        i * width - short_rows * (short_rows + 1) / 2 + (j - i)
    };
    for band in (0..left.len()).step_by(BAND) {
        let band_end = left.len().min(band + BAND);
        let right_end = right.len().min(band_end - 1 + width);
        // Narrower levels are bound by counting and not by loads, and do better with an adder tree.
        if S::u8s::LEN < WIDEST {
            for j in band..right_end {
                for i in band.max((j + 1).saturating_sub(width))..band_end.min(j + 1) {
                    counts[cell(i, j)] += count::<S, And>(simd, left[i], right[j]);
                }
            }
            continue;
        }
        for first_j in (band..right_end).step_by(SIDE) {
            let firsts = (band..band_end.min(first_j + 1)).step_by(SIDE);
            for first_i in firsts.filter(|first_i| first_i + SIDE - 1 + width > first_j) {
                let square = match first_i == first_j {
                    true => square::<S, true>(simd, &left[first_i..], &right[first_j..]),
                    false => square::<S, false>(simd, &left[first_i..], &right[first_j..]),
                };
                for (i, row) in (first_i..left.len()).zip(square) {
                    let columns = first_j..right.len().min(i + width);
                    for (j, count) in columns.zip(row).filter(|&(j, _)| j >= i) {
                        counts[cell(i, j)] += count;
                    }
                }
            }
        }
    }
}

/// Each vector that is loaded serves a whole row or column of the square. A side that is short of
/// rows repeats its last one.
#[inline(always)]
fn square<S: Simd, const DIAGONAL: bool>(
    simd: S,
    left: &[&[u8]],
    right: &[&[u8]],
) -> [[u64; SIDE]; SIDE] {
    let vectors = left[0].len() / WIDEST;
    let [left, right] = [left, right].map(|rows| -> [&[[u8; WIDEST]]; SIDE] {
        std::array::from_fn(|index| &rows[index.min(rows.len() - 1)].as_chunks().0[..vectors])
    });
    let mut totals = [[S::u64s::splat(simd, 0); SIDE]; SIDE];
    for at in 0..vectors {
        for i in 0..SIDE {
            for j in (if DIAGONAL { i } else { 0 })..SIDE {
                let both = load(simd, &left[i][at], 0) & load(simd, &right[j][at], 0);
                totals[i][j] += lane_counts::<S>(both);
            }
        }
    }
    let mut counts = [[0; SIDE]; SIDE];
    for (count, total) in counts.as_flattened_mut().iter_mut().zip(totals.as_flattened()) {
        *count = total.reduce_sum();
    }
    counts
}

#[inline(always)]
fn chain<S: Simd>(simd: S, alive: &mut [u8], rows: &[&[u8]], counts: &mut [u64]) {
    let (groups, rest) = rows.as_chunks::<LINKS>();
    let (early, late) = counts.split_at_mut(groups.len() * LINKS);
    for (group, counts) in groups.iter().zip(early.chunks_mut(LINKS)) {
        links(simd, alive, *group, counts);
    }
    for (row, count) in rest.iter().zip(late.chunks_mut(1)) {
        links(simd, alive, [row], count);
    }
}

#[inline(always)]
fn links<S: Simd, const N: usize>(simd: S, alive: &mut [u8], rows: [&[u8]; N], counts: &mut [u64]) {
    let rows = rows.map(|row| &row[..alive.len()]);
    let mut totals = [S::u64s::splat(simd, 0); N];
    for (at, chunk) in alive.chunks_exact_mut(S::u8s::LEN).enumerate() {
        let mut left = load(simd, chunk, 0);
        for (total, row) in totals.iter_mut().zip(rows) {
            left &= load(simd, row, at);
            *total += lane_counts::<S>(left);
        }
        left.store_slice(chunk);
    }
    for (count, total) in counts.iter_mut().zip(totals) {
        *count += total.reduce_sum();
    }
}
