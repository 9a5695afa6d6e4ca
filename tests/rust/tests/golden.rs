//! What users have stored opens, and is written back alike.

use daybits::{Activity, BloomFilter, Column, IdMap, Result, SignIns, Table, Uids};

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(daybits_tests::root().join("tests/golden").join(name)).unwrap()
}

#[test]
fn saved_forms() -> Result<()> {
    for (name, uid, offset) in [
        ("ids-text.v1.bin", "用户", 2),
        ("ids-signed.v1.bin", "-1", 0),
        ("ids-unsigned.v1.bin", "18446744073709551615", 1),
    ] {
        let ids = IdMap::load(&golden(name))?;
        assert_eq!((ids.offset(uid), ids.save()?), (Some(offset), golden(name)));
    }
    let filter = BloomFilter::load(&golden("bloom.v1.bin"))?;
    assert_eq!((filter.contains("user:42"), filter.save()?), (true, golden("bloom.v1.bin")));
    let activity = Activity::load(&golden("activity-ids.v1.bin"))?;
    assert_eq!(
        activity.to_events()?.0,
        Uids::Text(["ada", "用户", "用户"].map(String::from).into())
    );
    assert_eq!(activity.save()?, golden("activity-ids.v1.bin"));
    let weeks = Activity::load(&golden("activity-weeks.v1.bin"))?;
    assert_eq!(weeks.period().to_string(), "week");
    assert_eq!(weeks.count_any("2026-05-11".parse()?, "2026-05-24".parse()?)?, 3);
    for (name, column, expected) in [
        ("table-retention.v1.bin", "retained", Column::Counts(vec![2, 1, 1])),
        ("table-extended.v1.bin", "complete", Column::Flags(vec![false, true, false, true])),
        ("table-leaderboard.v1.bin", "uid", Column::Uids(Uids::Text(vec!["用户".into()]))),
    ] {
        let table = Table::load(&golden(name))?;
        assert_eq!((table.column(column)?, table.save()?), (expected, golden(name)));
    }
    Ok(())
}

#[test]
fn json() {
    let sign_ins: SignIns = serde_json::from_slice(&golden("sign-ins.v1.json")).unwrap();
    assert_eq!(sign_ins.dates().count(), 5);
    assert_eq!(serde_json::to_vec(&sign_ins).unwrap(), golden("sign-ins.v1.json"));
}
