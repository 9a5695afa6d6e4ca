use std::error::Error;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use daybits::Date;
use daybits::activity::{Activity, LoadOptions, Missing};
use daybits::checkins::{CheckIns, Command, Options};
use daybits::keys::KeyPattern;
use daybits::query::Query;

type Failure = Box<dyn Error + Send + Sync>;
type Reply = (StatusCode, String);

const DAU_KEYS: &str = "dau:{yyyy-MM-dd}";
const MAX_UID: u32 = 10_000_000;

#[derive(Clone)]
struct App {
    check_ins: CheckIns,
    redis: redis::Client,
}

impl App {
    fn new(redis_url: &str) -> Result<Self, Failure> {
        let mut options = Options::default();
        options.rules.points = vec![5, 10, 20];
        options.dau_keys = Some(DAU_KEYS.parse()?);
        options.max_offset = Some(MAX_UID);
        let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
        Ok(Self { check_ins, redis: redis::Client::open(redis_url)? })
    }
}

fn today() -> Result<Date, Failure> {
    Ok(jiff::Timestamp::now().in_tz("UTC")?.date().try_into()?)
}

fn check_in(app: &App, uid: u32) -> Result<String, Failure> {
    let mut connection = app.redis.get_connection()?;
    let mut send = |command: &Command| -> Result<Vec<u8>, Failure> {
        Ok(redis::Cmd::new().arg(command.arguments()).query(&mut connection)?)
    };

    let outcome = app.check_ins.check_in(uid, today()?)?.run(&mut send)?;
    let mut points = 0;
    for reward in &outcome.unpaid {
        // Credit your own table here, under a unique key of `uid` and `reward.id`.
        if app.check_ins.mark_paid(uid, &reward.id)?.run(&mut send)? {
            points += reward.points;
        }
    }
    Ok(format!("streak {}, paid {points}\n", outcome.streak.length))
}

fn weekly_users(app: &App) -> Result<String, Failure> {
    let end = today()?;
    let start = end.add_days(-6)?;
    let pattern: KeyPattern = DAU_KEYS.parse()?;
    let keys = pattern.keys(start, end, None)?;
    let values: Vec<Option<Vec<u8>>> =
        redis::cmd("MGET").arg(&keys).query(&mut app.redis.get_connection()?)?;

    let options = LoadOptions { missing: Missing::Empty, ..LoadOptions::default() };
    let activity = Activity::from_keys(keys.into_iter().zip(values), &pattern, &options)?;
    Ok(format!("{} users\n", Query::new(&activity).count_any(start, end)?))
}

async fn answer(work: impl FnOnce() -> Result<String, Failure> + Send + 'static) -> Reply {
    match tokio::task::spawn_blocking(work).await.expect("no panic") {
        Ok(text) => (StatusCode::OK, text),
        Err(why) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{why}\n")),
    }
}

async fn post_check_in(State(app): State<App>, Path(uid): Path<u32>) -> Reply {
    if uid > MAX_UID {
        return (StatusCode::NOT_FOUND, "no such user\n".into());
    }
    answer(move || check_in(&app, uid)).await
}

async fn get_weekly_users(State(app): State<App>) -> Reply {
    answer(move || weekly_users(&app)).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Failure> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, redis_url, address] = &arguments[..] else {
        return Err("give a Redis URL, and an address to listen on".into());
    };
    let router = axum::Router::new()
        .route("/check-in/{uid}", post(post_check_in))
        .route("/weekly-users", get(get_weekly_users))
        .with_state(App::new(redis_url)?);
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}
