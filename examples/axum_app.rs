//! Serves the check-in routes with axum: `cargo run -F recipes --bin axum_app -- 127.0.0.1:3000`.

use std::error::Error;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::any;
use daybits::checkins::routes::{self, Request, Response, Routes, Today};
use daybits::checkins::{CheckIns, MemoryStore, Options, Task};
use jiff::Timestamp;

struct App {
    check_ins: CheckIns,
    routes: Routes,
    store: Mutex<MemoryStore>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.rules.points = vec![5, 10, 20];
    let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
    let routes = Routes::new(check_ins.clone(), "UTC", routes::Options::default());
    let app = Arc::new(App { check_ins, routes, store: Mutex::default() });

    let address = std::env::args().nth(1).ok_or("give an address to listen on")?;
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("http://{}/check-in", listener.local_addr()?);
    let router = axum::Router::new().route("/check-in", any(check_in)).with_state(app);
    Ok(axum::serve(listener, router).await?)
}

async fn check_in(State(app): State<Arc<App>>, parts: Parts, body: Bytes) -> impl IntoResponse {
    // Take the user and their time zone from your own session.
    let (uid, time_zone) = ("ann", Some("Asia/Tokyo"));

    let mut request = Request::new(parts.method.as_str(), Some(uid.into()));
    request.query = parts.uri.query().unwrap_or_default();
    request.content_type = parts.headers.get("content-type").and_then(|value| value.to_str().ok());
    (request.body, request.time_zone) = (&body, time_zone);

    let response = app.respond(uid, &request).unwrap_or_else(|rejection| rejection);
    response.cause.inspect(|cause| eprintln!("{cause}"));
    let mut builder = axum::http::Response::builder().status(response.status);
    for (name, value) in response.headers {
        builder = builder.header(name, value);
    }
    builder.body(axum::body::Body::from(response.body)).expect("a valid status and headers")
}

impl App {
    fn respond(&self, uid: &str, request: &Request) -> Result<Response, Response> {
        let now = Timestamp::now();
        let mut reply = self.run(self.routes.start(request, move |zone| today_in(zone, now))?)?;
        for reward in reply.due() {
            // Credit `reward.points` here, under a unique key of the user and `reward.id`.
            let was_unpaid = self.run(self.check_ins.mark_paid(uid, &reward.id)?)?;
            reply.settle(&reward.id, was_unpaid);
        }
        Ok(reply.response())
    }

    /// `check_in.rs` runs a task on Redis instead, and `check_in_sql.rs` on SQL.
    fn run<T>(&self, task: Task<T>) -> daybits::Result<T> {
        task.run(|command| self.store.lock().expect("no earlier panic").run(command))
    }
}

fn today_in(zone: &str, now: Timestamp) -> Option<Today> {
    let now = now.in_tz(zone).ok()?;
    let midnight = now.tomorrow().ok()?.start_of_day().ok()?;
    Some(Today::new(now.date().try_into().ok()?, midnight.timestamp().as_second()))
}
