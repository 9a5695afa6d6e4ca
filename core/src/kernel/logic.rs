//! Bitwise operators, applied in place.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::{dispatch, prelude::*};

use super::{Kernel, load};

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
    fn apply<T: Bits>(a: T, b: T) -> T;
}

macro_rules! gates {
    ($($name:ident($a:ident, $b:ident) = $value:expr;)+) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name;

        impl Gate for $name {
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
        self.fold(gate, shared, [source]);
        if G::apply(u8::MAX, 0) == 0 {
            rest.fill(0);
        }
    }

    /// Folds sources as long as `target` into it, from left to right, in one pass.
    pub fn fold<G: Gate, const N: usize>(self, _: G, target: &mut [u8], sources: [&[u8]; N]) {
        dispatch!(self.0, simd => fold::<_, G, N>(simd, target, sources));
    }
}

#[inline(always)]
fn fold<S: Simd, G: Gate, const N: usize>(simd: S, target: &mut [u8], sources: [&[u8]; N]) {
    // Four vectors a step share one bounds check per source.
    let step = 4 * S::u8s::LEN;
    let whole = target.len() / step * step;
    for (index, chunk) in target.chunks_exact_mut(step).enumerate() {
        let mut values = [S::u8s::splat(simd, 0); 4];
        for (vector, value) in values.iter_mut().enumerate() {
            *value = load(simd, chunk, vector);
        }
        for source in sources {
            let source = &source[index * step..][..step];
            for (vector, value) in values.iter_mut().enumerate() {
                *value = G::apply(*value, load(simd, source, vector));
            }
        }
        for (value, out) in values.iter().zip(chunk.chunks_exact_mut(S::u8s::LEN)) {
            value.store_slice(out);
        }
    }
    for source in sources {
        for (byte, other) in target[whole..].iter_mut().zip(&source[whole..]) {
            *byte = G::apply(*byte, *other);
        }
    }
}
