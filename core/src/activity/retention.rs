//! Who came back.

use std::{borrow::Cow, str::FromStr};

use super::scan::{Tile, frozen};
use super::table::{Metric, rows};
use super::{Activity, Period, Shared, Table};
use crate::date::Span;
use crate::error::{Error, Result, ensure, error};
use crate::kernel::{And, AndNot, Or};
use crate::words::{self, word_enum};
use crate::{Bitmap, Date};

/// Twelve years of daily cohorts.
const MAX_CELLS: usize = 10_000_000;

/// Who belongs to a period's cohort.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Cohort<'a> {
    /// Everyone active in the period.
    #[default]
    Active,
    /// Those not seen earlier in the range, nor in `known_before`.
    FirstSeen,
    /// Those in another activity, such as sign-ups, for each period that it covers.
    Of(&'a Activity<'a>),
}

word_enum! {
    /// When a user counts as retained at an age.
    #[derive(Default)]
    pub enum RetentionMode("mode") {
        /// Active in that period.
        #[default]
        On = "on",
        /// Active in that period or any later one.
        OnOrAfter = "on_or_after",
        /// Active in each period from the cohort's to that one.
        Every = "every",
    }
}

/// The question that a retention table answers.
#[derive(Clone, Copy, Debug, Default)]
pub struct RetentionOptions<'a> {
    /// Who belongs to a cohort.
    pub cohort: Cohort<'a>,
    /// When a user counts as retained.
    pub mode: RetentionMode,
    /// The length of a cohort and of an age.
    pub period: Period,
    /// Another activity as the return event.
    pub then: Option<&'a Activity<'a>>,
    /// Offsets that were seen before the range, for [`Cohort::FirstSeen`].
    pub known_before: &'a [u8],
}

impl FromStr for Cohort<'_> {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Ok([Self::Active, Self::FirstSeen]
            [words::position("cohort", word, &["active", "first_seen"])?])
    }
}

/// The days behind each cohort and each return.
struct Plan<'p> {
    /// From the first cohort's on.
    periods: Vec<Span>,
    cohorts: Vec<&'p [Shared<'p>]>,
    returns: Vec<&'p [Shared<'p>]>,
    /// What rules a user out of a first-seen cohort.
    history: Option<(&'p [u8], &'p [Shared<'p>])>,
    size: usize,
}

impl Activity<'_> {
    /// For each cohort and age, how many users came back. A cell in the future has no row.
    ///
    /// ```
    /// use daybits::{Activity, Date, LoadOptions, RetentionOptions};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let activity = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &LoadOptions::default())?;
    /// let table = activity.retention(&RetentionOptions::default())?;
    /// let next_day = table.rows().find(|row| row.age == 1).unwrap();
    /// assert_eq!((next_day.cohort, next_day.rate), (may(1), Some(0.5)));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn retention(&self, options: &RetentionOptions) -> Result<Table<rows::Retention>> {
        let plan = self.plan(options)?;
        let (cohorts, periods) = (plan.cohorts.len(), plan.returns.len());
        let cells: usize = (0..cohorts).map(|cohort| periods - cohort).sum();
        ensure!(
            cells <= MAX_CELLS,
            Limit,
            "this table would have {cells} cells, past the limit of {MAX_CELLS}: use a longer period"
        );
        let (is_active, mode) = (matches!(options.cohort, Cohort::Active), options.mode);
        let is_symmetric = is_active && options.then.is_none() && mode == RetentionMode::On;
        let rows = if is_symmetric { periods } else { periods + cohorts } + 1;
        let counts = self.scan_of(plan.size, rows).sum(cohorts + cells, |tile, rows, counts| {
            let [spare, rows @ ..] = rows else { return };
            let (returns, members) = rows.split_at_mut(periods);
            let (sizes, mut retained) = counts.split_at_mut(cohorts);
            let returns = if mode == RetentionMode::OnOrAfter {
                tile.gather_periods(returns, &plan.returns);
                tile.accumulate_backwards(returns);
                frozen(returns).into_iter().map(Cow::from).collect()
            } else {
                tile.read_periods(returns, &plan.returns)
            };
            let returns = frozen(&returns);
            if is_symmetric {
                return tile.kernel.count_triangle(&returns, &returns, retained);
            }
            plan.gather_cohorts(tile, members, spare);
            sizes.iter_mut().zip(&*members).for_each(|(size, row)| *size += tile.kernel.count(row));
            if mode != RetentionMode::Every {
                return tile.kernel.count_triangle(&frozen(members), &returns, retained);
            }
            for (cohort, alive) in members.iter_mut().enumerate() {
                let ages = retained.split_off_mut(..periods - cohort).unwrap_or_default();
                tile.kernel.count_chain(alive, &returns[cohort..], ages);
            }
        })?;
        let (sizes, mut retained) = counts.split_at(cohorts);
        let cells =
            plan.periods.iter().zip(sizes).enumerate().flat_map(|(cohort, (days, size))| {
                let ages = retained.split_off(..periods - cohort).unwrap_or_default();
                let size = if is_symmetric { ages[0] } else { *size };
                (0..)
                    .zip(ages)
                    .map(move |(age, &retained)| [days.first.cell(), age, size, retained])
            });
        Table::new(Metric::Retention, self.retention_title(options), cells)
    }

    /// The offsets that are retained in one cell. `start` is the first day of its cohort.
    pub fn retention_users(
        &self,
        start: Date,
        age: u32,
        options: &RetentionOptions,
    ) -> Result<Bitmap> {
        let plan = self.plan(options)?;
        let starts = plan.periods[..plan.cohorts.len()].iter();
        let cohort = starts.into_iter().position(|period| period.first == start);
        let cohort = cohort.filter(|cohort| (age as usize) < plan.periods.len() - cohort);
        let cohort = cohort.ok_or_else(|| {
            error!(Range, "the table has no cell for a cohort that starts on {start}, at age {age}")
        })?;
        let reached = cohort + age as usize;
        self.scan_of(plan.size, 2).bitmap(|tile, rows| {
            let [users, other] = rows else { return };
            tile.combine(Or, users, plan.cohorts[cohort]);
            if let Some((known, early)) = plan.history {
                tile.kernel.fold(AndNot, users, &[&tile.read(known)]);
                let earlier = [early].into_iter().chain(plan.cohorts[..cohort].iter().copied());
                earlier.for_each(|days| tile.fold(AndNot, users, days));
            }
            let needs = match options.mode {
                RetentionMode::On => plan.returns[reached..=reached].chunks(1),
                RetentionMode::OnOrAfter => plan.returns[reached..].chunks(usize::MAX),
                RetentionMode::Every => plan.returns[cohort..=reached].chunks(1),
            };
            for any_of in needs {
                other.fill(0);
                any_of.iter().for_each(|days| tile.fold(Or, other, days));
                tile.kernel.fold(And, users, &[other]);
            }
        })
    }

    fn plan<'p>(&'p self, options: &RetentionOptions<'p>) -> Result<Plan<'p>> {
        let is_first_seen = matches!(options.cohort, Cohort::FirstSeen);
        ensure!(
            is_first_seen || options.known_before.is_empty(),
            Invalid,
            "known_before applies only to the cohort \"first_seen\""
        );
        let members = if let Cohort::Of(members) = options.cohort { members } else { self };
        let returns = options.then.unwrap_or(self);
        for other in [members, returns] {
            self.space.check_aligned(&other.space)?;
            let is_whole = other.among.is_none() || other.among == self.among;
            ensure!(
                is_whole,
                Invalid,
                "narrow the activity that is asked, not its cohort or return"
            );
        }
        members.space.check_aligned(&returns.space)?;
        let mut periods = options.period.wholly_in(self.span);
        let history = is_first_seen.then(|| (options.known_before, self.days_before(&periods)));
        ensure!(
            self.span.overlap(members.span).is_some(),
            Range,
            "the cohorts' days, {}, are all outside {}",
            members.span,
            self.span
        );
        let is_split =
            |period: &&Span| period.overlap(members.span).is_some_and(|part| part != **period);
        if let Some(period) = periods.iter().find(is_split) {
            return Err(error!(
                Range,
                "the cohorts' days, {}, cover only part of {period}: load them with the same start and end",
                members.span
            ));
        }
        periods.retain(|period| period.first >= members.span.first);
        let cohorts = periods.partition_point(|period| period.last <= members.span.last);
        Ok(Plan {
            cohorts: members.days_of_each(&periods[..cohorts])?,
            returns: returns.days_of_each(&periods)?,
            periods,
            history,
            size: members.size,
        })
    }

    fn retention_title(&self, options: &RetentionOptions) -> String {
        let cohort = match options.cohort {
            Cohort::Active => "active users".into(),
            Cohort::FirstSeen => "first-seen users".into(),
            Cohort::Of(members) => format!("cohorts from {}", members.span),
        };
        let mode = match options.mode {
            RetentionMode::On => "",
            RetentionMode::OnOrAfter => ", on or after",
            RetentionMode::Every => ", in every period",
        };
        let then = if options.then.is_some() { ", to another event" } else { "" };
        format!("Retention of {cohort} by {}{mode}{then}, {}", options.period, self.span)
    }
}

impl Plan<'_> {
    fn gather_cohorts(&self, tile: Tile, members: &mut [&mut [u8]], seen: &mut [u8]) {
        tile.gather_periods(members, &self.cohorts);
        let Some((known, early)) = self.history else { return };
        seen.copy_from_slice(&tile.read(known));
        tile.fold(Or, seen, early);
        for row in members {
            tile.kernel.fold(AndNot, row, &[seen]);
            tile.kernel.fold(Or, seen, &[row]);
        }
    }
}
