//! A sign-in calendar's rules: what each day shows, and whether a check-in counts.

mod check_in;
mod grid;
mod rewards;
mod rules;

pub use check_in::{CheckIn, Refusal, Write};
pub use grid::{Cell, DayState, Grid};
pub use rewards::{NextReward, Reward, RewardKind};
pub(crate) use rules::Days;
pub use rules::Rules;

use crate::{SignIns, StreakRules, Weekday};

/// How a product's calendar works. By default there are no make-up days and no rewards.
/// [`Rules`] has these and more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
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
