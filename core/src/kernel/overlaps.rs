//! Many intersections counted in one pass over rows of one length. Counts are added to.

use fearless_simd::{dispatch, prelude::*};

use super::count::count;
use super::{And, Kernel, WIDEST, lane_counts, load};

/// The side of a square of counts that is held in registers.
const SIDE: usize = 3;
/// So many left rows, and their counts, stay in the cache while the right ones pass.
const BAND: usize = 32 * SIDE;
/// How many rows a chain reads together.
const LINKS: usize = 6;

impl Kernel {
    /// Counts `left[i] AND right[j]` for each `i`, and within it for each `j` from `i` on.
    pub fn count_triangle(self, left: &[&[u8]], right: &[&[u8]], counts: &mut [u64]) {
        dispatch!(self.0, simd => triangle(simd, left, right, counts));
    }

    /// ANDs each row into `alive` in turn, and counts what is left each time.
    pub fn count_chain(self, alive: &mut [u8], rows: &[&[u8]], counts: &mut [u64]) {
        dispatch!(self.0, simd => chain(simd, alive, rows, counts));
    }
}

#[inline(always)]
fn triangle<S: Simd>(simd: S, left: &[&[u8]], right: &[&[u8]], counts: &mut [u64]) {
    let cell = |i: usize, j: usize| i * right.len() - i * (i + 1) / 2 + j;
    // Narrower levels are bound by counting and not by loads, and do better with an adder tree.
    let (rows, columns) = match S::u8s::LEN {
        WIDEST => (left.len() / SIDE * SIDE, right.len() / SIDE * SIDE),
        _ => (0, 0),
    };
    for band in (0..left.len()).step_by(BAND) {
        let band = band..left.len().min(band + BAND);
        for j in (band.start..columns).step_by(SIDE) {
            let mut coming = right[j + SIDE..].iter().take(SIDE);
            for i in (band.start..rows.min(band.end).min(j + 1)).step_by(SIDE) {
                let ahead = coming.next().unwrap_or(&right[j]);
                let square = match i == j {
                    true => square::<S, true>(simd, &left[i..], &right[j..], ahead),
                    false => square::<S, false>(simd, &left[i..], &right[j..], ahead),
                };
                for (i, row) in (i..).zip(square) {
                    for (j, lanes) in (j..).zip(row).filter(|&(j, _)| j >= i) {
                        counts[cell(i, j)] += lanes.reduce_sum();
                    }
                }
            }
        }
        for j in band.start..right.len() {
            // The squares have counted the rows above this.
            let first = if j < columns { band.start.max(rows) } else { band.start };
            for i in first..band.end.min(j + 1) {
                counts[cell(i, j)] += count::<S, And>(simd, left[i], right[j]);
            }
        }
    }
}

/// Each vector that is loaded serves a whole row or column of the square. Meanwhile it touches
/// each cache line of a row `ahead`, so that waiting for memory overlaps with counting.
#[inline(always)]
fn square<S: Simd, const DIAGONAL: bool>(
    simd: S,
    left: &[&[u8]],
    right: &[&[u8]],
    ahead: &[u8],
) -> [[S::u64s; SIDE]; SIDE] {
    let len = left[0].len();
    let ahead = &ahead[..len];
    let mut touched = 0;
    let left: [_; SIDE] = std::array::from_fn(|i| &left[i][..len]);
    let right: [_; SIDE] = std::array::from_fn(|j| &right[j][..len]);
    let mut totals = [[S::u64s::splat(simd, 0); SIDE]; SIDE];
    for at in 0..len / S::u8s::LEN {
        // Four streams keep more misses in flight than one.
        touched |= ahead[at % 4 * (len / 4) + at / 4 * S::u8s::LEN];
        for i in 0..SIDE {
            for j in (if DIAGONAL { i } else { 0 })..SIDE {
                totals[i][j] +=
                    lane_counts::<S>(load(simd, left[i], at) & load(simd, right[j], at));
            }
        }
    }
    std::hint::black_box(touched);
    totals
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
