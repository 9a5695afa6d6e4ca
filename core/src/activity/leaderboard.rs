use std::cmp::Reverse;

use super::streaks::lengths_in;
use super::table::{Metric, rows};
use super::{Activity, Table};
use crate::error::Result;
use crate::words::word_enum;
use crate::{Date, memory};

word_enum! {
    /// The streak that a leaderboard ranks.
    #[derive(Default)]
    pub enum RankBy("by") {
        /// The one that ends today.
        #[default]
        Current = "current",
        /// The longest up to today.
        Longest = "longest",
    }
}

#[derive(Clone, Copy)]
struct Entry {
    offset: u32,
    /// Current and longest, in the order of `RankBy`.
    lengths: [u16; 2],
}

impl Activity<'_> {
    /// The `top` users by streak and then by id. Ties rank 1, 1, 3, and a streak of 0 has no rank.
    pub fn leaderboard(
        &self,
        today: Date,
        top: usize,
        by: RankBy,
        grace: bool,
    ) -> Result<Table<rows::Leader<'static>>> {
        let (days, ranked) = (self.days_up_to(today)?, by as usize);
        let order = |entry: &Entry| (Reverse(entry.lengths[ranked]), self.space.uid(entry.offset));
        let start = || Ok((Vec::new(), 1));
        let scan = self.scan(days.len());
        let shares = scan.run(std::iter::repeat(()), start, |tile, rows, (), (best, least)| {
            let columns = lengths_in(tile, rows, days, grace);
            for (chunk, lengths) in columns[ranked].chunks(64).enumerate() {
                if lengths.iter().fold(0, |most, &length| length.max(most)) < *least {
                    continue;
                }
                for (at, _) in (chunk * 64..).zip(lengths).filter(|(_, length)| **length >= *least)
                {
                    let (offset, lengths) =
                        ((tile.start * 8 + at) as u32, [columns[0][at], columns[1][at]]);
                    memory::push(best, Entry { offset, lengths })?;
                }
            }
            if best.len() / 2 > top {
                *least = best.select_nth_unstable_by_key(top, order).1.lengths[ranked];
                best.truncate(top);
            }
            Ok(())
        })?;
        let mut best = memory::collect(shares.into_iter().flat_map(|share| share.0))?;
        best.sort_unstable_by_key(order);
        best.truncate(top);
        let needed = self.days_to_truncate(today, grace)?;
        let cells = best.iter().map(|&Entry { offset, lengths: [current, longest] }| {
            let truncated = needed.iter().all(|day| day.getbit(offset));
            [current.into(), longest.into(), truncated.into()]
        });
        let offsets = memory::collect(best.iter().map(|entry| entry.offset))?;
        let title = self.streak_title(&format!("Top {top} {} streaks", by.name()), today, grace);
        Ok(Table::new(Metric::Leaders { by, top }, title, cells)?
            .with_uids(self.space.uids(&offsets)?))
    }
}
