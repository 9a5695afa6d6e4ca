//! One question, asked of several groups of users.
//!
//! Groups are an axis of the scan: each tile is counted for every group while it is in the cache.
//! So a metric that counts users always makes a table for each group. A query with no groups is
//! the case of one group, which holds everyone.

use std::collections::BTreeSet;

use crate::bitmap::{BitOp, SharedBitmap, bitop, share};
use crate::error::{Quoted, Result, ensure};
use crate::ids::Users;
use crate::query::{Grouped, Query, Table};

pub(super) const MOST_GROUPS: usize = 1000;
const MOST_COUNTS: usize = 30_000_000;

/// One for each group, in order, or just one for a query that has no groups.
pub(super) type PerGroup<T> = Vec<T>;

/// The answer to a query that has no groups.
pub(super) fn only<T>(mut answers: PerGroup<T>) -> T {
    answers.swap_remove(0)
}

/// A [`Query`] that counts several groups of users in one pass over the days. It has the metrics
/// that count users, and each gives a [`Grouped`] table.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::Activity;
/// use daybits::query::{Query, Window};
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
/// let groups = [("ios", visits.select([7])?), ("web", visits.select([8])?)];
/// let daily = Query::new(&visits).by(groups)?.active(Window::default())?;
/// assert!(daily.get("web").unwrap().rows().map(|row| row.users).eq([1, 0]));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GroupedQuery<'q, 'a> {
    pub(super) query: Query<'q, 'a>,
    names: Vec<String>,
}

impl GroupedQuery<'_, '_> {
    pub(super) fn named<R>(&self, tables: PerGroup<Table<R>>) -> Grouped<R> {
        Grouped::new(self.names.iter().cloned().zip(tables).collect())
    }
}

impl<'q, 'a> Query<'q, 'a> {
    /// Asks it of each of these named groups, which may overlap. Set its other terms first.
    ///
    /// # Errors
    /// `Invalid` for no group or two of one name, and `Limit` past 1,000 groups.
    pub fn by(
        mut self,
        groups: impl IntoIterator<Item = (impl Into<String>, Users<'a>)>,
    ) -> Result<GroupedQuery<'q, 'a>> {
        let (names, users) = checked_groups(groups)?.into_iter().unzip();
        self.terms.groups = users;
        Ok(GroupedQuery { query: self, names })
    }

    /// Refuses so many counts for each group. Call it before any work that grows with the users.
    pub(super) fn check_counts(&self, cells: usize) -> Result<()> {
        check_count_of_cells(self.terms.groups.len(), cells)
    }

    /// Each group's offsets in the activity, narrowed as the query is.
    pub(super) fn offsets_of_groups(&self) -> Result<Vec<SharedBitmap<'a>>> {
        let offsets_of = |users| {
            let offsets = self.activity.offsets_of(users)?;
            match &self.terms.among {
                Some(among) => bitop(BitOp::And, &[&offsets, among]).map(share),
                None => Ok(offsets),
            }
        };
        self.terms.groups.iter().map(offsets_of).collect()
    }
}

pub(crate) fn checked_groups<'a>(
    groups: impl IntoIterator<Item = (impl Into<String>, Users<'a>)>,
) -> Result<Vec<(String, Users<'a>)>> {
    let groups = groups.into_iter().take(MOST_GROUPS + 1);
    let groups: Vec<(String, Users)> = groups.map(|(name, users)| (name.into(), users)).collect();
    ensure!(!groups.is_empty(), Invalid, "give at least one group");
    ensure!(groups.len() <= MOST_GROUPS, Limit, "a table has at most {MOST_GROUPS} groups");
    let mut names = BTreeSet::new();
    for (name, users) in &groups {
        ensure!(names.insert(name), Invalid, "two groups are named {}", Quoted(name));
        users.check_offsets()?;
    }
    Ok(groups)
}

pub(crate) fn check_count_of_cells(groups: usize, cells: usize) -> Result<()> {
    ensure!(
        cells.saturating_mul(groups) <= MOST_COUNTS,
        Limit,
        "{groups} groups of this table would need more than {MOST_COUNTS} counts: use fewer, or a longer period"
    );
    Ok(())
}
