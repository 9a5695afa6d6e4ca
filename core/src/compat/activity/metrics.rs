//! The released metrics, with their positional options and their plain offsets.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Activity, Column, LifecycleState, Period, RankBy, RetentionMode, Table, Window, rows};
use crate::bitmap::Bitmap;
use crate::date::Span;
use crate::error::{Error, Result, ensure};
use crate::ids::{Uids, Users};
use crate::kernel::And;
use crate::query::{self, LeaderboardOptions, LifecycleOptions, Query, RewardOptions};
use crate::{Date, memory};

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Cohort<'a> {
    #[default]
    Active,
    FirstSeen,
    Of(&'a Activity<'a>),
}

impl FromStr for Cohort<'_> {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let is_first_seen = matches!(word.parse()?, query::Cohort::FirstSeen);
        Ok(if is_first_seen { Self::FirstSeen } else { Self::Active })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RetentionOptions<'a> {
    pub cohort: Cohort<'a>,
    pub mode: RetentionMode,
    pub period: Period,
    pub then: Option<&'a Activity<'a>>,
    pub known_before: &'a [u8],
}

impl Window {
    #[doc(hidden)]
    pub fn from_options(window: Option<u32>, period: Option<Period>) -> Result<Self> {
        Self::given(window, period).map(Option::unwrap_or_default)
    }
}

fn owned_offsets(users: &Users) -> Result<Bitmap> {
    memory::copied(users.offsets().as_bytes()).map(Bitmap::new)
}

impl<'a> Activity<'a> {
    fn query_with(&self, grace: bool) -> Query<'_, 'a> {
        if grace { self.query().with_grace() } else { self.query() }
    }

    /// The closure may do anything with its activity, so here each group is asked on its own.
    pub fn by<R>(
        &self,
        groups: impl IntoIterator<Item = (impl Into<String>, Users<'a>)>,
        ask: impl Fn(&Self) -> Result<Table<R>>,
    ) -> Result<Table<R>> {
        let groups = query::checked_groups(groups)?;
        let mut tables = Vec::new();
        for (name, users) in &groups {
            let table = ask(&self.among_users(users)?)?;
            query::check_count_of_cells(groups.len(), table.len())?;
            tables.push((name.clone(), table.0));
        }
        query::Table::of_groups(&tables).map(Table)
    }

    pub fn count_any(&self, start: Date, end: Date) -> Result<u64> {
        self.query().count_any(start, end)
    }

    pub fn count_every(&self, start: Date, end: Date) -> Result<u64> {
        self.query().count_every(start, end)
    }

    pub fn users_any(&self, start: Date, end: Date) -> Result<Bitmap> {
        self.query().offsets_any(start, end)
    }

    pub fn users_every(&self, start: Date, end: Date) -> Result<Bitmap> {
        self.query().offsets_of(And, self.days.days_of(Span::new(start, end)?)?)
    }

    pub fn users_at_least(&self, days: u32, start: Date, end: Date) -> Result<Bitmap> {
        owned_offsets(&self.query().users_at_least(days, start, end)?)
    }

    pub fn active(&self, window: Window) -> Result<Table<rows::Active>> {
        self.query().active(window).map(Table)
    }

    pub fn stickiness(&self, window: Window) -> Result<Table<rows::Stickiness>> {
        self.query().stickiness(Some(window)).map(Table)
    }

    pub fn days_active(&self, start: Date, end: Date) -> Result<Table<rows::DaysActive>> {
        self.query().days_active(start, end).map(Table)
    }

    pub fn funnel<'s>(
        &self,
        steps: impl IntoIterator<Item = &'s Activity<'s>>,
        within: u32,
    ) -> Result<Table<rows::FunnelStep>> {
        let mut days = Vec::new();
        for step in steps {
            ensure!(
                step.terms.among.is_none(),
                Invalid,
                "narrow the activity that is asked, not its steps"
            );
            days.push(&step.days);
        }
        self.query().funnel(&days, within, &Default::default()).map(Table)
    }

    pub fn lifecycle(&self, period: Period, known_before: &[u8]) -> Result<Table<rows::Lifecycle>> {
        let known_before = Some(&self.identify(known_before));
        self.query().lifecycle(&LifecycleOptions { period, known_before }).map(Table)
    }

    pub fn lifecycle_users(
        &self,
        start: Date,
        state: LifecycleState,
        period: Period,
        known_before: &[u8],
    ) -> Result<Bitmap> {
        let options = LifecycleOptions { period, known_before: Some(&self.identify(known_before)) };
        owned_offsets(&self.query().lifecycle_users(start, state, &options)?)
    }

    pub fn retention(&self, options: &RetentionOptions) -> Result<Table<rows::Retention>> {
        self.with_converted(options, |options| self.query().retention(options)).map(Table)
    }

    pub fn retention_brackets(
        &self,
        brackets: &[RangeInclusive<u32>],
        options: &RetentionOptions,
    ) -> Result<Table<rows::Bracket>> {
        self.with_converted(options, |options| self.query().retention_brackets(brackets, options))
            .map(Table)
    }

    pub fn retained_users(
        &self,
        start: Date,
        age: u32,
        options: &RetentionOptions,
    ) -> Result<Users<'static>> {
        self.with_converted(options, |options| self.query().retention_users(start, age, options))
    }

    pub fn retention_users(
        &self,
        start: Date,
        age: u32,
        options: &RetentionOptions,
    ) -> Result<Bitmap> {
        let users = self.retained_users(start, age, options)?;
        let offsets = self.offsets_of(&users)?;
        ensure!(
            offsets.bitcount() == users.len(),
            Mismatch,
            "this activity has no offset for some of those users: call retained_users"
        );
        Ok(offsets)
    }

    fn with_converted<T>(
        &self,
        options: &RetentionOptions,
        ask: impl FnOnce(&query::RetentionOptions) -> Result<T>,
    ) -> Result<T> {
        let cohort = match options.cohort {
            Cohort::Active => query::Cohort::Active,
            Cohort::FirstSeen => query::Cohort::FirstSeen,
            Cohort::Of(members) => query::Cohort::Of(self.days_of_other(members)?),
        };
        ask(&query::RetentionOptions {
            cohort,
            mode: options.mode,
            period: options.period,
            then: options.then.map(|then| self.days_of_other(then)).transpose()?,
            known_before: Some(&self.identify(options.known_before)),
            max_age: None,
        })
    }

    /// Only the activity that is asked says whom to count.
    fn days_of_other<'o>(
        &self,
        other: &'o Activity<'o>,
    ) -> Result<&'o crate::activity::Activity<'o>> {
        let is_narrowed_alike = || {
            other.terms.among == self.terms.among && other.days.space.agrees_with(&self.days.space)
        };
        ensure!(
            other.terms.among.is_none() || is_narrowed_alike(),
            Invalid,
            "narrow the activity that is asked, not its cohort or return"
        );
        Ok(&other.days)
    }

    pub fn rewards(&self, every: Option<u32>, milestones: &[u32]) -> Result<Table<rows::Rewards>> {
        let milestones = milestones.iter().map(|&days| days.into()).collect();
        self.query()
            .rewards(&RewardOptions { every, milestones, ..RewardOptions::default() })
            .map(Table)
    }

    pub fn streak_histogram(&self, today: Date, grace: bool) -> Result<Table<rows::StreakLength>> {
        self.query_with(grace).streak_histogram(today).map(Table)
    }

    pub fn leaderboard(
        &self,
        today: Date,
        top: usize,
        by: RankBy,
        grace: bool,
    ) -> Result<Table<rows::Leader<'static>>> {
        self.query_with(grace).leaderboard(today, &LeaderboardOptions { top, by }).map(Table)
    }

    pub fn users(&self, today: Date, grace: bool) -> Result<Table<rows::User<'static>>> {
        self.query_with(grace).users(today).map(Table)
    }

    pub fn streaks(&self, today: Date, grace: bool) -> Result<Streaks<'a>> {
        self.query_with(grace).streaks(today).map(Streaks)
    }
}

#[derive(Clone, Debug)]
pub struct Streaks<'a>(query::Streaks<'a>);

impl Streaks<'_> {
    pub fn with_interrupt(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(self.0.with_interrupt(should_stop))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn header(&self) -> Table<rows::UserStreak<'static>> {
        Table(self.0.header())
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        self.0.column(name)
    }

    pub fn lengths(&self) -> Result<(Vec<u16>, Vec<u16>)> {
        self.0.lengths()
    }

    pub fn fill_lengths<'b>(&self, current: &'b mut [u16], longest: &'b mut [u16]) -> Result<()> {
        self.0.fill_lengths(current, longest)
    }

    pub fn uids(&self) -> Result<Uids> {
        self.0.uids()
    }

    pub fn truncated(&self) -> Result<Vec<bool>> {
        self.0.truncated()
    }

    pub fn to_table(&self) -> Result<Table<rows::UserStreak<'static>>> {
        self.0.to_table().map(Table)
    }
}
