//! A user who moves among made-up zones, each named by its hours ahead of UTC.

use std::collections::BTreeSet;

use daybits::Date;
use daybits::checkins::routes::{self, Request, Routes, Today};
use daybits::checkins::{CheckIns, MemoryStore, Options};
use daybits::streaks::{Reward, SignIns};
use fastrand::Rng;
use serde_json::Value;

use super::draws;
use super::model::{after, day, days, is_day_off};
use super::user::User;
use super::worth::granted;

fn date_in(zone: i64, hour: i64) -> Date {
    day((hour + zone).div_euclid(24))
}

fn excused(status: &Value) -> BTreeSet<Date> {
    status["excused"].as_str().unwrap().parse::<SignIns>().unwrap().dates().collect()
}

fn length(status: &Value) -> u32 {
    status["streak"]["length"].as_u64().unwrap() as u32
}

struct App {
    check_ins: CheckIns,
    store: MemoryStore,
    paid: Vec<Reward>,
}

impl App {
    fn respond(&mut self, method: &str, zone: i64, hour: i64) -> Value {
        let routes = Routes::new(self.check_ins.clone(), "0", routes::Options::default());
        let (mut request, zone) = (Request::new(method, Some(7.into())), zone.to_string());
        (request.content_type, request.body) = (Some("application/json"), b"{}");
        request.time_zone = Some(&zone);
        let today_in = move |zone: &str| Some(Today::new(date_in(zone.parse().ok()?, hour), 0));
        let task = routes.start(&request, today_in).unwrap();
        let reply = task.run(|command| self.store.run(command)).unwrap();
        for reward in reply.due() {
            let task = self.check_ins.mark_paid(7, &reward.id).unwrap();
            assert!(task.run(|command| self.store.run(command)).unwrap());
            self.paid.push(reward);
        }
        serde_json::from_str(&reply.response().body).unwrap()
    }
}

/// Gives how many check-ins had a date skipped for them.
fn travel(seed: u64) -> u32 {
    let rng = &mut Rng::with_seed(seed);
    let mut options = Options::default();
    (options.rules, options.board) = (draws::rules(rng), rng.bool());
    options.makeup_keys = Some(draws::keys("m", rng));
    // A reset or a campaign's end stops a streak wherever the user is.
    let rules = &mut options.rules;
    (rules.reset, rules.starts, rules.ends, rules.grace) = (None, None, None, Some(true));
    let rules = rules.clone();
    let check_ins = CheckIns::new(draws::keys("s", rng), options).unwrap();
    let mut app = App { check_ins, store: MemoryStore::default(), paid: Vec::new() };

    let (mut model, mut zone, mut hour, mut skips) = (User::default(), 0, 0, 0);
    // The zone of the last check-in that was accepted, and the deadline that held there.
    let mut promise: Option<(i64, Date)> = None;
    let mut last_length = 0;
    for _ in 0..40 {
        hour += if rng.u8(..8) == 0 { rng.i64(40..120) } else { rng.i64(1..40) };
        zone = [zone, zone, -12, 14, 0, rng.i64(-12..=14)][rng.usize(..6)];
        let today = date_in(zone, hour);
        let context = format!("seed {seed}, on {today} in {zone}, after {promise:?}: {model:?}");

        // The model knows nothing of zones, but that these dates are excused.
        let there = promise.map(|(zone, deadline)| (date_in(zone, hour), deadline));
        let in_time = there.filter(|(date, deadline)| date <= deadline).map(|(date, _)| date);
        let mut user = model.clone();
        let mut skipped = Vec::from_iter(days(in_time.unwrap_or(today), after(today, -1)));
        skipped.retain(|date| !user.signed.contains(date) && !is_day_off(&user.own(&rules), *date));
        skipped.retain(|date| user.signed.last() < Some(date));
        user.excused.extend(&skipped);
        let mut user = user.as_of(&rules, today);

        let seen = app.respond("GET", zone, hour);
        assert_eq!(length(&seen), user.walk(&rules, today).length, "{context}");
        assert_eq!(excused(&seen), user.excused, "{context}");
        assert_eq!(seen["freezes"], user.freezes(), "{context}");

        let posted = app.respond("POST", zone, hour);
        // Time never runs backwards here, so only a move west gives a date before a signed one.
        let is_new = user.signed.last() < Some(&today);
        assert_eq!(posted["accepted"], is_new, "{context}");
        if !is_new && !user.signed.contains(&today) {
            assert_eq!(posted["reason"], "too_old", "{context}");
        }
        if posted["accepted"] == false {
            continue;
        }
        let status = &posted["status"];
        assert_eq!(length(status), length(&seen) + 1, "{context}");
        assert!(in_time.is_none() || length(status) == last_length + 1, "{context}");
        user.sign(&rules, today, today);
        assert_eq!(length(status), user.walk(&rules, today).length, "{context}");
        assert_eq!(excused(status), user.excused, "{context}");
        assert_eq!(status["freezes"], user.freezes(), "{context}");
        assert_eq!(granted(&app.paid, &rules), user.worth(&rules), "{context}");

        promise = user.alive_until(&rules, today).map(|deadline| (zone, deadline));
        (model, last_length) = (user, length(status));
        skips += u32::from(!skipped.is_empty());
    }
    skips
}

#[test]
fn travel_never_ends_a_streak() {
    assert!((0..60).map(travel).sum::<u32>() > 100);
}
