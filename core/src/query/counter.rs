//! Counts the rows that a query has built for everyone.
//!
//! Narrowing a row once it is built costs one AND, where narrowing its days costs a copy of each.
//! With groups, the query itself then runs once, and only the counting is repeated.

use std::borrow::Cow;

use crate::kernel::{And, Kernel};
use crate::query::tile::Tile;

pub(super) struct Counter<'c> {
    kernel: Kernel,
    /// Each group's users in the tile. With no group, everyone counts.
    groups: Vec<Cow<'c, [u8]>>,
    /// Each group's cells, end to end.
    counts: &'c mut [u64],
}

impl<'c> Counter<'c> {
    pub fn new(tile: Tile, groups: &[&'c [u8]], counts: &'c mut [u64]) -> Self {
        let groups = groups.iter().map(|&users| tile.read_users(users)).collect();
        Self { kernel: tile.kernel, groups, counts }
    }

    /// Adds the row's users to that cell.
    pub fn add(&mut self, cell: usize, row: &[u8]) {
        if self.groups.is_empty() {
            self.counts[cell] += self.kernel.count(row);
            return;
        }
        let cells = self.counts.len() / self.groups.len();
        for (users, counts) in self.groups.iter().zip(self.counts.chunks_mut(cells)) {
            counts[cell] += self.kernel.count_of(And, row, users);
        }
    }
}
