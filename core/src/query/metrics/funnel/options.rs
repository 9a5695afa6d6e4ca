//! What a funnel is asked with, besides its steps and its window.

use std::sync::Arc;

use crate::activity::{Activity, Period};
use crate::error::{Quoted, Result, ensure};
use crate::query::Query;

/// How a funnel's steps follow each other, what they are called, and how its entry days are grouped.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::Activity;
/// use daybits::query::{FunnelOptions, Query};
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let buys = Activity::from_events([7, 8, 7], [1, 1, 3].map(may), &Default::default())?;
/// let mut options = FunnelOptions::default();
/// options.same_day = Some(false);
/// options.names = Some(vec!["bought".into(), "bought again".into()]);
/// let funnel = Query::new(&buys).funnel(&[&buys], 2, &options)?;
/// assert!(funnel.rows().map(|row| row.users).eq([2, 1]));
/// assert_eq!(funnel.step_names(), ["bought", "bought again"]);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FunnelOptions {
    /// Whether a step may be on the day of the one before it. If not given it may, but one activity
    /// twice in a row gets a [warning](Query::funnel_warning).
    pub same_day: Option<bool>,
    /// A name for each step, the first one too. A table of steps gains the column `name`.
    pub names: Option<Vec<String>>,
    /// Takes the entry days period by period, for [`Query::funnel_periods`] and [`Query::funnel_users`].
    pub period: Option<Period>,
}

impl FunnelOptions {
    pub(super) fn check_names(&self, steps: usize) -> Result<()> {
        let names = self.names.as_ref().map_or(steps, Vec::len);
        ensure!(
            names == steps,
            Invalid,
            "names has {names}, but this funnel has {steps} steps: name each, the first one too"
        );
        Ok(())
    }

    /// A step, counted from 0, as messages call it.
    pub(super) fn step_in_words(&self, index: usize) -> String {
        match self.names.as_ref().and_then(|names| names.get(index)) {
            Some(name) => format!("step {} ({})", index + 1, Quoted(name)),
            None => format!("step {}", index + 1),
        }
    }
}

impl Query<'_, '_> {
    /// A doubt about a funnel that has one activity twice in a row, and does not say `same_day`.
    /// Its tables carry this among their [warnings](crate::query::Table::warnings).
    pub fn funnel_warning(&self, steps: &[&Activity], options: &FunnelOptions) -> Option<String> {
        if options.same_day.is_some() {
            return None;
        }
        let earlier = std::iter::once(&self.activity.days).chain(steps.iter().map(|it| &it.days));
        let index = earlier.zip(steps).position(|(earlier, it)| Arc::ptr_eq(earlier, &it.days))?;
        Some(format!(
            "{} is the same activity as {}, so one event counts as both and nobody drops out: for a repeat on a later day, set same_day (sameDay in JavaScript) to false",
            options.step_in_words(index + 1),
            options.step_in_words(index)
        ))
    }
}
