//! Several processes race on the same users of a real server, which numbers their commands. The
//! model then takes the requests one at a time in that order, and must give the same answers.

use std::process::{Command, Stdio};
use std::time::Duration;

use daybits::Result;
use daybits_tests::Redis;
use fastrand::Rng;

use super::database::Database;
use super::draws::{self, OLDEST_CHANGE};
use super::model::day;
use super::request::{Answer, Request};
use super::store::{compares, posts};
use super::world::World;

const TEST: &str = "rules::processes::racing_processes_equal_some_order";
const PROCESSES: u64 = 4;
const USERS: u32 = 4;
const DAYS: i64 = 30;

fn world(uid: u32, is_sql: bool) -> World {
    let rng = &mut Rng::with_seed(uid.into());
    let mut options = draws::options(rng);
    // No time passes on the server.
    options.retention_days = None;
    if is_sql {
        (options.dau_keys, options.cluster) = (None, false);
    }
    World::new(uid, options, rng)
}

/// The request that a process makes for a user on a day.
fn request(world: &World, process: u64, number: i64) -> Request {
    let rng = &mut Rng::with_seed(process << 32 | u64::from(world.uid) << 16 | number as u64);
    draws::request(world.rules(), day(number), [OLDEST_CHANGE; 2], rng)
}

fn summary(answer: &Result<Answer>) -> String {
    let Ok(Answer { done, reason, earned, status }) = answer else { return "refused".into() };
    let held = status.as_ref().map(|it| (it.streak.length, it.cards, it.freezes, it.unpaid.len()));
    format!("{done} {reason:?} {earned:?} {held:?}")
}

/// The answer, and the number of the command that settled it.
fn send(redis: &mut redis::Connection, world: &World, request: &Request) -> (Result<Answer>, u64) {
    let mut task = request.start(&world.check_ins, world.uid);
    let (mut settled_at, mut is_posting) = (0, false);
    loop {
        let mut both = redis::pipe();
        both.atomic().cmd("EVAL").arg(&task.command().arguments()[1..]).incr("order", 1);
        let (reply, number): (Vec<u8>, u64) = both.query(redis).unwrap();
        is_posting |= world.options.cluster && posts(task.command());
        if compares(task.command()) && !is_posting {
            settled_at = number;
        }
        if let Some(answer) = task.reply(&reply).transpose() {
            return (answer, settled_at);
        }
    }
}

/// The same in SQL. The counter's lock lets one statement through at a time.
fn send_in_sql(database: &Database, world: &World, request: &Request) -> (Result<Answer>, u64) {
    let task = database.store.task(request.start(&world.check_ins, world.uid)).unwrap();
    let mut settled_at = 0;
    let answer = task.run(|statement| {
        database.execute("BEGIN");
        database.execute("UPDATE turns SET taken = taken + 1");
        settled_at = database.number("SELECT taken FROM turns");
        let reply = database.send(statement);
        database.execute("COMMIT");
        Ok(reply)
    });
    (answer, settled_at)
}

/// Keeps the processes on one day, as their clocks would.
fn wait_for_all(redis: &mut redis::Connection, number: i64) {
    redis::cmd("INCR").arg("arrived").exec(redis).unwrap();
    for _ in 0..60_000 {
        let arrived: u64 = redis::cmd("GET").arg("arrived").query(redis).unwrap();
        if arrived >= PROCESSES * (number as u64 + 1) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("another process has stopped");
}

/// What was asked: its place in the order, the user, the process, the day, and any reward to pay.
type Asked = (u64, u32, u64, i64, Option<String>);

fn race(url: &str, process: u64) {
    let redis = &mut redis::Client::open(url).unwrap().get_connection().unwrap();
    let database = std::env::var("DAYBITS_RACED_DATABASE").ok().map(|url| Database::open(&url));
    let send = |redis: &mut redis::Connection, world: &World, request: &Request| match &database {
        Some(database) => send_in_sql(database, world, request),
        None => send(redis, world, request),
    };
    let worlds = Vec::from_iter((0..USERS).map(|uid| world(uid, database.is_some())));
    let mut log: Vec<(Asked, String)> = Vec::new();
    for number in 0..DAYS {
        wait_for_all(redis, number);
        for world in &worlds {
            let (answer, order) = send(redis, world, &request(world, process, number));
            log.push(((order, world.uid, process, number, None), summary(&answer)));
            if let Some(reward) = answer.ok().and_then(|answer| answer.status?.unpaid.pop()) {
                let (answer, order) = send(redis, world, &Request::MarkPaid(reward.id.clone()));
                log.push(((order, world.uid, process, number, Some(reward.id)), summary(&answer)));
            }
        }
    }
    let log = serde_json::to_string(&log).unwrap();
    redis::cmd("RPUSH").arg("logs").arg(log).exec(redis).unwrap();
}

#[test]
fn racing_processes_equal_some_order() {
    if let Ok(racer) = std::env::var("DAYBITS_RACER") {
        let (process, url) = racer.split_once(' ').unwrap();
        return race(url, process.parse().unwrap());
    }
    race_and_check(None);
}

/// With a database, Redis only keeps the processes in step and takes their logs.
pub fn race_and_check(database: Option<&Database>) {
    let Some(redis) = Redis::start() else { return };
    if let Some(database) = database {
        database.empty();
        database.execute("CREATE TABLE turns (taken BIGINT)");
        database.execute("INSERT INTO turns VALUES (0)");
    }
    let start = |process| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env("DAYBITS_RACER", format!("{process} {}", redis.url));
        command.envs(database.map(|database| ("DAYBITS_RACED_DATABASE", &database.url)));
        command.args([TEST, "--exact", "--nocapture"]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut racer in Vec::from_iter((0..PROCESSES).map(start)) {
        assert!(racer.wait().unwrap().success());
    }

    let logs: Vec<String> = redis.run("LRANGE", ("logs", 0, -1)).unwrap();
    assert_eq!(logs.len() as u64, PROCESSES);
    let read = |log: &String| serde_json::from_str::<Vec<(Asked, String)>>(log).unwrap();
    let mut log = Vec::from_iter(logs.iter().flat_map(read));
    log.sort();
    let mut worlds = Vec::from_iter((0..USERS).map(|uid| world(uid, database.is_some())));
    for ((_, uid, process, number, reward), answer) in log {
        let world = &mut worlds[uid as usize];
        let request = reward.map_or_else(|| request(world, process, number), Request::MarkPaid);
        assert_eq!(summary(&world.ask(&request)), answer, "{request:?}");
    }
    if let Some(database) = database {
        for (key, value) in database.finish(database.store.items(None).unwrap()).unwrap().items {
            redis.run::<()>("SET", (key, value)).unwrap();
        }
    }
    for (key, entry) in worlds.iter().flat_map(|world| &world.store.keys) {
        assert!(key.starts_with("dau:") || redis.get(key) == entry.value, "{key}");
    }
}
