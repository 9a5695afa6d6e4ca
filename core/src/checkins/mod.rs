//! Check-ins that hold with any number of processes, with no lock and no I/O.
//!
//! A request is a [`Task`], which yields commands and takes their replies. It reads one user's
//! keys, decides, and sends the writes together with the values that it decided on. Redis applies
//! them only if those values still stand, and otherwise returns the new ones, on which the task
//! decides again. So each request takes effect at one instant, and a reward is recorded by the
//! same step as its bit.

mod command;
mod ledger;
mod machine;
mod results;
mod setup;
mod snapshot;
mod writes;

use std::sync::Arc;

pub use command::{Command, MemoryStore};
pub(crate) use ledger::PREFIX as LEDGER_PREFIX;
pub use results::{Outcome, Status};
pub use setup::CheckInOptions;

use self::machine::{Answer, Machine, Request};
use self::setup::Setup;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::{Date, Id, KeyPattern};

/// Ten years.
const LONGEST_RANGE: usize = 3660;

/// A product's check-ins: its keys and its rules. Your own client sends the commands.
///
/// ```
/// use daybits::{CheckInOptions, CheckIns, MemoryStore};
///
/// let mut options = CheckInOptions::default();
/// options.rules.milestones = vec![1];
/// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
///
/// let mut store = MemoryStore::default();
/// let today = "2026-05-13".parse()?;
/// let outcome = check_ins.check_in(7, today, today)?.run(|command| store.run(command))?;
/// assert_eq!(outcome.unpaid[0].id, "milestone:1:2026-05-13");
/// assert!(check_ins.mark_paid(7, &outcome.unpaid[0].id)?.run(|command| store.run(command))?);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CheckIns(Arc<Setup>);

impl CheckIns {
    /// Checks the keys and the rules.
    ///
    /// # Errors
    /// `Invalid` or `Range` for rules that make no sense, keys of the wrong layout, or keys that
    /// lack a hash tag on a cluster.
    pub fn new(keys: KeyPattern, options: CheckInOptions) -> Result<Self> {
        Setup::new(keys, options).map(Arc::new).map(Self)
    }

    /// Checks the user in for `date`, which is `today` or a make-up.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back, and `Range` or `Limit` for one that
    /// has no bit in the DAU keys.
    pub fn check_in<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        date: Date,
        today: Date,
    ) -> Result<Task<Outcome>> {
        self.task(uid.into(), Request::CheckIn { date, today }, Answer::into_outcome)
    }

    /// Where the user stands. It also knows the days of `range`, or else those of today's month.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back, and `Limit` past ten years of days.
    pub fn status<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        today: Date,
        range: Option<(Date, Date)>,
    ) -> Result<Task<Status>> {
        let shown = range.map_or(Ok(today.month().span()), |(start, end)| Span::new(start, end))?;
        ensure!(shown.len() <= LONGEST_RANGE, Limit, "{shown} is more than {LONGEST_RANGE} days");
        self.task(uid.into(), Request::Status { today, shown }, Answer::into_status)
    }

    /// Takes a reward out of `unpaid`. The task gives whether it was still there.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back.
    pub fn mark_paid<'i>(&self, uid: impl Into<Id<'i>>, reward_id: &str) -> Result<Task<bool>> {
        self.task(uid.into(), Request::MarkPaid(reward_id.into()), Answer::into_was_unpaid)
    }

    fn task<T>(
        &self,
        uid: Id,
        request: Request,
        finish: fn(Answer) -> Option<T>,
    ) -> Result<Task<T>> {
        Ok(Task { machine: Box::new(Machine::new(self.0.clone(), uid, request)?), finish })
    }
}

/// One request on its way. Send its [`command`](Self::command) and give it the
/// [`reply`](Self::reply), until that gives the answer. It may be dropped at any point.
pub struct Task<T> {
    machine: Box<Machine>,
    finish: fn(Answer) -> Option<T>,
}

impl<T> Task<T> {
    /// What to send next.
    pub fn command(&self) -> &Command {
        self.machine.command()
    }

    /// Takes the reply to that command. `None` means that there is another to send.
    ///
    /// # Errors
    /// `Mismatch` for a key of another type, and `Stray` or `Corrupt` for a damaged one. The
    /// user's keys are then unchanged.
    pub fn reply(&mut self, reply: &[u8]) -> Result<Option<T>> {
        Ok(self.machine.reply(reply)?.and_then(self.finish))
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
