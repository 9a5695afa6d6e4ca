//! A request on its way to a store.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::batch::Batch;
use super::board::{Entry, Posting};
use super::command::Command;
use super::machine::Machine;
use super::setup::Setup;
use super::{Adjusted, Outcome, Status};
use crate::error::{Result, error};

/// One request on its way. Send its [`command`](Self::command) and give it the
/// [`reply`](Self::reply), until that gives the answer. It may be dropped at any point.
pub struct Task<T> {
    pub(super) job: Job,
    finish: AssertUnwindSafe<Finish<T>>,
}

type Finish<T> = Box<dyn Fn(Answer) -> Option<T> + Send + Sync>;

impl<T: 'static> Task<T> {
    pub(super) fn new(job: Job, finish: fn(Answer) -> Option<T>) -> Self {
        Self { job, finish: AssertUnwindSafe(Box::new(finish)) }
    }

    /// The same request, with its answer in another form.
    pub fn map<U>(self, convert: impl Fn(T) -> U + Send + Sync + 'static) -> Task<U> {
        let finish = self.finish.0;
        let finish: Finish<U> = Box::new(move |answer| finish(answer).map(&convert));
        Task { job: self.job, finish: AssertUnwindSafe(finish) }
    }
}

impl<T> Task<T> {
    /// What to send next.
    pub fn command(&self) -> &Command {
        match &self.job {
            Job::User(machine) => machine.command(),
            Job::Posting(posting) => posting.command(),
            Job::Users(batch) => batch.command(),
            Job::Board(_, command) => command,
        }
    }

    /// Takes the reply to that command. `None` means that there is another to send.
    ///
    /// # Errors
    /// `Mismatch` for a key of another type, and `Stray` or `Corrupt` for a damaged one. The
    /// user's keys are then unchanged.
    pub fn reply(&mut self, reply: &[u8]) -> Result<Option<T>> {
        Ok(self.job.reply(reply)?.and_then(&self.finish.0))
    }

    /// The whole loop, for a client that blocks.
    ///
    /// # Errors
    /// Whatever `send` fails with, and as [`reply`](Self::reply).
    pub fn run<E: From<crate::Error>>(
        mut self,
        mut send: impl FnMut(&Command) -> Result<Vec<u8>, E>,
    ) -> Result<T, E> {
        loop {
            let reply = send(self.command())?;
            if let Some(answer) = self.reply(&reply)? {
                return Ok(answer);
            }
        }
    }
}

pub(super) enum Job {
    User(Box<Machine>),
    /// What is left of a user's request on a cluster, once their own keys are written.
    Posting(Box<Posting>),
    Users(Box<Batch>),
    Board(Arc<Setup>, Box<Command>),
}

impl Job {
    fn reply(&mut self, reply: &[u8]) -> Result<Option<Answer>> {
        match self {
            Self::User(machine) => {
                let Some(answer) = machine.reply(reply)? else { return Ok(None) };
                let Some(posted) = machine.left_to_post() else { return Ok(Some(answer)) };
                *self = Self::Posting(Posting::new(machine, posted, answer)?.into());
                Ok(None)
            }
            Self::Posting(posting) => posting.reply(reply),
            Self::Users(batch) => Ok(batch.reply(reply)?.map(Answer::Statuses)),
            Self::Board(_, command) => {
                let question = command.question().ok_or_else(wrong_reply)?;
                question.read_answer(reply).map(Some)
            }
        }
    }
}

pub(super) fn wrong_reply() -> crate::Error {
    error!(Invalid, "that is the reply to another command")
}

pub(super) enum Answer {
    CheckIn(Box<Outcome>),
    Status(Box<Status>),
    Statuses(Vec<Status>),
    Adjusted(Box<Adjusted>),
    Flag(bool),
    /// Entries of the board, the best first.
    Entries(Vec<Entry>),
    Rank(Option<u32>),
}

impl Answer {
    pub fn into_outcome(self) -> Option<Outcome> {
        if let Self::CheckIn(outcome) = self { Some(*outcome) } else { None }
    }

    pub fn into_status(self) -> Option<Status> {
        if let Self::Status(status) = self { Some(*status) } else { None }
    }

    pub fn into_statuses(self) -> Option<Vec<Status>> {
        if let Self::Statuses(statuses) = self { Some(statuses) } else { None }
    }

    pub fn into_adjusted(self) -> Option<Adjusted> {
        if let Self::Adjusted(adjusted) = self { Some(*adjusted) } else { None }
    }

    pub fn into_flag(self) -> Option<bool> {
        if let Self::Flag(flag) = self { Some(flag) } else { None }
    }

    pub fn into_entries(self) -> Option<Vec<Entry>> {
        if let Self::Entries(entries) = self { Some(entries) } else { None }
    }

    pub fn into_rank(self) -> Option<Option<u32>> {
        if let Self::Rank(rank) = self { Some(rank) } else { None }
    }
}
