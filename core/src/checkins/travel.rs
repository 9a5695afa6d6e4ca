//! Users who change their time zone.
//!
//! Going east, a user can lose a date: it is still Tuesday where they last checked in, and already
//! Wednesday where they are. While their streak is alive in the old zone, that Tuesday is excused.
//! Going west, they can meet a date that they have already missed, and it stays missed.

use std::panic::AssertUnwindSafe;

use super::machine::{Machine, Step};
use super::record::Account;
use super::user::User;
use crate::Date;
use crate::date::Span;

/// Where a request comes from. A zone of `None` is the product's own.
pub(super) struct Whereabouts {
    pub zone: Option<String>,
    pub date_in: AssertUnwindSafe<DateIn>,
}

/// Today's date in a zone, if the host knows that zone.
type DateIn = Box<dyn Fn(Option<&str>) -> Option<Date> + Send + Sync>;

impl Machine {
    /// Whether a change of zone has taken the user back to before a date that they have signed.
    pub(super) fn has_gone_back(&self, user: &User) -> bool {
        let moved = self.whereabouts.as_ref().is_some_and(|here| here.zone != user.account.zone);
        moved && user.days().last > user.today
    }

    /// The dates before `today` that the user's journey has skipped since their last check-in.
    pub(super) fn skipped_dates(&self, account: &Account, today: Date) -> Step<Vec<Date>> {
        let moved = self.whereabouts.as_ref().filter(|here| here.zone != account.zone);
        let date_there = moved.and_then(|here| (here.date_in.0)(account.zone.as_deref()));
        let Some(date_there) = date_there.filter(|&date| date < today) else {
            return Ok(Vec::new());
        };

        let there = User::read(&self.setup, &self.snapshot, account.clone(), date_there)?;
        there.check_streak_is_known()?;
        let is_in_time = there.alive_until().is_some_and(|deadline| date_there <= deadline);
        // Excusing a day between two runs would change their worth, and nothing would pay it.
        let has_later_days = there.days().last > date_there;
        if !is_in_time || has_later_days {
            return Ok(Vec::new());
        }
        let is_needed = |&date: &Date| {
            there.signed.get(date) != Some(true)
                && there.rules.campaign().contains(date)
                && !there.rules.is_day_off(date)
        };
        let passed = Span { first: date_there, last: today }.days().filter(|&date| date < today);
        Ok(passed.filter(is_needed).collect())
    }
}
