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

/// Which days start a window, and how steps may follow in it.
pub(crate) struct Walk {
    /// Where each period of entry days ends. The first begins on day 0, and each next where one ends.
    pub ends: Vec<usize>,
    /// A window has so many days after its first.
    pub within: usize,
    pub same_day: bool,
}

impl Walk {
    /// How many days can start a window.
    pub fn entries(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    /// The length of the longest window in so many days.
    pub fn width(&self, days: usize) -> usize {
        self.within.min(days - 1) + 1
    }
}

/// Calls the loop that is compiled for so many steps. With the steps known, the users at each stay
/// in registers.
macro_rules! for_steps {
    ($level:expr, $steps:expr, $walk:ident, $run:ident($rows:ident, $out:ident)) => {
        match $steps {
            2 => for_steps!(2, $level, $steps, $walk, $run($rows, $out)),
            3 => for_steps!(3, $level, $steps, $walk, $run($rows, $out)),
            4 => for_steps!(4, $level, $steps, $walk, $run($rows, $out)),
            ..=8 => for_steps!(8, $level, $steps, $walk, $run($rows, $out)),
            _ => for_steps!(MOST_STEPS, $level, $steps, $walk, $run($rows, $out)),
        }
    };
    ($most:tt, $level:expr, $steps:expr, $walk:ident, $run:ident($rows:ident, $out:ident)) => {
        if $walk.same_day {
            dispatch!($level, simd => $run::<_, $most, true>(simd, $rows, $steps, $walk, $out))
        } else {
            dispatch!($level, simd => $run::<_, $most, false>(simd, $rows, $steps, $walk, $out))
        }
    };
}

impl Kernel {
    /// `rows` has each step's days, step after step. `out` gets the users who reach each step,
    /// period after period.
    pub fn funnel(self, rows: &[&[u8]], walk: &Walk, out: &mut [&mut [u8]]) {
        let steps = out.len() / walk.ends.len();
        for_steps!(self.0, steps, walk, funnel(rows, out))
    }

    /// `out` gets the users whose shortest time to the last step is 0 days, 1 day, and so on.
    /// This one walks through every window.
    pub fn funnel_days(self, rows: &[&[u8]], steps: usize, walk: &Walk, out: &mut [&mut [u8]]) {
        for_steps!(self.0, steps, walk, funnel_days(rows, out))
    }
}

/// Up to four steps have a loop of their own, which unrolls only if it sees the constant.
#[inline(always)]
fn known_steps<const N: usize>(steps: usize) -> usize {
    if N <= 4 { N } else { steps.min(N) }
}

/// The place of a loop's `turn` among `first..end`, which it goes through upwards or downwards.
#[inline(always)]
fn in_turn(turn: usize, first: usize, end: usize, upwards: bool) -> usize {
    if upwards { turn } else { first + end - 1 - turn }
}

/// What some days in a row do: `[from][to]` has the users whom they take from one step to a later one.
///
/// With `SAME_DAY`, each step builds on what the same day did for its neighbour. Without it the
/// loops run the other way, so each sees its neighbour as it was, and a day gives one step at most.
struct Progress<S: Simd, const N: usize, const SAME_DAY: bool> {
    users: [[S::u8s; N]; N],
    steps: usize,
}

impl<S: Simd, const N: usize, const SAME_DAY: bool> Progress<S, N, SAME_DAY> {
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
    fn steps(&self) -> usize {
        known_steps::<N>(self.steps)
    }

    #[inline(always)]
    fn append(&mut self, day: &[S::u8s; N]) {
        for from in 0..self.steps() {
            for turn in from + 1..self.steps() {
                let to = in_turn(turn, from + 1, self.steps(), SAME_DAY);
                self.users[from][to] |= self.users[from][to - 1] & day[to];
            }
        }
    }

    #[inline(always)]
    fn prepend(&mut self, day: &[S::u8s; N]) {
        for turn in 0..self.steps() - 1 {
            let from = in_turn(turn, 0, self.steps() - 1, !SAME_DAY);
            for to in from + 1..self.steps() {
                self.users[from][to] |= day[from + 1] & self.users[from + 1][to];
            }
        }
    }

    /// Adds to `furthest` how far these days take the users who have `reached` each step.
    #[inline(always)]
    fn carry(&self, reached: &[S::u8s; N], furthest: &mut [S::u8s; N]) {
        for from in 0..self.steps() {
            for to in from..self.steps() {
                furthest[to] |= reached[from] & self.users[from][to];
            }
        }
    }
}

/// Sets each day to one vector of its users at each step.
#[inline(always)]
fn load_days<S: Simd, const N: usize>(
    simd: S,
    rows: &[&[u8]],
    at: usize,
    days: &mut [[S::u8s; N]],
) {
    for (step, rows) in rows.chunks(days.len()).enumerate().take(N) {
        for (day, row) in days.iter_mut().zip(rows) {
            day[step] = load(simd, row, at);
        }
    }
}

#[inline(always)]
fn funnel<S: Simd, const N: usize, const SAME_DAY: bool>(
    simd: S,
    rows: &[&[u8]],
    steps: usize,
    walk: &Walk,
    out: &mut [&mut [u8]],
) {
    let steps = known_steps::<N>(steps);
    let nobody = [S::u8s::splat(simd, 0); N];
    let mut days = vec![nobody; rows.len() / steps];
    let (entries, width) = (walk.entries(), walk.width(days.len()));
    let mut at_blocks_end = vec![nobody; width];
    let mut of_periods = vec![nobody; walk.ends.len()];
    for at in 0..rows[0].len() / S::u8s::LEN {
        load_days(simd, rows, at, &mut days);
        let (mut period, mut furthest) = (0, nobody);
        let mut periods_end = walk.ends[0];
        for start in (0..entries).step_by(width) {
            let (block, later) = days[start..].split_at(width.min(days.len() - start));
            let mut tail = Progress::<S, N, SAME_DAY>::none(simd, steps);
            for (day, reached) in block.iter().zip(&mut at_blocks_end).rev() {
                if SAME_DAY {
                    tail.prepend(day);
                }
                for step in 0..steps {
                    reached[step] = day[0] & tail.users[0][step];
                }
                if !SAME_DAY {
                    tail.prepend(day);
                }
            }
            // The first window is the block itself. Each later one takes one more day.
            let mut head = Progress::<S, N, SAME_DAY>::none(simd, steps);
            for (index, reached) in at_blocks_end.iter().take(entries - start).enumerate() {
                if start + index == periods_end {
                    of_periods[period] = std::mem::replace(&mut furthest, nobody);
                    period += 1;
                    periods_end = walk.ends[period];
                }
                head.carry(reached, &mut furthest);
                if let Some(day) = later.get(index) {
                    head.append(day);
                }
            }
        }
        of_periods[period] = furthest;
        for (rows, furthest) in out.chunks_mut(steps).zip(&of_periods) {
            for (row, users) in rows.iter_mut().zip(furthest) {
                users.store_slice(&mut row[at * S::u8s::LEN..][..S::u8s::LEN]);
            }
        }
    }
}

#[inline(always)]
fn funnel_days<S: Simd, const N: usize, const SAME_DAY: bool>(
    simd: S,
    rows: &[&[u8]],
    steps: usize,
    walk: &Walk,
    out: &mut [&mut [u8]],
) {
    let steps = known_steps::<N>(steps);
    let nobody = S::u8s::splat(simd, 0);
    let mut days = vec![[nobody; N]; rows.len() / steps];
    let mut finished_after = vec![nobody; out.len()];
    for at in 0..rows[0].len() / S::u8s::LEN {
        load_days(simd, rows, at, &mut days);
        finished_after.fill(nobody);
        for entry in 0..walk.entries() {
            let mut reached = [nobody; N];
            reached[0] = days[entry][0];
            let window = days[entry..].iter().zip(&mut finished_after);
            for (day, finished) in window.skip(usize::from(!SAME_DAY)) {
                for turn in 1..steps {
                    let step = in_turn(turn, 1, steps, SAME_DAY);
                    reached[step] |= reached[step - 1] & day[step];
                }
                *finished |= reached[steps - 1];
            }
        }
        let mut sooner = nobody;
        for (row, &finished) in out.iter_mut().zip(&finished_after) {
            let by_now = sooner | finished;
            (by_now ^ sooner).store_slice(&mut row[at * S::u8s::LEN..][..S::u8s::LEN]);
            sooner = by_now;
        }
    }
}
