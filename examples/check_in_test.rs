use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use daybits_tests::Redis;

const TUTORIAL: &str = include_str!("../docs/tutorials/rust-service.md");

/// Starts a server, and gives the URL that it prints.
fn start(example: &mut Command) -> (Child, String) {
    let mut server = example.arg("127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
    (server, url)
}

/// The whole response to a request such as `GET /check-in`, whose body is `{}`.
fn send(url: &str, line: &str) -> std::io::Result<String> {
    let mut stream = TcpStream::connect(url.trim().split('/').nth(2).unwrap_or_default())?;
    let headers = "connection: close\r\ncontent-type: application/json\r\ncontent-length: 2";
    stream.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{{}}").as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response).map(|_| response)
}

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
    let (mut server, url) = start(&mut Command::new(env!("CARGO_BIN_EXE_axum_app")));
    let lines = ["POST /check-in", "GET /check-in", "GET /check-in?start=x", "PUT /check-in"];
    let responses = lines.map(|line| send(&url, line));
    server.kill().and_then(|()| server.wait()).unwrap();

    let [posted, status, bad_date, put] = responses.map(Result::unwrap);
    assert!(posted.starts_with("HTTP/1.1 200") && posted.contains(r#""paid":[{"kind":"points""#));
    assert!(status.contains(r#""length":1"#) && status.contains("T15:00:00.000Z"), "{status}");
    assert!(status.contains("content-type: application/json") && !status.contains("text/plain"));
    assert!(bad_date.starts_with("HTTP/1.1 400"), "{bad_date}");
    assert!(put.starts_with("HTTP/1.1 405") && put.contains("allow: GET, POST"), "{put}");
}

#[test]
fn the_tutorials_blocks_are_the_service() {
    let blocks = TUTORIAL.split("```").filter_map(|block| block.strip_prefix("rust\n"));
    assert_eq!(blocks.collect::<Vec<_>>().join("\n"), include_str!("service.rs"));
}

#[test]
fn the_tutorials_requests_get_the_replies_that_it_shows() {
    let Some(redis) = Redis::start() else { return };
    // The service reads the clock, and every request must fall on one day.
    while jiff::Timestamp::now().as_second() % 86_400 > 86_400 - 120 {
        std::thread::sleep(Duration::from_secs(1));
    }
    let (requests, shown): (Vec<_>, Vec<_>) =
        TUTORIAL.lines().filter_map(|line| line.strip_prefix("curl -X ")?.split_once('#')).unzip();
    assert_eq!(requests.len(), 5);

    let (mut server, url) = start(Command::new(env!("CARGO_BIN_EXE_service")).arg(&redis.url));
    let lines = requests.iter().map(|request| request.trim().replace("127.0.0.1:3000", ""));
    let responses: Vec<_> = lines.map(|line| send(&url, &line)).collect();
    server.kill().and_then(|()| server.wait()).unwrap();

    for (response, shown) in responses.into_iter().map(Result::unwrap).zip(shown) {
        assert!(response.ends_with(&format!("\r\n\r\n{}\n", shown.trim())), "{response}");
    }
}
