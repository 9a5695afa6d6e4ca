//! Retention at each age, over all cohorts.

use super::retention::{self, Retention};
use crate::activity::table::{counting_table, ratio};
use crate::error::{Result, ensure};
use crate::{Table, memory};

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

impl<R> Table<R> {
    /// For a retention table, each age's rate over all cohorts, weighted by their sizes.
    ///
    /// # Errors
    /// `Invalid` for any other table.
    pub fn average(&self) -> Result<Table<Average>> {
        let is_retention = self.kind() == retention::SHAPE.kind;
        ensure!(is_retention, Invalid, "only a retention table has an average");
        // The first cohort has every age, in order.
        let mut ages: Vec<Cells> = Vec::new();
        for Retention { age, size, retained, .. } in self.records().cells().map(Retention::read) {
            match ages.get_mut(age as usize) {
                Some(sums) => {
                    sums.size = sums.size.saturating_add(size);
                    sums.retained = sums.retained.saturating_add(retained);
                }
                None => memory::push(&mut ages, Cells { age, size, retained })?,
            }
        }
        Table::new(self.records().question.for_shape(&SHAPE), ages.into_iter())
    }
}
