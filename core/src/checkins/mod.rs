//! Check-ins that hold with any number of processes, with no lock and no I/O.
//!
//! A request is a [`Task`], which yields commands and takes their replies. It reads one user's
//! keys, decides, and sends the writes together with the values that it decided on. Redis applies
//! them only if those values still stand, and otherwise returns the new ones, on which the task
//! decides again. So each request takes effect at one instant, and a reward is recorded by the
//! same step as its bit.
//!
//! [`sql`] runs the same tasks on SQLite, PostgreSQL or MySQL, and [`routes`] serves them to a page.

mod adjust;
mod backlog;
mod batch;
mod board;
mod check_in;
mod command;
mod erase;
mod expiry;
mod machine;
mod memory;
mod outlook;
mod record;
mod results;
pub mod routes;
mod saved;
mod setup;
mod snapshot;
pub mod sql;
mod task;
mod travel;
mod user;
mod writes;

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

pub use adjust::Adjustment;
pub use board::{Ranked, Ranking};
pub use command::Command;
pub use memory::MemoryStore;
pub(crate) use record::PREFIX as LEDGER_PREFIX;
pub use results::{Adjusted, Outcome, Page, Status};
pub use setup::Options;
pub use task::Task;

use self::batch::Batch;
use self::machine::{Machine, Request};
use self::setup::Setup;
use self::task::{Answer, Job};
use crate::Date;
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::Id;
use crate::keys::KeyPattern;

const LONGEST_RANGE: usize = Setup::FARTHEST_DAYS as usize;
const MOST_STATUSES: usize = 1000;

/// A product's check-ins: its keys and its rules. Your own client sends the commands.
///
/// ```
/// use daybits::checkins::{CheckIns, MemoryStore, Options};
///
/// let mut options = Options::default();
/// options.rules.milestones = vec![1.into()];
/// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
///
/// let mut store = MemoryStore::default();
/// let today = "2026-05-13".parse()?;
/// let outcome = check_ins.check_in(7, today)?.run(|command| store.run(command))?;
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
    pub fn new(keys: KeyPattern, options: Options) -> Result<Self> {
        Setup::new(keys, options).map(Arc::new).map(Self)
    }

    /// Checks the user in for today. It is safe to repeat.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back, and `Range` or `Limit` for one that
    /// has no bit in the DAU keys.
    pub fn check_in<'i>(&self, uid: impl Into<Id<'i>>, today: Date) -> Result<Task<Outcome>> {
        self.make_up(uid, today, today)
    }

    /// Checks the user in for `date`, which they missed. If that is today, it is no make-up.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::checkins::{CheckIns, MemoryStore, Options};
    /// use daybits::streaks::DayState;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut options = Options::default();
    /// options.rules.makeup_days = 7;
    /// options.makeup_keys = Some("makeup:{uid}:{yyyyMM}".parse()?);
    /// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
    /// let mut store = MemoryStore::default();
    /// assert!(check_ins.make_up(7, may(1), may(2))?.run(|command| store.run(command))?.accepted);
    ///
    /// let status = check_ins.status(7, may(2), ..)?.run(|command| store.run(command))?;
    /// let grid = status.rules.month_grid(&status, may(2).month(), status.today)?;
    /// assert_eq!(grid.weeks[0][4].map(|cell| cell.state), Some(DayState::MadeUp));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`check_in`](Self::check_in).
    pub fn make_up<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        date: Date,
        today: Date,
    ) -> Result<Task<Outcome>> {
        self.task(uid.into(), Request::CheckIn { date, today }, Answer::into_outcome)
    }

    /// Where the user stands. It also knows the `days` that are asked for, such as `start..=end`.
    /// An open end is today, and an open start is the first of the end's month.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back, and `Limit` past ten years of days.
    pub fn status<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        today: Date,
        days: impl RangeBounds<Date>,
    ) -> Result<Task<Status>> {
        let start = included(days.start_bound(), 1)?;
        let end = included(days.end_bound(), -1)?;
        let start = start.unwrap_or(end.unwrap_or(today).month().first_day());
        let shown = Span::new(start, end.unwrap_or(today.max(start)))?;
        ensure!(shown.len() <= LONGEST_RANGE, Limit, "{shown} is more than {LONGEST_RANGE} days");
        self.task(uid.into(), Request::Status { today, shown }, Answer::into_status)
    }

    /// The status of each of these users, in their order, with today's month. On a single server
    /// it takes one command, and a second if some streak began over a year ago.
    ///
    /// ```
    /// use daybits::checkins::{CheckIns, MemoryStore, Options};
    ///
    /// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, Options::default())?;
    /// let (mut store, today) = (MemoryStore::default(), "2026-05-13".parse()?);
    /// check_ins.check_in(8, today)?.run(|command| store.run(command))?;
    ///
    /// let friends = check_ins.statuses([7, 8], today)?.run(|command| store.run(command))?;
    /// assert_eq!((friends[0].streak.length, friends[1].streak.length), (0, 1));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back, and `Limit` past 1,000 users.
    pub fn statuses<'i>(
        &self,
        uids: impl IntoIterator<Item = impl Into<Id<'i>>>,
        today: Date,
    ) -> Result<Task<Vec<Status>>> {
        let shown = Span { first: today.month().first_day(), last: today };
        let mut machines = Vec::new();
        for uid in uids {
            ensure!(
                machines.len() < MOST_STATUSES,
                Limit,
                "ask for at most {MOST_STATUSES} statuses at once"
            );
            machines.push(Machine::new(
                self.0.clone(),
                uid.into(),
                Request::Status { today, shown },
            )?);
        }
        let batch = Batch::new(self.0.clone(), machines);
        Ok(Task::new(Job::Users(batch.into()), Answer::into_statuses))
    }

    /// Changes what the user holds, and their days, in one atomic step. It does nothing if it has
    /// seen `id` for this user in the last 30 days, so it is safe to repeat.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::checkins::{Adjustment, CheckIns, MemoryStore, Options};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut options = Options::default();
    /// (options.rules.points, options.lifetime) = (vec![5, 10], true);
    /// let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
    /// let mut store = MemoryStore::default();
    ///
    /// let mut repair = Adjustment::default();
    /// (repair.sign, repair.freezes) = (vec![may(1), may(2)], 1);
    /// let done = check_ins.adjust(7, may(3), "ticket-9", &repair)?.run(|command| store.run(command))?;
    /// assert_eq!((done.applied, done.earned[0].points), (true, 15));
    /// assert_eq!((done.status.alive_until, done.status.total), (Some(may(4)), Some(2)));
    ///
    /// let again = check_ins.adjust(7, may(3), "ticket-9", &repair)?.run(|command| store.run(command))?;
    /// assert_eq!((again.applied, again.status.freezes), (false, 1));
    ///
    /// assert!(check_ins.erase(7, may(3))?.run(|command| store.run(command))?);
    /// assert_eq!(store.get("sign:7:202605"), None);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for an empty or long `id`, or a day that is both given and taken. `Range` for a
    /// signed day in the future or outside the campaign, or any day over ten years away. The task
    /// fails with `Range` for a count below zero, or rewards that depend on expired keys.
    pub fn adjust<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        today: Date,
        id: &str,
        adjustment: &Adjustment,
    ) -> Result<Task<Adjusted>> {
        let change = Box::new(adjustment.clone().checked(id, today, &self.0)?);
        self.task(
            uid.into(),
            Request::Adjust { today, id: id.into(), change },
            Answer::into_adjusted,
        )
    }

    /// Deletes the user's keys and record, and clears their DAU bits and their place on the board.
    /// The task gives whether they had any key. [`adjust`](Self::adjust) shows it.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back.
    pub fn erase<'i>(&self, uid: impl Into<Id<'i>>, today: Date) -> Result<Task<bool>> {
        self.task(uid.into(), Request::Erase { today }, Answer::into_flag)
    }

    /// Takes a reward out of `unpaid`. The task gives whether it was still there.
    ///
    /// # Errors
    /// `Invalid` for an id that the keys could not give back.
    pub fn mark_paid<'i>(&self, uid: impl Into<Id<'i>>, reward_id: &str) -> Result<Task<bool>> {
        self.task(uid.into(), Request::MarkPaid(reward_id.into()), Answer::into_flag)
    }

    fn task<T: 'static>(
        &self,
        uid: Id,
        request: Request,
        finish: fn(Answer) -> Option<T>,
    ) -> Result<Task<T>> {
        Ok(Task::new(Job::User(Machine::new(self.0.clone(), uid, request)?.into()), finish))
    }
}

/// The day just inside a range's bound, which is `inward` of one that is excluded.
fn included(bound: Bound<&Date>, inward: i64) -> Result<Option<Date>> {
    match bound {
        Bound::Included(&date) => Ok(Some(date)),
        Bound::Excluded(date) => date.add_days(inward).map(Some),
        Bound::Unbounded => Ok(None),
    }
}
