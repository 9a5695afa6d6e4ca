//! Population counts.
//!
//! Below AVX-512, counting a vector costs more than adding vectors bit by bit. So an adder tree
//! first reduces sixteen vectors to one of weight 16, and only that one is counted. Carries travel
//! in pairs, which takes 4.5 operations a vector where a tree of full adders takes 5.

use fearless_simd::{dispatch, prelude::*};

use super::logic::{First, Gate};
use super::{Kernel, WIDEST, lane_counts, load};

impl Kernel {
    pub fn count(self, bytes: &[u8]) -> u64 {
        // A year of sign-ins is over before vectors would pay for themselves.
        if bytes.len() <= 64 {
            return count_bytes::<First>(bytes, bytes);
        }
        self.count_of(First, bytes, bytes)
    }

    /// The set bits of `a G b`, for slices of one length.
    pub fn count_of<G: Gate>(self, _: G, a: &[u8], b: &[u8]) -> u64 {
        dispatch!(self.0, simd => count::<_, G>(simd, a, &b[..a.len()]))
    }
}

/// Two bits of equal weight in each position, held as the first and whether the second differs.
#[derive(Clone, Copy)]
struct Pair<S: Simd> {
    first: S::u8s,
    differ: S::u8s,
}

/// Adds two pairs to `sum`, and returns the two carries.
#[inline(always)]
fn add<S: Simd>(sum: &mut S::u8s, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    let between = *sum ^ a.differ;
    let a_carry = a.differ | (a.first ^ *sum);
    let b_carry = !b.differ & (b.first ^ between);
    *sum = between ^ b.differ;
    Pair { first: a_carry ^ between, differ: a_carry ^ b_carry }
}

#[inline(always)]
fn pair<S: Simd, G: Gate>(simd: S, a: &[u8], b: &[u8], at: usize) -> Pair<S> {
    let first = G::apply(load(simd, a, at), load(simd, b, at));
    let second = G::apply(load(simd, a, at + 1), load(simd, b, at + 1));
    Pair { first, differ: first ^ second }
}

/// Adds eight vectors from `at` on, and returns two carries of weight 4.
#[inline(always)]
fn add_eight<S: Simd, G: Gate>(
    simd: S,
    [ones, twos]: [&mut S::u8s; 2],
    a: &[u8],
    b: &[u8],
    at: usize,
) -> Pair<S> {
    let low = add(ones, pair::<S, G>(simd, a, b, at), pair::<S, G>(simd, a, b, at + 2));
    let high = add(ones, pair::<S, G>(simd, a, b, at + 4), pair::<S, G>(simd, a, b, at + 6));
    add(twos, low, high)
}

#[inline(always)]
pub(super) fn count<S: Simd, G: Gate>(simd: S, mut a: &[u8], mut b: &[u8]) -> u64 {
    let width = S::u8s::LEN;
    let mut total = S::u64s::splat(simd, 0);
    // A load that straddles two cache lines costs two.
    let head = a.as_ptr().align_offset(width).min(a.len());
    let head_count = count_bytes::<G>(&a[..head], b);
    (a, b) = (&a[head..], &b[head..]);
    if width < WIDEST {
        let [mut ones, mut twos, mut fours, mut eights] = [S::u8s::splat(simd, 0); 4];
        for (a, b) in a.chunks_exact(16 * width).zip(b.chunks_exact(16 * width)) {
            let low = add_eight::<S, G>(simd, [&mut ones, &mut twos], a, b, 0);
            let high = add_eight::<S, G>(simd, [&mut ones, &mut twos], a, b, 8);
            let carries = add(&mut fours, low, high);
            total +=
                lane_counts::<S>((carries.differ & eights) | (!carries.differ & carries.first));
            eights ^= carries.differ;
        }
        for plane in [eights, fours, twos, ones] {
            total = total + total + lane_counts::<S>(plane);
        }
        let done = a.len() - a.len() % (16 * width);
        (a, b) = (&a[done..], &b[done..]);
    }
    for (a, b) in a.chunks_exact(width).zip(b.chunks_exact(width)) {
        total += lane_counts::<S>(G::apply(load(simd, a, 0), load(simd, b, 0)));
    }
    let done = a.len() - a.len() % width;
    total.reduce_sum() + head_count + count_bytes::<G>(&a[done..], &b[done..])
}

#[inline(always)]
fn count_bytes<G: Gate>(a: &[u8], b: &[u8]) -> u64 {
    a.iter().zip(b).map(|(a, b)| u64::from(G::apply(*a, *b).count_ones())).sum()
}
