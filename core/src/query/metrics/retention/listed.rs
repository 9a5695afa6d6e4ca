//! The triangle from lists of users, in time that follows the events.

use super::{Plan, RetentionMode};
use crate::activity::Day;
use crate::bitmap::Bitmap;
use crate::query::tile::Tile;

/// Periods count from 1 in a user's state, so that this can stand for none.
const NEVER: u32 = 0;

/// Each cohort's cells, by age.
type Rows<'r> = [&'r mut [u64]];

impl Plan<'_> {
    /// Adds a tile's users to the sizes, and to the cells of each cohort in turn.
    pub fn count_listed(&self, tile: Tile, sizes: &mut [u64], mut cells: &mut [u64]) {
        let have_stamps = self.cohorts.len() < usize::from(u16::MAX);
        if self.cohorts.is_empty() {
            return;
        } else if self.is_first_seen() && self.mode == RetentionMode::On && have_stamps {
            return self.count_first_seen(tile, sizes, cells);
        }
        let members = self.list_members(tile);
        for (size, users) in sizes.iter_mut().zip(&members) {
            *size += users.len() as u64;
        }
        let row = |cohort| cells.split_off_mut(..self.ages(cohort)).unwrap_or_default();
        let rows = &mut Vec::from_iter((0..members.len()).map(row));
        match self.mode {
            RetentionMode::On => self.count_returns(tile, &members, rows),
            RetentionMode::OnOrAfter => self.count_until_last_return(tile, &members, rows),
            RetentionMode::Every => self.count_unbroken_returns(tile, &members, rows),
        }
    }

    /// Each user has one cohort at most, so their state is that and their last return.
    fn count_first_seen(&self, tile: Tile, sizes: &mut [u64], cells: &mut [u64]) {
        let seen_before = self.seen_before(tile);
        let mut users = tile.for_each_user([0_u16; 2]);
        // A cohort's cell for a period is so far after that period's number.
        let mut first_cells = vec![0];
        let mut row = 0;
        for cohort in 0..self.cohorts.len() {
            first_cells.push(row - cohort);
            row += self.ages(cohort);
        }
        let last_cell = row - 1;

        for (period, stamp) in (0..self.returns.len()).zip(1..=u16::MAX) {
            if let Some((days, size)) = self.cohorts.get(period).zip(sizes.get_mut(period)) {
                let mut joiners = 0;
                tile.visit_all(days, |user| {
                    let is_new = (users[user][0] == 0) & !seen_before.getbit(user as u32);
                    joiners += u64::from(is_new);
                    users[user][0] += stamp * u16::from(is_new);
                });
                *size += joiners;
            }
            tile.visit_all(self.returns[period], |user| {
                let [cohort, last_return] = users[user];
                let is_member = cohort != 0;
                let has_cell = usize::from(stamp) < usize::from(cohort) + self.most_ages;
                let counts = is_member & has_cell & (last_return != stamp);
                // Other users add 0 to any cell, which costs less than a branch.
                let cell = (first_cells[usize::from(cohort)] + period).min(last_cell);
                cells[cell] += u64::from(counts);
                users[user][1] = stamp;
            });
        }
    }

    /// Each cohort's users, once each.
    fn list_members(&self, tile: Tile) -> Vec<Vec<u32>> {
        let mut joining = self.start_joining(tile);
        let members = self.cohorts.iter().map(|days| {
            let mut users = Vec::new();
            joining.next_cohort();
            days.iter().for_each(|day| joining.add(tile, day, &mut users));
            users
        });
        members.collect()
    }

    /// Each return counts in every cohort that its user has joined so far.
    fn count_returns(&self, tile: Tile, members: &[Vec<u32>], rows: &mut Rows) {
        // A user's memberships make a chain, from the latest back to the place 0.
        let mut memberships = vec![(0, 0); 1];
        memberships.reserve(members.iter().map(Vec::len).sum());
        let mut users = tile.for_each_user((0, NEVER));
        for (period, days) in self.returns.iter().enumerate() {
            for &user in members.get(period).into_iter().flatten() {
                let (latest, _) = &mut users[user as usize];
                memberships.push((period as u32, *latest));
                *latest = memberships.len() as u32 - 1;
            }
            let stamp = period as u32 + 1;
            tile.visit_all(days, |user| {
                let (latest, last_return) = &mut users[user];
                let mut place = if *last_return == stamp { 0 } else { *latest };
                *last_return = stamp;
                while place != 0 {
                    let (cohort, earlier) = memberships[place as usize];
                    // Past `max_age`, earlier cohorts have no cell either.
                    let age = period - cohort as usize;
                    let Some(cell) = rows[cohort as usize].get_mut(age) else { break };
                    *cell += 1;
                    place = earlier;
                }
            });
        }
    }

    fn count_until_last_return(&self, tile: Tile, members: &[Vec<u32>], rows: &mut Rows) {
        let mut last_return = tile.for_each_user(NEVER);
        for (stamp, days) in (1..).zip(&self.returns) {
            tile.visit_all(days, |user| last_return[user] = stamp);
        }
        for (cohort, (users, row)) in (0..).zip(members.iter().zip(rows)) {
            let ages = users.iter().map(|&user| last_return[user as usize].saturating_sub(cohort));
            add_survivors(row, ages);
        }
    }

    /// Going backwards, a user's state is the run of periods that starts at the present one.
    fn count_unbroken_returns(&self, tile: Tile, members: &[Vec<u32>], rows: &mut Rows) {
        let mut runs = tile.for_each_user((NEVER, 0));
        for (period, days) in self.returns.iter().enumerate().rev() {
            let stamp = period as u32 + 1;
            tile.visit_all(days, |user| {
                let (first, length) = runs[user];
                if first != stamp {
                    runs[user] = (stamp, if first == stamp + 1 { length + 1 } else { 1 });
                }
            });
            if let Some(users) = members.get(period) {
                let runs = users.iter().map(|&user| runs[user as usize]);
                let ages = runs.map(|(first, length)| if first == stamp { length } else { 0 });
                add_survivors(rows[period], ages);
            }
        }
    }
}

/// Each user counts at so many ages, from 0 on.
fn add_survivors(row: &mut [u64], ages: impl Iterator<Item = u32>) {
    let mut ending: Vec<u64> = Vec::new();
    for ages in ages.map(|ages| row.len().min(ages as usize)) {
        if ages >= ending.len() {
            ending.resize(ages + 1, 0);
        }
        ending[ages] += 1;
    }
    let mut survivors = 0;
    for (age, users) in ending.into_iter().skip(1).enumerate().rev() {
        survivors += users;
        row[age] += survivors;
    }
}

/// Tells who joins a cohort on each of its days.
pub(in crate::query::metrics) struct Joining {
    /// The stamp of the last cohort that each user joined.
    joined: Vec<u32>,
    seen_before: Bitmap,
    stamp: u32,
    is_first_seen: bool,
}

impl Plan<'_> {
    pub fn start_joining(&self, tile: Tile) -> Joining {
        // Those who were first seen all have one stamp, and so never join again.
        Joining {
            joined: tile.for_each_user(NEVER),
            seen_before: self.seen_before(tile),
            stamp: NEVER + 1,
            is_first_seen: self.is_first_seen(),
        }
    }
}

impl Joining {
    pub fn next_cohort(&mut self) {
        self.stamp += u32::from(!self.is_first_seen);
    }

    /// Appends those of a day's users who are not in the cohort yet.
    pub fn add(&mut self, tile: Tile, day: &Day, users: &mut Vec<u32>) {
        tile.visit(day, |user| {
            // No processor could predict a branch here.
            let is_old = (self.joined[user] == self.stamp) | self.seen_before.getbit(user as u32);
            users.push(user as u32);
            users.truncate(users.len() - usize::from(is_old));
            self.joined[user] = self.stamp;
        });
    }
}
