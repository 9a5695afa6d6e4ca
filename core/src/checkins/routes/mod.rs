//! The routes that a check-in page talks to, for any web framework.
//!
//! [`Routes::start`] turns a request into a task. Its answer is a [`Reply`], which says which
//! rewards are due, and then becomes the [`Response`].
//!
//! ```
//! use daybits::checkins::routes::{self, Request, Routes, Today};
//! use daybits::checkins::{self, CheckIns, MemoryStore};
//!
//! let mut options = checkins::Options::default();
//! options.rules.points = vec![5];
//! let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
//! let routes = Routes::new(check_ins.clone(), "UTC", routes::Options::default());
//! let mut store = MemoryStore::default();
//!
//! let mut request = Request::new("POST", Some(7.into()));
//! (request.content_type, request.body) = (Some("application/json"), b"{}");
//! let today = Today::new("2026-05-13".parse()?, 1_778_716_800);
//! let response = match routes.start(&request, move |_zone| Some(today)) {
//!     Err(rejection) => rejection,
//!     Ok(task) => {
//!         let mut reply = task.run(|command| store.run(command))?;
//!         for reward in reply.due() {
//!             // Credit `reward.points` here, under a unique key of the user and `reward.id`.
//!             let task = check_ins.mark_paid(7, &reward.id)?;
//!             reply.settle(&reward.id, task.run(|command| store.run(command))?);
//!         }
//!         reply.response()
//!     }
//! };
//! assert_eq!(response.status, 200);
//! assert!(response.body.contains(r#""paid":[{"kind":"points""#));
//! # Ok::<(), daybits::Error>(())
//! ```

mod json;
mod reply;
mod request;

use std::panic::AssertUnwindSafe;

pub use reply::{Reply, Response};
pub use request::Request;

use self::reply::{Context, Subject};
use self::request::Wish;
use super::machine::{self, Machine};
use super::task::{Answer, Job};
use super::travel::Whereabouts;
use super::{CheckIns, Task};
use crate::Date;
use crate::error::Quoted;
use crate::streaks::RewardKind;

/// No name in the time zone database is half as long.
const LONGEST_ZONE: usize = 64;
const TOKEN_BYTES: usize = 12;

/// How a product's routes work. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Rewards of these kinds wait in `unpaid` until the user claims them.
    pub claim: Vec<RewardKind>,
    /// Goes into the token that says whose a reply is. Without it, someone who knows the key
    /// pattern can test a guess at the id. Every server needs the same one.
    pub secret: String,
}

/// The present day in one time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Today {
    /// Its date.
    pub date: Date,
    /// The instant at which it ends, in seconds since 1970.
    pub ends_at: i64,
}

impl Today {
    /// A date, and the instant at which it ends.
    pub fn new(date: Date, ends_at: i64) -> Self {
        Self { date, ends_at }
    }
}

/// A product's routes. The [module](self) has an example.
#[derive(Clone, Debug)]
pub struct Routes {
    check_ins: CheckIns,
    time_zone: String,
    options: Options,
}

impl Routes {
    /// `time_zone` is for users who have none of their own.
    pub fn new(check_ins: CheckIns, time_zone: &str, options: Options) -> Self {
        Self { check_ins, time_zone: time_zone.into(), options }
    }

    /// The task that answers a request. `today_in` gives the day that it is in a named zone, at the
    /// instant of the request, or `None` if it knows no such zone.
    ///
    /// # Errors
    /// The response to a request that needs no store: 400, 401, 405, 413, 415 or 503.
    pub fn start(
        &self,
        request: &Request,
        today_in: impl Fn(&str) -> Option<Today> + Send + Sync + 'static,
    ) -> Result<Task<Reply>, Response> {
        let uid = request.signed_in_user()?;
        let own_zone = request.time_zone.map(str::trim);
        let own_zone = own_zone.filter(|&zone| !zone.is_empty() && zone != self.time_zone);
        let zone = own_zone.unwrap_or(&self.time_zone);
        let today = Some(zone).filter(|zone| zone.len() <= LONGEST_ZONE).and_then(&today_in);
        let Some(Today { date: today, ends_at }) = today else {
            let problem =
                format!("{} is not a time zone name such as \"Asia/Shanghai\"", Quoted(zone));
            return Err(Response::rejection(400, &problem));
        };

        let user = self.token(&uid.to_string());
        let wish = request.wish(today, &user)?;
        let asked = match wish {
            Wish::Status(shown) | Wish::Claim(_, shown) | Wish::OtherUser(shown) => {
                machine::Request::Status { today, shown }
            }
            Wish::CheckIn(date) => machine::Request::CheckIn { date, today },
        };
        let mut machine = Machine::new(self.check_ins.0.clone(), uid, asked)?;
        let default_zone = self.time_zone.clone();
        let date_in = move |zone: Option<&str>| Some(today_in(zone.unwrap_or(&default_zone))?.date);
        machine.whereabouts = Some(Whereabouts {
            zone: own_zone.map(String::from),
            date_in: AssertUnwindSafe(Box::new(date_in)),
        });

        let claim = self.options.claim.clone();
        let context = Context { user, ends_at, claim };
        let job = Job::User(machine.into());
        Ok(match wish {
            Wish::Status(_) => Task::new(job, Answer::into_status)
                .map(move |status| Reply::new(Subject::Status, status, &context)),
            Wish::Claim(id, _) => Task::new(job, Answer::into_status)
                .map(move |status| Reply::new(Subject::Claim(id.clone()), status, &context)),
            Wish::OtherUser(_) => Task::new(job, Answer::into_status)
                .map(move |status| Reply::new(Subject::OtherUser, status, &context)),
            Wish::CheckIn(_) => Task::new(job, Answer::into_outcome)
                .map(move |outcome| Reply::of_check_in(outcome, &context)),
        })
    }

    fn token(&self, uid: &str) -> String {
        let user = format!("{}\0{uid}", self.check_ins.0.product_name());
        let digest = hmac_sha256::HMAC::mac(user.as_bytes(), self.options.secret.as_bytes());
        hex::encode(&digest[..TOKEN_BYTES])
    }
}
