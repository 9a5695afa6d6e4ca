//! Bulk loops over byte slices. Each is written once, generic over the SIMD level.
//!
//! Everything generic here is `#[inline(always)]`: only code inlined into `dispatch!` is compiled
//! with the chosen level's instructions.

mod count;
mod counters;
mod funnel;
mod list;
mod logic;
mod overlaps;
mod points;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, prelude::*};

pub(crate) use counters::MOST_PLANES;
pub(crate) use funnel::{MOST_STEPS, Walk};
pub(crate) use logic::{And, AndNot, Gate, NotAnd, Or, Xor};
pub(crate) use points::Prices;

/// The widest vector, in bytes. Loops over rows take lengths that are a multiple of it.
pub(crate) const WIDEST: usize = 64;

/// The loops at one SIMD level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(Level);

impl Kernel {
    /// The widest level that this CPU has. Detection is cached.
    pub fn best() -> Self {
        Self(Level::new())
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], vector: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[vector * S::u8s::LEN..][..S::u8s::LEN])
}

#[inline(always)]
fn lane_counts<S: Simd>(vector: S::u8s) -> S::u64s {
    vector.bitcast::<S::u64s>().count_ones()
}
