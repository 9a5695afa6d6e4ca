//! What the tasks answer.

use super::outlook::Outlook;
use crate::Date;
use crate::streaks::{History, NextReward, Refusal, Reward, Rules, SignIns, Streak};

/// Where a user stands: all that a page needs to draw.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Status {
    /// The day that it was asked on.
    pub today: Date,
    /// The current streak, with any later days that another server has signed.
    pub streak: Streak,
    /// The reward that the streak is heading for.
    pub next_reward: Option<NextReward>,
    /// What is left of this month's quota, if there is one.
    pub makeups_left: Option<u32>,
    /// The rewards that have been earned and not marked as paid, earliest first. It has at most
    /// the latest 50, and earlier ones come into it as those are paid.
    pub unpaid: Vec<Reward>,
    /// The days that were asked for, and those that the streak reaches. They lack the excused
    /// days, so give a question of [`rules`](Self::rules) the whole status, and not these alone.
    pub sign_ins: SignIns,
    /// Which of the days that were asked for were made up.
    pub made_up: SignIns,
    /// The product's rules.
    pub rules: Rules,
    /// How many make-up cards the user holds.
    pub cards: u32,
    /// How many freezes they hold.
    pub freezes: u32,
    /// Their own excused days, with those that have spent a freeze.
    pub excused: SignIns,
    /// The last day on which a check-in still continues the streak. A streak of 0 has none.
    pub alive_until: Option<Date>,
    /// What the next check-in would pay by the table of `points`.
    pub next_points: u64,
    /// How many days they have ever signed, with the option `lifetime`.
    pub total: Option<u32>,
    /// The length of their longest run ever, with the option `lifetime`.
    pub longest: Option<u32>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) outlook: Option<Box<Outlook>>,
}

impl<'d> From<&'d Status> for History<'d> {
    fn from(status: &'d Status) -> Self {
        Self {
            signed: &status.sign_ins,
            made_up: Some(&status.made_up),
            excused: Some(&status.excused),
            cards: status.cards,
            freezes: Some(status.freezes),
        }
    }
}

/// What became of a check-in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Outcome {
    /// The day that was to be signed.
    pub date: Date,
    /// Whether this request signed it.
    pub accepted: bool,
    /// Why not.
    pub reason: Option<Refusal>,
    /// Whether the day is outside the campaign. The reason is then `Excused`.
    pub outside: bool,
    /// The streak afterwards.
    pub streak: Streak,
    /// The rewards of this request, to show.
    pub earned: Vec<Reward>,
    /// The rewards to pay: those, and any that an earlier request left.
    pub unpaid: Vec<Reward>,
    /// Where the user stands afterwards.
    pub status: Status,
}

/// What became of an adjustment. [`CheckIns::adjust`](super::CheckIns::adjust) shows one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Adjusted {
    /// Whether this request made it. It is false for an id that was seen before.
    pub applied: bool,
    /// The rewards of this request. They wait in `status.unpaid`, as a check-in's do.
    pub earned: Vec<Reward>,
    /// Where the user stands afterwards.
    pub status: Status,
}

/// One part of a long list. [`CheckIns::at_risk`](super::CheckIns::at_risk) gives one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Page<T> {
    /// This part.
    pub items: Vec<T>,
    /// What to ask for the next part with, unless this is the last.
    pub next: Option<String>,
}
