//! Each doubt is raised with its evidence, and honest populations raise none.

use daybits::activity::{Activity, LoadOptions, Loader, Missing};
use daybits::keys::{self, KeyPattern};
use daybits::query::{Query, Window};
use daybits::streaks::Stray;
use daybits::{Date, Result};
use daybits_tests::seeded;
use proptest::prelude::*;

const MONTHLY: &str = "sign:{uid}:{yyyyMM}";

fn may(day: u8) -> Date {
    Date::new(2026, 5, day).unwrap()
}

fn months(values: impl Iterator<Item = Vec<u8>>, shift: i64) -> Result<Activity<'static>> {
    let mut key_options = keys::Options::default();
    key_options.shift = shift;
    let keys = KeyPattern::with_options(MONTHLY, key_options)?;
    let options = LoadOptions {
        start: Some(may(1)),
        end: Some(may(3)),
        stray: Stray::Ignore,
        ..Default::default()
    };
    let values = values.enumerate().map(|(uid, value)| (format!("sign:{uid}:202605"), Some(value)));
    Activity::from_keys(values, &keys, &options)
}

fn events(
    events: impl Iterator<Item = (u32, Date)>,
    options: &LoadOptions,
) -> Result<Activity<'static>> {
    let (uids, dates): (Vec<_>, Vec<_>) = events.unzip();
    Activity::from_events(uids, dates, options)
}

fn crowd(days: impl IntoIterator<Item = u8>) -> impl Iterator<Item = (u32, Date)> {
    days.into_iter().flat_map(|day| (0..2000).map(move |uid| (uid, may(day))))
}

#[track_caller]
fn assert_warns(loaded: Result<Activity>, words: &[&str]) {
    let activity = loaded.unwrap();
    let [warning] = activity.warnings() else { panic!("{:?}", activity.warnings()) };
    assert!(words.iter().all(|word| warning.contains(word)), "{warning}");
}

#[track_caller]
fn assert_quiet(loaded: Result<Activity>) {
    assert_eq!(loaded.unwrap().warnings(), [""; 0]);
}

#[test]
fn a_wrong_shift() {
    let values = || std::iter::repeat_n(vec![0x70], 500);
    assert_warns(months(values(), 0), &["500 have bit 1", "shift=1"]);
    assert_quiet(months(values(), 1));
}

#[test]
fn counters() {
    assert_warns(
        Activity::from_days([(may(1), Some("1234"))], &Default::default()),
        &["\"1234\"", "INCR"],
    );
    assert_warns(months((1..40).map(|count: u32| count.to_string().into()), 0), &["INCR"]);
}

#[test]
fn values_that_were_decoded_as_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut damaged = |len| {
        let bytes = Vec::from_iter((0..len).map(|_| random.u8(..)));
        String::from_utf8_lossy(&bytes).into_owned().into_bytes()
    };
    assert_warns(months((0..50).map(|_| damaged(2)), 0), &["EF BF BD", "as bytes"]);
    let days = (1..4).map(|day| (may(day), Some(damaged(100_000))));
    assert_warns(Activity::from_days(days, &Default::default()), &["EF BF BD"]);
}

#[test]
fn a_stray_date() {
    let stray = Date::from_unix_days(0).unwrap();
    let few = || [(1, may(1)), (2, may(2)), (1, stray)].into_iter();
    assert_warns(events(few(), &Default::default()), &["1970-01-01", "give start"]);
    assert_quiet(events(few(), &LoadOptions { start: Some(may(1)), ..Default::default() }));
    let mistyped = Date::new(2028, 5, 2).unwrap();
    assert_warns(
        events(crowd(1..4).chain([(7, mistyped)]), &Default::default()),
        &["2028-05-02", "give end"],
    );
}

#[test]
fn a_stray_id() {
    let one_user = (1..31).map(|day| (1, may(day)));
    assert_warns(
        events(one_user.chain([(1_000_000_000, may(9))]), &Default::default()),
        &["1000000000", "IdMap"],
    );
}

#[test]
fn a_gap_in_events() {
    let with_gap = || crowd((1..6).chain(8..12));
    assert_warns(events(with_gap(), &Default::default()), &["2026-05-06 to 2026-05-07"]);
    assert_quiet(events(
        with_gap(),
        &LoadOptions { missing: Missing::Empty, ..Default::default() },
    ));
    let weekdays = [4, 11, 18].into_iter().flat_map(|monday| monday..monday + 5);
    assert_quiet(events(crowd(weekdays), &Default::default()));
}

#[test]
fn days_and_months_that_a_spreadsheet_swapped() {
    let true_dates = || (0..70).map(|day| Date::new(2026, 9, 5).unwrap().add_days(day).unwrap());
    let swap = |date: Date| {
        let (year, month, day) = date.parts();
        Date::new(year, day, month).unwrap_or(date)
    };
    let load =
        |dates: Vec<Date>| events(dates.into_iter().map(|date| (7, date)), &Default::default());
    assert_warns(load(true_dates().map(swap).collect()), &["2026-01-10 were 2026-10-01"]);
    assert_quiet(load(true_dates().collect()));
    let paydays = (1..13).map(|month| Date::new(2026, month, 1).unwrap());
    assert_quiet(load(paydays.chain(true_dates()).collect()));
}

#[test]
fn a_word_for_no_id() {
    let options = || LoadOptions { ids: Some(Default::default()), ..Default::default() };
    let load = |uids: [&str; 2]| Activity::from_events(uids, [may(1); 2], &options());
    assert_warns(load(["ada", "None"]), &["\"None\" counts as one user"]);
    assert_quiet(load(["ada", "Nan"]));
}

proptest! {
    #![proptest_config(seeded(3000))]

    /// Users have their own habits, and their ids start anywhere.
    #[test]
    fn honest_populations_raise_no_doubt(
        users in prop_oneof![4 => 1..30u32, 1 => 30..400u32],
        (days, first_day) in (1..45i64, 0..60i64),
        first_id in prop_oneof![Just(0), Just(1), 0..100_000u32],
        (keenness, seed) in (0.02..1.0f64, any::<u64>()),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let start = may(1).add_days(first_day)?;
        let end = start.add_days(days - 1)?;
        let mut visits = vec![(first_id, start)];
        for uid in first_id..first_id + users {
            let habit = keenness * [0.1, 0.5, 1.0][random.usize(..3)];
            visits.extend((0..days).filter(|_| random.f64() < habit).map(|day| (uid, start.add_days(day).unwrap())));
        }
        let range = LoadOptions { start: Some(start), end: Some(end), missing: Missing::Empty, ..Default::default() };
        assert_quiet(events(visits.iter().copied(), &Default::default()));
        let all = events(visits.into_iter(), &range)?;
        // A product that opens on a period's second day cannot be told from a wrong shift.
        let opens_on_second_day = start.parts().2 == 2;
        for pattern in ["dau:{yyyyMMdd}", "sign:{uid}:{yyyy}", MONTHLY] {
            if pattern != MONTHLY || !opens_on_second_day {
                let keys = pattern.parse()?;
                let values = Query::new(&all).to_keys(&keys)?.into_iter().map(|(key, value)| (key, Some(value)));
                assert_quiet(Activity::from_keys(values, &keys, &range));
            }
        }
    }
}

#[test]
fn what_a_scan_lost_stays_with_the_data() -> Result<()> {
    let scan = |value: Option<[u8; 1]>, keys_left| {
        let options = LoadOptions { start: Some(may(1)), end: Some(may(3)), ..Default::default() };
        let mut loader = Loader::new(&MONTHLY.parse()?, &options)?;
        let keys = loader.wanted(["sign:7:202605", "sign:8:202605"]);
        loader.add(keys[0].as_bytes(), Some([0x80]))?;
        loader.add(keys[1].as_bytes(), value)?;
        loader.note_key_counts(1_000_050, keys_left);
        loader.finish()
    };
    let whole = scan(Some([0x80]), 900_045)?;
    assert!(whole.warnings().is_empty());
    for (lossy, sign) in [
        (scan(None, 2_000_000)?, "at least 1 keys expired"),
        (scan(Some([0x80]), 900_044)?, "from 1,000,050 keys to 900,044"),
    ] {
        let later = Activity::load(&whole.extend(&lossy.between(may(2), may(3))?)?.save()?)?;
        assert!(matches!(later.warnings(), [warning] if warning.contains(sign)));
    }
    Ok(())
}

#[test]
fn stickiness_with_no_window() -> Result<()> {
    let activity = events(crowd(1..4), &Default::default())?;
    let query = Query::new(&activity);
    assert!(
        matches!(query.stickiness(None)?.warnings(), [warning] if warning.contains("window=30"))
    );
    assert!(query.stickiness(Some(Window::Rolling(30)))?.warnings().is_empty());
    let grouped = query.by([("some", activity.select([1, 2])?)])?.stickiness(None)?;
    assert_eq!(grouped.untyped()?.warnings().len(), 1);
    Ok(())
}

#[test]
fn a_rare_kind_does_not_stretch_a_range_that_others_fill() -> daybits::Result<()> {
    let day = |number: i64| daybits::Date::new(2010, 1, 1).unwrap().add_days(number).unwrap();
    let mut loader = daybits::activity::EventLoader::new(&Default::default())?;
    loader.add_named([7; 40], (0..40_u16).map(|at| day(i64::from(at) * 100)), ["visit"; 40])?;
    loader.add_named([7, 8, 9], [50, 3000, 3001].map(day), ["refund"; 3])?;
    assert!(loader.finish_by_event()?.iter().all(|(_, kind)| kind.warnings().is_empty()));
    Ok(())
}
