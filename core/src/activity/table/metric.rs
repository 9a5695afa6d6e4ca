//! How each kind of table lays out a row: labels first, then counts that add up over users.

use crate::RankBy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::activity) enum Metric {
    /// date | users
    Active,
    /// date, days | the sum of their DAU, users
    Stickiness,
    /// cohort, age | size, retained
    Retention,
    /// age | size, retained
    Average,
    /// date | new, returning, resurrected, dormant
    Lifecycle,
    /// days | users
    DaysActive,
    /// length, truncated | users
    StreakLength,
    /// current, longest, truncated; a row for each id
    Streaks,
    /// As `Streaks`, best first.
    Leaders { by: RankBy, top: usize },
}

/// How a column is read from a row's cells.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Date(usize),
    Count(usize),
    Length(usize),
    Flag(usize),
    Rate(fn(&[u64]) -> Option<f64>),
    Rank,
    Uid,
}

/// The last cell over the one before it.
pub(super) fn rate(row: &[u64]) -> Option<f64> {
    let [.., size, retained] = *row else { return None };
    (size > 0).then(|| retained as f64 / size as f64)
}

pub(super) fn mean_dau(row: &[u64]) -> Option<f64> {
    rate(&row[..3])
}

pub(super) fn stickiness(row: &[u64]) -> Option<f64> {
    mean_dau(row).filter(|_| row[3] > 0).map(|dau| dau / row[3] as f64)
}

impl Metric {
    pub(super) fn name(self) -> &'static str {
        self.shape().0
    }

    pub(super) fn labels(self) -> usize {
        self.shape().1
    }

    pub(super) fn width(self) -> usize {
        self.shape().2
    }

    fn shape(self) -> (&'static str, usize, usize) {
        match self {
            Self::Active => ("active", 1, 2),
            Self::Stickiness => ("stickiness", 2, 4),
            Self::Retention => ("retention", 2, 4),
            Self::Average => ("average", 1, 3),
            Self::Lifecycle => ("lifecycle", 1, 5),
            Self::DaysActive => ("days_active", 1, 2),
            Self::StreakLength => ("streak_histogram", 2, 3),
            Self::Streaks => ("streaks", 3, 3),
            Self::Leaders { .. } => ("leaderboard", 3, 3),
        }
    }

    pub(super) fn has_uids(self) -> bool {
        matches!(self, Self::Streaks | Self::Leaders { .. })
    }

    /// The length that a row is ranked by; the same for all rows of an unranked table.
    pub(super) fn ranked(self, row: &[u64]) -> u64 {
        if let Self::Leaders { by, .. } = self { row[by as usize] } else { 0 }
    }

    pub(super) fn fields(self) -> &'static [(&'static str, Field)] {
        use Field::*;
        const LEADERS: &[(&str, Field)] = &[
            ("rank", Rank),
            ("uid", Uid),
            ("current", Length(0)),
            ("longest", Length(1)),
            ("truncated", Flag(2)),
        ];
        match self {
            Self::Active => &[("date", Date(0)), ("users", Count(1))],
            Self::Stickiness => &[
                ("date", Date(0)),
                ("dau", Rate(mean_dau)),
                ("users", Count(3)),
                ("stickiness", Rate(stickiness)),
            ],
            Self::Retention => &[
                ("cohort", Date(0)),
                ("age", Count(1)),
                ("size", Count(2)),
                ("retained", Count(3)),
                ("rate", Rate(rate)),
            ],
            Self::Average => &[
                ("age", Count(0)),
                ("size", Count(1)),
                ("retained", Count(2)),
                ("rate", Rate(rate)),
            ],
            Self::Lifecycle => &[
                ("date", Date(0)),
                ("new", Count(1)),
                ("returning", Count(2)),
                ("resurrected", Count(3)),
                ("dormant", Count(4)),
            ],
            Self::DaysActive => &[("days", Count(0)), ("users", Count(1))],
            Self::StreakLength => {
                &[("length", Count(0)), ("users", Count(2)), ("truncated", Flag(1))]
            }
            Self::Streaks => &LEADERS[1..],
            Self::Leaders { .. } => LEADERS,
        }
    }
}
