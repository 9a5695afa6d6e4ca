use super::CalendarOptions;
use crate::host::record;
use crate::{Date, Streak};

record! {
    /// The reward that the current streak is heading for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct NextReward {
        /// The length that earns it.
        pub length: u32,
        /// The length that earned the one before, or 0.
        pub previous: u32,
        /// How many more sign-ins that takes.
        pub remaining: u32,
        /// The day it comes on, if the user signs in every day.
        pub date: Date,
    }
}

impl CalendarOptions {
    /// The reward lengths on either side of `length`: the last at or below it, and the next.
    fn rewards_around(&self, length: u32) -> (u32, Option<u32>) {
        if let Some(every) = self.reward_every {
            let previous = length - length % every;
            return (previous, previous.checked_add(every));
        }
        let milestones = self.milestones.iter().copied();
        let previous = milestones.clone().filter(|&milestone| milestone <= length).max();
        (previous.unwrap_or(0), milestones.filter(|&milestone| milestone > length).min())
    }

    /// What a sign-in earns by joining runs of `left` and `right` days, each already paid for.
    pub(super) fn rewards(&self, left: u32, right: u32) -> Vec<u32> {
        let joined = left + 1 + right;
        if let Some(every) = self.reward_every {
            let is_earned = joined / every > left / every + right / every;
            return Vec::from_iter(is_earned.then_some(joined - joined % every));
        }
        let next = |&length: &u32| self.rewards_around(length).1.filter(|&next| next <= joined);
        std::iter::successors(next(&left.max(right)), next).collect()
    }

    /// A truncated streak has no next reward, since its length is not known.
    pub(super) fn next_reward(&self, streak: &Streak, today: Date) -> Option<NextReward> {
        let (previous, length) = self.rewards_around(streak.length);
        let length = length.filter(|_| !streak.truncated)?;
        let remaining = length - streak.length;
        let date = today.offset(i64::from(remaining) - i64::from(!streak.signed_today))?;
        Some(NextReward { length, previous, remaining, date })
    }
}
