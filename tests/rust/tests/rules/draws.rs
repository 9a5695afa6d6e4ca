//! Random products and requests. Each rule is on about a third of the time, so that all of them meet.

use std::collections::BTreeSet;

use daybits::Date;
use daybits::checkins::{Adjustment, Options};
use daybits::keys::{self, KeyPattern};
use daybits::streaks::{Cycle, PointsEnd, Rules, Target};
use fastrand::Rng;

use super::model::{after, day, days, in_campaign};
use super::request::Request;

/// No adjustment goes further back, and the epoch is before that.
pub const OLDEST_CHANGE: i64 = 60;

fn sometimes(rng: &mut Rng, most: u32) -> Option<u32> {
    (rng.u8(..3) == 0).then(|| rng.u32(1..=most))
}

fn targets(rng: &mut Rng) -> Vec<Target> {
    let lengths = BTreeSet::from_iter((0..6).filter_map(|_| sometimes(rng, 20)));
    let scale = sometimes(rng, 9).unwrap_or(0);
    lengths.into_iter().map(|days| Target::new(days, days * scale)).collect()
}

pub fn rules(rng: &mut Rng) -> Rules {
    let mut rules = Rules::default();
    rules.starts = sometimes(rng, 20).map(|number| day(number.into()));
    rules.ends = sometimes(rng, 60).map(|number| day(i64::from(number) + 30));
    rules.month_totals = targets(rng);
    rules.milestones_once = rng.u8(..4) == 0;
    change_runs(&mut rules, rng);
    change_makeups(&mut rules, rng);
    change_rewards(&mut rules, rng);
    rules
}

pub fn change_runs(rules: &mut Rules, rng: &mut Rng) {
    let date = |number: u32| day(number.into());
    rules.grace = Some(sometimes(rng, 1).is_none());
    rules.rest_days = Vec::from_iter(sometimes(rng, 7).map(|number| date(number).weekday()));
    rules.frozen = (0..4).filter_map(|_| sometimes(rng, 60)).map(date).collect();
    rules.forgive = sometimes(rng, 2).unwrap_or(0);
    rules.freeze_every = sometimes(rng, 4);
    rules.max_freezes = rules.freeze_every.map(|_| sometimes(rng, 3).unwrap_or(1));
    rules.reset = [Cycle::Week, Cycle::Month].get(rng.usize(..12)).copied();
    rules.week_start = date(sometimes(rng, 7).unwrap_or(0)).weekday();
}

pub fn change_makeups(rules: &mut Rules, rng: &mut Rng) {
    rules.makeup_days = 5 + sometimes(rng, 30).unwrap_or(0);
    rules.makeups_per_month = sometimes(rng, 3);
    rules.makeup_cards = rng.u8(..3) == 0;
}

pub fn change_rewards(rules: &mut Rules, rng: &mut Rng) {
    rules.reward_every = sometimes(rng, 7).or(sometimes(rng, 2));
    rules.milestones = targets(rng);
    if rules.milestones.is_empty() && rules.milestones_once {
        rules.milestones.push(4.into());
    }
    rules.points = (0..rng.usize(..12).saturating_sub(4)).map(|_| rng.u32(..20)).collect();
    let holds = !rules.points.is_empty() && rng.bool();
    rules.points_end = if holds { PointsEnd::Hold } else { PointsEnd::Repeat };
}

pub fn keys(prefix: &str, rng: &mut Rng) -> KeyPattern {
    let (dates, epoch) = match rng.u8(..8) {
        0..3 => (":{yyyyMM}", None),
        3..6 => (":{yyyy}-W{ww}", None),
        6 => (":{yyyy}", None),
        _ => ("", Some(day(-OLDEST_CHANGE - 2))),
    };
    let mut options = keys::Options::default();
    (options.shift, options.epoch) = (rng.i64(0..2), epoch);
    KeyPattern::with_options(&[prefix, ":{{{uid}}}", dates].concat(), options).unwrap()
}

pub fn retention_days(rng: &mut Rng) -> Option<u32> {
    [Some(1), Some(7), Some(20), Some(45), None][rng.usize(..5)]
}

pub fn options(rng: &mut Rng) -> Options {
    let mut options = Options::default();
    options.rules = rules(rng);
    options.makeup_keys = Some(keys("m", rng));
    options.dau_keys = rng.bool().then(|| "dau:{yyyy-MM-dd}".parse().unwrap());
    options.retention_days = retention_days(rng).filter(|_| rng.u8(..3) > 0);
    options.lifetime = rng.u8(..3) == 0;
    options.cluster = rng.bool();
    // From a stream of its own, so that the seeds which reach rare things still do.
    options.board = Rng::with_seed(!rng.get_seed()).u8(..3) == 0;
    options
}

/// The date of one of the servers, of which some are a day or two behind the clock.
pub fn today(clock: Date, rng: &mut Rng) -> Date {
    after(clock, -rng.i64(-7..3).max(0))
}

/// A request of any kind but `MarkPaid`. `reach` is how many days back an adjustment may go, with
/// rewards and without.
pub fn request(rules: &Rules, clock: Date, reach: [i64; 2], rng: &mut Rng) -> Request {
    let today = today(clock, rng);
    match rng.u8(..100) {
        0 => Request::Erase { today },
        1..8 => Request::Status { today },
        8..55 => Request::CheckIn { date: after(today, -rng.i64(-3..8).max(0)), today },
        55 => Request::CheckIn { date: after(today, rng.i64(-40..3)), today },
        _ => {
            let id = format!("ticket-{}", rng.u8(..40));
            Request::Adjust { today, id, change: adjustment(rules, today, reach, rng) }
        }
    }
}

fn adjustment(rules: &Rules, today: Date, reach: [i64; 2], rng: &mut Rng) -> Adjustment {
    let mut change = Adjustment::default();
    change.rewards = rng.u8(..5) > 0;
    change.cards = if rng.u8(..3) == 0 { rng.i32(-1..4) } else { 0 };
    change.freezes = if rng.u8(..5) == 0 { rng.i32(-1..4) } else { 0 };
    let reach = reach[usize::from(!change.rewards)];
    let mut some_days = |ahead: i64| {
        let is_long = rng.u8(..6) == 0;
        let back = if is_long { reach } else { reach.min(8) };
        let first = after(today, rng.i64(-back..=ahead));
        let count = if rng.u8(..3) > 0 { 0 } else { rng.i64(1..if is_long { 50 } else { 3 }) };
        Vec::from_iter(days(first, after(first, count - 1)))
    };
    (change.sign, change.unsign) = (some_days(0), some_days(1));
    (change.excuse, change.unexcuse) = (some_days(4), some_days(4));
    change.unsign.truncate(4);
    change.unsign.retain(|date| !change.sign.contains(date));
    change.unexcuse.retain(|date| !change.excuse.contains(date));
    change.sign.retain(|&date| date <= today && in_campaign(rules, date));
    change
}
