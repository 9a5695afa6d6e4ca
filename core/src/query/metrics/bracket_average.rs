//! Retention in each bracket of ages, over all cohorts.

use std::collections::BTreeMap;

use super::brackets::Bracket;
use crate::error::Result;
use crate::query::table::{Shape, add_sparse_counts, counting_table, ratio};
use crate::query::{Grouped, Table};

counting_table! {
    kind: "bracket_average",
    title: "Average retention of {cohort} by {period}{then?, to another event}, {range}",
    saved_as: "Average retention of {cohort} by {period}{then?, to another event}, {range}",
    labels: { age: u32, age_to: u32 },
    counts: { size, retained },
    /// Retention in one bracket of ages, over all cohorts.
    row: BracketAverage {
        /// The bracket's first age, in days.
        age: u32,
        /// Its last.
        age_to: u32,
        /// The cohorts' users whose bracket is over.
        size: u64,
        /// Those of them who were active in it.
        retained: u64,
        /// `retained` over `size`.
        rate: Option<f64> = ratio(retained, size),
    }
}

/// A bracket with no user has no row, so two shards may have different rows.
pub(super) const SPARSE_SHAPE: Shape =
    Shape { merge: |ours, theirs| add_sparse_counts(ours, theirs, LABELS), ..SHAPE };

impl Grouped<Bracket> {
    /// Each group's rate in each bracket, over all of its cohorts.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn average(&self) -> Result<Grouped<BracketAverage>> {
        let averages = self.iter().map(|(name, table)| Ok((name.into(), table.average()?)));
        averages.collect::<Result<_>>().map(Grouped::new)
    }
}

impl Table<Bracket> {
    /// Each bracket's rate over all cohorts, weighted by their sizes. A user counts only once a
    /// bracket is over, so the cohorts of unfinished periods count too.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 9, 7], [1, 1, 2, 4].map(may), &Default::default())?;
    /// let table = Query::new(&visits).retention_brackets(&[1..=3], &Default::default())?;
    /// assert!(table.average()?.rows().map(|row| (row.size, row.retained)).eq([(2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn average(&self) -> Result<Table<BracketAverage>> {
        let mut sums = BTreeMap::<(u32, u32), [u64; 2]>::new();
        for cell in self.rows() {
            let [size, retained] = sums.entry((cell.age, cell.age_to)).or_default();
            *size = size.saturating_add(cell.size);
            *retained = retained.saturating_add(cell.retained);
        }
        let row = |((age, age_to), [size, retained]): (_, [u64; 2])| Cells {
            age,
            age_to,
            size,
            retained,
        };
        Table::new(self.records().question.for_shape(&SPARSE_SHAPE), sums.into_iter().map(row))
    }
}
