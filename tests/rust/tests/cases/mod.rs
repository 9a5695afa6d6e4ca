//! Replays the cases that all three languages share.

mod activity;
mod bitmap;
mod format;
mod ids;
mod signin;
mod step;

use daybits::ErrorKind;
use format::{is_result, unknown_field};
use serde_json::Value;
use step::Step;

/// What a call gave: an object that later steps can use, or plain data.
enum Made {
    Bitmap(daybits::bitmap::Bitmap),
    Keys(daybits::keys::KeyPattern),
    SignIns(daybits::streaks::SignIns),
    Ids(daybits::ids::IdMap),
    Filter(daybits::bloom::BloomFilter),
    Activity(daybits::activity::Activity<'static>),
    Users(daybits::ids::Users<'static>),
    Groups(daybits::query::Groups),
    Table(daybits::query::Table),
    Plain(Value),
}

fn call(subject: &mut Made, step: &Value) -> daybits::Result<Made> {
    let mut other = step.get("on").map(step::make);
    let (subject, step) = (other.as_mut().unwrap_or(subject), Step(step));
    match (step.name().split(['.', '_']).collect::<Vec<_>>().as_slice(), subject) {
        (["db", "bitop", ..], _) if activity::users(step.arg(1)).is_some() => activity::bitop(step),
        (["Bitmap", ..] | ["db", "bitop" | "bloom", ..], _) => bitmap::make(step),
        (["IdMap" | "BloomFilter", ..] | ["db", "hash" | "split" | "join", _], _) => {
            ids::make(step)
        }
        (["Activity" | "Table", ..], _) => activity::make(step),
        (["SignIns" | "KeyPattern" | "db", ..], _) => signin::make(step),
        (_, Made::Bitmap(bitmap)) => bitmap::member(bitmap, step),
        (_, Made::Keys(keys)) => signin::keys_member(keys, step),
        (_, Made::SignIns(days)) => signin::member(days, step),
        (_, Made::Ids(ids)) => ids::map_member(ids, step),
        (_, Made::Filter(filter)) => ids::filter_member(filter, step),
        (_, Made::Activity(all)) => activity::member(all, step),
        (_, Made::Table(table)) => activity::table_member(table, step),
        (_, Made::Plain(_) | Made::Users(_) | Made::Groups(_)) => step.unknown(),
    }
}

/// `true` is where Redis refused the command, which is for bad syntax or a number out of bounds.
fn is_expected(kind: ErrorKind, expected: &Value) -> bool {
    let is_redis_error = matches!(kind, ErrorKind::Invalid | ErrorKind::Range | ErrorKind::Limit);
    *expected == kind.name() || *expected == true && is_redis_error
}

#[test]
fn shared_cases() {
    let mut replayed = 0;
    for file in daybits_tests::root().join("tests/cases").read_dir().unwrap() {
        let cases: Vec<Value> =
            serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        for case in cases {
            assert_eq!(unknown_field(&case), None, "in {}", case["name"]);
            let mut subject = step::make(&case["make"]);
            for step in case["steps"].as_array().unwrap() {
                match call(&mut subject, step).map(Made::into_plain) {
                    Ok(got) => assert!(is_result(&got, step), "{step} gave {got}"),
                    Err(error) => {
                        assert!(is_expected(error.kind(), &step["error"]), "{step} gave {error:?}");
                        assert!(
                            error.message().contains(step["says"].as_str().unwrap_or("")),
                            "{step} said {error}"
                        );
                    }
                }
                replayed += 1;
            }
        }
    }
    assert!(replayed > 250, "only {replayed} steps were found");
}
