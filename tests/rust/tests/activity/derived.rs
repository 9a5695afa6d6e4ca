//! `after`, `reached`, `groups` and `extend`, against sets.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use daybits::ErrorKind;
use daybits::activity::{Activity, Overlap};
use daybits::ids::{self, Labels};
use daybits::query::Query;
use daybits_tests::seeded;
use fastrand::Rng;
use proptest::prelude::*;

use super::model::{Model, Users};
use super::terms::Terms;

fn uids(users: &ids::Users) -> Users {
    users.uids().unwrap().iter().map(|uid| uid.as_int().unwrap() as u32).collect()
}

fn days_of(activity: &Activity) -> Vec<Users> {
    let dates = (0..).map(|day| activity.start().add_days(day).unwrap());
    let users_on = |date| uids(&Query::new(activity).users_any(date, date).unwrap());
    dates.take_while(|&date| date <= activity.end()).map(users_on).collect()
}

fn each_day(model: &Model, is_kept: impl Fn(usize, u32) -> bool) -> Vec<Users> {
    let kept =
        |day: usize| model.days[day].iter().copied().filter(|&user| is_kept(day, user)).collect();
    (0..model.days.len()).map(kept).collect()
}

/// The first and the last of some days.
fn some_days(random: &mut Rng, days: usize) -> (usize, usize) {
    let (a, b) = (random.usize(..days), random.usize(..days));
    (a.min(b), a.max(b))
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn after(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let terms = Terms::draw(random)?;
        let models = terms.models(None);
        let source = random.usize(..2);
        let (start, end) = some_days(random, terms.days());
        let signups = terms.events[source].real.between(terms.date(start), terms.date(end))?;
        let (first, last) = some_days(random, terms.days() + 2);
        let mut joined = BTreeMap::new();
        for day in (start..=end).rev() {
            joined.extend(models[source].days[day].iter().map(|&user| (user, day)));
        }
        let is_in_window = |day: usize, user: u32| {
            joined.get(&user).is_some_and(|&joined| (joined + first..=joined + last).contains(&day))
        };
        let expected = each_day(&models[0], is_in_window);
        let days = first as u32..=last as u32;
        prop_assert_eq!(&days_of(&terms.query()?.after(&signups, days.clone())?), &expected);

        // With a shorter range, windows are cut at both of its ends.
        let (from, to) = some_days(random, terms.days());
        let shorter = terms.query()?.to_activity()?.between(terms.date(from), terms.date(to))?;
        let mut query = Query::new(&shorter).forcing_lists(random.bool());
        if let Some(among) = &terms.among {
            query = query.among(&among.real)?;
        }
        let kept = query.after(&signups, days)?;
        prop_assert_eq!(&days_of(&kept)[..], &expected[from..=to]);
        let cut = joined.values().filter(|&&day| day + first < from || day + last > to).count();
        let warning = kept.warnings().iter().find(|warning| warning.contains("not all within"));
        let has_count = warning.map(|warning| warning.contains(&format!("for {cut} of the users")));
        prop_assert_eq!(has_count, (cut > 0).then_some(true));
    }

    #[test]
    fn reached(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let terms = Terms::draw(random)?;
        let [model, ..] = terms.models(None);
        let longest = if random.bool() { terms.days() } else { terms.days().min(4) };
        let length = random.u32(1..=longest as u32);
        let expected = each_day(&model, |day, user| terms.streaks(&model, user, day, false)[day] == length);
        prop_assert_eq!(days_of(&terms.query()?.reached(length)?), expected);
        for length in [0, terms.days() as u32 + 1] {
            prop_assert_eq!(terms.query()?.reached(length).unwrap_err().kind(), ErrorKind::Range);
        }
    }

    #[test]
    fn groups(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let terms = Terms::draw(random)?;
        let everyone = &terms.events[0].naive.any(0..terms.days()) | &terms.known_before.naive;
        let kinds = [2, 6, 1000][random.usize(..3)];
        let label = |number: usize| if number == 0 { String::new() } else { format!("n{number}") };
        let mut rows = Vec::from_iter(everyone.iter().map(|&user| (user, label(random.usize(..kinds)))));
        random.shuffle(&mut rows);
        rows.truncate(rows.len() * 9 / 10);
        rows.extend_from_within(..rows.len() / 3);
        let mut labels = Labels::new(terms.events[0].real.space());
        labels.add(rows.iter().map(|row| row.0), rows.iter().map(|row| &row.1))?;

        let active = terms.models(None)[0].any(0..terms.days());
        let mut members = BTreeMap::<String, Users>::new();
        for (user, label) in rows {
            if !label.is_empty() && terms.among.as_ref().is_none_or(|among| among.naive.contains(&user)) {
                members.entry(label).or_default().insert(user);
            }
        }
        let unknown = &active - &members.values().flatten().copied().collect::<Users>();
        let mut expected = Vec::from_iter(members);
        expected.sort_by_cached_key(|(_, users)| Reverse(users.intersection(&active).count()));
        let top = random.usize(1..8);
        let other: Users = expected.drain(top.min(expected.len())..).flat_map(|group| group.1).collect();
        expected.extend([("other".to_owned(), other), ("unknown".to_owned(), unknown)]);
        expected.retain(|(_, users)| !users.is_empty());

        let found = terms.query()?.groups(&labels, top)?;
        prop_assert_eq!(Vec::from_iter(found.into_iter().map(|(name, users)| (name, uids(&users)))), expected);
    }

    #[test]
    fn extend(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let terms = Terms::draw(random)?;
        let [ours, theirs, _] = &terms.events;
        let (start, end) = some_days(random, terms.days());
        let earlier = ours.real.between(terms.date(0), terms.date(end))?;
        let later = theirs.real.between(terms.date(start), terms.date(terms.days() - 1))?;
        let drops = (start..=end).any(|day| !ours.naive.days[day].is_subset(&theirs.naive.days[day]));
        for overlap in [None, Some(Overlap::Merge), Some(Overlap::Replace)] {
            let expected = (0..terms.days()).map(|day| match (&ours.naive.days[day], &theirs.naive.days[day]) {
                (ours, _) if day < start => ours.clone(),
                (ours, theirs) if day <= end && overlap == Some(Overlap::Merge) => ours | theirs,
                (_, theirs) => theirs.clone(),
            });
            let joined = earlier.extend_with(&later, overlap)?;
            prop_assert_eq!(days_of(&joined), Vec::from_iter(expected));
            let warns = joined.warnings().iter().any(|warning| warning.contains("which dropped"));
            prop_assert_eq!(warns, drops && overlap.is_none());
        }
    }
}
