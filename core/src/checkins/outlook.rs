//! What a page shows beside the status, and could not work out for itself: only the record knows
//! a user's debts. Each offer is found by signing its day on a copy of the user.

use super::check_in::sign;
use super::machine::{Machine, Step};
use super::user::User;
use crate::date::Span;
use crate::streaks::{Name, Reward, Target};
use crate::{Date, Month};

/// A strip shows one week at least, and five at most.
const FEWEST_COMING: u32 = 7;
const MOST_COMING: u32 = 35;
const MOST_MAKE_UPS: usize = 62;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Outlook {
    /// The next check-ins, if the user comes every day. They stop at a reset or the campaign's end.
    pub coming: Vec<Offer>,
    /// The latest of the days shown that can be made up, each taken alone.
    pub make_ups: Vec<Offer>,
    pub months: Vec<MonthSummary>,
    /// Whether the user has more unpaid rewards than the status lists.
    pub has_backlog: bool,
}

/// What signing one day would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Offer {
    pub date: Date,
    /// The streak's length afterwards.
    pub length: u32,
    pub earned: Vec<Reward>,
    pub costs_card: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct MonthSummary {
    pub month: Month,
    pub signed: u32,
    pub makeups_left: Option<u32>,
    /// Each month total, and whether the user has ever reached it.
    pub totals: Vec<(Target, bool)>,
}

impl Machine {
    /// Only the routes ask for one.
    pub(super) fn outlook(&self, user: &User, shown: Span) -> Step<Option<Box<Outlook>>> {
        if self.whereabouts.is_none() {
            return Ok(None);
        }
        Ok(Some(Box::new(Outlook {
            coming: coming(user)?,
            make_ups: self.make_ups(user, shown)?,
            months: months(user, shown),
            has_backlog: user.account.pages > 0,
        })))
    }

    fn make_ups(&self, user: &User, shown: Span) -> Step<Vec<Offer>> {
        let first = user.today.offset(-i64::from(user.rules.makeup_days)).unwrap_or(Date::MIN);
        let in_reach = shown.overlap(Span { first, last: user.today });
        let mut offers = Vec::new();
        for date in in_reach.into_iter().flat_map(Span::days).rev() {
            if offers.len() < MOST_MAKE_UPS
                && date < user.today
                && self.refusal(user, date)?.is_none()
            {
                offers.push(take_offer(&mut user.clone(), date)?);
            }
        }
        offers.reverse();
        Ok(offers)
    }
}

fn coming(user: &User) -> Step<Vec<Offer>> {
    let rules = &user.rules;
    let (streak, next_reward) = rules.standing(&user.days());
    let Some(first) = rules.next_open_day(&streak, user.today) else { return Ok(Vec::new()) };
    let campaign = rules.campaign();
    let last = rules.cycle_of(user.today.max(campaign.first)).last.min(campaign.last);
    let to_next_reward = next_reward.map_or(0, |next| next.remaining);
    let cycle = rules.reward_every.unwrap_or(0).max(rules.points.len() as u32);
    let count = cycle.max(to_next_reward).clamp(FEWEST_COMING, MOST_COMING);

    let mut later = user.clone();
    let mut offers = Vec::new();
    for date in (Span { first, last }).days().take(count as usize) {
        // Another program has set a day in the future, which would pay nothing.
        if later.signed.get(date) == Some(true) {
            break;
        }
        // The day is unsigned, whether or not its key was read.
        later.signed.add_day(date, false);
        later.today = date;
        offers.push(take_offer(&mut later, date)?);
    }
    Ok(offers)
}

fn take_offer(user: &mut User, date: Date) -> Step<Offer> {
    let cards = user.account.cards;
    let earned = sign(user, date)?;
    user.check_streak_is_known()?;
    let length = user.rules.standing(&user.days()).0.length;
    Ok(Offer { date, length, earned, costs_card: user.account.cards < cards })
}

/// The months that are shown, have begun, and whose days have all been read.
fn months(user: &User, shown: Span) -> Vec<MonthSummary> {
    let (rules, days) = (&user.rules, user.days());
    let so_far = Span { first: Date::MIN, last: days.last };
    let summary = |month: Month| {
        let counted = month.span().overlap(so_far)?.overlap(rules.campaign())?;
        let signed = user.signed.count(counted.first, counted.last).ok()?;
        let was_reached = |total: Target| {
            signed >= total.days || user.account.debts.of(Name::MonthTotal(total.days, month)) > 0
        };
        Some(MonthSummary {
            month,
            signed,
            makeups_left: rules.makeups_left(&days, month.first_day()),
            totals: Target::in_order(&rules.month_totals)
                .map(|total| (total, was_reached(total)))
                .collect(),
        })
    };
    let firsts =
        shown.days().filter(|&date| date == shown.first || date == date.month().first_day());
    firsts.map(Date::month).filter_map(summary).collect()
}
