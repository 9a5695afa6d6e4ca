//! Bitwise operators, applied in place.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::{dispatch, prelude::*};

use super::{Kernel, lane_counts, load};

/// A byte or a vector of bytes.
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// An operator as a type, so that each loop is compiled with it inlined.
pub(crate) trait Gate: Copy {
    /// Whether a zero on its right leaves the left as it is.
    const IGNORES_ZEROS: bool;

    fn apply<T: Bits>(a: T, b: T) -> T;
}

macro_rules! gates {
    ($($name:ident($a:ident, $b:ident) = $value:expr;)+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl Gate for $name {
            const IGNORES_ZEROS: bool = {
                let ($a, $b) = (0b10_u8, 0_u8);
                $value == 0b10
            };

            #[inline(always)]
            fn apply<T: Bits>($a: T, $b: T) -> T {
                $value
            }
        }
    )+};
}

gates! {
    And(a, b) = a & b;
    Or(a, b) = a | b;
    Xor(a, b) = a ^ b;
    AndNot(a, b) = a & !b;
    NotAnd(a, b) = !a & b;
    First(a, _b) = a;
}

impl Kernel {
    /// Sets `target` to `target G source`. A short source is padded with zeros.
    pub fn apply<G: Gate>(self, gate: G, target: &mut [u8], source: &[u8]) {
        let (shared, rest) = target.split_at_mut(source.len());
        self.fold(gate, shared, &[source]);
        if G::apply(u8::MAX, 0) == 0 {
            rest.fill(0);
        }
    }

    /// Folds sources as long as `target` into it, from left to right, in one pass.
    pub fn fold<G: Gate>(self, _: G, target: &mut [u8], sources: &[&[u8]]) {
        dispatch!(self.0, simd => fold::<_, G>(simd, target, sources));
    }

    /// The set bits that folding `sources` into `first` would leave. It stores nothing.
    pub fn count_fold<G: Gate>(self, gate: G, first: &[u8], sources: &[&[u8]]) -> u64 {
        match sources {
            [only] => self.count_of(gate, first, only),
            _ => dispatch!(self.0, simd => count_fold::<_, G>(simd, first, sources)),
        }
    }
}

/// Vectors to a step. They share one bounds check for each source.
const STEP: usize = 4;

#[inline(always)]
fn fold_step<S: Simd, G: Gate>(
    simd: S,
    first: &[u8],
    sources: &[&[u8]],
    at: usize,
) -> [S::u8s; STEP] {
    let mut values = [S::u8s::splat(simd, 0); STEP];
    for (vector, value) in values.iter_mut().enumerate() {
        *value = load(simd, first, vector);
    }
    for source in sources {
        let source = &source[at..at + STEP * S::u8s::LEN];
        for (vector, value) in values.iter_mut().enumerate() {
            *value = G::apply(*value, load(simd, source, vector));
        }
    }
    values
}

#[inline(always)]
fn fold_byte<G: Gate>(first: u8, sources: &[&[u8]], at: usize) -> u8 {
    sources.iter().fold(first, |byte, source| G::apply(byte, source[at]))
}

#[inline(always)]
fn fold<S: Simd, G: Gate>(simd: S, target: &mut [u8], sources: &[&[u8]]) {
    let step = STEP * S::u8s::LEN;
    for (index, chunk) in target.chunks_exact_mut(step).enumerate() {
        let values = fold_step::<S, G>(simd, chunk, sources, index * step);
        for (value, out) in values.iter().zip(chunk.chunks_exact_mut(S::u8s::LEN)) {
            value.store_slice(out);
        }
    }
    for at in target.len() / step * step..target.len() {
        target[at] = fold_byte::<G>(target[at], sources, at);
    }
}

#[inline(always)]
fn count_fold<S: Simd, G: Gate>(simd: S, first: &[u8], sources: &[&[u8]]) -> u64 {
    let step = STEP * S::u8s::LEN;
    let mut total = S::u64s::splat(simd, 0);
    for (index, chunk) in first.chunks_exact(step).enumerate() {
        for value in fold_step::<S, G>(simd, chunk, sources, index * step) {
            total += lane_counts::<S>(value);
        }
    }
    let tail = first.len() / step * step..first.len();
    total.reduce_sum()
        + tail.map(|at| u64::from(fold_byte::<G>(first[at], sources, at).count_ones())).sum::<u64>()
}
