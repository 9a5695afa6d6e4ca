//! The board against the model, whose users are walked forward to the day that is asked about.

use std::cmp::Reverse;

use daybits::Date;
use daybits::checkins::{CheckIns, MemoryStore, Options, Ranking};
use daybits_tests::Redis;
use fastrand::Rng;

use super::draws::{self, OLDEST_CHANGE};
use super::model::{after, day};
use super::request::Request;
use super::stores::AnyStore;
use super::world::World;

/// As text, some begin others, and 10 comes before 9.
const USERS: [u32; 5] = [1, 9, 10, 11, 100];

/// The length and the last day of the run that a check-in could still continue.
fn live_streak(world: &World, today: Date) -> Option<(u32, Date)> {
    let mut rules = world.rules().clone();
    rules.grace = Some(true);
    let user = world.model.as_of(&rules, today);
    let last = user.alive_until(&rules, today).filter(|&last| last >= today)?;
    Some((user.walk(&rules, today).length, last))
}

/// Each row's rank, id and value.
pub fn rows(worlds: &[World], today: Date, by: Ranking) -> Vec<(u32, String, u32)> {
    let value = |world: &World| match by {
        Ranking::Streak => live_streak(world, today).map_or(0, |(length, _)| length),
        _ => world.model.signed.len() as u32,
    };
    let mut all = Vec::from_iter(worlds.iter().map(|it| (Reverse(value(it)), it.uid.to_string())));
    all.retain(|(value, _)| value.0 > 0);
    all.sort();
    let rank = |own| all.iter().filter(|(value, _)| *value < own).count() as u32 + 1;
    all.iter().map(|(value, uid)| (rank(*value), uid.clone(), value.0)).collect()
}

pub fn at_risk(worlds: &[World], today: Date) -> Vec<String> {
    let ends_today = |uid: &String| {
        let world = worlds.iter().find(|world| world.uid.to_string() == *uid).unwrap();
        live_streak(world, today).is_some_and(|(_, last)| last == today)
    };
    rows(worlds, today, Ranking::Streak).into_iter().map(|row| row.1).filter(ends_today).collect()
}

fn check_day(store: &mut AnyStore, worlds: &[World], today: Date, rng: &mut Rng) {
    let check_ins = &worlds[0].check_ins;
    for by in [Ranking::Streak, Ranking::Total] {
        let (expected, top) = (rows(worlds, today, by), rng.usize(1..=6));
        let found = store.answer(check_ins.leaderboard(today, top as u32, by)).unwrap();
        let found = Vec::from_iter(found.into_iter().map(|row| (row.rank, row.uid, row.value)));
        assert_eq!(found, expected[..top.min(expected.len())], "{by:?} on {today}");

        let uid = rng.choice(USERS).unwrap();
        let rank = expected.iter().find(|row| row.1 == uid.to_string()).map(|row| row.0);
        assert_eq!(store.answer(check_ins.rank(uid, today, by)).unwrap(), rank, "{uid} on {today}");
    }
    let page = store.answer(check_ins.at_risk(today, None)).unwrap();
    assert_eq!((page.items, page.next), (at_risk(worlds, today), None), "on {today}");
}

fn check_history(store: &mut AnyStore, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let mut options = draws::options(rng);
    // No time passes in these stores. The simulation has a board whose keys expire.
    (options.board, options.retention_days, options.dau_keys) = (true, None, None);
    options.cluster &= !store.is_sql();
    println!("seed {seed}: {options:?}");
    let mut worlds = USERS.map(|uid| World::new(uid, options.clone(), &mut Rng::with_seed(seed)));
    for clock in (10..40).map(day) {
        for world in &mut worlds {
            let request = match rng.u8(..10) {
                0..3 => continue,
                3..7 => Request::CheckIn { date: clock, today: clock },
                _ => draws::request(world.rules(), clock, [OLDEST_CHANGE; 2], rng),
            };
            let answer = store.answer(Ok(request.start(&world.check_ins, world.uid)));
            assert_eq!(answer.ok().map(|it| it.done), world.ask(&request).ok().map(|it| it.done));
        }
        check_day(store, &worlds, after(clock, rng.i64(-3..5).max(0)), rng);
    }
}

/// Ids that differ only in case, or hold what a pattern or a statement could take for its own.
fn check_pages_of_odd_ids(store: &mut AnyStore) {
    let mut options = Options::default();
    options.board = true;
    let check_ins = CheckIns::new("s:{uid}:{yyyyMM}".parse().unwrap(), options).unwrap();
    let odd = ["ann", "Ann", "ann ", "änn", "o'?%s$1", "~", "s1"].map(String::from);
    let mut uids = Vec::from_iter((0..1000).map(|uid| uid.to_string()).chain(odd));
    for uid in &uids {
        assert!(store.answer(check_ins.check_in(uid, day(0))).unwrap().accepted, "{uid}");
    }
    uids.sort();
    let first = store.answer(check_ins.at_risk(day(1), None)).unwrap();
    let second = store.answer(check_ins.at_risk(day(1), first.next.as_deref())).unwrap();
    assert_eq!(([first.items, second.items].concat(), second.next), (uids, None));
}

pub fn check(store: &mut AnyStore, histories: u64) {
    for seed in 0..histories {
        store.empty();
        check_history(store, seed);
    }
    store.empty();
    check_pages_of_odd_ids(store);
}

#[test]
fn in_memory() {
    check(&mut AnyStore::Memory(MemoryStore::default()), 20);
}

#[test]
fn on_redis() {
    let Some(redis) = Redis::start() else { return };
    check(&mut AnyStore::Redis(redis.into()), 6);
}
