//! The users with the best streaks.
//!
//! Each thread keeps a shortlist. Whenever that is twice as long as needed, it is cut back, and
//! the streak at the cut becomes a bar that later users must reach. The bar soon rules out nearly
//! everyone, and they are passed over 64 at a time.

use std::cmp::Reverse;

use super::streaks::{self, TileStreaks, UserStreak};
use crate::error::{Error, Result};
use crate::ids::{Id, IdSpace};
use crate::query::table::{Field, Question, ReadColumn, Records, Shape};
use crate::query::{Query, Table};
use crate::words::word_enum;
use crate::{Date, memory};

/// How many streaks are compared with the bar together.
const GROUP: usize = 64;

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

impl RankBy {
    fn pick<T>(self, current: T, longest: T) -> T {
        match self {
            Self::Current => current,
            Self::Longest => longest,
        }
    }

    fn asked_in(question: &Question) -> Self {
        question.term("by").and_then(|by| by.parse().ok()).unwrap_or_default()
    }
}

/// The terms of [`Query::leaderboard`]. Start from the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeaderboardOptions {
    /// How many users it lists. The default is 10.
    pub top: usize,
    /// The streak that ranks them. The default is the current one.
    pub by: RankBy,
}

impl Default for LeaderboardOptions {
    fn default() -> Self {
        Self { top: 10, by: RankBy::Current }
    }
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

const COLUMNS: [(&str, ReadColumn); 5] = {
    let [uid, current, longest, truncated] = streaks::COLUMNS;
    let rank: ReadColumn = |records| Field::column(Leader::read(records).map(|row| row.rank));
    [("rank", rank), uid, current, longest, truncated]
};

pub(super) const SHAPE: Shape = Shape {
    kind: "leaderboard",
    title: "Top {top} {by} streaks on {today}{grace? with grace}, counted from {start}",
    saved_as: "Top {top} {by} streaks on {today}{grace? with grace}, counted from {start}",
    columns: &COLUMNS,
    merge,
    ..streaks::SHAPE
};

fn merge(ours: Records, theirs: Records) -> Result<Table> {
    let by = RankBy::asked_in(ours.question);
    let top = ours.question.term("top").and_then(|top| top.parse().ok());
    let mut rows = UserStreak::of_both(ours, theirs)?;
    rows.sort_unstable_by_key(|row| (Reverse(by.pick(row.current, row.longest)), row.uid));
    rows.truncate(top.unwrap_or(usize::MAX));
    UserStreak::table(ours.question, &rows)
}

impl<'t> Leader<'t> {
    fn read(records: Records<'t>) -> impl Iterator<Item = Self> {
        let by = RankBy::asked_in(records.question);
        let mut rank = 0;
        let mut length_above = None;
        (1..).zip(UserStreak::read(records)).map(move |(place, user)| {
            let length = Some(by.pick(user.current, user.longest));
            if length != length_above {
                rank = place;
                length_above = length;
            }
            Self { rank, user }
        })
    }
}

impl Table<Leader<'_>> {
    /// The rows, best first.
    pub fn rows(&self) -> impl Iterator<Item = Leader<'_>> {
        Leader::read(self.records())
    }
}

impl TryFrom<Table> for Table<Leader<'static>> {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        table.expect_kind(SHAPE.kind)
    }
}

impl Query<'_, '_> {
    /// The `top` users by streak and then by id. Ties rank 1, 1, 3, and a streak of 0 has no rank.
    /// A row is `truncated` if the streak that ranks it reaches the range's first day.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{LeaderboardOptions, Query, RankBy};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([9, 9, 7, 8], [1, 2, 2, 1].map(may), &Default::default())?;
    /// let mut options = LeaderboardOptions::default();
    /// options.by = RankBy::Longest;
    /// let board = Query::new(&visits).leaderboard(may(2), &options)?;
    /// assert!(board.rows().map(|row| row.rank).eq([1, 2, 2]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if `today` was not loaded.
    pub fn leaderboard(
        &self,
        today: Date,
        options: &LeaderboardOptions,
    ) -> Result<Table<Leader<'static>>> {
        let LeaderboardOptions { top, by } = *options;
        let runs = self.run_days(today, self.terms.grace)?;
        let ranking = Ranking { by, top, space: &self.activity.space };
        let new_shortlist = || Ok(Shortlist { ranking, candidates: Vec::new(), bar: 1 });
        let scan = runs.choose(self.scan(runs.scratch_rows()));
        let shortlists =
            scan.run(std::iter::repeat(()), &new_shortlist, &|tile, rows, (), list| {
                list.consider(tile.start * 8, &TileStreaks::new(tile, rows, &runs))
            })?;

        let mut best = memory::collect(shortlists.into_iter().flat_map(|list| list.candidates))?;
        best.sort_unstable_by_key(|candidate| ranking.order(candidate));
        best.truncate(top);

        let rows = best.iter().map(|&Candidate { offset, current, longest }| {
            // A run that starts on the first day may have started earlier.
            let (first_run, is_current) = runs.first_run(offset);
            let truncated = by.pick(is_current, first_run == longest);
            UserStreak::cells(current, longest, truncated)
        });
        let offsets = memory::collect(best.iter().map(|candidate| candidate.offset))?;
        let question = self.streak_question(&SHAPE, today);
        let table = Table::new(question.with("top", top).with("by", by.name()), rows)?;
        Ok(table.with_uids(self.activity.space.uids(&offsets)?))
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    offset: u32,
    current: u16,
    longest: u16,
}

#[derive(Clone, Copy)]
struct Ranking<'r> {
    by: RankBy,
    top: usize,
    space: &'r IdSpace,
}

impl<'r> Ranking<'r> {
    fn length(self, candidate: &Candidate) -> u16 {
        self.by.pick(candidate.current, candidate.longest)
    }

    fn order(self, candidate: &Candidate) -> (Reverse<u16>, Id<'r>) {
        (Reverse(self.length(candidate)), self.space.uid(candidate.offset))
    }
}

struct Shortlist<'r> {
    ranking: Ranking<'r>,
    candidates: Vec<Candidate>,
    /// A shorter streak cannot be among the best. An equal one can, by its id.
    bar: u16,
}

impl Shortlist<'_> {
    fn consider(&mut self, first_offset: usize, streaks: &TileStreaks) -> Result<()> {
        let TileStreaks { current, longest } = streaks;
        let bar = self.bar;
        for (index, group) in self.ranking.by.pick(current, longest).chunks(GROUP).enumerate() {
            // Unlike `any`, this has no early exit, and so compiles to vector instructions.
            let best_in_group = group.iter().fold(0, |most, &length| length.max(most));
            if best_in_group < bar {
                continue;
            }
            for (at, _) in (index * GROUP..).zip(group).filter(|(_, length)| **length >= bar) {
                let offset = (first_offset + at) as u32;
                let candidate = Candidate { offset, current: current[at], longest: longest[at] };
                memory::push(&mut self.candidates, candidate)?;
            }
        }
        if self.candidates.len() / 2 > self.ranking.top {
            self.cut();
        }
        Ok(())
    }

    fn cut(&mut self) {
        let ranking = self.ranking;
        let (_, first_out, _) =
            self.candidates.select_nth_unstable_by_key(ranking.top, |one| ranking.order(one));
        self.bar = ranking.length(first_out);
        self.candidates.truncate(ranking.top);
    }
}
