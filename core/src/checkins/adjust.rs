//! A change to a user's days and holdings that is no check-in: a purchase, a repair or an import.

use super::Adjusted;
use super::machine::{Machine, Plan, Step};
use super::record::Record;
use super::setup::Setup;
use super::task::Answer;
use super::user::User;
use crate::Date;
use crate::date::Span;
use crate::error::{Quoted, Result, ensure, error};
use crate::streaks::{Freezes, Name, Origin, Reward};

const REMEMBERED_DAYS: i64 = 30;
/// These keep the record small.
const MOST_REMEMBERED: usize = 1000;
const LONGEST_ID: usize = 128;
const MOST_CARDS: u32 = 1_000_000;
const MOST_FREEZES: u32 = 1000;

/// What [`CheckIns::adjust`](super::CheckIns::adjust) changes. Start from the default, which is
/// nothing, and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adjustment {
    /// Make-up cards to give, or to take if it is negative.
    pub cards: i32,
    /// Freezes to give, or to take if it is negative.
    pub freezes: i32,
    /// Days to sign, up to today. They are no make-ups, and use no quota or card.
    pub sign: Vec<Date>,
    /// Signed days to take back.
    pub unsign: Vec<Date>,
    /// Days on which this user needs no check-in, past or future.
    pub excuse: Vec<Date>,
    /// Excused days to take back.
    pub unexcuse: Vec<Date>,
    /// Whether the days pay and owe as any others do. It is on by default.
    pub rewards: bool,
}

impl Default for Adjustment {
    fn default() -> Self {
        let none = Vec::new;
        Self {
            cards: 0,
            freezes: 0,
            sign: none(),
            unsign: none(),
            excuse: none(),
            unexcuse: none(),
            rewards: true,
        }
    }
}

impl Adjustment {
    fn lists(&self) -> [(&str, &[Date]); 4] {
        [
            ("sign", &self.sign),
            ("unsign", &self.unsign),
            ("excuse", &self.excuse),
            ("unexcuse", &self.unexcuse),
        ]
    }

    /// From the first day that it names to the last.
    pub(super) fn span(&self) -> Option<Span> {
        let days = self.lists().into_iter().flat_map(|(_, days)| days).copied();
        Some(Span { first: days.clone().min()?, last: days.max()? })
    }

    /// The same, with its days in order, unless it is wrong for any user.
    pub(super) fn checked(mut self, id: &str, today: Date, setup: &Setup) -> Result<Self> {
        ensure!(
            (1..=LONGEST_ID).contains(&id.len()),
            Invalid,
            "an adjustment's id is 1 to {LONGEST_ID} bytes of text, unlike {}",
            Quoted(id)
        );
        for days in [&mut self.sign, &mut self.unsign, &mut self.excuse, &mut self.unexcuse] {
            days.sort_unstable();
            days.dedup();
        }
        for (name, days) in self.lists() {
            let is_far =
                |date: &&Date| today.days_since(**date).abs() > Setup::FARTHEST_DAYS.into();
            if let Some(date) = days.iter().find(is_far) {
                return Err(error!(
                    Range,
                    "{name} has {date}, which is over ten years from {today}"
                ));
            }
        }
        for (name, given, taken) in
            [("sign", &self.sign, &self.unsign), ("excuse", &self.excuse, &self.unexcuse)]
        {
            if let Some(date) = given.iter().find(|date| taken.binary_search(date).is_ok()) {
                return Err(error!(Invalid, "{date} is in both {name} and un{name}"));
            }
        }
        for &date in &self.sign {
            ensure!(date <= today, Range, "sign has {date}, which is after today, {today}");
            ensure!(
                setup.rules().campaign().contains(date),
                Range,
                "sign has {date}, which is outside the campaign"
            );
            setup.keys.days_around(date)?;
        }
        Ok(self)
    }
}

impl Machine {
    pub(super) fn adjust(
        &self,
        id: &str,
        change: &Adjustment,
        today: Date,
        record: &Record,
    ) -> Step<Plan> {
        let mut user = self.user(record, today)?;
        let (hash, _) = mur3::murmurhash3_x64_128(id.as_bytes(), 0);
        let remembered = &mut user.account.adjustments;
        remembered.retain(|&(_, day)| today.days_since(day) <= REMEMBERED_DAYS);
        let applied = remembered.iter().all(|&(seen, _)| seen != hash);

        let mut command = self.snapshot.expect();
        let (mut earned, mut unpaid) = (Vec::new(), record.unpaid.clone());
        if applied {
            remember(&mut user, hash)?;
            change_holdings(&mut user, change)?;
            self.check_days_are_kept(&user, change)?;
            earned = change_days(&mut user, change, id)?;
            unpaid = self.write_user(&mut command, record, &user, change.span(), &earned)?;
        }

        // Doing this for a repeated id too repairs a request that was cut short.
        let mut commands = vec![command];
        commands.extend(self.clear_dau(change.unsign.iter().copied(), &user.signed));
        let place = user.place();
        let adjusted = Adjusted { applied, earned, status: user.status(unpaid)? };
        self.plan_in_slots(Answer::Adjusted(adjusted.into()), commands, place)
    }

    /// A day whose key has expired looks unsigned, and would be paid for again.
    fn check_days_are_kept(&self, user: &User, change: &Adjustment) -> Result<()> {
        let is_at_risk =
            change.rewards && user.account.archive.is_none() && self.setup.rules().has_rewards();
        let kept_days =
            self.setup.changeable_days().filter(|_| is_at_risk && self.setup.keys_expire());
        let (Some(kept_days), Some(span)) = (kept_days, change.span()) else { return Ok(()) };
        ensure!(
            user.today.days_since(span.first) <= kept_days.into(),
            Range,
            "the keys around {} may have expired, so its rewards cannot be worked out: set rewards to false, or change only the last {kept_days} days",
            span.first
        );
        Ok(())
    }
}

fn remember(user: &mut User, hash: u64) -> Result<()> {
    ensure!(
        user.account.adjustments.len() < MOST_REMEMBERED,
        Limit,
        "a user has at most {MOST_REMEMBERED} adjustments in {REMEMBERED_DAYS} days: put several changes in one"
    );
    user.account.adjustments.push((hash, user.today));
    Ok(())
}

fn change_holdings(user: &mut User, change: &Adjustment) -> Result<()> {
    user.account.cards = added("cards", user.account.cards, change.cards, MOST_CARDS)?;
    if change.freezes != 0 {
        let held = added("freezes", user.freezes(), change.freezes, MOST_FREEZES)?;
        // Spent before a day that another server has signed, one would join two runs unpaid.
        let since = user.days().last;
        let freezes = user.account.freezes.get_or_insert(Freezes::none(since));
        freezes.earned = freezes.earned.min(held);
        freezes.granted = held - freezes.earned;
    }
    Ok(())
}

fn added(name: &str, held: u32, more: i32, most: u32) -> Result<u32> {
    let sum = held.checked_add_signed(more).filter(|&sum| more <= 0 || sum <= most);
    sum.ok_or_else(|| {
        error!(
            Range,
            "the user has {held} {name}, and {more:+} would leave fewer than 0 or more than {most}"
        )
    })
}

fn change_days(user: &mut User, change: &Adjustment, id: &str) -> Step<Vec<Reward>> {
    let before = user.clone();
    let excused = &mut user.account.excused;
    excused.retain(|date| change.unexcuse.binary_search(date).is_err());
    let is_kept = |date: &Date| change.unsign.binary_search(date).is_err();
    let takes_back = excused.len() < before.account.excused.len()
        || !before.signed.dates().all(|date| is_kept(&date));
    user.signed.retain(is_kept);
    user.marks.retain(is_kept);
    user.account.undone += u32::from(takes_back);
    change.sign.iter().for_each(|&date| user.signed.add_day(date, true));
    user.account.excuse(&change.excuse);
    user.follow_days()?;

    let Some(changed) = change.span() else { return Ok(Vec::new()) };
    let mut gains = user.gains_since(&before, changed)?;
    if !change.rewards {
        // A month total that was reached must stay owed, since reaching it again would reuse its id.
        gains.retain(|gain| matches!(gain.name, Name::MonthTotal(..)));
    }
    let date = first_added(&before, change).unwrap_or(changed.first);
    let origin = Origin { date, undone: user.account.undone, adjustment: Some(id) };
    let earned = user.account.debts.settle(&gains, origin);
    Ok(if change.rewards { earned } else { Vec::new() })
}

/// The first day that the user did not have. It tells apart two adjustments that had one id.
fn first_added(before: &User, change: &Adjustment) -> Option<Date> {
    let signed = change.sign.iter().find(|&&date| before.signed.get(date) != Some(true));
    let excused = change.excuse.iter().find(|date| !before.account.excused.contains(date));
    signed.or(excused).copied()
}
