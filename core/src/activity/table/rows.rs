//! The rows of each kind of [`Table`].

use super::{Metric, Table, metric};
use crate::error::{Error, Result, ensure};
use crate::{Date, Id};

/// Declares a row, and how its table reads one from its cells.
macro_rules! rows {
    ($($(#[$meta:meta])* $name:ident($row:ident) {
        $($(#[$field_meta:meta])* $field:ident: $type:ty = $value:expr,)+
    })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)+
        }

        impl Table<$name> {
            /// The rows, in order.
            pub fn rows(&self) -> impl ExactSizeIterator<Item = $name> {
                self.records().map(|$row| $name { $($field: $value,)+ })
            }
        }
    )+};
}

rows! {
    /// The distinct users of one window.
    Active(row) {
        /// A rolling window's last day, or a calendar period's first.
        date: Date = Date(row[0] as u32),
        /// Those active on any of its days.
        users: u64 = row[1],
    }

    /// How many of a window's users come on a day.
    Stickiness(row) {
        /// A rolling window's last day, or a calendar period's first.
        date: Date = Date(row[0] as u32),
        /// That day's users, or their mean over the period.
        dau: f64 = metric::mean_dau(row).unwrap_or(0.0),
        /// Those active on any of its days.
        users: u64 = row[3],
        /// `dau` over `users`, if there are any.
        stickiness: Option<f64> = metric::stickiness(row),
    }

    /// One cell of the triangle.
    Retention(row) {
        /// The first day of the cohort's period.
        cohort: Date = Date(row[0] as u32),
        /// Periods since then, from 0.
        age: u32 = row[1] as u32,
        /// The cohort's users.
        size: u64 = row[2],
        /// Those who came back.
        retained: u64 = row[3],
        /// `retained` over `size`. An empty cohort has none.
        rate: Option<f64> = metric::rate(row),
    }

    /// Retention at one age, over the cohorts that have reached it.
    Average(row) {
        /// Periods since a cohort's own, from 0.
        age: u32 = row[0] as u32,
        /// The sum of those cohorts' sizes.
        size: u64 = row[1],
        /// Those who came back.
        retained: u64 = row[2],
        /// `retained` over `size`.
        rate: Option<f64> = metric::rate(row),
    }

    /// Where a period's users came from, and who left.
    Lifecycle(row) {
        /// The period's first day.
        date: Date = Date(row[0] as u32),
        /// Never seen before.
        new: u64 = row[1],
        /// Active now and in the last period.
        returning: u64 = row[2],
        /// The other active users.
        resurrected: u64 = row[3],
        /// Active in the last period, and not now.
        dormant: u64 = row[4],
    }

    /// The users who were active on exactly so many days.
    DaysActive(row) {
        /// From 1.
        days: u32 = row[0] as u32,
        /// How many they are.
        users: u64 = row[1],
    }

    /// The users whose current streak is exactly so long.
    StreakLength(row) {
        /// From 1.
        length: u32 = row[0] as u32,
        /// How many they are.
        users: u64 = row[2],
        /// Such a streak can reach the range's first day, so the length means "at least".
        truncated: bool = row[1] != 0,
    }
}

/// One user's streaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct UserStreak<'a> {
    /// The user's own id.
    pub uid: Id<'a>,
    /// The streak that ends today.
    pub current: u16,
    /// The longest up to today.
    pub longest: u16,
    /// The current streak reaches the range's first day, and so may be longer.
    pub truncated: bool,
}

/// One place on a leaderboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Leader<'a> {
    /// From 1. Ties share a rank.
    pub rank: u64,
    /// Who holds it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub user: UserStreak<'a>,
}

impl<R> Table<R> {
    fn user_streaks(&self) -> impl ExactSizeIterator<Item = UserStreak<'_>> {
        self.uids.iter().zip(self.records()).map(|(uid, row)| UserStreak {
            uid,
            current: row[0] as u16,
            longest: row[1] as u16,
            truncated: row[2] != 0,
        })
    }
}

impl Table<UserStreak<'_>> {
    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = UserStreak<'_>> {
        self.user_streaks()
    }
}

impl Table<Leader<'_>> {
    /// The rows, best first.
    pub fn rows(&self) -> impl Iterator<Item = Leader<'_>> {
        self.ranks().zip(self.user_streaks()).map(|(rank, user)| Leader { rank, user })
    }
}

/// Gives a loaded table its rows' type back.
macro_rules! typed {
    ($($row:ty: $metric:pat,)+) => {$(
        impl TryFrom<Table> for Table<$row> {
            type Error = Error;

            fn try_from(table: Table) -> Result<Self> {
                ensure!(matches!(table.metric, $metric), Mismatch, "this table is of {}", table.kind());
                Ok(table.with_rows())
            }
        }
    )+};
}

typed! {
    Active: Metric::Active,
    Stickiness: Metric::Stickiness,
    Retention: Metric::Retention,
    Average: Metric::Average,
    Lifecycle: Metric::Lifecycle,
    DaysActive: Metric::DaysActive,
    StreakLength: Metric::StreakLength,
    UserStreak<'static>: Metric::Streaks,
    Leader<'static>: Metric::Leaders { .. },
}
