//! What keeps one user's run of days going, and what ends it.

use super::StreakRules;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::host::rules;
use crate::words::word_enum;
use crate::{Date, Weekday};

/// These bound the work of following every history that unknown days could hide.
const MOST_SPARED_DAYS: u32 = 100;
const LONGEST_FREEZE_CYCLE: u32 = 366;

word_enum! {
    /// A calendar period that a run or a goal lives in.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Cycle("the period") {
        /// A week, from the rules' `week_start`.
        #[default]
        Week = "week",
        /// A calendar month.
        Month = "month",
    }
}

impl Cycle {
    pub(crate) fn around(self, date: Date, week_start: Weekday) -> Span {
        match self {
            Self::Month => date.month().span(),
            Self::Week => date.week_span(week_start),
        }
    }
}

rules! {
    /// Every rule of a run. Start from the default, which has none, and set fields.
    ///
    /// ```
    /// use daybits::{Date, RunRules, SignIns};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut rules = RunRules::default();
    /// rules.forgive = 1;
    /// let days = SignIns::from_dates([1, 2, 4, 5].map(may));
    /// assert_eq!(rules.streak(&days, may(5))?.length, 4);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
    #[non_exhaustive]
    pub struct RunRules {
        /// An unsigned today does not end the streak yet.
        pub grace: bool,
        /// Weekdays that need no sign-in.
        pub rest_days: Vec<Weekday>,
        /// Dates that need no sign-in.
        pub frozen: Vec<Date>,
        /// Up to this many missed days in a row end no streak.
        pub forgive: u32,
        /// Each so-manyth day of a run earns a freeze, which a missed day spends.
        pub freeze_every: Option<u32>,
        /// How many freezes can be held.
        pub max_freezes: Option<u32>,
        /// A run ends with its week or month.
        pub reset: Option<Cycle>,
        /// A campaign's first day. No earlier one counts.
        pub starts: Option<Date>,
        /// A campaign's last day. No later one counts, for a run or against it.
        pub ends: Option<Date>,
        /// The first day of a week, and the first column of a grid.
        pub week_start: Weekday,
    }
}

impl From<&StreakRules> for RunRules {
    fn from(rules: &StreakRules) -> Self {
        let StreakRules { grace, rest_days, frozen } = rules.clone();
        Self { grace, rest_days, frozen, ..Self::default() }
    }
}

impl RunRules {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.freeze_every.is_some() == self.max_freezes.is_some(),
            Invalid,
            "earned freezes need both how often one is earned and how many can be held"
        );
        ensure!(
            self.freeze_every.is_none_or(|days| (1..=LONGEST_FREEZE_CYCLE).contains(&days)),
            Range,
            "a freeze is earned every 1 to {LONGEST_FREEZE_CYCLE} days"
        );
        ensure!(
            self.forgive.max(self.freezes()) <= MOST_SPARED_DAYS,
            Range,
            "at most {MOST_SPARED_DAYS} days are forgiven, and as many freezes held"
        );
        let campaign = self.campaign();
        Span::new(campaign.first, campaign.last).map(drop)
    }

    pub(crate) fn freezes(&self) -> u32 {
        self.max_freezes.unwrap_or(0)
    }

    /// The most missed days in a row that a run can outlive.
    pub(crate) fn spared_days(&self) -> u32 {
        self.forgive + self.freezes()
    }

    pub(crate) fn campaign(&self) -> Span {
        Span { first: self.starts.unwrap_or(Date::MIN), last: self.ends.unwrap_or(Date::MAX) }
    }

    /// The days that no reset parts from `date`.
    pub(crate) fn cycle_of(&self, date: Date) -> Span {
        self.reset.map_or(Span::ALL, |cycle| cycle.around(date, self.week_start))
    }

    pub(crate) fn is_day_off(&self, date: Date) -> bool {
        self.rest_days.contains(&date.weekday()) || self.frozen.contains(&date)
    }
}
