//! The question that a retention table answers.

use std::str::FromStr;

use crate::activity::{Activity, Period};
use crate::error::{Error, Result};
use crate::ids::Users;
use crate::words;
use crate::words::word_enum;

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

/// The terms of [`Query::retention`](crate::query::Query::retention), which has an example.
/// Start from the default.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RetentionOptions<'a> {
    /// Who belongs to a cohort.
    pub cohort: Cohort<'a>,
    /// When a user counts as retained.
    pub mode: RetentionMode,
    /// The length of a cohort and of an age.
    pub period: Period,
    /// Another activity as the return event.
    pub then: Option<&'a Activity<'a>>,
    /// Users who were seen before the range, for [`Cohort::FirstSeen`].
    pub known_before: Option<&'a Users<'a>>,
    /// The oldest age that gets a cell. [`RetentionMode::OnOrAfter`] still sees later returns.
    pub max_age: Option<u32>,
}

impl RetentionOptions<'_> {
    /// How many cells a cohort has, if so many periods are in range from its own on.
    pub(super) fn ages_within(&self, periods: usize) -> usize {
        self.max_age.map_or(periods, |age| periods.min((age as usize).saturating_add(1)))
    }
}

impl<'a> Cohort<'a> {
    /// The activity that the cohorts' users come from.
    pub(in crate::query) fn members_or(self, asked: &'a Activity<'a>) -> &'a Activity<'a> {
        if let Self::Of(members) = self { members } else { asked }
    }
}

impl FromStr for Cohort<'_> {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Ok([Self::Active, Self::FirstSeen]
            [words::position("cohort", word, &["active", "first_seen"])?])
    }
}
