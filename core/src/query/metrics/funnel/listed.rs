//! A funnel's loops over lists. Days are kept as stamps, which count from 1, so that 0 is never.

use super::Plan;
use crate::query::tile::Tile;

impl Plan<'_> {
    /// A user's state at each step is the latest entry day from which they reach it.
    /// A later entry leaves more of its window, so no earlier one can get further.
    pub(super) fn count_listed(&self, tile: Tile, counts: &mut [u64]) {
        let (entries, within) = (self.walk.entries(), self.walk.within);
        let mut entered = vec![tile.for_each_user(0_u16); self.steps.len()];
        let order = self.order_in_a_day(0..self.steps.len());
        for (day, stamp) in (0..self.span.len()).zip(1..=u16::MAX) {
            for &step in &order {
                let users = &self.steps[step][day];
                match &mut entered[..=step] {
                    [.., before, reached] => tile.visit(users, |user| {
                        let is_in_time = usize::from(stamp - before[user]) <= within;
                        let entry = if is_in_time { before[user] } else { reached[user] };
                        counts[step] += u64::from(reached[user] == 0 && entry != 0);
                        reached[user] = entry;
                    }),
                    [first] if day < entries => tile.visit(users, |user| {
                        counts[0] += u64::from(std::mem::replace(&mut first[user], stamp) == 0);
                    }),
                    _ => (),
                }
            }
        }
    }

    /// An entry in a later period must not hide an earlier one, so each entry is judged on its own.
    pub(super) fn count_listed_periods(&self, tile: Tile, counts: &mut [u64]) {
        let mut period_of_day = Vec::new();
        for (&end, stamp) in self.walk.ends.iter().zip(1..=u16::MAX) {
            period_of_day.resize(end, stamp);
        }
        for step in 0..self.steps.len() {
            let mut counted_in = tile.for_each_user(0_u16);
            self.visit_finishes(tile, step, |user, entry, _| {
                let period = period_of_day[entry];
                let is_new = std::mem::replace(&mut counted_in[user], period) != period;
                counts[usize::from(period - 1) * self.steps.len() + step] += u64::from(is_new);
            });
        }
    }

    /// Visits each entry that reaches the step `goal` in time, the latest first, with its user, its
    /// day and the days that it takes.
    ///
    /// It goes back through the days. A user's state at each step is the earliest day on which they
    /// reach the goal from their next event of that step.
    pub(in crate::query::metrics) fn visit_finishes(
        &self,
        tile: Tile,
        goal: usize,
        mut visit: impl FnMut(usize, usize, usize),
    ) {
        // The first step needs no state, so that of each other is one place earlier.
        let mut finishes = vec![tile.for_each_user(0_u16); goal];
        let order = self.order_in_a_day((0..=goal).rev());
        for day in (0..self.span.len()).rev() {
            let stamp = (day + 1) as u16;
            for &step in &order {
                let users = &self.steps[step][day];
                let (so_far, later) = finishes.split_at_mut(step);
                let finish_of = |user: usize| later.first().map_or(stamp, |next| next[user]);
                match so_far.last_mut() {
                    Some(own) => tile.visit(users, |user| own[user] = finish_of(user)),
                    None if day < self.walk.entries() => tile.visit(users, |user| {
                        let days = finish_of(user).checked_sub(stamp).map(usize::from);
                        if let Some(days) = days.filter(|&days| days <= self.walk.within) {
                            visit(user, day, days);
                        }
                    }),
                    None => (),
                }
            }
        }
    }

    /// In the order given, each step sees what the last did that day. In the other order none does.
    fn order_in_a_day(&self, steps: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        if self.walk.same_day { steps.collect() } else { steps.rev().collect() }
    }
}
