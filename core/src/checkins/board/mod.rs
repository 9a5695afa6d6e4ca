//! The leaderboard, which each write keeps current.
//!
//! Streaks end with no write, so they are kept in groups: one for each `alive_until`, each in order
//! of length. A question looks only at the groups from its today on, and changes nothing.

mod memory;
mod posting;
mod redis;

use std::cmp::Reverse;

pub(super) use memory::MemoryBoard;
pub(super) use posting::Posting;

use super::command::{Command, frame, unframe};
use super::task::{Answer, Job, wrong_reply};
use super::{CheckIns, Page, Task};
use crate::Date;
use crate::error::{Quoted, Result, ensure, error};
use crate::ids::Id;
use crate::words::{decimal, word_enum};

const MOST_ROWS: u32 = 10_000;
const PAGE: u32 = 1000;

word_enum! {
    /// What a board ranks its users by.
    #[derive(Default, PartialOrd, Ord)]
    #[non_exhaustive]
    pub enum Ranking("by") {
        /// The length of their streak, while it is alive.
        #[default]
        Streak = "streak",
        /// How many days they have ever signed.
        Total = "total",
    }
}

/// A row of a leaderboard. [`CheckIns::leaderboard`] shows one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Ranked {
    /// One more than the number of users with a higher value, so ties rank 1, 1, 3.
    pub rank: u32,
    /// The user's id, as it is in their keys.
    pub uid: String,
    /// Their streak's length, or their total.
    pub value: u32,
}

impl Ranked {
    /// How many rows a leaderboard usually has.
    pub const TOP: u32 = 10;
}

/// What the board holds of one user. The default is that of a user who is not on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// Its `alive_until`, and its length.
    pub streak: Option<(Date, u32)>,
    pub total: u32,
}

impl Place {
    /// The user's group and value in one ranking, if they are in it.
    pub fn by(self, ranking: Ranking) -> Option<(Date, u32)> {
        match ranking {
            Ranking::Streak => self.streak,
            // A total never ends, so one group has them all.
            Ranking::Total => (self.total > 0).then_some((Date::MAX, self.total)),
        }
    }
}

/// Entries sort as a board shows them: the highest value first, and ties by id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub value: Reverse<u32>,
    pub uid: String,
}

impl Entry {
    pub fn new(value: u32, uid: impl Into<String>) -> Self {
        Self { value: Reverse(value), uid: uid.into() }
    }

    /// It sorts before any real entry.
    fn start() -> Self {
        Self::new(Date::MAX.0 + 1, "")
    }

    fn to_cursor(&self) -> String {
        format!("{}:{}", self.value.0, self.uid)
    }

    fn from_cursor(cursor: &str) -> Result<Self> {
        let entry = cursor.split_once(':').and_then(|(value, uid)| {
            Some(Self::new(value.parse().ok().filter(|&days| days <= Date::MAX.0)?, uid))
        });
        entry.ok_or_else(|| error!(Invalid, "{} is not the `next` of a page", Quoted(cursor)))
    }
}

/// What a command asks of the board.
#[derive(Clone, Debug)]
pub(super) enum BoardRequest {
    Post { uid: String, place: Place },
    Ask(Question),
}

#[derive(Clone, Debug)]
pub(super) enum Question {
    /// The best `count` entries of each group from `today` on.
    Top { by: Ranking, today: Date, count: u32 },
    /// How many entries of those groups have a higher value than this user's, if theirs is there.
    Ahead { by: Ranking, today: Date, uid: String },
    /// The next `count` streaks of the one group of `day`.
    Ending { day: Date, after: Entry, count: u32 },
}

impl Question {
    /// A reply that lists these entries, as the script's does.
    pub fn reply_of_entries(entries: impl IntoIterator<Item = Entry>) -> Vec<u8> {
        let mut reply = vec![b'='];
        for entry in entries {
            frame(&mut reply, entry.value.0.to_string().as_bytes());
            frame(&mut reply, entry.uid.as_bytes());
        }
        reply
    }

    /// A reply that says how many users are ahead of one, or that the user is not on the board.
    pub fn reply_of_count(ahead: Option<u64>) -> Vec<u8> {
        let mut reply = vec![b'='];
        ahead.inspect(|ahead| frame(&mut reply, ahead.to_string().as_bytes()));
        reply
    }

    pub fn read_answer(&self, reply: &[u8]) -> Result<Answer> {
        let fields = reply.strip_prefix(b"=").and_then(unframe);
        fields.and_then(|fields| self.answer_of(&fields)).ok_or_else(wrong_reply)
    }

    fn answer_of(&self, fields: &[&[u8]]) -> Option<Answer> {
        let number = |digits: &[u8]| u32::try_from(decimal(digits)?).ok();
        match (self, fields) {
            (Self::Ahead { .. }, []) => Some(Answer::Rank(None)),
            (Self::Ahead { .. }, [ahead]) => Some(Answer::Rank(number(ahead)?.checked_add(1))),
            (Self::Ahead { .. }, _) => None,
            (Self::Top { count, .. } | Self::Ending { count, .. }, _) => {
                let (pairs, []) = fields.as_chunks() else { return None };
                let entry = |[value, uid]: &[&[u8]; 2]| {
                    Some(Entry::new(number(value)?, str::from_utf8(uid).ok()?))
                };
                let mut entries: Vec<_> = pairs.iter().map(entry).collect::<Option<_>>()?;
                entries.sort_unstable();
                entries.truncate(*count as usize);
                Some(Answer::Entries(entries))
            }
        }
    }
}

impl CheckIns {
    /// The `top` users as of `today`, the best first and ties in order of id. A streak whose
    /// `alive_until` has passed is absent.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::checkins::{CheckIns, MemoryStore, Options, Ranking};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut options = Options::default();
    /// options.board = true;
    /// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
    /// let mut store = MemoryStore::default();
    /// for (uid, day) in [("ann", 1), ("bob", 2), ("cy", 2), ("cy", 3)] {
    ///     check_ins.check_in(uid, may(day))?.run(|command| store.run(command))?;
    /// }
    ///
    /// let task = check_ins.leaderboard(may(3), 10, Ranking::Streak)?;
    /// let rows = task.run(|command| store.run(command))?;
    /// assert_eq!((rows.len(), rows[0].uid.as_str(), rows[0].value), (2, "cy", 2));
    ///
    /// let rank = check_ins.rank("ann", may(3), Ranking::Total)?.run(|command| store.run(command))?;
    /// assert_eq!(rank, Some(2));
    ///
    /// let page = check_ins.at_risk(may(3), None)?.run(|command| store.run(command))?;
    /// assert_eq!((page.items, page.next), (vec!["bob".to_owned()], None));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` without the option `board`, and `Range` unless `top` is 1 to 10,000.
    pub fn leaderboard(&self, today: Date, top: u32, by: Ranking) -> Result<Task<Vec<Ranked>>> {
        ensure!((1..=MOST_ROWS).contains(&top), Range, "top is 1 to {MOST_ROWS}, not {top}");
        let job = self.ask(Question::Top { by, today, count: top })?;
        Ok(Task::new(job, Answer::into_entries).map(ranked))
    }

    /// The user's rank, if they are on that board. [`leaderboard`](Self::leaderboard) shows it.
    ///
    /// # Errors
    /// `Invalid` without the option `board`, or for an id that the keys could not give back.
    pub fn rank<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        today: Date,
        by: Ranking,
    ) -> Result<Task<Option<u32>>> {
        let uid = uid.into().to_string();
        self.0.check_uid(&uid)?;
        Ok(Task::new(self.ask(Question::Ahead { by, today, uid })?, Answer::into_rank))
    }

    /// A page of the users whose `alive_until` is `today`, the longest streaks first. Give the
    /// `next` of each page as `after` for the one that follows. [`leaderboard`](Self::leaderboard)
    /// shows it.
    ///
    /// # Errors
    /// `Invalid` without the option `board`, or for an `after` that no page gave.
    pub fn at_risk(&self, today: Date, after: Option<&str>) -> Result<Task<Page<String>>> {
        let after = after.map_or(Ok(Entry::start()), Entry::from_cursor)?;
        let job = self.ask(Question::Ending { day: today, after, count: PAGE })?;
        Ok(Task::new(job, Answer::into_entries).map(|entries| Page {
            next: entries.get(PAGE as usize - 1).map(Entry::to_cursor),
            items: entries.into_iter().map(|entry| entry.uid).collect(),
        }))
    }

    fn ask(&self, question: Question) -> Result<Job> {
        ensure!(self.0.options.board, Invalid, "no board is kept: turn the option board on");
        let mut command = Command::default();
        command.ask_board(self.0.board_key()?, BoardRequest::Ask(question));
        Ok(Job::Board(self.0.clone(), command.prefixed(&self.0.options.key_prefix).into()))
    }
}

fn ranked(entries: Vec<Entry>) -> Vec<Ranked> {
    let mut rows: Vec<Ranked> = Vec::new();
    for (position, Entry { value: Reverse(value), uid }) in (1..).zip(entries) {
        let tie = rows.last().filter(|above| above.value == value);
        rows.push(Ranked { rank: tie.map_or(position, |above| above.rank), uid, value });
    }
    rows
}
