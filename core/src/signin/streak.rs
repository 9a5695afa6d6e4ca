//! Runs of signed days.

use super::{RunRules, SignIns, Walk};
use crate::host::record;
use crate::{Date, Result, Weekday};

/// The unsigned days that a streak steps over. By default there are none.
/// [`RunRules`] has these and more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct StreakRules {
    /// An unsigned today does not end the streak yet.
    pub grace: bool,
    /// Weekdays that need no sign-in.
    pub rest_days: Vec<Weekday>,
    /// Dates that need no sign-in.
    pub frozen: Vec<Date>,
}

record! {
    /// A run of signed days.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Streak {
        /// How many signed days it has.
        pub length: u32,
        /// The calendar days from `start` to `end`.
        pub span: u32,
        /// Its first signed day.
        pub start: Option<Date>,
        /// Its last signed day.
        pub end: Option<Date>,
        /// Whether it includes today.
        pub signed_today: bool,
        /// Whether it touches an unknown day, and so may be longer.
        pub truncated: bool,
        /// That unknown day.
        pub needs: Option<Date>,
        /// How many earned freezes it holds.
        #[cfg_attr(feature = "serde", serde(default))]
        pub freezes: u32,
    }
}

impl SignIns {
    /// The current streak: the walk back from `today` to the first day that was missed.
    ///
    /// ```
    /// use daybits::{Date, SignIns, StreakRules};
    ///
    /// let june = |day| Date::new(2026, 6, day).unwrap();
    /// let sign_ins = SignIns::from_dates([7, 8, 9].map(june));
    /// let grace = StreakRules { grace: true, ..StreakRules::default() };
    /// assert_eq!(sign_ins.streak(june(10), &StreakRules::default()).length, 0);
    /// assert_eq!(sign_ins.streak(june(10), &grace).length, 3);
    /// assert_eq!(sign_ins.streak(june(11), &grace).length, 0);
    /// ```
    pub fn streak(&self, today: Date, rules: &StreakRules) -> Streak {
        RunRules::from(rules).streak_through(self, today, today)
    }

    /// Every run up to `today`, earliest first.
    pub fn runs(&self, today: Date, rules: &StreakRules) -> Vec<Streak> {
        RunRules::from(rules).all_runs(self, today)
    }

    /// The longest run up to `today`; the latest of equal ones.
    pub fn longest_streak(&self, today: Date, rules: &StreakRules) -> Streak {
        RunRules::from(rules).longest_run(self, today)
    }
}

impl RunRules {
    /// The run that is alive on `today`.
    ///
    /// # Errors
    /// `Invalid` or `Range` for rules that make no sense.
    pub fn streak(&self, days: &SignIns, today: Date) -> Result<Streak> {
        self.check().map(|()| self.streak_through(days, today, today))
    }

    /// Every run up to `today`, earliest first.
    ///
    /// # Errors
    /// `Invalid` or `Range` for rules that make no sense.
    pub fn runs(&self, days: &SignIns, today: Date) -> Result<Vec<Streak>> {
        self.check().map(|()| self.all_runs(days, today))
    }

    /// The longest run up to `today`; the latest of equal ones.
    ///
    /// # Errors
    /// `Invalid` or `Range` for rules that make no sense.
    pub fn longest_streak(&self, days: &SignIns, today: Date) -> Result<Streak> {
        self.check().map(|()| self.longest_run(days, today))
    }

    pub(crate) fn streak_through(&self, days: &SignIns, today: Date, last: Date) -> Streak {
        let mut walk = Walk::new(days, self, today, last);
        walk.through(last);
        walk.streak()
    }

    /// The runs that reach `first` or come later, up to `last`. A few earlier ones may lead them.
    pub(crate) fn runs_from(
        &self,
        days: &SignIns,
        today: Date,
        first: Date,
        last: Date,
    ) -> Vec<Streak> {
        let mut walk = Walk::new(days, self, today, first);
        walk.through(last);
        walk.runs()
    }

    fn all_runs(&self, days: &SignIns, today: Date) -> Vec<Streak> {
        let first = days.dates().next().map_or(today, |first| first.min(today));
        self.runs_from(days, today, first, today)
    }

    fn longest_run(&self, days: &SignIns, today: Date) -> Streak {
        let longest = self.all_runs(days, today).into_iter().max_by_key(|run| run.length);
        longest.unwrap_or_else(|| self.streak_through(days, today, today))
    }
}
