//! How many users have a current streak of each length.
//!
//! No user's streak is worked out. ANDing the days from today backwards leaves, after n days,
//! those whose streak is at least n long; the difference of two such counts is one length.

use crate::activity::SharedBitmap;
use crate::activity::table::counting_table;
use crate::activity::tile::Tile;
use crate::host::{ActivityValue, Call, ReadQuery, query};
use crate::{Activity, Date, Result, Table};

/// How many days a chain reads together.
const STREAMS: usize = 6;

counting_table! {
    kind: "streak_histogram",
    title: "Current streaks on {today}{grace? with grace}, counted from {start}",
    saved_as: "Current streaks on {today}{grace? with grace}, counted from {start}",
    labels: { length: u32, truncated: bool },
    counts: { users },
    /// The users whose current streak is exactly so long.
    row: StreakLength {
        /// From 1.
        length: u32,
        /// How many they are.
        users: u64,
        /// Such a streak can reach the range's first day, so the length means "at least".
        truncated: bool,
    }
}

pub(super) fn read<V: ActivityValue>(call: &mut Call<V>) -> ReadQuery<V> {
    let today = call.argument("today")?;
    let grace = call.option_or("grace", false)?;
    Ok(query(move |activity| activity.streak_histogram(today, grace)))
}

impl Activity<'_> {
    /// How many users have a current streak of exactly 1, 2, ... days. With `grace`, an inactive
    /// today ends no streak, and so the last two rows can both reach the first day.
    ///
    /// # Errors
    /// `Range` if `today` was not loaded.
    pub fn streak_histogram(&self, today: Date, grace: bool) -> Result<Table<StreakLength>> {
        let mut latest_first = self.days_up_to(today)?.to_vec();
        latest_first.reverse();
        let days = latest_first.len();

        // Each chain ends in a zero, for the streaks that are longer than the range.
        let counts = self.scan(1).sum(2 * (days + 1), |tile, rows, counts| {
            let (from_today, from_yesterday) = counts.split_at_mut(days + 1);
            count_chain(tile, rows[0], &latest_first, from_today);
            if grace {
                count_chain(tile, rows[0], &latest_first[1..], from_yesterday);
            }
        })?;
        let (from_today, from_yesterday) = counts.split_at(days + 1);
        let longer_than = |length: usize| match from_today.get(length + 1) {
            // Those who were active on all of both chains' days would be counted twice.
            Some(in_both) if grace => from_today[length] + from_yesterday[length] - in_both,
            _ => from_today[length],
        };

        let rows = (1..=days).map(|length| Cells {
            length: length as u32,
            truncated: length + usize::from(grace) >= days,
            users: longer_than(length - 1) - longer_than(length),
        });
        Table::new(self.streak_question(&SHAPE, today, grace), rows)
    }
}

/// Counts the users who are active on the first day, on the first two, and so on.
fn count_chain(tile: Tile, alive: &mut [u8], days: &[SharedBitmap], counts: &mut [u64]) {
    alive.fill(u8::MAX);
    tile.read_groups(days, STREAMS, |at, group| {
        tile.kernel.count_chain(alive, group, &mut counts[at..]);
    });
}
