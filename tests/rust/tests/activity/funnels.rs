//! A funnel's periods, users and days, in either order of steps, against a walk on sets.

use std::collections::BTreeMap;

use daybits::ErrorKind;
use daybits::activity::Activity;
use daybits::ids::Id;
use daybits::query::{FunnelOptions, Table};
use daybits_tests::{refusal, seeded};
use fastrand::Rng;
use proptest::prelude::*;

use super::model::Users;
use super::terms::Terms;

struct Funnel {
    terms: Terms,
    /// The event of each step after the first.
    later: Vec<usize>,
    within: usize,
    options: FunnelOptions,
}

impl Funnel {
    fn draw(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let terms = Terms::draw(&mut random).unwrap();
        let count = [1, 2, 3, 5, 9][random.usize(..5)];
        let later = Vec::from_iter((0..count).map(|_| random.usize(..3)));
        let mut options = FunnelOptions::default();
        options.same_day = Some(random.bool());
        options.names = random.bool().then(|| (0..=count).map(|at| format!("{{{at}}}")).collect());
        Self { terms, later, within: [0, 1, 3, 7, 100][random.usize(..5)], options }
    }

    fn steps(&self) -> Vec<&Activity<'static>> {
        self.later.iter().map(|&event| &self.terms.events[event].real).collect()
    }

    /// The entry days of a funnel with no period.
    fn entries(&self) -> Vec<usize> {
        let is_entry = |day: &usize| self.terms.partial || day + self.within < self.terms.days();
        self.terms.rows.clone().filter(is_entry).collect()
    }

    /// For each step, those who reach it from one of `entries`, each with their shortest time.
    fn times(&self, group: Option<&Users>, entries: &[usize]) -> Vec<BTreeMap<u32, usize>> {
        let models = self.terms.models(group);
        let gap = usize::from(self.options.same_day == Some(false));
        let mut times = vec![BTreeMap::new(); 1 + self.later.len()];
        for &entry in entries {
            let last = (entry + self.within).min(self.terms.days() - 1);
            for &user in &models[0].days[entry] {
                times[0].insert(user, 0);
                let mut day = entry;
                for (&event, times) in self.later.iter().zip(&mut times[1..]) {
                    let came = |day: &usize| models[event].days[*day].contains(&user);
                    let Some(next) = (day + gap..=last).find(came) else { break };
                    day = next;
                    let shortest = times.entry(user).or_insert(usize::MAX);
                    *shortest = (day - entry).min(*shortest);
                }
            }
        }
        times
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn steps_users_and_days(seed: u64) {
        let funnel = Funnel::draw(seed);
        let Funnel { terms, options, .. } = &funnel;
        let (query, steps, within) = (terms.query()?, funnel.steps(), funnel.within as u32);
        let entries = funnel.entries();
        if entries.is_empty() {
            prop_assert_eq!(refusal(query.funnel_days(&steps, within, options)), Some(ErrorKind::Range));
            return Ok(());
        }
        let times = funnel.times(None, &entries);
        let table = query.funnel(&steps, within, options)?;
        prop_assert!(table.rows().map(|row| row.users).eq(times.iter().map(|users| users.len() as u64)));
        prop_assert_eq!(Table::load(&table.save()?)?, table.untyped());
        for (reached, expected) in (1_u32..).zip(&times) {
            let users = query.funnel_users(&steps, within, reached, options)?;
            prop_assert_eq!(users.len() as usize, expected.len());
            prop_assert!(expected.keys().all(|&user| users.contains(Id::from(user))));
        }

        let mut answers = vec![(None, query.funnel_days(&steps, within, options)?)];
        let grouped = terms.grouped_query()?.funnel_days(&steps, within, options)?;
        answers.extend(terms.groups.iter().zip(grouped.iter()).map(|(group, (_, table))| (Some(&group.naive), table.clone())));
        for (group, table) in answers {
            let finishers = funnel.times(group, &entries).pop().unwrap();
            let all_days = 0..=funnel.within.min(terms.days() - 1 - entries[0]);
            let expected = all_days.map(|days| (days as u32, finishers.values().filter(|&&time| time == days).count() as u64));
            prop_assert_eq!(Vec::from_iter(table.rows().map(|row| (row.days, row.users))), Vec::from_iter(expected));
        }
    }

    #[test]
    fn periods(seed: u64) {
        let mut funnel = Funnel::draw(seed);
        funnel.options.period = Some(funnel.terms.period);
        let Funnel { terms, options, .. } = &funnel;
        let (query, steps, within) = (terms.query()?, funnel.steps(), funnel.within as u32);
        let periods = Vec::from_iter(terms.periods().into_iter().filter_map(|period| {
            let is_complete = period.is_whole && period.days.end + funnel.within <= terms.days();
            terms.row(period.days.start, is_complete, period)
        }));
        if periods.is_empty() {
            prop_assert_eq!(refusal(query.funnel_periods(&steps, within, options)), Some(ErrorKind::Range));
            return Ok(());
        }

        let mut answers = vec![(None, query.funnel_periods(&steps, within, options)?)];
        let grouped = terms.grouped_query()?.funnel_periods(&steps, within, options)?;
        answers.extend(terms.groups.iter().zip(grouped.iter()).map(|(group, (_, table))| (Some(&group.naive), table.clone())));
        for (group, table) in answers {
            let mut expected = Vec::new();
            for (period, complete) in &periods {
                let times = funnel.times(group, &Vec::from_iter(period.days.clone()));
                expected.extend((1_u32..).zip(times).map(|(step, users)| (period.date, step, users.len() as u64, *complete)));
            }
            let complete = |at: usize| table.complete().map(|complete| complete[at]);
            let rows = table.rows().enumerate().map(|(at, row)| (row.date, row.step, row.users, complete(at)));
            prop_assert_eq!(Vec::from_iter(rows), expected);
            prop_assert_eq!(Table::load(&table.save()?)?, table.untyped());
        }

        let entries = Vec::from_iter(periods.iter().flat_map(|(period, _)| period.days.clone()));
        let finishers = funnel.times(None, &entries).pop().unwrap();
        prop_assert_eq!(query.funnel_users(&steps, within, None, options)?.len() as usize, finishers.len());
    }
}
