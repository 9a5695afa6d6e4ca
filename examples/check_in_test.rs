use std::process::Command;

use daybits_tests::Redis;

#[test]
fn the_seventh_day_is_paid_once() {
    let Some(redis) = Redis::start() else { return };
    redis.run::<()>("SET", ("sign:7:202605", &[0xfc_u8][..])).unwrap();
    let run = || {
        let mut example = Command::new(env!("CARGO_BIN_EXE_check_in"));
        let output = example.args([&redis.url, "7", "2026-05-07"]).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert_eq!(run(), "accepted: true, streak: 7\npaying every:7:2026-05-07\n");
    assert_eq!(run(), "accepted: false, streak: 7\n");
    assert_eq!(redis.get("sign:7:202605"), [0xfe]);
}
