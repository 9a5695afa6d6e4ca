//! Adding up: over shards of users, and over cohorts.

use std::cmp::Reverse;

use super::{Metric, Table, rows};
use crate::error::{Quoted, Result, ensure};
use crate::{Uids, memory};

impl<R> Table<R> {
    /// The answer for the users of both tables, who must be different people.
    /// The tables must answer one question over one range.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        let labels = self.metric.labels();
        let have_same_rows = || {
            self.len() == other.len()
                && self.records().zip(other.records()).all(|(a, b)| a[..labels] == b[..labels])
        };
        ensure!(
            (self.metric, &self.title) == (other.metric, &other.title)
                && (self.metric.has_uids() || have_same_rows()),
            Mismatch,
            "only tables of one question and range merge, not \"{}\" and \"{}\"",
            self.title,
            other.title
        );
        if self.metric.has_uids() {
            return self.merge_users(other);
        }
        let (mut cells, width) = (memory::copied(&self.cells)?, self.metric.width());
        for (sums, more) in cells.chunks_exact_mut(width).zip(other.records()) {
            let pairs = sums.iter_mut().zip(more).skip(labels);
            pairs.for_each(|(sum, more)| *sum = sum.saturating_add(*more));
        }
        Ok(Self { cells, title: self.title.clone(), uids: self.uids.clone(), ..*self })
    }

    /// For a retention table, each age's rate over all cohorts, weighted by their sizes.
    pub fn average(&self) -> Result<Table<rows::Average>> {
        ensure!(self.metric == Metric::Retention, Invalid, "only a retention table has an average");
        let mut ages: Vec<[u64; 3]> = Vec::new();
        for row in self.records() {
            match ages.get_mut(row[1] as usize) {
                Some([_, size, retained]) => {
                    (*size, *retained) =
                        (size.saturating_add(row[2]), retained.saturating_add(row[3]));
                }
                None => ages.push([row[1], row[2], row[3]]),
            }
        }
        Table::new(
            Metric::Average,
            self.title.replacen("Retention", "Average retention", 1),
            ages.into_iter(),
        )
    }

    fn merge_users(&self, other: &Self) -> Result<Self> {
        let is_text = |table: &Self| matches!(table.uids, Uids::Text(_));
        ensure!(
            is_text(self) == is_text(other) || self.is_empty() || other.is_empty(),
            Mismatch,
            "one table has integer ids and the other text, which sort differently: load both with one IdMap"
        );
        let rows =
            [self, other].into_iter().flat_map(|table| table.uids.iter().zip(table.records()));
        let mut rows = memory::collect(rows)?;
        // An offset that is never active may have a row on both sides, and yields to the real user.
        rows.sort_unstable_by_key(|&(uid, row)| (uid, Reverse(row[1])));
        for pair in rows.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            ensure!(
                pair[1].1[1] == 0,
                Mismatch,
                "user {} is active in both tables, and a merge is for different users",
                Quoted(&pair[0].0.as_text())
            );
        }
        rows.dedup_by_key(|row| row.0);
        if let Metric::Leaders { top, .. } = self.metric {
            rows.sort_unstable_by_key(|&(uid, row)| (Reverse(self.metric.ranked(row)), uid));
            rows.truncate(top);
        }
        let cells = rows.iter().map(|(_, row)| [row[0], row[1], row[2]]);
        let uids = Uids::collect(rows.iter().map(|row| row.0))?;
        Ok(Self::new(self.metric, self.title.clone(), cells)?.with_uids(uids))
    }
}
