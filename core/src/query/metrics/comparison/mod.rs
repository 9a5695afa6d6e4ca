//! Whether other groups did better than a control group, and how sure that is.

mod interval;
mod row;

use std::collections::BTreeMap;

pub use row::Comparison;
pub(super) use row::{OF_AGES, OF_BRACKETS, OF_DATED_STEPS, OF_STEPS};

use self::interval::Share;
use self::row::{ABSENT, Labels};
use super::retention::{ACTIVE_USERS, FIRST_SEEN_USERS};
use super::rows::{Average, BracketAverage, FunnelPeriod, FunnelStep};
use super::{average, bracket_average, funnel, funnel_periods};
use crate::error::{Quoted, Result, ensure, error};
use crate::memory;
use crate::query::table::{Cell, Question, Shape};
use crate::query::{Column, Grouped, Table};

/// One group's share in each of its rows, and whether that row's period is complete.
type Shares = BTreeMap<Labels, (Share, bool)>;

impl Table {
    /// Each other group's difference in rate from the group named `control`, with its 95% Newcombe
    /// interval. The table is a funnel or an average, asked by groups that share no user.
    /// A [`Grouped`] table of those kinds has the same method, with typed rows.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Cohort, Query, RetentionOptions};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 8], [1, 1, 2].map(may), &Default::default())?;
    /// let arms = [("old", visits.select([7])?), ("new", visits.select([8])?)];
    /// let mut options = RetentionOptions::default();
    /// options.cohort = Cohort::FirstSeen;
    /// let compared = Query::new(&visits).by(arms)?.retention(&options)?.average()?.compare("old")?;
    /// let next_day = compared.get("new").unwrap().rows().last().unwrap();
    /// assert_eq!(next_day.difference, Some(1.0));
    /// assert!(next_day.low < Some(0.0)); // One user against one proves nothing.
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for any other table, for an unknown name, and for an average of active users, who
    /// each count in several cohorts. Cohorts from another activity get a warning for that reason.
    pub fn compare(&self, control: &str) -> Result<Self> {
        let shape = self.shape_of_comparison()?;
        let groups = self.groups()?;
        let names = Vec::from_iter(groups.iter().map(|(name, _)| name.as_str()));
        let control_at = place_of_control(&names, control)?;
        let compared = self.records().question;
        let warning = doubt_of_independence(compared)?;
        let question = Question::new(shape)
            .with("of", compared.saved())
            .with_step_names(self.step_names())
            .qualified(&compared.qualifier)
            .qualified(format!(", against {}", Quoted(control)));

        let shares = groups.iter().map(|(_, table)| table.shares()).collect::<Result<Vec<_>>>()?;
        // A bracket has no row in a group with nobody, but every group gets the same rows here.
        let rows =
            BTreeMap::from_iter(shares.iter().flatten().map(|(&labels, row)| (labels, row.1)));
        let share =
            |group: usize, labels| shares[group].get(&labels).map_or(Share::default(), |row| row.0);
        let complete = self.complete().map(|_| Vec::from_iter(rows.values().copied()));

        let mut tables = Vec::new();
        for group in (0..groups.len()).filter(|&group| group != control_at) {
            let cells = rows
                .keys()
                .map(|&labels| row::cells(labels, share(group, labels), share(control_at, labels)));
            let table = Self::new(question.clone(), cells)?.with_complete(complete.clone());
            tables.push((names[group].into(), table.with_warning(warning)));
        }
        Self::of_groups(&tables)
    }

    fn shape_of_comparison(&self) -> Result<&'static Shape> {
        match self.kind() {
            kind if kind == average::SHAPE.kind => Ok(&OF_AGES),
            kind if kind == bracket_average::SHAPE.kind => Ok(&OF_BRACKETS),
            kind if kind == funnel::SHAPE.kind => Ok(&OF_STEPS),
            kind if kind == funnel_periods::SHAPE.kind => Ok(&OF_DATED_STEPS),
            _ if self.columns().contains(&"cohort") => {
                Err(error!(Invalid, "retention is compared over all cohorts: call average() first"))
            }
            kind => Err(error!(
                Invalid,
                "a table of {kind} cannot be compared: give by to a funnel, or to retention and take its average()"
            )),
        }
    }

    /// For a funnel or an average of one group.
    fn shares(&self) -> Result<Shares> {
        let (dates, steps) = (self.numbers("date")?, self.numbers("step")?);
        let (ages, last_ages) = (self.numbers("age")?, self.numbers("age_to")?);
        let is_funnel = self.columns().contains(&"step");
        let parts = self.numbers(if is_funnel { "users" } else { "retained" })?;
        let sizes = self.numbers("size")?;

        let mut shares = Shares::new();
        let mut entered = 0;
        for row in 0..self.len() {
            if steps[row] == 1 {
                entered = parts[row];
            }
            let share =
                Share { part: parts[row], whole: if is_funnel { entered } else { sizes[row] } };
            let is_complete = self.complete().is_none_or(|complete| complete[row]);
            shares
                .insert([dates[row], steps[row], ages[row], last_ages[row]], (share, is_complete));
        }
        Ok(shares)
    }

    /// A column of dates or counts as cells, which are all [`ABSENT`] if there is no such column.
    fn numbers(&self, name: &str) -> Result<Vec<u64>> {
        let column = self.columns().contains(&name).then(|| self.column(name)).transpose()?;
        match column {
            Some(Column::Dates(dates)) => memory::collect(dates.into_iter().map(Cell::to_cell)),
            Some(Column::Counts(counts)) => {
                memory::collect(counts.into_iter().map(|count| count as u64))
            }
            _ => memory::collect(std::iter::repeat_n(ABSENT, self.len())),
        }
    }
}

fn place_of_control(names: &[&str], control: &str) -> Result<usize> {
    ensure!(
        names.len() >= 2,
        Invalid,
        "a comparison needs two groups or more: ask with the option by"
    );
    names.iter().position(|&name| name == control).ok_or_else(|| {
        let names = Vec::from_iter(names.iter().map(|&name| Quoted(name).to_string()));
        error!(Invalid, "there is no group {}, only {}", Quoted(control), names.join(", "))
    })
}

/// The interval takes each count for another user, but an average counts a user once for each of
/// their cohorts. A table cannot tell whether those of another activity repeat.
fn doubt_of_independence(compared: &Question) -> Result<Option<&'static str>> {
    match compared.term("cohort") {
        None | Some(FIRST_SEEN_USERS) => Ok(None),
        Some(ACTIVE_USERS) => Err(error!(
            Invalid,
            "an active user counts in many cohorts, so the interval would be too narrow: ask retention with the cohort \"first_seen\""
        )),
        Some(_) => Ok(Some(
            "the interval is too narrow if any user is in several cohorts: to count each user once, \
             ask the cohorts' own activity, with the cohort \"first_seen\" and the returns as then",
        )),
    }
}

macro_rules! comparable {
    ($($row:ty),+) => {$(
        impl Grouped<$row> {
            /// [`Table::compare`], with a table for each other group.
            ///
            /// # Errors
            /// As that.
            pub fn compare(&self, control: &str) -> Result<Grouped<Comparison>> {
                self.untyped()?.compare(control)?.try_into()
            }
        }
    )+};
}

comparable!(Average, BracketAverage, FunnelPeriod, FunnelStep);
