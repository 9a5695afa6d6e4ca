//! The days that everyone's streaks step over.
//!
//! For one user, a run is walked day by day. Here each day instead has a row of the users whose run
//! it *keeps*: everyone on an excused day, and otherwise those who were active on it or within the
//! forgiven days before it. A run is then the active days since the last day that did not keep it.

use std::fmt;
use std::ops::Range;

use crate::activity::Day;
use crate::bitmap::storage::BLOCK;
use crate::error::Result;
use crate::kernel::Or;
use crate::query::Query;
use crate::query::cost::Cost;
use crate::query::scan::Scan;
use crate::query::tile::{Tile, as_slices};
use crate::streaks::Rules;
use crate::{Date, Weekday};

const RUNS: Cost = Cost::new(0.3, 3.0);

static EVERYONE: [u8; BLOCK] = [u8::MAX; BLOCK];

/// The missed days that end nobody's streak, as in [`Rules`]. Start from the default.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::Activity;
/// use daybits::query::{Excuses, Query};
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let visits = Activity::from_events([7, 7, 8], [1, 3, 4].map(may), &Default::default())?;
/// let mut excuses = Excuses::default();
/// excuses.frozen = vec![may(2)];
/// let query = Query::new(&visits).with_excuses(&excuses)?.with_grace();
/// assert!(query.users(may(4))?.rows().map(|user| user.current).eq([2, 1]));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Excuses {
    /// Weekdays that need no activity.
    pub rest_days: Vec<Weekday>,
    /// Dates that need no activity.
    pub frozen: Vec<Date>,
    /// Up to this many missed days in a row end no streak.
    pub forgive: u32,
}

impl fmt::Display for Excuses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.rest_days.is_empty() {
            let names = Vec::from_iter(self.rest_days.iter().map(|day| format!("{day:?}")));
            write!(f, ", resting on {}", names.join(" and "))?;
        }
        if !self.frozen.is_empty() {
            let dates = Vec::from_iter(self.frozen.iter().map(Date::to_string));
            write!(f, ", frozen on {}", dates.join(" and "))?;
        }
        match self.forgive {
            0 => Ok(()),
            days => write!(f, ", forgiving {days} in a row"),
        }
    }
}

impl Query<'_, '_> {
    /// Has streaks, leaderboards and rewards step over these days, as each user's own would.
    ///
    /// # Errors
    /// `Range` for more than 100 forgiven days.
    pub fn with_excuses(mut self, excuses: &Excuses) -> Result<Self> {
        Rules { forgive: excuses.forgive, ..Rules::default() }.check()?;
        self.terms.excuses = excuses.clone();
        // Equal rules make equal questions, in whatever order they are given.
        self.terms.excuses.rest_days.sort_by_key(|&day| day as u8);
        self.terms.excuses.rest_days.dedup();
        self.terms.excuses.frozen.sort();
        self.terms.excuses.frozen.dedup();
        Ok(self)
    }

    /// Has streaks step over an inactive `today`, on which the user may yet come.
    pub fn with_grace(mut self) -> Self {
        self.terms.grace = true;
        self
    }

    /// The days up to `today`, and what keeps a run on each.
    pub(super) fn run_days(&self, today: Date, grace: bool) -> Result<RunDays<'_>> {
        let days = self.activity.days_up_to(today)?;
        let Excuses { rest_days, frozen, forgive } = &self.terms.excuses;
        let mut due = Vec::new();
        let keepers = self.activity.span.days().take(days.len()).enumerate().map(|(day, date)| {
            let is_off = rest_days.contains(&date.weekday()) || frozen.binary_search(&date).is_ok();
            if is_off || grace && date == today {
                return None;
            }
            due.push(day);
            // Until so many have been missed, an earlier run could still be alive.
            Some(due[due.len().checked_sub(*forgive as usize + 1)?]..day + 1)
        });
        let keepers = keepers.collect();
        let deadline = |next_day: usize| {
            let missable = due.partition_point(|&day| day < next_day) + *forgive as usize;
            due.get(missable).map_or(u16::MAX, |&day| day as u16)
        };
        let deadlines = (0..=days.len()).map(deadline).collect();
        Ok(RunDays {
            days,
            keepers,
            deadlines,
            least_to_reach_start: due.len() / (*forgive as usize + 1),
        })
    }
}

pub(super) struct RunDays<'r> {
    pub days: &'r [Day<'r>],
    /// For each day, the days on any of which being active keeps a run. `None` keeps everyone's.
    keepers: Vec<Option<Range<usize>>>,
    /// The last day on which a run goes on, if it began before the range, and then if its last
    /// active day is each of the days. `u16::MAX` is after them all.
    deadlines: Vec<u16>,
    /// The length of the shortest current streak that can reach the first day.
    pub least_to_reach_start: usize,
}

/// What a walk through lists knows of one user.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    /// Their last active day, counting from 1.
    pub last: u16,
    pub length: u16,
    /// Whether a run has ever ended, be it one from before the range.
    was_broken: bool,
}

impl RunDays<'_> {
    /// Has the scan read lists if that is quicker. Its tiles then go to [`walk`](Self::walk).
    pub fn choose<'s>(&self, scan: Scan<'s>) -> Scan<'s> {
        scan.or_listed(&[self.days], RUNS)
    }

    /// Gives `visit` each event's day and user, and the length that their run has then. It returns
    /// each user's last run, which may have ended since.
    #[inline(always)]
    pub fn walk(&self, tile: Tile, mut visit: impl FnMut(usize, usize, u16)) -> Vec<Run> {
        let mut runs = tile.for_each_user(Run::default());
        for (today, day) in (0..u16::MAX).zip(self.days) {
            tile.visit(day, |user| {
                let run = &mut runs[user];
                let goes_on = today <= self.deadlines[usize::from(run.last)];
                *run = Run {
                    last: today + 1,
                    length: if goes_on { run.length + 1 } else { 1 },
                    was_broken: run.was_broken | !goes_on,
                };
                visit(today.into(), user, run.length);
            });
        }
        runs
    }

    fn is_alive(&self, run: Run) -> bool {
        self.deadlines[usize::from(run.last)] == u16::MAX
    }

    pub fn current_length(&self, run: Run) -> u16 {
        if self.is_alive(run) { run.length } else { 0 }
    }

    /// Whether no day of the range ended it.
    pub fn is_unbroken(&self, run: Run) -> bool {
        self.is_alive(run) && !run.was_broken
    }

    pub fn scratch_rows(&self) -> usize {
        self.days.len() + self.keepers.iter().flatten().filter(|days| days.len() > 1).count()
    }

    /// Gives `visit` each day's active users, and the users whose run it keeps.
    pub fn read<T>(
        &self,
        tile: Tile,
        rows: &mut [&mut [u8]],
        visit: impl FnOnce(&[&[u8]], &[&[u8]]) -> T,
    ) -> T {
        let (active, spare) = rows.split_at_mut(self.days.len());
        tile.gather(active, self.days);
        let active = as_slices(active);
        let mut spare = spare.iter_mut();
        let keeps = self.keepers.iter().map(|keepers| match keepers {
            None => &EVERYONE[..tile.len],
            Some(days) if days.len() == 1 => active[days.start],
            Some(days) => spare.next().map_or(&[][..], |row| {
                row.fill(0);
                tile.kernel.fold(Or, row, &active[days.clone()]);
                row
            }),
        });
        visit(&active, &Vec::from_iter(keeps))
    }

    /// The length of one user's run from the first day, and whether that lasts to the last.
    pub fn first_run(&self, offset: u32) -> (u16, bool) {
        let mut length = 0;
        for (day, keepers) in self.days.iter().zip(&self.keepers) {
            let is_kept =
                |days: &Range<usize>| self.days[days.clone()].iter().any(|day| day.getbit(offset));
            if !keepers.as_ref().is_none_or(is_kept) {
                return (length, false);
            }
            length += u16::from(day.getbit(offset));
        }
        (length, true)
    }
}
