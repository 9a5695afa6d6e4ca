//! The rules as the manual words them, on plain sets and one request at a time.

use std::collections::BTreeSet;

use daybits::{Cycle, Date, Refusal, RewardKind, Rules, RunRules};
use fastrand::Rng;

/// Day 0 is shortly before a New Year.
pub fn day(number: i64) -> Date {
    Date::new(2027, 12, 10).unwrap().add_days(number).unwrap()
}

pub fn days(first: Date, last: Date) -> impl Iterator<Item = Date> {
    (0..=last.days_since(first)).map(move |number| first.add_days(number).unwrap())
}

/// Each rule is on about a third of the time, so that all of them meet.
pub fn random_rules(rng: &mut Rng) -> Rules {
    let mut sometimes = |most: u32| (rng.u8(..3) == 0).then(|| rng.u32(1..=most));
    let mut rules = Rules::default();
    let run = &mut rules.run;
    run.grace = sometimes(1).is_none();
    run.rest_days.extend(sometimes(7).map(|number| day(number.into()).weekday()));
    run.frozen.extend((0..4).filter_map(|_| sometimes(60)).map(|number| day(number.into())));
    run.forgive = sometimes(2).unwrap_or(0);
    run.freeze_every = sometimes(4);
    run.max_freezes = run.freeze_every.map(|_| sometimes(3).unwrap_or(1));
    run.reset =
        sometimes(4).and_then(|pick| [Cycle::Week, Cycle::Month].get(pick as usize - 1).copied());
    run.week_start = day(sometimes(7).unwrap_or(0).into()).weekday();
    run.starts = sometimes(30).map(|number| day(number.into()));
    run.ends = sometimes(40).map(|number| day(i64::from(number) + 30));
    if run.freeze_every.is_none() {
        rules.makeup_days = 5 + sometimes(30).unwrap_or(0);
        rules.makeups_per_month = sometimes(3);
    }
    rules.reward_every = sometimes(7).or(sometimes(3));
    rules.milestones.extend(BTreeSet::from_iter((0..6).filter_map(|_| sometimes(20))));
    rules.month_totals.extend(BTreeSet::from_iter((0..6).filter_map(|_| sometimes(20))));
    rules
}

fn in_campaign(rules: &RunRules, date: Date) -> bool {
    rules.starts.is_none_or(|first| first <= date) && rules.ends.is_none_or(|last| date <= last)
}

fn is_reset_on(rules: &RunRules, date: Date) -> bool {
    match rules.reset {
        Some(Cycle::Week) => date.weekday() == rules.week_start,
        Some(_) => date == date.month().first_day(),
        None => false,
    }
}

fn is_day_off(rules: &RunRules, date: Date) -> bool {
    rules.rest_days.contains(&date.weekday()) || rules.frozen.contains(&date)
}

#[derive(Default)]
pub struct Walked {
    pub length: u32,
    pub held: u32,
    /// The missed days that were forgiven, or spent a freeze.
    pub spared: BTreeSet<Date>,
    /// The length of each run, the current one too.
    pub runs: Vec<u32>,
}

pub fn walk(signed: &BTreeSet<Date>, rules: &RunRules, today: Date, last: Date) -> Walked {
    let mut walked = Walked::default();
    let mut missed = 0;
    for date in days(day(-30), last) {
        if is_reset_on(rules, date) {
            walked.end_run();
        }
        if !in_campaign(rules, date) {
            continue;
        }
        if signed.contains(&date) {
            walked.length += 1;
            missed = 0;
            if rules.freeze_every.is_some_and(|every| walked.length % every == 0) {
                walked.held = rules.max_freezes.unwrap().min(walked.held + 1);
            }
        } else if is_day_off(rules, date) || rules.grace && date == today {
            continue;
        } else if walked.length > 0 && missed < rules.forgive {
            missed += 1;
            walked.spared.insert(date);
        } else if walked.held > 0 {
            walked.held -= 1;
            walked.spared.insert(date);
        } else {
            walked.end_run();
        }
    }
    walked.runs.push(walked.length);
    walked
}

impl Walked {
    fn end_run(&mut self) {
        self.runs.push(self.length);
        self.length = 0;
        self.held = 0;
    }

    fn multiples_of(&self, every: u32) -> u32 {
        self.runs.iter().map(|length| length / every).sum()
    }

    fn runs_of(&self, least: u32) -> usize {
        self.runs.iter().filter(|&&length| length >= least).count()
    }
}

#[derive(Clone, Default, Debug)]
pub struct User {
    pub signed: BTreeSet<Date>,
    pub made_up: BTreeSet<Date>,
}

impl User {
    /// Days that a server with a later date has signed count too.
    pub fn walk(&self, rules: &Rules, today: Date) -> Walked {
        let last = self.signed.last().map_or(today, |&last| last.max(today));
        walk(&self.signed, &rules.run, today, last)
    }

    pub fn refusal(&self, rules: &Rules, date: Date, today: Date) -> Option<Refusal> {
        let used = self.made_up.iter().filter(|day| day.month() == date.month()).count() as u32;
        let crosses_reset = days(date, today).skip(1).any(|day| is_reset_on(&rules.run, day));
        if !in_campaign(&rules.run, date) {
            Some(Refusal::Excused)
        } else if date > today {
            Some(Refusal::Future)
        } else if self.signed.contains(&date) {
            Some(Refusal::AlreadySigned)
        } else if date == today {
            None
        } else if today.days_since(date) > rules.makeup_days.into() || crosses_reset {
            Some(Refusal::TooOld)
        } else if is_day_off(&rules.run, date) || self.walk(rules, today).spared.contains(&date) {
            Some(Refusal::Excused)
        } else {
            rules.makeups_per_month.filter(|&quota| used >= quota).map(|_| Refusal::Quota)
        }
    }

    /// Signs the day, and gives the rewards: what is owed afterwards, less what was owed before.
    pub fn sign(&mut self, rules: &Rules, date: Date, today: Date) -> Vec<RewardKind> {
        let before = self.walk(rules, today);
        self.signed.insert(date);
        self.made_up.extend((date < today).then_some(date));
        let after = self.walk(rules, today);

        let multiples = |every| after.multiples_of(every) - before.multiples_of(every);
        let mut earned = vec![RewardKind::Every; rules.reward_every.map_or(0, multiples) as usize];
        let reached = rules.milestones.iter().filter(|&&at| after.runs_of(at) > before.runs_of(at));
        earned.extend(reached.map(|_| RewardKind::Milestone));
        let counts = |day: &&Date| day.month() == date.month() && in_campaign(&rules.run, **day);
        if rules.month_totals.contains(&(self.signed.iter().filter(counts).count() as u32)) {
            earned.push(RewardKind::MonthTotal);
        }
        earned
    }
}
