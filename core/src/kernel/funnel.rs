//! How far users get along some steps, from any entry day, in time that the window does not change.
//!
//! The days are cut into blocks as long as a window, so each window is the tail of one block and
//! the head of the next. Each tail and each head is worked out once, from its neighbour.

// Steps index several arrays at once, and these loops must unroll.
#![allow(clippy::needless_range_loop)]

use fearless_simd::{dispatch, prelude::*};

use super::{Kernel, load};

/// As in ClickHouse.
pub(crate) const MOST_STEPS: usize = 32;

impl Kernel {
    /// `rows` has each step's days, step after step. The first `entries` days can start a window,
    /// which has `within` more. `out` gets the users who reach each step.
    pub fn funnel(self, rows: &[&[u8]], entries: usize, within: usize, out: &mut [&mut [u8]]) {
        // With the steps known, the users at each stay in registers.
        match out.len() {
            2 => dispatch!(self.0, simd => funnel::<_, 2>(simd, rows, entries, within, out)),
            3 => dispatch!(self.0, simd => funnel::<_, 3>(simd, rows, entries, within, out)),
            4 => dispatch!(self.0, simd => funnel::<_, 4>(simd, rows, entries, within, out)),
            ..=8 => dispatch!(self.0, simd => funnel::<_, 8>(simd, rows, entries, within, out)),
            _ => {
                dispatch!(self.0, simd => funnel::<_, MOST_STEPS>(simd, rows, entries, within, out))
            }
        }
    }
}

/// What some days in a row do: `[from][to]` has the users whom they take from one step to a later one.
struct Progress<S: Simd, const N: usize> {
    users: [[S::u8s; N]; N],
    steps: usize,
}

impl<S: Simd, const N: usize> Progress<S, N> {
    /// That of no days, which leave everyone where they are.
    #[inline(always)]
    fn none(simd: S, steps: usize) -> Self {
        let mut users = [[S::u8s::splat(simd, 0); N]; N];
        for (step, row) in users.iter_mut().enumerate() {
            row[step] = S::u8s::splat(simd, u8::MAX);
        }
        Self { users, steps }
    }

    #[inline(always)]
    fn append(&mut self, day: &[S::u8s; N]) {
        for from in 0..self.steps {
            for to in from + 1..self.steps {
                self.users[from][to] |= self.users[from][to - 1] & day[to];
            }
        }
    }

    #[inline(always)]
    fn prepend(&mut self, day: &[S::u8s; N]) {
        for from in (0..self.steps - 1).rev() {
            for to in from + 1..self.steps {
                self.users[from][to] |= day[from + 1] & self.users[from + 1][to];
            }
        }
    }

    /// Adds to `furthest` how far these days take the users who have `reached` each step.
    #[inline(always)]
    fn carry(&self, reached: &[S::u8s; N], furthest: &mut [S::u8s; N]) {
        for from in 0..self.steps {
            for to in from..self.steps {
                furthest[to] |= reached[from] & self.users[from][to];
            }
        }
    }
}

#[inline(always)]
fn funnel<S: Simd, const N: usize>(
    simd: S,
    rows: &[&[u8]],
    entries: usize,
    within: usize,
    out: &mut [&mut [u8]],
) {
    let steps = if N <= 4 { N } else { out.len().min(N) };
    let nobody = [S::u8s::splat(simd, 0); N];
    let mut days = vec![nobody; rows.len() / steps];
    let width = within.min(days.len() - 1) + 1;
    let mut at_blocks_end = vec![nobody; width];
    for at in 0..rows[0].len() / S::u8s::LEN {
        for (step, rows) in rows.chunks(days.len()).enumerate().take(N) {
            for (day, row) in days.iter_mut().zip(rows) {
                day[step] = load(simd, row, at);
            }
        }
        let mut furthest = nobody;
        for start in (0..entries).step_by(width) {
            let (block, later) = days[start..].split_at(width.min(days.len() - start));
            let mut tail = Progress::<S, N>::none(simd, steps);
            for (day, reached) in block.iter().zip(&mut at_blocks_end).rev() {
                tail.prepend(day);
                for step in 0..steps {
                    reached[step] = day[0] & tail.users[0][step];
                }
            }
            // The first window is the block itself. Each later one takes one more day.
            let mut head = Progress::<S, N>::none(simd, steps);
            for (index, reached) in at_blocks_end.iter().take(entries - start).enumerate() {
                head.carry(reached, &mut furthest);
                if let Some(day) = later.get(index) {
                    head.append(day);
                }
            }
        }
        for (row, users) in out.iter_mut().zip(furthest) {
            users.store_slice(&mut row[at * S::u8s::LEN..][..S::u8s::LEN]);
        }
    }
}
