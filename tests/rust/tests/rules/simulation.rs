//! Seeded histories of one user, under every rule and layout, checked after each step.
//!
//! `DAYBITS_HISTORIES` sets how many there are, `DAYBITS_STEPS` how long each is, and
//! `DAYBITS_FIRST_SEED` where they start. `DAYBITS_LIVE_HISTORIES` of them run on Redis too, and
//! `DAYBITS_SQL_HISTORIES` on each database.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use daybits::Date;
use daybits::checkins::{Adjustment, CheckIns, Ranking};
use daybits_tests::Redis;
use fastrand::Rng;

use super::board;
use super::database::Database;
use super::draws::{self, OLDEST_CHANGE};
use super::model::{after, day, in_campaign};
use super::promises;
use super::request::Request;
use super::world::World;

struct History {
    seed: u64,
    rng: Rng,
    world: World,
    /// The date of the servers that are furthest ahead.
    clock: Date,
    has_changed_retention: bool,
    /// How often, in ten, the app pays a reward that is waiting.
    diligence: u8,
    log: Vec<String>,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut world = World::new(7, draws::options(&mut rng), &mut rng);
        world.can_expire |= rng.u8(..4) == 0;
        let log = vec![format!("{} {:?}", world.keys.as_str(), world.options)];
        let (clock, diligence) = (day(rng.i64(0..25)), [0, 1, 9][rng.usize(..3)]);
        Self { seed, rng, world, clock, has_changed_retention: false, diligence, log }
    }

    fn in_sql(seed: u64, database: &Rc<Database>) -> Self {
        let mut history = Self::new(seed);
        let World { options, can_expire, .. } = &mut history.world;
        (options.retention_days, options.dau_keys, options.cluster) = (None, None, false);
        *can_expire = false;
        history.world.database = Some(database.clone());
        history.deploy();
        history
    }

    fn run(mut self, steps: u64) -> BTreeSet<&'static str> {
        for _ in 0..steps {
            self.let_time_pass();
            match self.rng.u8(..100) {
                0..3 => self.sign_by_another_program(),
                3..6 => self.change_rules(),
                6..8 => self.change_retention(),
                8..60 => self.check_in(),
                _ => self.race(),
            }
            self.pay();
            self.check();
        }
        self.pay_all();
        std::mem::take(&mut self.world.seen)
    }

    fn let_time_pass(&mut self) {
        let mut days = match self.rng.u8(..100) {
            0..25 => 0,
            25..88 => 1,
            88..97 => self.rng.i64(2..6),
            _ => self.rng.i64(6..50),
        };
        // No rule needs the last streak of a campaign once no day of it can be made up.
        let rules = self.world.rules();
        if let Some(ends) = rules.ends.filter(|_| self.can_lose_days()) {
            days = days.min(after(ends, rules.makeup_days.into()).days_since(self.clock));
        }
        self.clock = after(self.clock, days);
        let sign_in_keys =
            |world: &World| world.store.keys.keys().filter(|key| key.starts_with("s:")).count();
        let before = sign_in_keys(&self.world);
        self.world.store.let_days_pass(days);
        self.world.note("an expired key", sign_in_keys(&self.world) < before);
    }

    fn ask(&mut self, request: &Request) {
        self.log.push(format!("{request:?}"));
        self.world.ask(request).unwrap();
    }

    fn check_in(&mut self) {
        let today = draws::today(self.clock, &mut self.rng);
        self.ask(&Request::CheckIn { date: today, today });
    }

    /// Whether days can be lost to expiry, which the model knows nothing of.
    fn can_lose_days(&self) -> bool {
        self.world.can_expire && !self.world.keeps_every_day()
    }

    /// How far back an adjustment must give the model's answer or be refused, with rewards and
    /// without. A server cannot tell which keys an earlier `retention_days` has let go.
    fn reach(&self) -> [i64; 2] {
        let rules = self.world.rules();
        let has_rewards = rules.reward_every.is_some() || !rules.points.is_empty();
        let recent = if self.can_lose_days() { rules.makeup_days.into() } else { OLDEST_CHANGE };
        [if has_rewards && !self.has_changed_retention { OLDEST_CHANGE } else { recent }, recent]
    }

    fn race(&mut self) {
        let mut requests = Vec::new();
        for _ in 0..self.rng.u8(1..=4) {
            let reach = self.reach();
            requests.push(draws::request(self.world.rules(), self.clock, reach, &mut self.rng));
        }
        if self.rng.u8(..10) < self.diligence.max(2) {
            let reward = self.rng.choice(&self.world.unpaid);
            requests.extend(reward.map(|reward| Request::MarkPaid(reward.id.clone())));
        }
        self.log.push(format!("{requests:?}"));
        self.world.race(&requests, self.rng.u8(..4), &mut self.rng);
        if std::mem::take(&mut self.world.has_stray_post) {
            self.touch();
        }
    }

    fn pay(&mut self) {
        if self.rng.u8(..10) < self.diligence
            && let Some(reward) = self.rng.choice(&self.world.unpaid)
        {
            self.ask(&Request::MarkPaid(reward.id.clone()));
        }
    }

    /// Pays as an app does, which sees only the rewards in a status.
    fn pay_all(&mut self) {
        while !self.world.unpaid.is_empty() {
            let answer = self.world.ask(&Request::Status { today: self.clock }).unwrap();
            for reward in answer.status.unwrap().unpaid {
                self.world.ask(&Request::MarkPaid(reward.id)).unwrap();
            }
        }
        assert!(!self.world.store.keys.keys().any(|key| key.contains("page-")));
    }

    /// A write that changes nothing. The record learns of what happened without it only at a write.
    fn touch(&mut self) {
        let (today, id) = (self.clock, format!("touch-{}", self.log.len()));
        self.ask(&Request::Adjust { today, id, change: Adjustment::default() });
    }

    fn has_freezes(&self) -> bool {
        self.world.model.freezes_from.is_some() || self.world.rules().freeze_every.is_some()
    }

    fn sign_by_another_program(&mut self) {
        let date = after(self.clock, -self.rng.i64(0..4));
        // No other program writes into a row.
        if !in_campaign(self.world.rules(), date) || self.world.database.is_some() {
            return;
        }
        if self.has_freezes() {
            self.touch();
        }
        self.log.push(format!("another program signs {date}"));
        let World { keys, store, model, options, uid, .. } = &mut self.world;
        let slot = keys.locate(date, *uid).unwrap();
        store.set_bit(&slot.key, slot.offset);
        let before = model.worth(&options.rules);
        model.signed.insert(date);
        model.leave_unpriced(&before, &model.worth(&options.rules));
        if self.has_freezes() || self.world.can_expire || self.world.keeps_every_day() {
            self.touch();
        }
    }

    fn change_rules(&mut self) {
        // Looser rules would reach for keys that the earlier ones had no need to keep.
        let changes_runs = !self.can_lose_days() && self.rng.bool();
        if changes_runs && self.has_freezes() {
            self.touch();
        }
        let World { model, options, can_expire, .. } = &mut self.world;
        let before = model.worth(&options.rules);
        draws::change_rewards(&mut options.rules, &mut self.rng);
        if changes_runs {
            draws::change_runs(&mut options.rules, &mut self.rng);
        }
        if !*can_expire {
            draws::change_makeups(&mut options.rules, &mut self.rng);
            options.lifetime |= self.rng.u8(..4) == 0;
        }
        // The model earns no freezes in its sums of worth, since a server holds them.
        let mut rules = options.rules.clone();
        (rules.freeze_every, rules.max_freezes) = (None, None);
        model.leave_unpriced(&before, &model.worth(&rules));
        self.deploy();
        if changes_runs && (self.has_freezes() || self.world.options.board) {
            self.touch();
        }
    }

    fn change_retention(&mut self) {
        if self.world.can_expire {
            self.world.options.retention_days = draws::retention_days(&mut self.rng);
            self.has_changed_retention = true;
            self.deploy();
        }
    }

    fn deploy(&mut self) {
        let World { keys, options, check_ins, .. } = &mut self.world;
        *check_ins = CheckIns::new(keys.clone(), options.clone()).unwrap();
        self.log.push(format!("{options:?}"));
    }

    fn check_board(&mut self) {
        let today = after(self.clock, self.rng.i64(-3..6).max(0));
        let (check_ins, world) = (self.world.check_ins.clone(), &mut self.world);
        let context = format!("on {today}, {:?}", world.model);
        for by in [Ranking::Streak, Ranking::Total] {
            let expected = board::rows(std::slice::from_ref(world), today, by);
            let rows = world.read(check_ins.leaderboard(today, 10, by));
            let rows = Vec::from_iter(rows.into_iter().map(|row| (row.rank, row.uid, row.value)));
            assert_eq!(rows, expected, "{by:?} {context}");
            let rank = world.read(check_ins.rank(world.uid, today, by));
            assert_eq!(rank, expected.first().map(|row| row.0), "{context}");
        }
        let at_risk = world.read(check_ins.at_risk(today, None)).items;
        assert_eq!(at_risk, board::at_risk(std::slice::from_ref(world), today), "{context}");
        world.note("a streak at risk", !at_risk.is_empty());
    }

    fn check(&mut self) {
        if self.world.options.board {
            self.check_board();
        }
        let today = draws::today(self.clock, &mut self.rng);
        let world = &mut self.world;
        let status = world.ask(&Request::Status { today }).unwrap().status.unwrap();
        promises::check_against_model(world, &status);
        if self.rng.u8(..8) == 0 {
            promises::check_by_checking_in(world, &status, self.clock);
        }
        world.store.check_twin();

        let balances = world.model.as_of(world.rules(), today).balances(world.rules());
        assert!(balances.values().all(|&balance| balance <= 0), "{balances:?} was not granted");
        world.note("a debt", balances.values().any(|&balance| balance < 0));
        world.note("a page", world.store.keys.keys().any(|key| key.contains("page-")));
    }
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}, at {}, after:\n{}", self.seed, self.clock, self.log.join("\n"));
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

#[test]
fn every_history_is_granted_the_most_that_it_has_been_worth() {
    let first = setting("DAYBITS_FIRST_SEED", 0);
    let (histories, steps) = (setting("DAYBITS_HISTORIES", 80), setting("DAYBITS_STEPS", 50));
    let mut counts = BTreeMap::<&str, u64>::new();
    for seed in first..first + histories {
        for what in History::new(seed).run(steps) {
            *counts.entry(what).or_default() += 1;
        }
    }
    println!("of {histories} histories, so many had each of these: {counts:#?}");
    for what in [
        "a debt",
        "a spent freeze",
        "a spent card",
        "a page",
        "a payment from a page",
        "an expired key",
        "a day too old to change",
        "a count below zero",
        "a repeated id",
        "a write whose reply was lost",
        "an erased user",
        "a streak at risk",
    ] {
        assert!(counts.contains_key(what), "no history had {what}");
    }
}

pub fn run_in_sql(database: &Rc<Database>) {
    let mut seen = BTreeSet::new();
    for seed in 0..setting("DAYBITS_SQL_HISTORIES", 10) {
        database.empty();
        seen.extend(History::in_sql(seed, database).run(50));
    }
    let wanted = [
        "a conflict",
        "a write whose reply was lost",
        "a write that was rolled back",
        "a streak at risk",
        "an erased user",
    ];
    assert!(seen.is_superset(&wanted.into()), "{seen:?}");
}

#[test]
fn the_script_agrees_with_the_test_store() {
    let Some(redis) = Redis::start().map(Rc::new) else { return };
    let mut seen = BTreeSet::new();
    for seed in 0..setting("DAYBITS_LIVE_HISTORIES", 20) {
        redis.run::<()>("FLUSHALL", "SYNC").unwrap();
        let mut history = History::new(seed);
        history.world.store.twin = Some(redis.clone());
        seen.extend(history.run(50));
    }
    assert!(seen.is_superset(&["a page", "an expired key", "an erased user"].into()), "{seen:?}");
}
