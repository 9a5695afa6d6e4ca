//! Days in every form: as they are loaded, combined and saved, and what they are allowed to cost.

use std::collections::{BTreeMap, BTreeSet};

use daybits::activity::{Activity, EventLoader, LoadOptions, Missing};
use daybits::bitmap::BitOp;
use daybits::keys::KeyPattern;
use daybits::query::{Cohort, Query, RetentionMode, RetentionOptions};
use daybits::{Date, ErrorKind, Result};
use daybits_tests::seeded;
use fastrand::Rng;
use proptest::prelude::*;

use super::model::{Model, Users};

type Operator = fn(&Users, &Users) -> Users;
type Events = BTreeSet<(Date, String)>;

fn day(number: usize) -> Date {
    Date::new(2026, 5, 1).unwrap().add_days(number as i64).unwrap()
}

fn events_of(activity: &Activity) -> Result<Events> {
    let (uids, dates) = Query::new(activity).to_events()?;
    let events = Events::from_iter(dates.into_iter().zip(uids.iter().map(|uid| uid.to_string())));
    let mut batched = Events::new();
    for batch in activity.event_batches() {
        let (date, uids) = batch?;
        batched.extend(uids.iter().map(|uid| (date, uid.to_string())));
    }
    assert!(batched == events);
    Ok(events)
}

fn modelled(days: impl IntoIterator<Item = Users>) -> Events {
    let dated = |(number, users): (usize, Users)| {
        users.into_iter().map(move |uid| (day(number), uid.to_string()))
    };
    days.into_iter().enumerate().flat_map(dated).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_two_forms_combine(a: u64, b: u64, days in 1..5usize) {
        let [ours, theirs] = [a, b].map(|seed| Model::seeded(day(0), days, seed));
        let operators: [(BitOp, Operator); 4] = [
            (BitOp::And, |a, b| a & b),
            (BitOp::Or, |a, b| a | b),
            (BitOp::Xor, |a, b| a ^ b),
            (BitOp::Diff, |a, b| a - b),
        ];
        for (op, naive) in operators {
            let expected = modelled(ours.days.iter().zip(&theirs.days).map(|(a, b)| naive(a, b)));
            prop_assert!(events_of(&ours.activity().combine(op, &theirs.activity())?)? == expected);
        }
    }

    #[test]
    fn any_form_goes_through_keys(seed: u64, days in 1..5usize) {
        let model = Model::seeded(day(0), days, seed);
        let keys: KeyPattern = "sign:{uid}:{yyyyMM}".parse()?;
        let values = Query::new(&model.activity()).to_keys(&keys)?;
        let (start, end) = (Some(model.first), Some(model.last()));
        let options = LoadOptions { start, end, missing: Missing::Empty, ..Default::default() };
        let values = values.into_iter().map(|(key, value)| (key, Some(value.into_bytes())));
        prop_assert!(events_of(&Activity::from_keys(values, &keys, &options)?)? == modelled(model.days));
    }
}

/// Long enough for lists to turn into bits on the way, with users far beyond those bits.
/// With many dates, the events are first sorted by date.
#[test]
fn long_logs_of_several_kinds_load_whole() -> Result<()> {
    for (ends_in_text, dates) in [(false, 9), (true, 9), (false, 400), (true, 400)] {
        let mut random = Rng::with_seed(1);
        let mut expected = BTreeMap::<&str, Events>::new();
        let mut loader = EventLoader::new(&LoadOptions::default())?.mapping_if_needed();
        for _ in 0..70 {
            let mut event = |_| match random.u32(..1000) {
                0 => (random.u32(..2_000_000), day(random.usize(..2)), "visit"),
                1..=50 => (random.u32(..2_000_000), day(random.usize(..dates)), "buy"),
                _ => (random.u32(..30_000), day(0), "visit"),
            };
            let batch = Vec::from_iter((0..1000).map(&mut event));
            for &(uid, date, kind) in &batch {
                expected.entry(kind).or_default().insert((date, uid.to_string()));
            }
            let rows = || batch.iter();
            loader.add_named(
                rows().map(|row| row.0),
                rows().map(|row| row.1),
                rows().map(|row| row.2),
            )?;
        }
        if ends_in_text {
            loader.add_named(["guest"], [day(3)], ["buy"])?;
            expected.entry("buy").or_default().insert((day(3), "guest".into()));
        }
        for ((name, activity), (kind, events)) in loader.finish_by_event()?.iter().zip(&expected) {
            assert!(name == kind && events_of(activity)? == *events);
            assert_eq!(activity.ids().is_some(), ends_in_text);
        }
    }
    Ok(())
}

#[test]
fn a_few_events_among_many_ids_take_little_room() -> Result<()> {
    let uids = Vec::from_iter((0..2000).map(|event| event * 50_000));
    let activity = Activity::from_events(&uids, (0..2000).map(day), &LoadOptions::default())?;
    let saved = activity.save()?;
    assert!(saved.len() < 8 * uids.len(), "{} bytes", saved.len());
    assert!(
        events_of(&Activity::load(&saved)?)?
            == modelled(uids.iter().map(|&uid| Users::from([uid])))
    );
    Ok(())
}

#[test]
fn a_limit_counts_only_the_rows_that_are_asked_for() -> Result<()> {
    let activity = Activity::from_events([7; 4500], (0..4500).map(day), &LoadOptions::default())?;
    let options = RetentionOptions::default();
    assert_eq!(Query::new(&activity).retention(&options).unwrap_err().kind(), ErrorKind::Limit);
    let last_ten = Query::new(&activity).with_rows(day(4490), None)?.retention(&options)?;
    assert!(last_ten.rows().map(|row| row.retained).eq([1; 55]));
    Ok(())
}

/// The days before the first cohort are lists, with more users than their bits would have bytes.
#[test]
fn a_long_sparse_history_tells_who_is_new() -> Result<()> {
    let mut random = Rng::with_seed(2);
    let mut draw_day = |_| Users::from_iter((0..400).map(|_| random.u32(..140_000)));
    let days = Vec::from_iter((0..120).map(&mut draw_day));
    let events =
        || (0..).zip(&days).flat_map(|(at, users)| users.iter().map(move |&uid| (uid, day(at))));
    let (uids, dates): (Vec<_>, Vec<_>) = events().unzip();
    let activity = Activity::from_events(uids, dates, &LoadOptions::default())?;

    let seen_before = |at: usize| Users::from_iter(days[..at].iter().flatten().copied());
    let sizes = Vec::from_iter((117..120).map(|at| (&days[at] - &seen_before(at)).len() as u64));
    for (mode, as_lists) in [RetentionMode::On, RetentionMode::OnOrAfter]
        .into_iter()
        .flat_map(|mode| [(mode, false), (mode, true)])
    {
        let mut options = RetentionOptions::default();
        (options.cohort, options.mode) = (Cohort::FirstSeen, mode);
        let query = Query::new(&activity).with_rows(day(117), None)?.forcing_lists(as_lists);
        let table = query.retention(&options)?;
        assert_eq!(
            Vec::from_iter(table.rows().filter(|row| row.age == 0).map(|row| row.size)),
            sizes
        );
    }
    Ok(())
}
