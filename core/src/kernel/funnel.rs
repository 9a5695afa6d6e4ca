//! How far users get along some steps, from any entry day.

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

/// Steps past the last are empty.
#[inline(always)]
fn funnel<S: Simd, const N: usize>(
    simd: S,
    rows: &[&[u8]],
    entries: usize,
    within: usize,
    out: &mut [&mut [u8]],
) {
    let nobody = [S::u8s::splat(simd, 0); N];
    let mut days = vec![nobody; rows.len() / out.len()];
    for at in 0..rows[0].len() / S::u8s::LEN {
        for (step, rows) in rows.chunks(days.len()).enumerate().take(N) {
            for (day, row) in days.iter_mut().zip(rows) {
                day[step] = load(simd, row, at);
            }
        }
        let mut furthest = nobody;
        for entry in 0..entries {
            let mut reached = nobody;
            reached[0] = days[entry][0];
            for day in days[entry..].iter().take(within.saturating_add(1)) {
                for step in 1..N {
                    reached[step] |= reached[step - 1] & day[step];
                }
            }
            for step in 0..N {
                furthest[step] |= reached[step];
            }
        }
        for (row, users) in out.iter_mut().zip(furthest) {
            users.store_slice(&mut row[at * S::u8s::LEN..][..S::u8s::LEN]);
        }
    }
}
