//! A check-in or a make-up, and a status.

use super::command::Command;
use super::machine::{Machine, Need, Plan, Step};
use super::record::Record;
use super::task::Answer;
use super::user::User;
use super::{Outcome, Status};
use crate::Date;
use crate::date::Span;
use crate::streaks::{Origin, Refusal, Reward};

impl Machine {
    pub(super) fn status(&self, today: Date, shown: Span, record: &Record) -> Step<Plan> {
        let user = self.user(record, today)?;
        let status =
            Status { outlook: self.outlook(&user, shown)?, ..user.status(record.unpaid.clone())? };
        Ok(Plan::new(Answer::Status(status.into()), self.snapshot.expect()))
    }

    pub(super) fn check_in(&self, date: Date, today: Date, record: &Record) -> Step<Plan> {
        let mut user = self.user(record, today)?;
        let reason = self.refusal(&user, date)?;

        let mut command = self.snapshot.expect();
        let (mut earned, mut unpaid) = (Vec::new(), record.unpaid.clone());
        if reason.is_none() {
            earned = sign(&mut user, date)?;
            if let Some(here) = self.whereabouts.as_ref().filter(|_| date == today) {
                user.account.zone.clone_from(&here.zone);
            }
            let changed = Some(Span::of(date, 1));
            unpaid = self.write_user(&mut command, record, &user, changed, &earned)?;
        }

        let place = user.place();
        let earliest = today.offset(-i64::from(user.rules.makeup_days)).unwrap_or(Date::MIN);
        let shown = Span { first: earliest.month().first_day(), last: today };
        let status =
            Status { outlook: self.outlook(&user, shown)?, ..user.status(unpaid.clone())? };
        let outcome = Outcome {
            date,
            accepted: reason.is_none(),
            reason,
            outside: !self.setup.rules().campaign().contains(date),
            streak: status.streak,
            earned,
            unpaid,
            status,
        };
        // Setting it for a day that is already signed repairs a request that was cut short.
        let is_signed = matches!(reason, None | Some(Refusal::AlreadySigned));
        let mut dau = Command::default();
        if let Some(bit) = self.dau.as_ref().filter(|_| is_signed) {
            dau.set_bit(bit, self.setup.days_to_keep_dau(today));
        }
        self.plan_in_slots(Answer::CheckIn(outcome.into()), vec![command, dau], place)
    }

    pub(super) fn refusal(&self, user: &User, date: Date) -> Step<Option<Refusal>> {
        let is_makeup = date < user.today && user.rules.campaign().contains(date);
        let is_signed = user.signed.get(date) == Some(true);
        if is_makeup && !is_signed && !self.setup.has_bits_for(date) {
            return Ok(Some(Refusal::TooOld));
        }
        match user.rules.refusal(&user.days(), date)? {
            Some(Refusal::Unknown) => Err(Need::Day(date).into()),
            // It would be a make-up that costs nothing.
            None if date == user.today && self.has_gone_back(user) => Ok(Some(Refusal::TooOld)),
            reason => Ok(reason),
        }
    }
}

/// Signs a day that the rules accept, and gives its rewards.
pub(super) fn sign(user: &mut User, date: Date) -> Step<Vec<Reward>> {
    let before = user.clone();
    if date < user.today {
        user.account.cards -= u32::from(!before.rules.is_makeup_free(&before.days(), date));
        user.marks.add_day(date, true);
    }
    user.signed.add_day(date, true);
    user.follow_days()?;
    let gains = user.gains_since(&before, Span::of(date, 1))?;
    let origin = Origin { date, undone: user.account.undone, adjustment: None };
    Ok(user.account.debts.settle(&gains, origin))
}
