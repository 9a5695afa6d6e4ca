//! A product's rules for make-ups and rewards, and where they leave a user.

use super::{CalendarOptions, NextReward, Refusal};
use crate::error::{Result, ensure};
use crate::host::rules;
use crate::signin::Walk;
use crate::{Date, RunRules, SignIns, Streak};

rules! {
    /// Every rule of a sign-in calendar. Start from the default, which has none, and set fields.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
    #[non_exhaustive]
    pub struct Rules {
        /// What keeps a run going, and what ends it.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub run: RunRules,
        /// How many days back a make-up may go.
        pub makeup_days: u32,
        /// How many days of one month may be made up.
        pub makeups_per_month: Option<u32>,
        /// The user's second bitmap, which marks the days that were made up.
        pub made_up: Option<SignIns>,
        /// A reward at every multiple of this length.
        pub reward_every: Option<u32>,
        /// A reward at each of these lengths.
        pub milestones: Vec<u32>,
        /// A reward when a month's signed days reach each of these.
        pub month_totals: Vec<u32>,
    }
}

impl From<&CalendarOptions> for Rules {
    fn from(options: &CalendarOptions) -> Self {
        Self {
            run: RunRules { week_start: options.week_start, ..(&options.rules).into() },
            makeup_days: options.makeup_days,
            makeups_per_month: options.makeups_per_month,
            made_up: options.made_up.clone(),
            reward_every: options.reward_every,
            milestones: options.milestones.clone(),
            month_totals: Vec::new(),
        }
    }
}

/// One user's days, as they are judged today.
#[derive(Clone, Copy)]
pub(crate) struct Days<'d> {
    pub(super) signed: &'d SignIns,
    pub(super) marks: Option<&'d SignIns>,
    pub(super) today: Date,
    /// The last day that counts.
    pub(super) last: Date,
}

impl<'d> Days<'d> {
    pub(super) fn new(signed: &'d SignIns, marks: Option<&'d SignIns>, today: Date) -> Self {
        Self { signed, marks, today, last: today }
    }

    /// Also counts the days that a server with a later date has signed.
    pub fn with_later(signed: &'d SignIns, marks: Option<&'d SignIns>, today: Date) -> Self {
        let last = signed.dates().next_back().map_or(today, |last| last.max(today));
        Self { signed, marks, today, last }
    }
}

impl Rules {
    pub(crate) fn check(&self) -> Result<()> {
        self.run.check()?;
        ensure!(
            !self.milestones.contains(&0) && self.reward_every != Some(0),
            Range,
            "a reward needs a streak of 1 or more, not 0"
        );
        ensure!(
            self.month_totals.iter().all(|total| (1..=31).contains(total)),
            Range,
            "a month's total is 1 to 31 days"
        );
        ensure!(
            self.makeup_days > 0 || self.makeups_per_month.unwrap_or(0) == 0,
            Invalid,
            "a quota of make-ups also needs how many days back they may go"
        );
        ensure!(
            self.makeup_days == 0 || self.run.freeze_every.is_none(),
            Invalid,
            "earned freezes and make-ups do not go together: a make-up would move the days that earned them"
        );
        Ok(())
    }

    /// The current streak, and the reward that it is heading for.
    pub(crate) fn standing(&self, days: &Days) -> (Streak, Option<NextReward>) {
        let streak = self.run.streak_through(days.signed, days.today, days.last);
        // Whatever the rules show for an unsigned today, signing it carries on yesterday's run.
        let alive = if self.run.grace || streak.signed_today {
            streak
        } else {
            let with_grace = RunRules { grace: true, ..self.run.clone() };
            with_grace.streak_through(days.signed, days.today, days.last)
        };
        (streak, self.next_reward(&alive, days.today))
    }

    /// The earliest day that the run through `date`, and so any later one, depends on.
    pub(crate) fn first_needed(&self, signed: &SignIns, date: Date, today: Date) -> Date {
        Walk::new(signed, &self.run, today, date).start()
    }

    /// What is left of the quota of `date`'s month, if there is one and the marks are known.
    pub(crate) fn makeups_left(&self, days: &Days, date: Date) -> Option<u32> {
        let month = date.month().span();
        let marks = days.marks?;
        marks.count(month.first, month.last.min(days.today)).ok()?;
        Some(self.makeups_per_month?.saturating_sub(marks.count_known(month)))
    }

    /// Why a missed day before today cannot be made up.
    pub(super) fn makeup_refusal(
        &self,
        days: &Days,
        date: Date,
        is_spared: bool,
    ) -> Option<Refusal> {
        let used = || days.marks.map_or(0, |marks| marks.count_known(date.month().span()));
        let is_before_reset = date < self.run.cycle_of(days.today).first;
        if days.today.days_since(date) > self.makeup_days.into() || is_before_reset {
            Some(Refusal::TooOld)
        } else if is_spared || self.run.is_day_off(date) {
            Some(Refusal::Excused)
        } else {
            self.makeups_per_month.is_some_and(|quota| used() >= quota).then_some(Refusal::Quota)
        }
    }
}
