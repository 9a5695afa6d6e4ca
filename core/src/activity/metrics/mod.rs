//! The questions that give a table. Each has one file, with its columns, how its shards merge, its
//! options for Python and JavaScript, and its loop. A new one is named here, and nowhere else.

mod active;
mod average;
mod days_active;
mod leaderboard;
mod lifecycle;
mod retention;
mod stickiness;
mod streak_histogram;
mod streaks;

pub use leaderboard::RankBy;
pub use retention::{Cohort, RetentionMode, RetentionOptions};
pub use streaks::Streaks;

use super::table::Shape;
use crate::host::{ActivityValue, Call, ReadQuery};

/// The rows of each kind of [`Table`](crate::Table).
pub mod rows {
    pub use super::active::Active;
    pub use super::average::Average;
    pub use super::days_active::DaysActive;
    pub use super::leaderboard::Leader;
    pub use super::lifecycle::Lifecycle;
    pub use super::retention::Retention;
    pub use super::stickiness::Stickiness;
    pub use super::streak_histogram::StreakLength;
    pub use super::streaks::UserStreak;
}

pub(super) const SHAPES: &[&Shape] = &[
    &active::SHAPE,
    &average::SHAPE,
    &days_active::SHAPE,
    &leaderboard::SHAPE,
    &lifecycle::SHAPE,
    &retention::SHAPE,
    &stickiness::SHAPE,
    &streak_histogram::SHAPE,
    &streaks::SHAPE,
];

/// Reads a host's call of the metric with this name.
pub(crate) fn read_query<V: ActivityValue>(name: &str, call: &mut Call<V>) -> ReadQuery<V> {
    match name {
        "active" => active::read(call),
        "days_active" => days_active::read(call),
        "leaderboard" => leaderboard::read(call),
        "lifecycle" => lifecycle::read(call),
        "retention" => retention::read(call),
        "retention_users" => retention::read_cell(call),
        "stickiness" => stickiness::read(call),
        "streak_histogram" => streak_histogram::read(call),
        "streaks" => streaks::read(call),
        _ => Err(V::type_error(format!("an activity has no query {name}"))),
    }
}
