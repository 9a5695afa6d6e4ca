//! A sign-in calendar's rules: what each day shows, and whether a check-in counts.

mod check_in;
mod grid;
mod rewards;

pub use check_in::{CheckIn, Refusal, Write};
pub use grid::{Cell, DayState, Grid};
pub use rewards::NextReward;

use crate::error::{Result, ensure};
use crate::host::options;
use crate::{Date, SignIns, StreakRules, Weekday};

options! {
    /// How a product's calendar works. By default there are no make-up days and no rewards.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
    pub struct CalendarOptions {
        /// The unsigned days that a streak steps over.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub rules: StreakRules,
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
        /// The first column of a grid.
        pub week_start: Weekday,
    }
}

impl CalendarOptions {
    fn check(&self) -> Result<()> {
        let lengths = self.milestones.iter().chain(&self.reward_every);
        ensure!(
            lengths.clone().all(|&length| length > 0),
            Range,
            "a reward needs a streak of 1 or more, not 0"
        );
        ensure!(
            self.reward_every.is_none() || self.milestones.is_empty(),
            Invalid,
            "rewards come every k days or at milestones, not both"
        );
        ensure!(
            self.makeup_days > 0 || self.makeups_per_month.unwrap_or(0) == 0,
            Invalid,
            "a quota of make-ups also needs how many days back they may go"
        );
        Ok(())
    }

    fn is_rest_day(&self, date: Date) -> bool {
        self.rules.rest_days.contains(&date.weekday())
    }

    /// Why a missed day before today cannot be made up.
    fn makeup_refusal(&self, date: Date, today: Date) -> Option<Refusal> {
        let used =
            || self.made_up.as_ref().map_or(0, |marks| marks.count_known(date.month().span()));
        if today.days_since(date) > self.makeup_days.into() {
            Some(Refusal::TooOld)
        } else if self.is_rest_day(date) || self.rules.frozen.contains(&date) {
            Some(Refusal::Excused)
        } else {
            self.makeups_per_month.is_some_and(|quota| used() >= quota).then_some(Refusal::Quota)
        }
    }
}
