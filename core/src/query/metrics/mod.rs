//! The questions that give a table. Each has one file, with its columns, how its shards merge, its
//! options and its loop. A new one is named here, and its options in the module above.

mod active;
mod average;
mod bracket_average;
mod brackets;
mod comparison;
mod days_active;
mod funnel;
mod funnel_days;
mod funnel_periods;
mod leaderboard;
mod lifecycle;
mod points;
mod retention;
mod rewards;
mod stickiness;
mod streak_histogram;
mod streaks;
mod users;

pub use funnel::FunnelOptions;
pub use leaderboard::{LeaderboardOptions, RankBy};
pub use lifecycle::{LifecycleOptions, LifecycleState};
pub use retention::{Cohort, RetentionMode, RetentionOptions};
pub use rewards::RewardOptions;
pub use streaks::Streaks;

use super::table::Shape;

/// The rows of each kind of [`Table`](crate::query::Table). The metric that makes a table shows how to read its rows.
pub mod rows {
    pub use super::active::Active;
    pub use super::average::Average;
    pub use super::bracket_average::BracketAverage;
    pub use super::brackets::Bracket;
    pub use super::comparison::Comparison;
    pub use super::days_active::DaysActive;
    pub use super::funnel::FunnelStep;
    pub use super::funnel_days::FunnelDays;
    pub use super::funnel_periods::FunnelPeriod;
    pub use super::leaderboard::Leader;
    pub use super::lifecycle::Lifecycle;
    pub use super::points::Points;
    pub use super::retention::Retention;
    pub use super::rewards::Rewards;
    pub use super::stickiness::Stickiness;
    pub use super::streak_histogram::StreakLength;
    pub use super::streaks::UserStreak;
    pub use super::users::User;
}

pub(super) const SHAPES: &[&Shape] = &[
    &active::SHAPE,
    &average::SHAPE,
    &bracket_average::SPARSE_SHAPE,
    &brackets::SPARSE_SHAPE,
    &comparison::OF_AGES,
    &comparison::OF_BRACKETS,
    &comparison::OF_DATED_STEPS,
    &comparison::OF_STEPS,
    &days_active::SHAPE,
    &funnel::SHAPE,
    &funnel_days::SHAPE,
    &funnel_periods::SHAPE,
    &leaderboard::SHAPE,
    &lifecycle::SHAPE,
    &points::SHAPE,
    &retention::SHAPE,
    &rewards::SHAPE,
    &stickiness::SHAPE,
    &streak_histogram::SHAPE,
    &streaks::SHAPE,
    &users::SHAPE,
];
