//! Each metric that counts users, with its terms in combination, against a model on sets.
//! Each is asked of everyone, by groups, and of each group alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use daybits::ErrorKind;
use daybits::query::{
    Cohort, LifecycleOptions, RetentionMode, RetentionOptions, RewardOptions, Window,
};
use daybits_tests::{refusal, seeded};
use fastrand::Rng;
use proptest::prelude::*;

use super::model::{Model, Users};
use super::terms::{Row, Terms};

/// `$naive` gives the rows from the models of the three events. `$field`s are the cells to compare.
macro_rules! assert_answers {
    ($terms:ident.$metric:ident $arguments:tt, [$($field:ident),+], $naive:ident) => {
        let mut answers = vec![(None, $terms.query()?.$metric $arguments?)];
        let grouped = $terms.grouped_query()?.$metric $arguments?;
        prop_assert_eq!(grouped.iter().len(), $terms.groups.len());
        for (at, group) in $terms.groups.iter().enumerate() {
            let alone = $terms.query()?.among(&group.real)?.$metric $arguments?;
            prop_assert_eq!(grouped.get(&at.to_string()), Some(&alone));
            answers.push((Some(&group.naive), alone));
        }
        for (group, table) in answers {
            let complete = |at| table.complete().map(|complete| complete[at]);
            let cells = table.rows().map(|row| ($(row.$field),+));
            let rows = cells.enumerate().map(|(at, cells)| (cells, complete(at)));
            let expected: Vec<Row<_>> = $naive($terms.models(group));
            prop_assert_eq!(Vec::from_iter(rows), expected);
        }
    };
}

fn len(users: &Users) -> u64 {
    users.len() as u64
}

fn draw(seed: u64) -> (Terms, Rng) {
    let mut random = Rng::with_seed(seed);
    (Terms::draw(&mut random).unwrap(), random)
}

/// The options, and which of the events is the return.
fn retention_options<'t>(terms: &'t Terms, random: &mut Rng) -> (RetentionOptions<'t>, usize) {
    let mut options = RetentionOptions::default();
    options.period = terms.period;
    options.cohort =
        [Cohort::Active, Cohort::FirstSeen, Cohort::Of(&terms.events[1].real)][random.usize(..3)];
    if matches!(options.cohort, Cohort::FirstSeen) && random.bool() {
        options.known_before = Some(&terms.known_before.real);
    }
    let then = random.usize(..3);
    options.then = (then > 0).then_some(&terms.events[then].real);
    (options, then)
}

/// The cohort of these days, with the day on which each user joined it.
fn cohort(
    terms: &Terms,
    options: &RetentionOptions,
    [asked, sign_ups, _]: &[Model; 3],
    days: Range<usize>,
) -> BTreeMap<u32, usize> {
    let (members, mut left_out) = match options.cohort {
        Cohort::Active => (asked, Users::new()),
        Cohort::FirstSeen => (asked, asked.any(0..days.start)),
        _ => (sign_ups, Users::new()),
    };
    if options.known_before.is_some() {
        left_out.extend(&terms.known_before.naive);
    }
    let mut joined = BTreeMap::new();
    for day in days {
        for &user in members.days[day].difference(&left_out) {
            joined.entry(user).or_insert(day);
        }
    }
    joined
}

/// How many of the steps a user took from one entry day, each as early as it can be.
fn steps_taken(steps: &[&Model], user: u32, entry: usize, within: usize) -> usize {
    let mut day = entry;
    for (taken, step) in steps.iter().enumerate() {
        let last = if taken == 0 { entry } else { (entry + within).min(step.days.len() - 1) };
        let Some(next) = (day..=last).find(|&day| step.days[day].contains(&user)) else {
            return taken;
        };
        day = next;
    }
    steps.len()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn funnel(seed: u64) {
        let (terms, mut random) = draw(seed);
        let later = Vec::from_iter((0..random.usize(1..10)).map(|_| random.usize(..3)));
        let steps = Vec::from_iter(later.iter().map(|&event| &terms.events[event].real));
        let within = [0, 1, 3, 7, 100][random.usize(..5)];
        let is_entry = |day: &usize| terms.partial || day + within < terms.days();
        let entries = Vec::from_iter(terms.rows.clone().filter(is_entry));
        if entries.is_empty() {
            prop_assert_eq!(refusal(terms.query()?.funnel(&steps, within as u32, &Default::default())), Some(ErrorKind::Range));
            prop_assert_eq!(refusal(terms.grouped_query()?.funnel(&steps, within as u32, &Default::default())), Some(ErrorKind::Range));
            return Ok(());
        }
        let naive = |models: [Model; 3]| {
            let steps = Vec::from_iter([0].iter().chain(&later).map(|&event| &models[event]));
            let furthest = |user| entries.iter().map(|&entry| steps_taken(&steps, user, entry, within)).max().unwrap();
            let furthest = Vec::from_iter(models[0].any(0..terms.days()).into_iter().map(furthest));
            let users = |step| furthest.iter().filter(|&&taken| taken >= step).count() as u64;
            let rate = |step| (users(1) > 0).then(|| users(step) as f64 / users(1) as f64);
            Vec::from_iter((1..=steps.len()).map(|step| ((step as u32, users(step), rate(step)), None)))
        };
        assert_answers!(terms.funnel(&steps, within as u32, &Default::default()), [step, users, rate], naive);
    }

    #[test]
    fn brackets(seed: u64) {
        let (terms, mut random) = draw(seed);
        let (options, then) = retention_options(&terms, &mut random);
        // They come in any order, and may overlap or repeat.
        let brackets = [(); 3].map(|()| {
            let age = random.u32(..9);
            age..=age + [0, 0, 1, 5, 22][random.usize(..5)]
        });
        let naive = |models: [Model; 3]| {
            let mut rows = Vec::new();
            for period in terms.periods() {
                let joined = cohort(&terms, &options, &models, period.days.clone());
                for (age, age_to) in BTreeSet::from_iter(brackets.clone().map(|ages| ages.into_inner())) {
                    let (mut size, mut retained) = (0, 0);
                    for (user, day) in &joined {
                        if let Some(days) = models[then].days.get(day + age as usize..=day + age_to as usize) {
                            size += 1;
                            retained += u64::from(days.iter().any(|day| day.contains(user)));
                        }
                    }
                    if size > 0 {
                        rows.extend(terms.row(period.days.start, period.is_whole, (period.date, age, age_to, size, retained)));
                    }
                }
            }
            rows
        };
        assert_answers!(terms.retention_brackets(&brackets, &options), [cohort, age, age_to, size, retained], naive);

        let averages = terms.grouped_query()?.retention_brackets(&brackets, &options)?.average()?;
        for (at, group) in terms.groups.iter().enumerate() {
            let mut sums = BTreeMap::<(u32, u32), (u64, u64)>::new();
            for ((_, age, age_to, size, retained), _) in naive(terms.models(Some(&group.naive))) {
                let sum = sums.entry((age, age_to)).or_default();
                *sum = (sum.0 + size, sum.1 + retained);
            }
            let rows = averages.get(&at.to_string()).unwrap().rows();
            let rows = rows.map(|row| ((row.age, row.age_to), (row.size, row.retained)));
            prop_assert_eq!(BTreeMap::from_iter(rows), sums);
        }
    }

    #[test]
    fn retention(seed: u64) {
        let (terms, mut random) = draw(seed);
        let (mut options, then) = retention_options(&terms, &mut random);
        options.mode = [RetentionMode::On, RetentionMode::OnOrAfter, RetentionMode::Every][random.usize(..3)];
        options.max_age = [None, Some(0), Some(random.u32(..12)), Some(u32::MAX)][random.usize(..4)];
        let naive = |models: [Model; 3]| {
            let periods = terms.periods();
            let returns = Vec::from_iter(periods.iter().map(|period| models[then].any(period.days.clone())));
            let mut rows = Vec::new();
            for (i, period) in periods.iter().enumerate() {
                let joined = cohort(&terms, &options, &models, period.days.clone());
                for (j, later) in periods.iter().enumerate().skip(i) {
                    if options.max_age.is_some_and(|oldest| j - i > oldest as usize) {
                        break;
                    }
                    let came_back = |user: &&u32| match options.mode {
                        RetentionMode::On => returns[j].contains(user),
                        RetentionMode::OnOrAfter => returns[j..].iter().any(|users| users.contains(user)),
                        RetentionMode::Every => returns[i..=j].iter().all(|users| users.contains(user)),
                    };
                    let cells = (period.date, (j - i) as u32, joined.len() as u64, joined.keys().filter(came_back).count() as u64);
                    rows.extend(terms.row(period.days.start, period.is_whole && later.is_whole, cells));
                }
            }
            rows
        };
        assert_answers!(terms.retention(&options), [cohort, age, size, retained], naive);

        let averages = terms.grouped_query()?.retention(&options)?.average()?;
        for (at, group) in terms.groups.iter().enumerate() {
            let mut sums = BTreeMap::<u32, (u64, u64)>::new();
            for ((_, age, size, retained), complete) in naive(terms.models(Some(&group.naive))) {
                if complete != Some(false) {
                    let sum = sums.entry(age).or_default();
                    *sum = (sum.0 + size, sum.1 + retained);
                }
            }
            let rows = averages.get(&at.to_string()).unwrap().rows();
            prop_assert_eq!(BTreeMap::from_iter(rows.map(|row| (row.age, (row.size, row.retained)))), sums);
        }
    }

    #[test]
    fn windows(seed: u64) {
        let (terms, mut random) = draw(seed);
        let (width, is_rolling) = (random.usize(1..15), random.bool());
        // Each window's date, the days that give its DAU, its own days, and whether it is whole.
        let (window, windows) = if is_rolling {
            let ending = |end: usize| (terms.date(end - 1), end - 1..end, end.saturating_sub(width)..end, end >= width);
            (Window::Rolling(width as u32), Vec::from_iter((1..=terms.days()).map(ending)))
        } else {
            let periods = terms.periods().into_iter().map(|it| (it.date, it.days.clone(), it.days, it.is_whole));
            (Window::Calendar(terms.period), periods.collect())
        };
        let stickiness = |[model, ..]: [Model; 3]| {
            Vec::from_iter(windows.iter().cloned().filter_map(|(date, dated, days, is_whole)| {
                let dau = model.days[dated.clone()].iter().map(len).sum::<u64>() as f64 / dated.len() as f64;
                terms.row(dated.start, is_whole, (date, len(&model.any(days)), dau))
            }))
        };
        let active = |models| Vec::from_iter(stickiness(models).into_iter().map(|((date, users, _), complete)| ((date, users), complete)));
        assert_answers!(terms.stickiness(Some(window)), [date, users, dau], stickiness);
        assert_answers!(terms.active(window), [date, users], active);
    }

    #[test]
    fn lifecycle(seed: u64) {
        let (terms, _) = draw(seed);
        let mut options = LifecycleOptions::default();
        options.period = terms.period;
        options.known_before = Some(&terms.known_before.real);
        let naive = |[model, ..]: [Model; 3]| {
            Vec::from_iter(terms.periods().windows(2).filter_map(|pair| {
                let (before, now) = (model.any(pair[0].days.clone()), model.any(pair[1].days.clone()));
                let seen = &model.any(0..pair[1].days.start) | &terms.known_before.naive;
                let states = [&now - &seen, &now & &before, &(&now & &seen) - &before, &before - &now];
                let [new, returning, resurrected, dormant] = states.each_ref().map(len);
                let cells = (pair[1].date, new, returning, resurrected, dormant);
                terms.row(pair[1].days.start, pair[0].is_whole && pair[1].is_whole, cells)
            }))
        };
        assert_answers!(terms.lifecycle(&options), [date, new, returning, resurrected, dormant], naive);
    }

    #[test]
    fn days_active(seed: u64) {
        let (terms, _) = draw(seed);
        let days = *terms.rows.start()..terms.rows.end() + 1;
        let naive = |[model, ..]: [Model; 3]| {
            let tally = |user| model.days[days.clone()].iter().filter(|day| day.contains(&user)).count();
            let tallies = Vec::from_iter(model.any(days.clone()).into_iter().map(tally));
            let users = |count| tallies.iter().filter(|&&tally| tally == count).count() as u64;
            Vec::from_iter((1..=days.len()).map(|count| ((count as u32, users(count)), None)))
        };
        assert_answers!(terms.days_active(terms.date(days.start), terms.date(days.end - 1)), [days, users], naive);
    }

    #[test]
    fn streak_histogram(seed: u64) {
        let (terms, mut random) = draw(seed);
        let today = random.usize(..terms.days());
        let naive = |[model, ..]: [Model; 3]| {
            let current = |user| terms.streaks(&model, user, today, terms.grace)[today];
            let lengths = Vec::from_iter(model.any(0..today + 1).into_iter().map(current));
            let users = |length| lengths.iter().filter(|&&current| current == length).count() as u64;
            Vec::from_iter((1..=today as u32 + 1).map(|length| ((length, users(length)), None)))
        };
        assert_answers!(terms.streak_histogram(terms.date(today)), [length, users], naive);
    }

    #[test]
    fn rewards(seed: u64) {
        let (terms, mut random) = draw(seed);
        let (every, milestone) = (random.u32(1..8), random.u32(1..12));
        let mut options = RewardOptions::default();
        options.every = Some(every);
        options.milestones = vec![milestone.into()];
        let naive = |[model, ..]: [Model; 3]| {
            let mut rewards = vec![0; terms.days()];
            for user in model.any(0..terms.days()) {
                for (day, length) in terms.streaks(&model, user, terms.days() - 1, false).into_iter().enumerate() {
                    if model.days[day].contains(&user) {
                        rewards[day] += u64::from(length % every == 0) + u64::from(length == milestone);
                    }
                }
            }
            Vec::from_iter((0..terms.days()).filter_map(|day| terms.row(day, true, (terms.date(day), rewards[day]))))
        };
        assert_answers!(terms.rewards(&options), [date, rewards], naive);
    }
}
