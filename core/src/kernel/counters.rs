//! A counter for every bit position of some rows.
//!
//! The counters are bit-sliced: plane `p` holds bit `p` of each, so one operation steps a whole
//! vector of them. Only the final values are spread out into numbers.

use fearless_simd::{dispatch, prelude::*};

use super::{Kernel, WIDEST, lane_counts, load};

/// Enough for the most days that an activity has.
pub(crate) const MOST_PLANES: usize = 16;

/// Calls a loop with enough planes to count `rows`: for a month or two, a year, or the most there can be.
macro_rules! with_planes {
    ($level:expr, $rows:expr, $function:ident($($argument:expr),+)) => {
        match $rows {
            ..32 => dispatch!($level, simd => $function::<_, 5>(simd, $($argument),+)),
            32..64 => dispatch!($level, simd => $function::<_, 6>(simd, $($argument),+)),
            64..512 => dispatch!($level, simd => $function::<_, 9>(simd, $($argument),+)),
            _ => dispatch!($level, simd => $function::<_, MOST_PLANES>(simd, $($argument),+)),
        }
    };
}

impl Kernel {
    /// How many rows have each bit set, for as many bits as `out` has room for.
    pub fn tally(self, rows: &[&[u8]], out: &mut [u16]) {
        with_planes!(self.0, rows.len(), tally(rows, out));
    }

    /// The last and the longest run of set bits at each position. A run ends at each row whose
    /// counterpart in `keeps` has that bit clear.
    pub fn runs(self, rows: &[&[u8]], keeps: &[&[u8]], last: &mut [u16], longest: &mut [u16]) {
        with_planes!(self.0, rows.len(), runs(rows, keeps, last, longest));
    }

    /// Adds to each row's count the runs that reach `length` there, or with `repeats` a multiple of it.
    pub fn count_reaching(
        self,
        rows: &[&[u8]],
        keeps: &[&[u8]],
        length: u32,
        repeats: bool,
        counts: &mut [u64],
    ) {
        let highest = if repeats { length as usize } else { rows.len() };
        with_planes!(self.0, highest, reaching(rows, keeps, length, repeats, counts));
    }

    /// Takes one more `day`, of active users and kept runs, and sets `out` to the runs that reach
    /// `length` on it. `counters` start as zeros, and are [`MOST_PLANES`] times as long as `out`.
    pub fn mark_reaching(self, day: [&[u8]; 2], length: u32, counters: &mut [u8], out: &mut [u8]) {
        match length {
            ..8 => {
                dispatch!(self.0, simd => mark_reaching::<_, 3>(simd, day, length, counters, out))
            }
            _ => with_planes!(self.0, length, mark_reaching(day, length, counters, out)),
        }
    }
}

/// A counter stops at `length`. It has therefore got there once it has all the bits of `length`.
#[inline(always)]
fn mark_reaching<S: Simd, const P: usize>(
    simd: S,
    [active, keeps]: [&[u8]; 2],
    length: u32,
    counters: &mut [u8],
    out: &mut [u8],
) {
    let width = S::u8s::LEN;
    let all_or_none = |is_all: bool| S::u8s::splat(simd, if is_all { u8::MAX } else { 0 });
    let unwanted: [S::u8s; P] = std::array::from_fn(|plane| all_or_none(length >> plane & 1 == 0));
    let day = active.chunks_exact(width).zip(keeps.chunks_exact(width));
    let results = counters.chunks_exact_mut(P * width).zip(out.chunks_exact_mut(width));
    for ((active, keeps), (counter, out)) in day.zip(results) {
        let mut run = [all_or_none(false); P];
        let mut was_there = all_or_none(true);
        for plane in 0..P {
            run[plane] = load(simd, counter, plane);
            was_there &= run[plane] | unwanted[plane];
        }
        let mut reached = load(simd, active, 0) & !was_there;
        increment::<S, P>(&mut run, reached);
        let kept = load(simd, keeps, 0);
        for plane in 0..P {
            reached &= run[plane] | unwanted[plane];
            (run[plane] & kept).store_slice(&mut counter[plane * width..][..width]);
        }
        reached.store_slice(out);
    }
}

#[inline(always)]
fn reaching<S: Simd, const P: usize>(
    simd: S,
    rows: &[&[u8]],
    keeps: &[&[u8]],
    length: u32,
    repeats: bool,
    counts: &mut [u64],
) {
    let all_or_none = |is_all: bool| S::u8s::splat(simd, if is_all { u8::MAX } else { 0 });
    let wanted: [S::u8s; P] = std::array::from_fn(|plane| all_or_none(length >> plane & 1 == 1));
    let restarts = all_or_none(repeats);
    let mut totals = vec![S::u64s::splat(simd, 0); rows.len()];
    for at in 0..rows[0].len() / S::u8s::LEN {
        let mut run = [all_or_none(false); P];
        for ((row, keep), total) in rows.iter().zip(keeps).zip(&mut totals) {
            let mut reached = load(simd, row, at);
            increment::<S, P>(&mut run, reached);
            for plane in 0..P {
                reached &= !(run[plane] ^ wanted[plane]);
            }
            *total += lane_counts::<S>(reached);
            let kept = load(simd, keep, at) & !(reached & restarts);
            for plane in &mut run {
                *plane &= kept;
            }
        }
    }
    for (count, total) in counts.iter_mut().zip(totals) {
        *count += total.reduce_sum();
    }
}

#[inline(always)]
fn increment<S: Simd, const P: usize>(planes: &mut [S::u8s; P], mut carry: S::u8s) {
    for plane in planes {
        (*plane, carry) = (*plane ^ carry, *plane & carry);
    }
}

#[inline(always)]
fn tally<S: Simd, const P: usize>(simd: S, rows: &[&[u8]], out: &mut [u16]) {
    for (at, out) in out.chunks_mut(S::u8s::LEN * 8).enumerate() {
        let mut planes = [S::u8s::splat(simd, 0); P];
        for row in rows {
            increment::<S, P>(&mut planes, load(simd, row, at));
        }
        spread(simd, planes, out);
    }
}

#[inline(always)]
fn runs<S: Simd, const P: usize>(
    simd: S,
    rows: &[&[u8]],
    keeps: &[&[u8]],
    last: &mut [u16],
    longest: &mut [u16],
) {
    let zero = S::u8s::splat(simd, 0);
    let step = S::u8s::LEN * 8;
    for (at, (last, longest)) in last.chunks_mut(step).zip(longest.chunks_mut(step)).enumerate() {
        let mut run = [zero; P];
        let mut best = [zero; P];
        for (row, keep) in rows.iter().zip(keeps) {
            extend::<S, P>(&mut run, &mut best, load(simd, row, at));
            let kept = load(simd, keep, at);
            for plane in &mut run {
                *plane &= kept;
            }
        }
        spread(simd, run, last);
        spread(simd, best, longest);
    }
}

/// The best run grows only where the present run has caught up with it, so no maximum is needed.
#[inline(always)]
fn extend<S: Simd, const P: usize>(run: &mut [S::u8s; P], best: &mut [S::u8s; P], set: S::u8s) {
    let mut level = set;
    for plane in 0..P {
        level &= !(run[plane] ^ best[plane]);
    }
    increment::<S, P>(run, set);
    for plane in 0..P {
        best[plane] = (run[plane] & level) | (best[plane] & !level);
    }
}

#[inline(always)]
fn spread<S: Simd, const P: usize>(simd: S, planes: [S::u8s; P], out: &mut [u16]) {
    // Masks count lanes from the lowest bit, and Redis from the highest.
    let mut masks = [[0; WIDEST]; P];
    for (bytes, plane) in masks.iter_mut().zip(planes) {
        plane.reverse_bits().store_slice(&mut bytes[..S::u8s::LEN]);
    }
    let lanes = S::u16s::LEN;
    let whole = out.len() / S::u16s::LEN;
    for (at, out) in out.chunks_exact_mut(lanes).enumerate() {
        numbers(simd, &masks, at).store_slice(out);
    }
    let rest = &mut out[whole * lanes..];
    if !rest.is_empty() {
        rest.copy_from_slice(&numbers(simd, &masks, whole).as_slice()[..rest.len()]);
    }
}

#[inline(always)]
fn numbers<S: Simd, const P: usize>(simd: S, masks: &[[u8; WIDEST]; P], at: usize) -> S::u16s {
    let mut numbers = S::u16s::splat(simd, 0);
    let width = S::u16s::LEN / 8;
    for (plane, bytes) in masks.iter().enumerate() {
        let mut bits = [0; 8];
        bits[..width].copy_from_slice(&bytes[at * width..][..width]);
        let is_set = S::mask16s::from_bitmask(simd, u64::from_le_bytes(bits));
        numbers = is_set.select(numbers + (1 << plane), numbers);
    }
    numbers
}
