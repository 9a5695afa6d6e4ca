use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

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

#[test]
fn points_are_credited_with_the_check_in_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("app.db");
    let run = |today| {
        let mut example = Command::new(env!("CARGO_BIN_EXE_check_in_sql"));
        String::from_utf8(example.arg(&path).args(["7", today]).output().unwrap().stdout).unwrap()
    };
    assert_eq!(run("2026-05-01"), "accepted: true, streak: 1, points: 5\n");
    assert_eq!(run("2026-05-01"), "accepted: false, streak: 1, points: 5\n");

    let database = rusqlite::Connection::open(&path).unwrap();
    let refuse = "CREATE TRIGGER shut BEFORE INSERT ON credits BEGIN SELECT RAISE(FAIL, 'no'); END";
    database.execute_batch(refuse).unwrap();
    assert_eq!(run("2026-05-02"), "");
    database.execute_batch("DROP TRIGGER shut").unwrap();
    assert_eq!(run("2026-05-02"), "accepted: true, streak: 2, points: 15\n");
}

#[test]
fn axum_serves_the_routes() {
    let mut example = Command::new(env!("CARGO_BIN_EXE_axum_app"));
    let mut server = example.arg("127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
    let send = |line: &str| -> std::io::Result<String> {
        let mut stream = TcpStream::connect(url.split('/').nth(2).unwrap_or_default())?;
        let headers = "connection: close\r\ncontent-type: application/json\r\ncontent-length: 2";
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\n\r\n{{}}")?;
        let mut response = String::new();
        stream.read_to_string(&mut response).map(|_| response)
    };
    let lines = ["POST /check-in", "GET /check-in", "GET /check-in?start=x", "PUT /check-in"];
    let responses = lines.map(send);
    server.kill().and_then(|()| server.wait()).unwrap();

    let [posted, status, bad_date, put] = responses.map(Result::unwrap);
    assert!(posted.starts_with("HTTP/1.1 200") && posted.contains(r#""paid":[{"kind":"points""#));
    assert!(status.contains(r#""length":1"#) && status.contains("T15:00:00.000Z"), "{status}");
    assert!(status.contains("content-type: application/json") && !status.contains("text/plain"));
    assert!(bad_date.starts_with("HTTP/1.1 400"), "{bad_date}");
    assert!(put.starts_with("HTTP/1.1 405") && put.contains("allow: GET, POST"), "{put}");
}
