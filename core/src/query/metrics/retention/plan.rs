//! The days behind each cohort and each return, and how a tile of them is counted.

use std::borrow::Cow;

use super::{Cohort, RetentionMode, RetentionOptions};
use crate::activity::{Activity, Day, Period};
use crate::bitmap::{Bitmap, share};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::kernel::{And, AndNot, Or};
use crate::query::Query;
use crate::query::cost::Cost;
use crate::query::tile::{Tile, as_slices};

/// The activities of one question. Only a cohort's users count, so all take the cohort's offsets.
pub(in crate::query::metrics) struct Sides<'s> {
    /// The question, put to the activity that the cohorts come from.
    pub members: Query<'s, 's>,
    pub returns: Activity<'s>,
    known_before: Day<'s>,
}

impl<'s> Sides<'s> {
    pub fn align(asked: &Query<'s, 's>, options: &RetentionOptions<'s>) -> Result<Self> {
        ensure!(
            matches!(options.cohort, Cohort::FirstSeen)
                || options.known_before.is_none_or(|users| users.bits.strlen() == 0),
            Invalid,
            "known_before applies only to the cohort \"first_seen\""
        );
        let members = options.cohort.members_or(asked.activity);
        Ok(Self {
            members: asked.put_to(members)?,
            returns: options.then.unwrap_or(asked.activity).aligned_with(members)?,
            known_before: asked.known_offsets(options.known_before)?,
        })
    }
}

type Days<'p> = &'p [Day<'p>];

/// The days behind each cohort and each return.
pub(in crate::query::metrics) struct Plan<'p> {
    /// From the first cohort's on.
    pub periods: Vec<Span>,
    pub cohorts: Vec<Days<'p>>,
    pub(super) returns: Vec<Days<'p>>,
    pub(super) mode: RetentionMode,
    /// No cohort has more cells.
    pub(super) most_ages: usize,
    /// Only for first-seen cohorts.
    history: Option<History<'p>>,
    /// Each cohort's row is its own period's return, so those rows serve as both.
    pub is_symmetric: bool,
}

/// Who was seen before the first cohort.
struct History<'p> {
    known_before: &'p Day<'p>,
    days: Cow<'p, [Day<'p>]>,
}

impl<'p> History<'p> {
    /// Each tile would read a few users of every sparse day, from all over memory. So where their
    /// users are many, the days are first joined into one, each from its start to its end.
    fn new(known_before: &'p Day<'p>, days: Days<'p>) -> Result<Self> {
        let size = days.iter().map(Day::strlen).max().unwrap_or(0);
        let listed: u64 = days.iter().filter_map(Day::known_count).sum();
        if listed <= size as u64 {
            return Ok(Self { known_before, days: days.into() });
        }
        let joined = Day::from(share(Day::union(days, size)?));
        Ok(Self { known_before, days: vec![joined].into() })
    }
}

impl<'p> Plan<'p> {
    pub fn new(asked: &'p Query, sides: &'p Sides, options: &RetentionOptions) -> Result<Self> {
        let is_first_seen = matches!(options.cohort, Cohort::FirstSeen);
        let (members, returns) = (sides.members.activity, &sides.returns);
        let mut periods = periods_from_first_cohort(asked, members.span, options.period)?;
        let cohorts = count_cohorts(asked, &periods, members.span);
        let earlier_days = asked.activity.days_before(&periods);
        let history =
            is_first_seen.then(|| History::new(&sides.known_before, earlier_days)).transpose()?;
        let most_ages = options.ages_within(periods.len());
        if options.mode != RetentionMode::OnOrAfter {
            // No cell reads a period after the last cohort's oldest age.
            periods.truncate(cohorts.saturating_sub(1) + most_ages);
        }
        Ok(Self {
            cohorts: members.days_of_each(&periods[..cohorts])?,
            returns: returns.days_of_each(&periods)?,
            periods,
            mode: options.mode,
            most_ages,
            history,
            is_symmetric: matches!(options.cohort, Cohort::Active)
                && options.then.is_none()
                && options.mode == RetentionMode::On,
        })
    }

    /// How many cells a cohort has.
    pub fn ages(&self, cohort: usize) -> usize {
        self.most_ages.min(self.periods.len() - cohort)
    }

    /// The days whose users it counts. The history is read as bits in any case.
    pub fn sources(&self) -> Vec<Days<'p>> {
        let cohorts = self.cohorts.iter().filter(|_| !self.is_symmetric);
        cohorts.chain(&self.returns).copied().collect()
    }

    /// As bits, each cell costs a pass over a row. As lists, each return meets each of its user's cohorts.
    pub fn cost(&self) -> Cost {
        let cells = (0..self.cohorts.len()).map(|cohort| self.ages(cohort)).sum::<usize>() as f64;
        let days = self.sources().iter().map(|days| days.len()).sum::<usize>().max(1) as f64;
        let has_many_cohorts = self.mode == RetentionMode::On && !self.is_first_seen();
        // A user's events of one period make one return, and few cohorts make few pairs.
        let pairs_that_count = (2.0 * cells / (days * days)).sqrt().min(1.0);
        let pair = if has_many_cohorts { 2.0 * pairs_that_count } else { 0.0 };
        Cost { byte: 0.05 + 0.01 * cells / days, event: 4.0, pair }
    }

    /// A spare one, one for each return, and one for each cohort that needs its own.
    pub fn scratch_rows(&self) -> usize {
        1 + self.returns.len() + if self.is_symmetric { 0 } else { self.cohorts.len() }
    }

    /// Adds a tile's users to each cohort's size, and to its cells, cohort after cohort.
    pub fn count(
        &self,
        tile: Tile,
        rows: &mut [&mut [u8]],
        sizes: &mut [u64],
        mut cells: &mut [u64],
    ) {
        let [spare, rows @ ..] = rows else { return };
        let (return_rows, cohorts) = rows.split_at_mut(self.returns.len());
        let returns = self.read_returns(tile, return_rows);
        let returns = as_slices(&returns);
        if self.is_symmetric {
            let cohorts = &returns[..self.cohorts.len()];
            return tile.kernel.count_triangle(cohorts, &returns, self.most_ages, cells);
        }

        self.gather_cohorts(tile, cohorts, spare);
        for (size, cohort) in sizes.iter_mut().zip(&*cohorts) {
            *size += tile.kernel.count(cohort);
        }
        if self.mode != RetentionMode::Every {
            return tile.kernel.count_triangle(
                &as_slices(cohorts),
                &returns,
                self.most_ages,
                cells,
            );
        }
        // Here a cohort's row loses, period by period, those who did not come.
        for (index, still_coming) in cohorts.iter_mut().enumerate() {
            let by_age = cells.split_off_mut(..self.ages(index)).unwrap_or_default();
            tile.kernel.count_chain(still_coming, &returns[index..][..by_age.len()], by_age);
        }
    }

    fn read_returns<'r>(&'r self, tile: Tile, rows: &'r mut [&mut [u8]]) -> Vec<Cow<'r, [u8]>> {
        if self.mode != RetentionMode::OnOrAfter {
            return tile.read_periods(rows, &self.returns);
        }
        tile.gather_periods(rows, &self.returns);
        tile.accumulate_backwards(rows);
        as_slices(rows).into_iter().map(Cow::from).collect()
    }

    pub fn is_first_seen(&self) -> bool {
        self.history.is_some()
    }

    pub fn gather_history(&self, tile: Tile, seen: &mut [u8]) {
        if let Some(history) = &self.history {
            seen.copy_from_slice(&tile.read(history.known_before));
            tile.fold(Or, seen, &history.days);
        }
    }

    /// The same for a listed tile, which has no scratch row for it.
    pub(super) fn seen_before(&self, tile: Tile) -> Bitmap {
        let Some(history) = &self.history else { return Bitmap::default() };
        let mut seen = vec![0; tile.len];
        for day in history.days.iter().chain([history.known_before]) {
            day.fold_into(Or, tile.start, &mut seen);
        }
        Bitmap::new(seen)
    }

    fn gather_cohorts(&self, tile: Tile, cohorts: &mut [&mut [u8]], seen: &mut [u8]) {
        tile.gather_periods(cohorts, &self.cohorts);
        if !self.is_first_seen() {
            return;
        }
        self.gather_history(tile, seen);
        for cohort in cohorts {
            tile.kernel.fold(AndNot, cohort, &[seen]);
            tile.kernel.fold(Or, seen, &[cohort]);
        }
    }

    pub fn gather_cohort(&self, tile: Tile, index: usize, users: &mut [u8]) {
        tile.combine(Or, users, self.cohorts[index]);
        let Some(history) = &self.history else { return };
        tile.kernel.fold(AndNot, users, &[&tile.read(history.known_before)]);
        tile.fold(AndNot, users, &history.days);
        for earlier in &self.cohorts[..index] {
            tile.fold(AndNot, users, earlier);
        }
    }

    /// Drops from a cohort's `users` those who are not retained at `age`.
    pub fn keep_retained(
        &self,
        tile: Tile,
        cohort: usize,
        age: usize,
        users: &mut [u8],
        spare: &mut [u8],
    ) {
        let mut keep_active_in_any = |periods: &[Days]| {
            spare.fill(0);
            periods.iter().for_each(|days| tile.fold(Or, spare, days));
            tile.kernel.fold(And, users, &[spare]);
        };
        let reached = cohort + age;
        match self.mode {
            RetentionMode::On => keep_active_in_any(&self.returns[reached..=reached]),
            RetentionMode::OnOrAfter => keep_active_in_any(&self.returns[reached..]),
            RetentionMode::Every => {
                self.returns[cohort..=reached].chunks(1).for_each(keep_active_in_any);
            }
        }
    }
}

/// How many of these periods `members` has a cohort for.
pub(super) fn count_cohorts(asked: &Query, periods: &[Span], members: Span) -> usize {
    periods
        .partition_point(|period| period.last <= members.last)
        .min(asked.asked_among(periods).end)
}

/// The periods that get rows, from the first that `members` has a cohort for.
pub(super) fn periods_from_first_cohort(
    asked: &Query,
    members: Span,
    period: Period,
) -> Result<Vec<Span>> {
    let range = asked.activity.span;
    ensure!(
        range.overlap(members).is_some(),
        Range,
        "the cohorts' days, {members}, are all outside {range}"
    );
    let mut periods = asked.periods(period);
    for &period in &periods {
        ensure!(
            period.overlap(members).is_none_or(|part| part == period),
            Range,
            "the cohorts' days, {members}, cover only part of {period}: load them with the same start and end"
        );
    }
    periods.retain(|period| period.first >= members.first);
    periods.drain(..asked.asked_among(&periods).start);
    Ok(periods)
}
