//! Queries on a population that is large enough for several threads.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use daybits::{Activity, Cohort, Date, Period, RankBy, RetentionOptions, Table, Window};

const BYTES: usize = 500_000;
const DAYS: usize = 20;

/// A day's value, which notes each thread that reads it.
struct Watched(Vec<u8>, Arc<Mutex<HashSet<ThreadId>>>);

impl AsRef<[u8]> for Watched {
    fn as_ref(&self) -> &[u8] {
        self.1.lock().unwrap().insert(thread::current().id());
        &self.0
    }
}

fn tables(all: &Activity) -> daybits::Result<Vec<Table>> {
    let first_seen = RetentionOptions { cohort: Cohort::FirstSeen, ..Default::default() };
    Ok(vec![
        all.active(Window::Rolling(3))?.untyped(),
        all.stickiness(Window::Rolling(7))?.untyped(),
        all.retention(&RetentionOptions::default())?.untyped(),
        all.retention(&first_seen)?.untyped(),
        all.lifecycle(Period::Day, &[])?.untyped(),
        all.days_active(all.start(), all.end())?.untyped(),
        all.streak_histogram(all.end(), true)?.untyped(),
        all.leaderboard(all.end(), 50, RankBy::Longest, false)?.untyped(),
    ])
}

#[test]
fn four_threads_share_the_work_and_agree_with_a_walk_and_with_one() -> daybits::Result<()> {
    let mut random = fastrand::Rng::with_seed(2026);
    let days = Vec::from_iter((0..DAYS).map(|_| Vec::from_iter((0..BYTES).map(|_| random.u8(..)))));
    let readers = Arc::default();
    let dates = (1..).map(|day| Date::new(2026, 5, day).unwrap());
    let values = days.iter().map(|day| Some(Watched(day.clone(), Arc::clone(&readers))));
    let alone = Activity::from_days(values.zip(dates).map(|(a, b)| (b, a)), &Default::default())?;
    let threaded = alone.clone().with_threads(4);

    let expected = tables(&alone)?;
    assert_eq!(readers.lock().unwrap().len(), 1);
    assert_eq!(tables(&threaded)?, expected);
    assert!(readers.lock().unwrap().len() > 1, "no other thread took a tile");

    let every_day = (0..BYTES).map(|at| days.iter().fold(0xff, |all, day| all & day[at]));
    assert_eq!(
        threaded.users_every(alone.start(), alone.end())?.as_bytes(),
        Vec::from_iter(every_day)
    );
    let (current, _) = threaded.streaks(alone.end(), false)?.lengths()?;
    for (user, &length) in current.iter().enumerate() {
        let is_active = |day: &&Vec<u8>| day[user / 8] & (0x80 >> (user % 8)) != 0;
        assert_eq!(usize::from(length), days.iter().rev().take_while(is_active).count());
    }
    Ok(())
}
