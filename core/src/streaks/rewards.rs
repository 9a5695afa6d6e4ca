//! The rewards that runs and months earn.

use super::worth::Name;
use super::{Days, Rules, Streak};
use crate::Date;
use crate::words::word_enum;

word_enum! {
    /// Which rule gave a reward.
    #[non_exhaustive]
    pub enum RewardKind("kind") {
        /// The streak reached a multiple of `reward_every`.
        Every = "every",
        /// The streak reached one of the `milestones`.
        Milestone = "milestone",
        /// The month's signed days reached one of the `month_totals`.
        MonthTotal = "month_total",
        /// Days of a streak paid their `points`.
        Points = "points",
    }
}

word_enum! {
    /// What the days of a streak pay once it is longer than the table of `points`.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum PointsEnd("points_end") {
        /// The table starts again.
        #[default]
        Repeat = "repeat",
        /// Each day pays the table's last entry.
        Hold = "hold",
    }
}

/// A milestone or a month total, with the points that it comes with.
///
/// ```
/// use daybits::streaks::{Rules, Target};
///
/// let mut rules = Rules::default();
/// rules.milestones = vec![Target::new(30, 200), 100.into()];
/// assert_eq!(rules.milestones[1].points, 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "WrittenTarget"))]
#[non_exhaustive]
pub struct Target {
    /// The streak's length, or the month's signed days.
    pub days: u32,
    /// The amount of its reward, or 0.
    pub points: u32,
}

impl Target {
    /// So many days, for so many points.
    pub fn new(days: u32, points: u32) -> Self {
        Self { days, points }
    }

    /// Each number of days once, the least first.
    pub(crate) fn in_order(targets: &[Self]) -> impl Iterator<Item = Self> {
        let after = |days: u32| {
            targets
                .iter()
                .copied()
                .filter(move |next| next.days > days)
                .min_by_key(|next| next.days)
        };
        std::iter::successors(after(0), move |target| after(target.days))
    }
}

impl From<u32> for Target {
    fn from(days: u32) -> Self {
        Self::new(days, 0)
    }
}

/// Rules in JSON may give a target with no points as its days alone, as in the other languages.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum WrittenTarget {
    Days(u32),
    WithPoints { days: u32, points: u32 },
}

#[cfg(feature = "serde")]
impl From<WrittenTarget> for Target {
    fn from(written: WrittenTarget) -> Self {
        match written {
            WrittenTarget::Days(days) => days.into(),
            WrittenTarget::WithPoints { days, points } => Self::new(days, points),
        }
    }
}

/// A reward that a check-in or an adjustment earned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reward {
    /// Which rule gave it.
    pub kind: RewardKind,
    /// The streak's length, or the month's total.
    pub at: u32,
    /// Stable, and unique for its user, so that the app can pay it once.
    pub id: String,
    /// Its amount, or 0.
    #[cfg_attr(feature = "serde", serde(default))]
    pub points: u64,
}

/// The reward that the current streak is heading for. Each day's `points` are not among these.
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

impl Rules {
    /// The streak lengths that earn a reward on either side of `length`: the last at or below it,
    /// or else 0, and the next. A strip of days is drawn between the two.
    ///
    /// ```
    /// let mut rules = daybits::streaks::Rules::default();
    /// (rules.reward_every, rules.milestones) = (Some(7), vec![10.into()]);
    /// assert_eq!(rules.rewards_around(8), (7, Some(10)));
    /// ```
    pub fn rewards_around(&self, length: u32) -> (u32, Option<u32>) {
        let (mut previous, mut next) = (0, None);
        if let Some(every) = self.reward_every.filter(|&every| every > 0) {
            previous = length - length % every;
            next = Some(previous.saturating_add(every));
        }
        for &Target { days, .. } in &self.milestones {
            if days <= length {
                previous = previous.max(days);
            } else if next.is_none_or(|next| days < next) {
                next = Some(days);
            }
        }
        // The one length that has no room for a multiple after it.
        if next == Some(length) { (length, None) } else { (previous, next) }
    }

    /// What the days of one run pay together, by the table of `points`.
    ///
    /// ```
    /// use daybits::streaks::{PointsEnd, Rules};
    ///
    /// let mut rules = Rules::default();
    /// rules.points = vec![1, 2, 10];
    /// assert_eq!(rules.points_of_run(5), 16);
    /// rules.points_end = PointsEnd::Hold;
    /// assert_eq!(rules.points_of_run(5), 33);
    /// ```
    pub fn points_of_run(&self, length: u32) -> u64 {
        let Some(&last) = self.points.last() else { return 0 };
        let first = |days: u64| {
            self.points.iter().take(days as usize).map(|&day| u64::from(day)).sum::<u64>()
        };
        let (length, table) = (u64::from(length), self.points.len() as u64);
        match self.points_end {
            PointsEnd::Repeat => length / table * first(table) + first(length % table),
            PointsEnd::Hold => first(length) + length.saturating_sub(table) * u64::from(last),
        }
    }

    /// There is none while the streak is truncated, nor past a reset or the campaign's end.
    pub(super) fn next_reward(&self, streak: &Streak, days: &Days) -> Option<NextReward> {
        let length = self.next_granted(streak.length, days).filter(|_| !streak.truncated)?;
        let (previous, _) = self.rewards_around(streak.length);
        let remaining = length - streak.length;
        let first = self.next_open_day(streak, days.today)?;
        let date = first.offset(i64::from(remaining) - 1)?;
        let campaign = self.campaign();
        let last = self.cycle_of(days.today.max(campaign.first)).last.min(campaign.last);
        (date <= last).then_some(NextReward { length, previous, remaining, date })
    }

    /// The day of the next check-in, if it comes as soon as it can.
    pub(crate) fn next_open_day(&self, streak: &Streak, today: Date) -> Option<Date> {
        let after_streak = streak.end.map_or(Some(today), |end| end.offset(1))?;
        Some(after_streak.max(today).max(self.campaign().first))
    }

    /// The next length whose reward would not just pay off a debt.
    fn next_granted(&self, length: u32, days: &Days) -> Option<u32> {
        let debt = |name| days.debts.map_or(0, |debts| debts.of(name));
        let multiple = self.reward_every.and_then(|every| {
            let count =
                u64::from(length / every).saturating_add(debt(Name::Every)).saturating_add(1);
            u32::try_from(count.saturating_mul(every.into())).ok()
        });
        let reached = if self.milestones_once { length.max(days.longest) } else { length };
        let milestones = self.milestones.iter().map(|milestone| milestone.days);
        let open = milestones.filter(|&days| days > reached && debt(Name::Milestone(days)) == 0);
        open.chain(multiple).min()
    }
}
