//! Retention at each age, over all cohorts.

use std::collections::BTreeMap;

use super::brackets::{self, Bracket};
use super::retention::{self, Retention};
use crate::error::{Result, ensure};
use crate::query::table::{counting_table, ratio};
use crate::query::{Grouped, Table};

counting_table! {
    kind: "average",
    title: "Average retention of {cohort} by {period}{on_or_after?, on or after}\
            {every?, in every period}{then?, to another event}, {range}",
    saved_as: "Average retention of {cohort} by {period}{on_or_after?, on or after}\
               {every?, in every period}{then?, to another event}, {range}",
    labels: { age: u32 },
    counts: { size, retained },
    /// Retention at one age, over the cohorts that have reached it.
    row: Average {
        /// Periods since a cohort's own, from 0.
        age: u32,
        /// The sum of those cohorts' sizes.
        size: u64,
        /// Those who came back.
        retained: u64,
        /// `retained` over `size`.
        rate: Option<f64> = ratio(retained, size),
    }
}

impl Grouped<Retention> {
    /// Each group's rate at each age, over all of its cohorts.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn average(&self) -> Result<Grouped<Average>> {
        let averages = self.iter().map(|(name, table)| Ok((name.into(), table.average()?)));
        averages.collect::<Result<_>>().map(Grouped::new)
    }
}

impl Table {
    /// The average of a retention table whose type is not known, such as a loaded one.
    ///
    /// # Errors
    /// `Invalid` for any other table.
    pub fn average(&self) -> Result<Self> {
        if self.kind() != brackets::SHAPE.kind {
            let is_retention = self.kind() == retention::SHAPE.kind;
            ensure!(is_retention, Invalid, "only a retention table has an average");
            return self.average_of_any().map(Table::untyped);
        }
        match self.columns().contains(&"group") {
            true => Grouped::<Bracket>::try_from(self.clone())?.average()?.untyped(),
            false => Table::<Bracket>::try_from(self.clone())?.average().map(Table::untyped),
        }
    }
}

impl Table<Retention> {
    /// Each age's rate over all cohorts, weighted by their sizes.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let average = Query::new(&visits).retention(&Default::default())?.average()?;
    /// assert!(average.rows().map(|row| (row.size, row.retained)).eq([(3, 3), (2, 1)]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn average(&self) -> Result<Table<Average>> {
        self.sum_each_age()
    }
}

impl<R> Table<R> {
    pub(crate) fn average_of_any(&self) -> Result<Table<Average>> {
        let is_retention = self.kind() == retention::SHAPE.kind;
        ensure!(is_retention, Invalid, "only a retention table with no brackets has an average");
        let groups = self.split_groups()?;
        if groups.is_empty() {
            return self.sum_each_age();
        }
        let averages = groups.into_iter().map(|(name, table)| Ok((name, table.sum_each_age()?)));
        Table::of_groups(&averages.collect::<Result<Vec<_>>>()?)
    }

    /// For a retention table with no groups.
    fn sum_each_age(&self) -> Result<Table<Average>> {
        let mut sums = BTreeMap::<u32, [u64; 2]>::new();
        for (row, cells) in self.records().cells().enumerate() {
            // An unfinished period would pull its age's rate down.
            if self.complete().is_none_or(|complete| complete[row]) {
                let cell = Retention::read(cells);
                let [size, retained] = sums.entry(cell.age).or_default();
                *size = size.saturating_add(cell.size);
                *retained = retained.saturating_add(cell.retained);
            }
        }
        let ages = sums.into_iter().map(|(age, [size, retained])| Cells { age, size, retained });
        Table::new(self.records().question.for_shape(&SHAPE), ages)
    }
}
