//! However ids reach a map, and on however many threads, the offsets and days are those of a model.

use std::collections::{BTreeSet, HashMap};

use daybits::activity::{EventLoader, LoadOptions};
use daybits::ids::{Id, IdMap};
use daybits::query::Query;
use daybits::{Date, ErrorKind, Result};
use fastrand::Rng;

const USERS: u32 = 12_000;
const ROWS: usize = 60_000;
const NAMES: [&str; 2] = ["buy", "visit"];

#[test]
fn threads_and_dictionaries_give_the_models_map_and_days() -> Result<()> {
    let first = Date::new(2026, 5, 1)?;
    let spellings: [fn(u32) -> String; 3] =
        [|user| format!("u{user:07}"), |user| format!("é{user}"), |user| format!("-{user}7")];
    for (seed, spell) in (0..).zip(spellings) {
        let mut random = Rng::with_seed(seed);
        let texts = Vec::from_iter((1..=USERS).map(spell));
        let dictionary =
            Vec::from_iter(texts.iter().map(|text| text.parse().map_or(Id::Text(text), Id::Int)));
        let codes = Vec::from_iter((0..ROWS).map(|_| random.u32(..USERS)));
        let kinds = Vec::from_iter((0..ROWS).map(|_| random.u32(..2)));
        let dates = (0..ROWS).map(|_| first.add_days(random.i64(-1..5)));
        let dates = dates.collect::<Result<Vec<_>>>()?;

        let mut offsets = HashMap::new();
        let mut expected = [BTreeSet::new(), BTreeSet::new()];
        for row in (0..ROWS).filter(|&row| dates[row] >= first) {
            let (uid, next) = (dictionary[codes[row] as usize], offsets.len() as u32);
            offsets.entry(uid).or_insert(next);
            expected[kinds[row] as usize].insert((dates[row], uid));
        }

        for (threads, is_coded) in [(1, false), (2, false), (3, false), (2, true)] {
            let options =
                LoadOptions { start: Some(first), ids: Some(IdMap::new()), ..Default::default() };
            let mut loader = EventLoader::new(&options)?.with_threads(threads);
            assert_eq!([loader.kind_of(NAMES[0])?, loader.kind_of(NAMES[1])?], [0, 1]);
            let mut known = Vec::new();
            for rows in [0..9000, 9000..ROWS] {
                let (codes, dates) = (&codes[rows.clone()], &dates[rows.clone()]);
                let id_of = |code: usize| dictionary[code];
                if is_coded {
                    let values = (dictionary.len(), id_of);
                    loader.add_coded_with(values, &mut known, codes, dates, Some(&kinds[rows]))?;
                } else {
                    let uids = codes.iter().map(|&code| id_of(code as usize));
                    loader.add_kinds(uids, dates, &kinds[rows])?;
                }
            }
            let all = loader.finish_by_event()?;
            assert!(all.iter().map(|one| &one.0).eq(NAMES));
            for ((_, activity), expected) in all.iter().zip(&expected) {
                let ids = activity.ids().unwrap();
                assert_eq!(ids.len(), offsets.len());
                assert!(offsets.iter().all(|(&uid, &offset)| ids.offset(uid) == Some(offset)));
                let (uids, dates) = Query::new(activity).to_events()?;
                assert!(BTreeSet::from_iter(dates.into_iter().zip(uids.iter())) == *expected);
            }
        }
    }
    Ok(())
}

#[test]
fn a_kind_must_come_from_the_loader() -> Result<()> {
    let mut loader = EventLoader::new(&LoadOptions::default())?;
    let (visit, day) = (loader.kind_of("visit")?, Date::new(2026, 5, 1)?);
    for kinds in [&[visit + 1][..], &[visit, visit]] {
        assert_eq!(loader.add_kinds([7], &[day], kinds).unwrap_err().kind(), ErrorKind::Mismatch);
    }
    Ok(())
}

#[test]
fn a_gap_in_a_map_is_no_id() -> Result<()> {
    for [absent, present] in [[Id::Int(0), Id::Int(5)], [Id::Text(""), Id::Text("a")]] {
        let mut ids = IdMap::from_pairs([(present, 900)])?;
        let later = ids.intern_all(1000..3000)?;
        assert!(later.into_iter().eq(901..2901));
        let mut offsets = [0; 3];
        ids.fill_offsets([absent, present, Id::Int(2999)], &mut offsets);
        assert_eq!(offsets, [-1, 900, 2900]);
    }
    Ok(())
}
