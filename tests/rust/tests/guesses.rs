//! The keys that each of `inspect`'s guesses and doubts says it accepts and rejects.

use daybits::inspect::{Family, Inspector};

/// The 1st and the 16th, if a bit is a day.
const SHORT: &[u8] = b"\x80\x01";
const ONE_BIT: &[u8] = b"\x80";
/// Too long for any user's year.
const LONG: &[u8] = &[0x81; 60];

fn largest(names: &str, value: &[u8]) -> Family {
    let mut inspector = Inspector::default();
    names.split(' ').for_each(|name| inspector.add(name.as_bytes(), value));
    inspector.finish().unwrap().remove(0)
}

#[test]
fn some_keys_leave_no_doubt() {
    for (names, value, pattern) in [
        ("act:7:2026-12-01 act:8:2026-12-02", ONE_BIT, "act:{uid}:{yyyy-MM-dd}"),
        ("sign:42202611 sign:43202611", SHORT, "sign:{uid}{yyyyMM}"),
        ("sign7:202605 sign8:202605", SHORT, "sign{uid}:{yyyyMM}"),
        ("app:sign_7_202605 app:sign_8_202605", SHORT, "app:sign_{uid}_{yyyyMM}"),
        ("login:20260513", ONE_BIT, "login:{yyyyMMdd}"),
        ("dau:20260513:07 dau:20260513:23", LONG, "dau:{yyyyMMdd}:{HH}"),
        ("wau:202605", LONG, "wau:{yyyyww}"),
        ("mau:202605", LONG, "mau:{yyyyMM}"),
        ("seen:202511 seen:202512 seen:202601 seen:202602", LONG, "seen:{yyyyMM}"),
    ] {
        let family = largest(names, value);
        assert_eq!(family.keys, Some(pattern.parse().unwrap()), "{names}");
        assert_eq!((family.warnings, family.offers), (vec![], vec![]), "{names}");
    }
}

#[test]
fn a_guess_loads_with_a_warning_and_offers_the_other_reading() {
    for (names, value, guess, other) in [
        ("sign:70:202605 sign:80:202605", ONE_BIT, "sign:{uid}:{yyyyMM}", "sign:{uid}:{yyyyww}"),
        ("sign:70:202605", SHORT, "sign:{uid}:{yyyyMM}", "sign:70:{yyyyMM}"),
        ("sign:ada:202605 sign:bob:202605", SHORT, "sign:{uid}:{yyyyMM}", "sign:{event}:{yyyyMM}"),
        ("login:ada:20260513", ONE_BIT, "login:ada:{yyyyMMdd}", "login:{uid}:{yyyyMMdd}"),
        (
            "dau:20260513:07 dau:20260513:08",
            LONG,
            "dau:{yyyyMMdd}:{HH}",
            "dau:{yyyyMMdd}:{segment:02}",
        ),
        ("seen:202619 seen:202620", LONG, "seen:{yyyyww}", "seen:{uid}"),
        ("s:U00001:202605 s:U00002:202605", SHORT, "s:{uid}:{yyyyMM}", "s:U{uid}:{yyyyMM}"),
        ("s:user_7:202605 s:user_8:202605", SHORT, "s:user_{uid}:{yyyyMM}", "s:{uid}:{yyyyMM}"),
    ] {
        let family = largest(names, value);
        assert_eq!(family.keys, Some(guess.parse().unwrap()), "{names}");
        assert!(!family.warnings.is_empty(), "{names}");
        assert_eq!(family.offers[0].pattern, guess);
        assert!(family.offers.iter().any(|offer| offer.pattern == other), "{family:?}");
    }
}

#[test]
fn a_question_offers_each_reading() {
    for (names, value, patterns) in [
        ("stat:2026/09 stat:2026/10", SHORT, &["stat:{yyyy/MM}"][..]),
        ("sign:2026110042 sign:2026110043", SHORT, &["sign:{yyyyMM}{uid}", "sign:{uid}"]),
        ("seen:260513 seen:310207", LONG, &["seen:{yyMMdd}", "seen:{uid}"]),
        ("seen:1201 seen:1202", LONG, &["seen:{uid}", "seen:{MMdd}"]),
        (
            "act:7:2026-12-01 act:8:2026-12-01",
            SHORT,
            &["act:{segment}:{yyyy-MM-dd}", "act:{uid}:{yyyy-MM-dd}"],
        ),
    ] {
        let family = largest(names, value);
        let is_offered =
            |pattern: &&str| family.offers.iter().any(|offer| offer.pattern == *pattern);
        assert!(family.keys.is_none() && patterns.iter().all(is_offered), "{family:?}");
    }
}
