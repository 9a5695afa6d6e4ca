//! A funnel's entry days and steps, checked and lined up for a scan.

use super::FunnelOptions;
use crate::activity::{Activity, Day, Period};
use crate::date::Span;
use crate::error::{Result, ensure, error};
use crate::kernel::{MOST_STEPS, Walk};
use crate::query::Query;
use crate::query::cost::Cost;
use crate::query::scan::Scan;
use crate::query::table::{Question, Shape};
use crate::query::tile::{Tile, as_slices};
use crate::{Date, Error};

pub(in crate::query::metrics) struct Plan<'a> {
    /// The entry days of each period, or all of them as one. They follow each other with no gap.
    pub periods: Vec<Span>,
    /// From the first entry day to the end of the last window.
    pub span: Span,
    /// Each step's days in `span`, at the offsets of the first.
    pub steps: Vec<Vec<Day<'a>>>,
    pub walk: Walk,
    pub names: Vec<String>,
    pub warning: Option<String>,
}

impl<'a> Plan<'a> {
    pub fn new(
        query: &Query<'_, 'a>,
        later: &[&Activity<'a>],
        within: u32,
        options: &FunnelOptions,
    ) -> Result<Self> {
        ensure!(!later.is_empty(), Invalid, "a funnel needs a step after its first");
        ensure!(later.len() < MOST_STEPS, Limit, "a funnel has at most {MOST_STEPS} steps");
        options.check_names(1 + later.len())?;
        let periods = match options.period {
            Some(period) => query.entry_periods(period, within)?,
            None => vec![query.entry_days(within)?],
        };
        let (first, end) = (periods[0].first, query.activity.end());
        let last = periods[periods.len() - 1].last.offset(within.into());
        let span = Span { first, last: last.map_or(end, |last| last.min(end)) };

        let days_of = |(index, step): (usize, &Activity<'a>)| {
            let aligned = step.days_of(span).and_then(|_| step.aligned_with(query.activity));
            aligned.and_then(|step| Ok(step.days_of(span)?.to_vec())).map_err(|error| {
                Error::new(error.kind(), format!("{}: {error}", options.step_in_words(index)))
            })
        };
        let steps = std::iter::once(query.activity).chain(later.iter().copied());
        let steps = steps.enumerate().map(days_of).collect::<Result<_>>()?;
        let walk = Walk {
            ends: periods.iter().map(|days| Span { first, last: days.last }.len()).collect(),
            within: within as usize,
            same_day: options.same_day.unwrap_or(true),
        };
        let names = options.names.clone().unwrap_or_default();
        let warning = query.funnel_warning(later, options);
        Ok(Self { periods, span, steps, walk, names, warning })
    }

    pub fn question(&self, shape: &'static Shape) -> Question {
        let entries = Span { last: self.periods[self.periods.len() - 1].last, ..self.span };
        let mut question = Question::new(shape)
            .with("steps", self.steps.len())
            .with("within", self.walk.within)
            .with("entries", entries);
        if !self.walk.same_day {
            question = question.qualified(", each step on a later day");
        }
        if self.span.len() - entries.len() < self.walk.within {
            question = question.qualified(format!(", as of {}", self.span.last));
        }
        question
    }

    /// What it costs to find how far users get, if lists are read so many times.
    pub fn cost(&self, passes: usize) -> Cost {
        Cost::new(0.06 + 0.02 * self.steps.len() as f64, 2.5 * passes as f64)
    }

    /// A pass whose rows are so many `results`, and then room to [`gather`](Self::gather).
    pub fn scan<'s>(&self, query: &'s Query, results: usize, cost: Cost) -> Scan<'s> {
        let days = Vec::from_iter(self.steps.iter().map(Vec::as_slice));
        query.scan(results + self.steps.len() * self.span.len()).or_listed(&days, cost)
    }

    /// Copies each step's days to `rows`, step after step.
    pub fn gather<'r>(&self, tile: Tile, rows: &'r mut [&mut [u8]]) -> Vec<&'r [u8]> {
        for (rows, days) in rows.chunks_mut(self.span.len()).zip(&self.steps) {
            tile.gather(rows, days);
        }
        as_slices(rows)
    }

    /// The users who reach each step, period after period.
    pub fn count_steps(&self, query: &Query) -> Result<Vec<Vec<u64>>> {
        let cells = self.periods.len() * self.steps.len();
        let has_one_period = self.periods.len() == 1;
        let passes = if has_one_period { 1 } else { self.steps.len() };
        let scan = self.scan(query, cells, self.cost(passes));
        if scan.is_listed {
            return scan.sum(cells, &|tile, _, counts| match has_one_period {
                true => self.count_listed(tile, counts),
                false => self.count_listed_periods(tile, counts),
            });
        }
        scan.count(cells, &|tile, rows, counter| {
            let (reached, events) = rows.split_at_mut(cells);
            tile.kernel.funnel(&self.gather(tile, events), &self.walk, reached);
            for (cell, users) in reached.iter().enumerate() {
                counter.add(cell, users);
            }
        })
    }
}

impl Query<'_, '_> {
    fn entry_days(&self, within: u32) -> Result<Span> {
        let asked = self.terms.scope.dates.unwrap_or(self.activity.span);
        if self.terms.scope.partial {
            return Ok(asked);
        }
        let last = self.activity.end().offset(-i64::from(within));
        last.and_then(|last| asked.overlap(Span { first: Date::MIN, last })).ok_or_else(|| {
            error!(Range, "no day of {asked} has {within} more after it in the range: shorten the window, or set partial")
        })
    }

    /// As in any dated table, the dates that are asked for choose periods, and never cut one short.
    fn entry_periods(&self, period: Period, within: u32) -> Result<Vec<Span>> {
        let asked = self.terms.scope.dates.unwrap_or(self.activity.span);
        let all = self.periods(period);
        let mut periods = all[self.asked_among(&all)].to_vec();
        if self.terms.scope.partial {
            ensure!(
                !periods.is_empty(),
                Range,
                "no {period} begins in {asked}: give an earlier start"
            );
        }
        periods.retain(|&days| self.terms.scope.partial || self.has_windows_of(days, within));
        ensure!(
            !periods.is_empty(),
            Range,
            "no whole {period} begins in {asked} and has {within} more days after it in the range: shorten the window or the period, or set partial"
        );
        Ok(periods)
    }

    /// Whether the window of each of these entry days is wholly in range.
    pub(in crate::query::metrics) fn has_windows_of(&self, entries: Span, within: u32) -> bool {
        entries.last.offset(within.into()).is_some_and(|last| last <= self.activity.end())
    }
}
