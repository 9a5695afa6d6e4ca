//! Many statuses at once equal each alone, and take few round trips.

use daybits::checkins::{Adjustment, CheckIns, MemoryStore, Options};
use daybits_tests::Redis;

use super::model::{day, days};
use super::stores::AnyStore;

/// Each user's id is the length of their streak.
const LENGTHS: [u32; 4] = [0, 3, 300, 800];

pub fn check(store: &mut AnyStore) {
    let today = day(0);
    for (cluster, board) in [(false, false), (false, true), (true, true)] {
        if cluster && store.is_sql() {
            continue;
        }
        store.empty();
        let mut options = Options::default();
        (options.cluster, options.board, options.key_prefix) = (cluster, board, "app:".into());
        options.rules.points = vec![1, 2];
        let check_ins = CheckIns::new("s:{{{uid}}}:{yyyyMM}".parse().unwrap(), options).unwrap();
        for length in LENGTHS {
            let mut import = Adjustment::default();
            import.sign = days(day(1 - i64::from(length)), today).collect();
            store.answer(check_ins.adjust(length, today, "import", &import)).unwrap();
        }

        for (uids, commands) in
            [(&[][..], 1), (&[3], 1), (&[3, 0, 3], 1), (&[300, 3], 1), (&[800, 0, 300, 3], 2)]
        {
            let task = check_ins.statuses(uids.iter().copied(), today).unwrap();
            let (statuses, trips) = store.answer_and_trips(task).unwrap();
            let alone = |&uid: &u32| store.answer(check_ins.status(uid, today, ..)).unwrap();
            assert_eq!(statuses, Vec::from_iter(uids.iter().map(alone)));
            assert_eq!(Vec::from_iter(statuses.iter().map(|one| one.streak.length)), uids);
            let most = if store.is_sql() { 1 } else { commands };
            assert!(cluster || trips <= most, "{uids:?} took {trips}");
        }
    }
}

#[test]
fn in_memory() {
    check(&mut AnyStore::Memory(MemoryStore::default()));
}

#[test]
fn on_redis() {
    let Some(redis) = Redis::start() else { return };
    check(&mut AnyStore::Redis(redis.into()));
}
