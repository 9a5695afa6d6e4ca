//! Who came back.
//!
//! A cell of the triangle counts the users who are in one period's cohort and in a later period's
//! returns. So for each tile, every cohort and every return becomes one row, and a kernel counts
//! the overlap of each pair of rows. The modes differ only in what a return's row holds.

mod listed;
mod options;
mod plan;

pub use options::{Cohort, RetentionMode, RetentionOptions};
pub(super) use plan::{Plan, Sides};

use self::plan::{count_cohorts, periods_from_first_cohort};
use crate::Date;
use crate::date::Span;
use crate::error::{Result, ensure, error};
use crate::ids::Users;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, counting_table, ratio};
use crate::query::{Grouped, GroupedQuery, Query, Table};

counting_table! {
    kind: "retention",
    title: "Retention of {cohort} by {period}{on_or_after?, on or after}\
            {every?, in every period}{then?, to another event}, {range}",
    saved_as: "Retention of {cohort} by {period}{on_or_after?, on or after}\
               {every?, in every period}{then?, to another event}, {range}",
    labels: { cohort: Date, age: u32 },
    counts: { size, retained },
    /// One cell of the triangle.
    row: Retention {
        /// The first day of the cohort's period.
        cohort: Date,
        /// Periods since then, from 0.
        age: u32,
        /// The cohort's users.
        size: u64,
        /// Those who came back.
        retained: u64,
        /// `retained` over `size`. An empty cohort has none.
        rate: Option<f64> = ratio(retained, size),
    }
}

/// How a question words its term `cohort`. Saved tables hold these.
pub(super) const ACTIVE_USERS: &str = "active users";
pub(super) const FIRST_SEEN_USERS: &str = "first-seen users";

/// Twelve years of daily cohorts.
const MAX_CELLS: usize = 10_000_000;

impl Query<'_, '_> {
    /// For each cohort and age, how many users came back. A cell in the future has no row.
    /// Users of another activity are matched by their own ids.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Cohort, Query, RetentionMode, RetentionOptions};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let mut options = RetentionOptions::default();
    /// options.cohort = Cohort::FirstSeen;
    /// options.mode = RetentionMode::OnOrAfter;
    /// let table = Query::new(&visits).retention(&options)?;
    /// let next_day = table.rows().find(|row| row.age == 1).unwrap();
    /// assert_eq!((next_day.cohort, next_day.rate), (may(1), Some(0.5)));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for options that do not go together, `Range` if another activity lacks days that
    /// are needed, and `Limit` past ten million cells.
    pub fn retention(&self, options: &RetentionOptions) -> Result<Table<Retention>> {
        self.retention_tables(options).map(only)
    }

    fn retention_tables(&self, options: &RetentionOptions) -> Result<PerGroup<Table<Retention>>> {
        // Aligning can copy every day of another activity, so the limit comes first.
        let cells = self.count_retention_cells(options)?;
        let sides = Sides::align(self, options)?;
        let plan = Plan::new(self, &sides, options)?;
        let cohorts = plan.cohorts.len();

        let scan = sides.members.scan(plan.scratch_rows()).for_triangle();
        let counts = scan.or_listed(&plan.sources(), plan.cost()).sum(
            cohorts + cells,
            &|tile, rows, counts| {
                let (sizes, retained) = counts.split_at_mut(cohorts);
                match tile.is_listed {
                    true => plan.count_listed(tile, sizes, retained),
                    false => plan.count(tile, rows, sizes, retained),
                }
            },
        )?;

        counts.iter().map(|counts| self.retention_table(options, &plan, counts)).collect()
    }

    /// From each cohort's size, and then each cohort's cells.
    fn retention_table(
        &self,
        options: &RetentionOptions,
        plan: &Plan,
        counts: &[u64],
    ) -> Result<Table<Retention>> {
        let cohorts = plan.cohorts.len();
        let (sizes, mut retained) = counts.split_at(cohorts);
        let rows = (0..cohorts).flat_map(|index| {
            let by_age = retained.split_off(..plan.ages(index)).unwrap_or_default();
            let cohort = options.period.around(plan.periods[index].first).first;
            let size = if plan.is_symmetric { by_age[0] } else { sizes[index] };
            (0..).zip(by_age).map(move |(age, &retained)| Cells { cohort, age, size, retained })
        });
        let is_whole = |days: &Span| options.period.is_whole(*days);
        let complete = (0..cohorts).flat_map(|index| {
            let is_cohort_whole = is_whole(&plan.periods[index]);
            let ages = &plan.periods[index..][..plan.ages(index)];
            ages.iter().map(move |days| is_cohort_whole && is_whole(days))
        });
        Table::new(self.retention_question(options), rows)?.scoped(self, complete)
    }

    pub(super) fn count_cohorts(&self, options: &RetentionOptions) -> Result<usize> {
        let members = options.cohort.members_or(self.activity).span;
        Ok(count_cohorts(self, &periods_from_first_cohort(self, members, options.period)?, members))
    }

    /// Refuses a table that is past the limit.
    fn count_retention_cells(&self, options: &RetentionOptions) -> Result<usize> {
        let members = options.cohort.members_or(self.activity).span;
        let periods = periods_from_first_cohort(self, members, options.period)?;
        let cohorts = count_cohorts(self, &periods, members);
        let ages = |cohort| options.ages_within(periods.len() - cohort);
        let cells: usize = (0..cohorts).map(ages).sum();
        ensure!(
            cells <= MAX_CELLS,
            Limit,
            "this table would have {cells} cells, past the limit of {MAX_CELLS}: use a longer period or a lower max_age, or give start and end for fewer cohorts"
        );
        self.check_counts(cohorts + cells)?;
        Ok(cells)
    }

    /// The users who are retained in one cell. `start` is the first day of its cohort.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let came_back = Query::new(&visits).retention_users(may(1), 1, &Default::default())?;
    /// assert!(came_back.contains(7) && !came_back.contains(8));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`retention`](Self::retention), and `Range` if its table has no such cell.
    pub fn retention_users(
        &self,
        start: Date,
        age: u32,
        options: &RetentionOptions,
    ) -> Result<Users<'static>> {
        let mut of_every_row = self.clone();
        of_every_row.terms.scope.dates = None;
        let sides = Sides::align(&of_every_row, options)?;
        let plan = Plan::new(&of_every_row, &sides, options)?;
        let has_cell = |&index: &usize| {
            options.period.around(plan.periods[index].first).first == start
                && (age as usize) < plan.ages(index)
        };
        let cohort = (0..plan.cohorts.len()).find(has_cell).ok_or_else(|| {
            error!(Range, "the table has no cell for a cohort that starts on {start}, at age {age}")
        })?;
        let offsets =
            sides.members.scan_of(sides.members.activity.size, 2).bitmap(&|tile, rows| {
                let [users, spare] = rows else { return };
                plan.gather_cohort(tile, cohort, users);
                plan.keep_retained(tile, cohort, age as usize, users, spare);
            })?;
        Ok(sides.members.activity.identify(offsets))
    }

    pub(super) fn retention_question(&self, options: &RetentionOptions) -> Question {
        let cohort = match options.cohort {
            Cohort::Active => ACTIVE_USERS.into(),
            Cohort::FirstSeen => FIRST_SEEN_USERS.into(),
            Cohort::Of(members) => format!("cohorts from {}", members.span),
        };
        Question::new(&SHAPE)
            .with("cohort", cohort)
            .with("period", options.period)
            .with_flag("on_or_after", options.mode == RetentionMode::OnOrAfter)
            .with_flag("every", options.mode == RetentionMode::Every)
            .with_flag("then", options.then.is_some())
            .with("range", self.activity.span)
            .qualified(options.max_age.map_or(String::new(), |age| format!(", up to age {age}")))
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::retention`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn retention(&self, options: &RetentionOptions) -> Result<Grouped<Retention>> {
        self.query.retention_tables(options).map(|tables| self.named(tables))
    }
}
