//! Adding up the tables of two shards of users.

use std::collections::BTreeMap;

use super::{Records, Table};
use crate::error::{Error, Result, ensure, error};
use crate::memory;

impl<R> Table<R> {
    /// The answer for the users of both tables, who must be different people.
    ///
    /// ```
    /// use daybits::activity::Activity;
    /// use daybits::query::{Query, Window};
    ///
    /// let day = "2026-05-01".parse()?;
    /// let dau = |uid| {
    ///     let shard = Activity::from_events([uid], [day], &Default::default())?;
    ///     Query::new(&shard).active(Window::default())
    /// };
    /// assert_eq!(dau(7)?.merge(&dau(8)?)?.rows().next().unwrap().users, 2);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Mismatch` unless both answer one question over one range, or if both list one user.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        ensure!(
            self.kind() != other.kind() || self.step_names() == other.step_names(),
            Mismatch,
            "only funnels whose steps have the same names merge"
        );
        if self.question != other.question {
            return Err(unlike(self.records(), other.records()));
        }
        let names =
            |table: &Self| Vec::from_iter(table.extras.groups.iter().map(|group| group.0.clone()));
        ensure!(
            names(self) == names(other),
            Mismatch,
            "only tables with the same groups, in one order, merge"
        );
        if !self.extras.groups.is_empty() {
            let pairs = self.split_groups()?.into_iter().zip(other.split_groups()?);
            let merged = pairs.map(|((name, ours), (_, theirs))| Ok((name, ours.merge(&theirs)?)));
            return Self::of_groups(&merged.collect::<Result<Vec<_>>>()?);
        }
        let merged = (self.question.shape.merge)(self.records(), other.records())?;
        Ok(merged.with_row_type())
    }
}

/// Merges tables whose rows start with the same `labels` cells, and go on with counts of users.
pub(in crate::query) fn add_counts(ours: Records, theirs: Records, labels: usize) -> Result<Table> {
    let have_same_rows = ours.cells.len() == theirs.cells.len()
        && ours.cells().zip(theirs.cells()).all(|(a, b)| a[..labels] == b[..labels]);
    if !have_same_rows {
        return Err(unlike(ours, theirs));
    }
    let mut cells = memory::copied(ours.cells)?;
    for (sums, more) in cells.chunks_exact_mut(ours.question.shape.width).zip(theirs.cells()) {
        for (sum, more) in sums[labels..].iter_mut().zip(&more[labels..]) {
            *sum = sum.saturating_add(*more);
        }
    }
    let complete = ours.complete.map(memory::copied).transpose()?;
    Ok(Table::of_cells(ours.question.clone(), cells).with_complete(complete))
}

/// As [`add_counts`], for tables in the order of their labels, either of which may lack some rows.
pub(in crate::query) fn add_sparse_counts(
    ours: Records,
    theirs: Records,
    labels: usize,
) -> Result<Table> {
    let mut rows = BTreeMap::<&[u64], (Vec<u64>, bool)>::new();
    for records in [ours, theirs] {
        for (row, cells) in records.cells().enumerate() {
            let (labels, counts) = cells.split_at(labels);
            let (sums, complete) =
                rows.entry(labels).or_insert_with(|| (vec![0; counts.len()], false));
            for (sum, count) in sums.iter_mut().zip(counts) {
                *sum = sum.saturating_add(*count);
            }
            *complete = records.complete.is_some_and(|complete| complete[row]);
        }
    }
    let cells = rows.iter().flat_map(|(labels, (sums, _))| labels.iter().chain(sums)).copied();
    let complete = ours.complete.map(|_| rows.values().map(|row| row.1).collect());
    Ok(Table::of_cells(ours.question.clone(), memory::collect(cells)?).with_complete(complete))
}

fn unlike(ours: Records, theirs: Records) -> Error {
    error!(
        Mismatch,
        "only tables of one question and range merge, not \"{}\" and \"{}\"",
        ours.question.title(),
        theirs.question.title()
    )
}
