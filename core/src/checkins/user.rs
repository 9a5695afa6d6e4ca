//! One user as of today: the days in their keys, together with their account.

use super::Status;
use super::board::Place;
use super::machine::{Need, Step};
use super::record::Account;
use super::setup::Setup;
use super::snapshot::Snapshot;
use crate::Date;
use crate::date::Span;
use crate::streaks::{
    Days, Freezes, Gain, History, Name, Reward, Rules, Side, SignIns, Streak, gains,
};

#[derive(Clone)]
pub(super) struct User<'u> {
    setup: &'u Setup,
    pub today: Date,
    /// The days of the keys that were read. For a key that has expired, the archive's.
    pub signed: SignIns,
    pub marks: SignIns,
    pub account: Account,
    /// The product's rules, with this user's excused days as frozen, and with no earned freezes.
    pub rules: Rules,
    /// The longest run in the archive, or 0 if nothing needs it.
    longest: u32,
}

impl<'u> User<'u> {
    /// The user with every freeze spent that was due before today.
    pub fn read(
        setup: &'u Setup,
        snapshot: &Snapshot,
        mut account: Account,
        today: Date,
    ) -> Step<Self> {
        let mut signed = snapshot.signed.days(account.archive.as_ref())?;
        let starts_archive = setup.keeps_archive() && account.archive.is_none();
        let starts_freezes = setup.rules().freeze_every.is_some() && account.freezes.is_none();
        if starts_archive || starts_freezes {
            snapshot.signed.need_all(today, setup.rules().campaign())?;
            // Every day is now known: one that was not read is signed only if the archive says so.
            let archived = account.archive.iter().flat_map(SignIns::dates);
            signed.merge(&SignIns::from_dates(archived.filter(|&date| signed.get(date).is_none())));
        }
        if starts_archive {
            account.archive = Some(SignIns::from_dates([]));
        }
        if starts_freezes {
            let first = signed.dates().next().map_or(today, |first| first.min(today));
            account.freezes = Some(Freezes::none(first));
        }
        let marks = match &snapshot.marks {
            Some(marks) => marks.days(None)?,
            None => SignIns::from_dates([]),
        };
        let rules = Rules::default();
        let mut user = Self { setup, today, signed, marks, account, rules, longest: 0 };
        user.spend_freezes()?;
        user.refresh();
        Ok(user)
    }

    /// Brings the rest into line after `signed` or the account's excused days have changed.
    pub fn follow_days(&mut self) -> Step<()> {
        self.refresh();
        if let Some(freezes) = &mut self.account.freezes {
            freezes.follow(&self.rules, &self.signed).map_err(Need::Day)?;
        }
        // Only today is left to walk, which may earn a freeze and spends none.
        self.spend_freezes()?;
        self.rules = self.own_rules();
        Ok(())
    }

    fn spend_freezes(&mut self) -> Step<()> {
        let Some(freezes) = &mut self.account.freezes else { return Ok(()) };
        let mut rules = self.setup.rules().clone();
        rules.frozen.extend(&self.account.excused);
        let spent = freezes.advance(&rules, &self.signed, self.today).map_err(Need::Day)?;
        self.account.excuse(&spent);
        Ok(())
    }

    fn refresh(&mut self) {
        self.rules = self.own_rules();
        if let Some(archive) = &mut self.account.archive {
            let unread = archive.dates().filter(|&date| self.signed.get(date).is_none());
            *archive = SignIns::from_dates(unread.chain(self.signed.dates()));
            if self.setup.keeps_archive() {
                self.longest = self.rules.longest_length(archive);
            }
        }
    }

    fn own_rules(&self) -> Rules {
        self.setup.rules().for_holder(self.account.excused.iter().copied(), self.freezes())
    }

    pub fn freezes(&self) -> u32 {
        self.account.freezes.map_or(0, Freezes::held)
    }

    /// The days as the rules judge them, with those that a server with a later date has signed.
    pub fn days(&self) -> Days<'_> {
        let mut history = History::from(&self.signed);
        (history.made_up, history.cards) = (Some(&self.marks), self.account.cards);
        history.freezes = Some(self.freezes());
        let latest = self.today.offset(Setup::CLOCK_DAYS.into()).unwrap_or(Date::MAX);
        let later = self.signed.dates_within(Span { first: self.today, last: latest });
        Days {
            last: later.max().unwrap_or(self.today),
            freezes_from: self.account.freezes.map_or(self.today, |freezes| freezes.since),
            debts: Some(&self.account.debts),
            longest: self.longest,
            ..Days::new(history, self.today)
        }
    }

    /// How the worth of the history has changed since `before`, in the `changed` days.
    pub fn gains_since(&self, before: &Self, changed: Span) -> Step<Vec<Gain>> {
        let last_signed = |user: &Self| user.signed.dates().next_back().unwrap_or(Date::MIN);
        let last = last_signed(self).max(last_signed(before));
        Ok(gains(before.side(), self.side(), changed, last).map_err(Need::Day)?)
    }

    fn side(&self) -> Side<'_> {
        Side { rules: &self.rules, signed: &self.signed, longest: self.longest }
    }

    pub fn status(self, unpaid: Vec<Reward>) -> Step<Status> {
        let days = self.days();
        let (streak, next_reward) = self.rules.standing(&days);
        self.check_is_known(streak)?;
        let freezes = self.freezes();
        let archive = self.account.archive.as_ref().filter(|_| self.setup.options.lifetime);
        Ok(Status {
            today: self.today,
            streak,
            next_reward,
            makeups_left: self.rules.makeups_left(&days, self.today),
            unpaid,
            rules: self.setup.rules().clone(),
            cards: self.account.cards,
            freezes,
            excused: SignIns::from_dates(self.account.excused.iter().copied()),
            alive_until: self.alive_until().filter(|_| streak.length > 0),
            next_points: self.next_points(&streak)?,
            total: archive.map(|days| days.count_known(self.rules.campaign())),
            longest: archive.map(|_| self.longest),
            sign_ins: self.signed,
            made_up: self.marks,
            outlook: None,
        })
    }

    pub fn check_streak_is_known(&self) -> Step<()> {
        self.check_is_known(self.rules.standing(&self.days()).0)
    }

    fn check_is_known(&self, streak: Streak) -> Step<()> {
        let needs = streak.needs.or(self.rules.run_to_continue(streak, &self.days()).needs);
        needs.map_or(Ok(()), |day| Err(Need::Day(day).into()))
    }

    /// The user's place, if the product has a board.
    pub fn place(&self) -> Option<Place> {
        let archive = self.account.archive.as_ref().filter(|_| self.setup.options.board)?;
        // A request with an earlier today must not bring an earlier streak back.
        let latest = archive.dates().next_back().map_or(self.today, |last| last.max(self.today));
        let days = Days { signed: archive, today: latest, last: latest, ..self.days() };
        let streak = self.rules.streak_through(archive, latest, latest);
        let length = self.rules.run_to_continue(streak, &days).length;
        Some(Place {
            streak: self.rules.alive_until(&days).map(|deadline| (deadline, length)),
            total: archive.count_known(self.rules.campaign()),
        })
    }

    pub fn alive_until(&self) -> Option<Date> {
        self.rules.alive_until(&self.days())
    }

    /// What signing the next open day would pay, by the rule that would pay it.
    fn next_points(&self, streak: &Streak) -> Step<u64> {
        let open_day = self.rules.next_open_day(streak, self.today);
        let counts =
            |&date: &Date| !self.rules.points.is_empty() && self.rules.campaign().contains(date);
        let Some(date) = open_day.filter(counts) else { return Ok(0) };

        // No later day is signed yet, whether or not its key was read.
        let mut before = self.signed.clone();
        let upcoming = Span { first: self.today.max(self.rules.campaign().first), last: date };
        upcoming.days().for_each(|day| before.add_day(day, false));
        let mut after = before.clone();
        after.add_day(date, true);
        let rules = Rules { month_totals: Vec::new(), ..self.rules.clone() };
        let side = |signed| Side { rules: &rules, signed, longest: 0 };
        let last = after.dates().next_back().unwrap_or(date);
        let gains =
            gains(side(&before), side(&after), Span::of(date, 1), last).map_err(Need::Day)?;
        let points = gains.iter().find(|gain| gain.name == Name::Points);
        Ok(points.map_or(0, |gain| self.account.debts.clone().absorb(gain)))
    }
}
