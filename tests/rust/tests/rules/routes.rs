//! tests/routes.json, which Python and JavaScript replay too.

use daybits::checkins::routes::{self, Request, Response, Routes, Today};
use daybits::checkins::{CheckIns, MemoryStore, Options};
use daybits::ids::Id;
use daybits::keys::{self, KeyPattern};
use daybits::streaks::Target;
use daybits_tests::root;
use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::{Value, json};

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn list<T>(value: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().into_iter().flatten().map(read).collect()
}

fn targets(value: &Value) -> Vec<Target> {
    let entries = value.as_object().unwrap().iter();
    entries.map(|(days, points)| Target::new(days.parse().unwrap(), number(points))).collect()
}

fn check_ins(product: &Value) -> CheckIns {
    let mut options = Options::default();
    for (name, value) in product["options"].as_object().unwrap() {
        let rules = &mut options.rules;
        match name.as_str() {
            "freezeEvery" => rules.freeze_every = Some(number(value)),
            "maxFreezes" => rules.max_freezes = Some(number(value)),
            "points" => rules.points = list(value, number),
            "milestones" => rules.milestones = targets(value),
            "monthTotals" => rules.month_totals = targets(value),
            "makeupKeys" => options.makeup_keys = Some(text(value).parse().unwrap()),
            "makeupDays" => rules.makeup_days = number(value),
            "makeupsPerMonth" => rules.makeups_per_month = Some(number(value)),
            "makeupCards" => rules.makeup_cards = value == true,
            "rewardEvery" => rules.reward_every = Some(number(value)),
            "restDays" => rules.rest_days = list(value, |day| text(day).parse().unwrap()),
            "starts" => rules.starts = Some(text(value).parse().unwrap()),
            "lifetime" => options.lifetime = value == true,
            _ => panic!("the option {name} is not read here"),
        }
    }
    let (keys, mut layout) = (&product["keys"], keys::Options::default());
    layout.epoch = keys["epoch"].as_str().map(|epoch| epoch.parse().unwrap());
    let keys = KeyPattern::with_options(text(keys.get("pattern").unwrap_or(keys)), layout);
    CheckIns::new(keys.unwrap(), options).unwrap()
}

fn today_in(zone: &str, now: Timestamp, first_hour: i8) -> Option<Today> {
    let mut date = now.in_tz(zone).ok()?.date();
    let start = |date: Date| date.at(first_hour, 0, 0, 0).in_tz(zone).unwrap().timestamp();
    if now < start(date) {
        date = date.yesterday().unwrap();
    }
    Some(Today::new(date.try_into().unwrap(), start(date.tomorrow().unwrap()).as_second()))
}

fn respond(product: &Value, sent: &Value, store: &mut MemoryStore) -> Response {
    let (check_ins, settings) = (check_ins(product), &product["routes"]);
    let mut options = routes::Options::default();
    options.claim = list(&settings["claim"], |kind| text(kind).parse().unwrap());
    options.secret = settings["secret"].as_str().unwrap_or_default().into();
    let routes = Routes::new(check_ins.clone(), text(&settings["timeZone"]), options);

    let uid = sent["user"].as_str().map(Id::from).or(sent["user"].as_u64().map(Id::from));
    let mut request = Request::new(text(&sent["method"]), uid);
    request.query = sent["query"].as_str().unwrap_or_default();
    request.body = sent["body"].as_str().unwrap_or_default().as_bytes();
    (request.content_type, request.time_zone) = (sent["type"].as_str(), sent["timeZone"].as_str());
    let now = text(&sent["now"]).parse().unwrap();
    let first_hour = settings["dayStartsAt"].as_i64().unwrap_or(0) as i8;
    let mut reply = match routes.start(&request, move |zone| today_in(zone, now, first_hour)) {
        Ok(task) => task.run(|command| store.run(command)).unwrap(),
        Err(rejection) => return rejection,
    };
    if product["pays"] == true && sent["payFails"] != true {
        for reward in reply.due() {
            let task = check_ins.mark_paid(uid.unwrap(), &reward.id).unwrap();
            reply.settle(&reward.id, task.run(|command| store.run(command)).unwrap());
        }
    }
    reply.response()
}

#[test]
fn the_shared_cases_give_the_same_bytes() {
    let products = std::fs::read(root().join("tests/routes.json")).unwrap();
    let products: Vec<Value> = serde_json::from_slice(&products).unwrap();
    assert!(!products.is_empty());
    for product in products {
        let mut store = MemoryStore::default();
        for exchange in product["exchanges"].as_array().unwrap() {
            let Response { status, headers, body, .. } =
                respond(&product, &exchange["request"], &mut store);
            let reply =
                json!({ "status": status, "headers": Value::from_iter(headers), "body": body });
            assert_eq!(reply, exchange["reply"], "{}", exchange["request"]);
        }
    }
}
