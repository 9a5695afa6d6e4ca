//! Every metric against a model on sets, and the counts against a real Redis.

mod derived;
mod funnels;
mod groups;
mod layouts;
mod mapped;
mod model;
mod spaces;
mod sparse;
mod terms;
mod threads;
mod warnings;

use std::cmp::Reverse;

use daybits::ErrorKind;
use daybits::activity::Activity;
use daybits::ids::Id;
use daybits::query::{
    Cohort, LeaderboardOptions, LifecycleOptions, Query, RankBy, RetentionMode, RetentionOptions,
    Table, Window,
};
use daybits_tests::{Redis, seeded};
use model::{Model, Users, bytes, identified, model, period, population, some_users};
use proptest::prelude::*;
use proptest::sample::{Index, select};

fn len(users: &Users) -> u64 {
    users.len() as u64
}

fn best_of(top: usize, by: RankBy) -> LeaderboardOptions {
    let mut options = LeaderboardOptions::default();
    options.top = top;
    options.by = by;
    options
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn ranges((population, model, _) in population(), a: Index, b: Index) {
        let [a, b] = [a, b].map(|day| day.index(model.days.len()));
        let (days, start, end) = (a.min(b)..a.max(b) + 1, model.date(a.min(b)), model.date(a.max(b)));
        let (any, every) = (model.any(days.clone()), model.every(days.clone()));
        prop_assert_eq!((population.query().count_any(start, end)?, population.query().count_every(start, end)?), (len(&any), len(&every)));
        prop_assert_eq!(&Users::from_iter(population.query().users_any(start, end)?.offsets().offsets()?), &any);
        prop_assert_eq!(Users::from_iter(population.query().users_every(start, end)?.offsets().offsets()?), every);
        let tally = |user: &u32| model.days[days.clone()].iter().filter(|day| day.contains(user)).count();
        let expected = (1..=days.len()).map(|n| (n as u32, any.iter().filter(|user| tally(user) == n).count() as u64));
        let rows = Vec::from_iter(population.query().days_active(start, end)?.rows().map(|row| (row.days, row.users)));
        prop_assert_eq!(rows, Vec::from_iter(expected));
    }

    #[test]
    fn windows((population, model, _) in population(), period in period(), width in 1..40usize) {
        let rolling = (width..=model.days.len()).map(|end| (end - 1..end, end - width..end));
        let calendar = model.periods(period).into_iter().map(|days| (days.clone(), days));
        let cases = [(Window::Rolling(width as u32), Vec::from_iter(rolling)), (Window::Calendar(period), calendar.collect())];
        for (window, rows) in cases {
            let expected = Vec::from_iter(rows.into_iter().map(|(dated, days)| {
                let dau = model.days[dated.clone()].iter().map(len).sum::<u64>() as f64 / dated.len() as f64;
                let users = len(&model.any(days));
                ((model.date(dated.start), users), dau, (users > 0).then(|| dau / users as f64))
            }));
            let (active, stickiness) = (population.query().active(window)?, population.query().stickiness(Some(window))?);
            prop_assert!(active.rows().map(|row| (row.date, row.users)).eq(expected.iter().map(|row| row.0)));
            let rows = stickiness.rows().map(|row| ((row.date, row.users), row.dau, row.stickiness));
            prop_assert_eq!(Vec::from_iter(rows), expected);
        }
    }

    #[test]
    fn lifecycle((population, model, _) in population(), period in period(), seed: u64) {
        let known = some_users(seed);
        let periods = model.periods(period);
        let expected = periods.windows(2).map(|pair| {
            let (before, now) = (model.any(pair[0].clone()), model.any(pair[1].clone()));
            let seen = &model.any(0..pair[1].start) | &known;
            let groups = [&now - &seen, &now & &before, &(&now & &seen) - &before, &before - &now];
            (model.date(pair[1].start), groups.map(|users| len(&users)))
        });
        let (known, mut options) = (identified(&known), LifecycleOptions::default());
        options.period = period;
        options.known_before = Some(&known);
        let table = population.query().lifecycle(&options)?;
        let rows = table.rows().map(|row| (row.date, [row.new, row.returning, row.resurrected, row.dormant]));
        prop_assert_eq!(Vec::from_iter(rows), Vec::from_iter(expected));
    }

    #[test]
    fn retention(
        (population, model, among) in population(),
        period in period(),
        mode in select(&[RetentionMode::On, RetentionMode::OnOrAfter, RetentionMode::Every]),
        (kind, has_then, seed, cell) in (0..3, any::<bool>(), any::<u64>(), any::<Index>()),
    ) {
        let [sign_ups, purchases] = [seed, !seed].map(|seed| Model::seeded(model.first, model.days.len(), seed));
        let (members, then, known) = (sign_ups.activity(), purchases.activity(), some_users(seed));
        let (known_before, mut options) = (identified(&known), RetentionOptions::default());
        options.cohort = [Cohort::Active, Cohort::FirstSeen, Cohort::Of(&members)][kind as usize];
        options.mode = mode;
        options.period = period;
        options.then = has_then.then_some(&then);
        options.known_before = (kind == 1).then_some(&known_before);
        let (periods, returns) = (model.periods(period), if has_then { &purchases } else { &model });
        let returns = Vec::from_iter(periods.iter().map(|days| returns.any(days.clone())));
        let mut expected = Vec::new();
        for (i, days) in periods.iter().enumerate() {
            let cohort = match kind {
                0 => model.any(days.clone()),
                1 => &(&model.any(days.clone()) - &model.any(0..days.start)) - &known,
                _ => sign_ups.among(among.as_ref()).any(days.clone()),
            };
            for j in i..periods.len() {
                let came_back = |user: &&u32| match mode {
                    RetentionMode::On => returns[j].contains(user),
                    RetentionMode::OnOrAfter => returns[j..].iter().any(|users| users.contains(user)),
                    RetentionMode::Every => returns[i..=j].iter().all(|users| users.contains(user)),
                };
                let retained = Users::from_iter(cohort.iter().filter(came_back).copied());
                expected.push((model.date(days.start), (j - i) as u32, len(&cohort), retained));
            }
        }
        let table = population.query().retention(&options)?;
        let rows = table.rows().map(|row| (row.cohort, row.age, row.size, row.retained));
        prop_assert_eq!(Vec::from_iter(rows), Vec::from_iter(expected.iter().map(|row| (row.0, row.1, row.2, len(&row.3)))));
        for row in table.average()?.rows() {
            let cells = expected.iter().filter(|cell| cell.1 == row.age);
            prop_assert_eq!((row.size, row.retained), cells.fold((0, 0), |sum, cell| (sum.0 + cell.2, sum.1 + len(&cell.3))));
        }
        if !expected.is_empty() {
            let (start, age, _, users) = cell.get(&expected);
            prop_assert_eq!(&Users::from_iter(population.query().retention_users(*start, *age, &options)?.offsets().offsets()?), users);
        }
    }

    #[test]
    fn streaks((population, model, among) in population(), today: Index, grace: bool, top in 0..12usize) {
        let query = if grace { population.query().with_grace() } else { population.query() };
        let today = today.index(model.days.len());
        let (date, active) = (model.date(today), model.any(0..model.days.len()));
        let idle = model.streak(u32::MAX, today, grace);
        let streak = |user| if active.contains(&user) { model.streak(user, today, grace) } else { idle };
        let offsets = among.map_or(Vec::from_iter(0..bytes(&active).len() as u32 * 8), Vec::from_iter);
        let table = query.streaks(date)?.to_table()?;
        let rows = table.rows().map(|row| (row.uid, (row.current, row.longest, row.truncated)));
        prop_assert!(rows.eq(offsets.into_iter().map(|user| (user.into(), streak(user)))));

        let histogram = query.streak_histogram(date)?;
        prop_assert_eq!(histogram.len(), today + 1);
        for row in histogram.rows() {
            let users = active.iter().map(|&user| streak(user)).filter(|streak| u32::from(streak.0) == row.length);
            prop_assert_eq!(row.users, users.clone().count() as u64);
            prop_assert!(row.truncated || users.clone().all(|streak| !streak.2));
        }

        for by in [RankBy::Current, RankBy::Longest] {
            let length = |user: u32| if by == RankBy::Current { streak(user).0 } else { streak(user).1 };
            let mut best = Vec::from_iter(active.iter().copied().filter(|&user| length(user) > 0));
            best.sort_by_key(|&user| (Reverse(length(user)), user));
            let rank = |user| 1 + best.iter().filter(|&&other| length(other) > length(user)).count() as u64;
            let row = |user| {
                let (current, longest, is_truncated) = streak(user);
                let starts_on_first_day = model.days[..longest.into()].iter().all(|day| day.contains(&user));
                (current, longest, is_truncated || by == RankBy::Longest && starts_on_first_day)
            };
            let expected = best.iter().take(top).map(|&user| (rank(user), Id::from(user), row(user)));
            let table = query.leaderboard(date, &best_of(top, by))?;
            let rows = table.rows().map(|row| (row.rank, row.user.uid, (row.user.current, row.user.longest, row.user.truncated)));
            prop_assert_eq!(Vec::from_iter(rows), Vec::from_iter(expected));
        }
    }

    #[test]
    fn disjoint_users_merge_exactly(model in model(), period in period(), seed: u64) {
        let (start, end, some) = (model.first, model.last(), some_users(seed));
        let others = &model.any(0..model.days.len()) - &some;
        let (mut retention, mut lifecycle) = (RetentionOptions::default(), LifecycleOptions::default());
        retention.period = period;
        lifecycle.period = period;
        let tables = |model: Model| -> daybits::Result<[Table; 7]> {
            let whole = model.activity();
            let all = Query::new(&whole);
            Ok([
                all.active(Window::Rolling(3))?.untyped(),
                all.stickiness(Some(Window::Calendar(period)))?.untyped(),
                all.retention(&retention)?.untyped(),
                all.lifecycle(&lifecycle)?.untyped(),
                all.days_active(start, end)?.untyped(),
                all.clone().with_grace().streak_histogram(end)?.untyped(),
                all.leaderboard(end, &best_of(5, RankBy::Longest))?.untyped(),
            ])
        };
        let halves = tables(model.among(Some(&some)))?.into_iter().zip(tables(model.among(Some(&others)))?);
        for ((a, b), whole) in halves.zip(tables(model)?) {
            prop_assert_eq!(a.merge(&Table::load(&b.save()?)?)?, whole);
        }
    }
}

#[test]
fn counts_equal_bitop_on_a_real_redis() {
    let Some(redis) = Redis::start() else { return };
    proptest!(seeded(24), |(model in model())| {
        redis.run::<()>("FLUSHALL", "SYNC").unwrap();
        let keys = Vec::from_iter((0..model.days.len().min(12)).map(|day| format!("day:{day}")));
        for (key, users) in keys.iter().zip(&model.days) {
            users.iter().for_each(|user| redis.run::<()>("SETBIT", (key, user, 1)).unwrap());
        }
        let count = |op: &str, keys: &[String]| {
            redis.run::<()>("BITOP", (op, "result", keys)).unwrap();
            redis.run::<u64>("BITCOUNT", "result").unwrap()
        };
        let days = keys.iter().enumerate().map(|(day, key)| (model.date(day), Some(redis.get(key))));
        let loaded = Activity::from_days(days, &Default::default())?;
        let all = Query::new(&loaded);
        prop_assert_eq!(all.count_any(loaded.start(), loaded.end())?, count("OR", &keys));
        prop_assert_eq!(all.count_every(loaded.start(), loaded.end())?, count("AND", &keys));
        for (row, window) in all.active(Window::Rolling(3))?.rows().zip(keys.windows(3)) {
            prop_assert_eq!(row.users, count("OR", window));
        }
        for row in all.retention(&RetentionOptions::default())?.rows() {
            let cohort = row.cohort.days_since(model.first) as usize;
            let pair = [cohort, cohort + row.age as usize].map(|day| keys[day].clone());
            prop_assert_eq!(row.retained, count("AND", &pair));
        }
    });
}

#[test]
fn an_interrupt_stops_every_thread() {
    let first = "2026-05-01".parse().unwrap();
    let model = Model { first, days: vec![Users::from([8_000_000]); 10], forms: 0 };
    let whole = model.activity();
    for threads in [1, 2] {
        let all = Query::new(&whole).with_threads(threads).with_interrupt(|| true);
        assert_eq!(all.retention(&Default::default()).unwrap_err().kind(), ErrorKind::Interrupted);
    }
}

#[test]
fn too_many_cells_are_refused() {
    let model =
        Model { first: "2000-01-01".parse().unwrap(), days: vec![Users::new(); 5000], forms: 0 };
    assert_eq!(
        Query::new(&model.activity()).retention(&Default::default()).unwrap_err().kind(),
        ErrorKind::Limit
    );
}
