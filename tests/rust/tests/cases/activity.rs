use std::ops::RangeInclusive;

use daybits::activity::{Activity, LoadOptions, Overlap, Period};
use daybits::ids::{Labels, Users};
use daybits::query::{
    Cohort, Excuses, FunnelOptions, Grouped, LeaderboardOptions, LifecycleOptions, Query,
    RetentionOptions, RewardOptions, Table, Window,
};
use daybits::{Date, Result};
use serde_json::{Value, json};

use super::Made;
use super::step::{self, Step, bytes, entries, hex_of, id, ids, keys, plain, word};

fn value(given: &Value) -> Option<Vec<u8>> {
    (!given.is_null()).then(|| bytes(given))
}

fn activity(given: &Value) -> Option<Activity<'static>> {
    if let Made::Activity(made) = step::make(given) { Some(made) } else { None }
}

pub fn users(given: &Value) -> Option<Users<'static>> {
    if let Made::Users(made) = step::make(given) { Some(made) } else { None }
}

/// Plain bytes are offsets of the activity that is asked.
fn users_for(all: &Activity, given: &Value) -> Option<Users<'static>> {
    users(given).or_else(|| Some(Users::from_offsets(value(given)?, all.space())))
}

pub fn bitop(step: Step) -> Result<Made> {
    let sources = Vec::from_iter(step::items(&step.0["args"]).filter_map(users));
    let result = Users::combine(step.parse(0)?, &sources)?;
    Ok(if step.name() == "db.bitop" { Made::Users(result) } else { plain(result.len()) })
}

fn table<R>(made: Result<Table<R>>) -> Result<Made> {
    Ok(Made::Table(made?.untyped()))
}

fn grouped_table<R>(made: Result<Grouped<R>>) -> Result<Made> {
    made?.untyped().map(Made::Table)
}

pub fn rows(table: &Table) -> Value {
    let row = |at| {
        let cell = |name| (name, json!(table.column(name).unwrap())[at].clone());
        Value::from_iter(table.columns().into_iter().map(cell))
    };
    (0..table.len()).map(row).collect()
}

pub fn make(step: Step) -> Result<Made> {
    let options = LoadOptions {
        start: step.get_or("start", None),
        end: step.get_or("end", None),
        missing: word(step.option("missing"))?,
        stray: word(step.option("stray"))?,
        ids: if let Made::Ids(ids) = step::make(step.option("ids")) { Some(ids) } else { None },
        shift: step.get_or("shift", 0),
        max_offset: step.get_or("max_offset", None),
    };
    let pairs = || entries(step.arg(0)).map(|(name, given)| (name, value(given)));
    Ok(Made::Activity(match step.name() {
        "Activity.from_days" => Activity::from_days(
            pairs().map(|(date, value)| (date.parse().unwrap(), value)),
            &options,
        )?,
        "Activity.from_keys" => Activity::from_keys(pairs(), &keys(step.arg(1))?, &options)?,
        "Activity.from_events" => Activity::from_events(
            Vec::from_iter(ids(step.arg(0))),
            step.get::<Vec<Date>>(1),
            &options,
        )?,
        "Activity.load" => Activity::load(&bytes(step.arg(0)))?,
        "Table.load" => return table(Table::load(&bytes(step.arg(0)))),
        _ => step.unknown(),
    }))
}

pub fn member(all: &Activity<'static>, step: Step) -> Result<Made> {
    match step.name() {
        "start" => Ok(plain(all.start())),
        "end" => Ok(plain(all.end())),
        "warnings" => Ok(plain(all.warnings())),
        "between" => all.between(step.get(0), step.get(1)).map(Made::Activity),
        "uids" => users_for(all, step.arg(0)).unwrap().uids().map(plain),
        "select" => all.select(ids(step.arg(0))).map(Made::Users),
        "sign_ins" => all.sign_ins(id(step.arg(0)).unwrap()).map(Made::SignIns),
        "extend" => {
            let overlap = step.option("overlap").as_str().map(str::parse::<Overlap>).transpose()?;
            all.extend_with(&activity(step.arg(0)).unwrap(), overlap).map(Made::Activity)
        }
        "after" => {
            let [first, last] = step.get_or("days", [0, 0]);
            let signups = activity(step.arg(0)).unwrap();
            query(all, step)?.after(&signups, first..=last).map(Made::Activity)
        }
        "reached" => query(all, step)?.reached(step.get(0)).map(Made::Activity),
        "groups" => {
            let mut labels = Labels::new(all.space());
            let names = step::items(step.arg(1)).map(|label| label.as_str().unwrap_or(""));
            labels.add(ids(step.arg(0)), names)?;
            query(all, step)?.groups(&labels, step.get_or("top", None::<usize>)).map(Made::Groups)
        }
        _ => answer(all, step),
    }
}

fn query<'q>(all: &'q Activity<'static>, step: Step) -> Result<Query<'q, 'static>> {
    let mut excuses = Excuses::default();
    excuses.rest_days = step.get_or("rest_days", Vec::new());
    excuses.frozen = step.get_or("frozen", Vec::new());
    excuses.forgive = step.get_or("forgive", 0);
    let (start, end) = (step.get_or("start", all.start()), step.get_or("end", all.end()));
    let mut query = Query::new(all).with_excuses(&excuses)?.with_rows(start, end)?;
    if let Some(users) = users_for(all, step.option("where")) {
        query = query.among(&users)?;
    }
    if step.get_or("partial", false) {
        query = query.with_partial();
    }
    Ok(if step.get_or("grace", false) { query.with_grace() } else { query })
}

fn answer(all: &Activity<'static>, step: Step) -> Result<Made> {
    let query = query(all, step)?;
    let week_start = word(step.option("week_start"))?;
    let period = Period::from_options(step.option("period").as_str(), Some(week_start))?;
    let window = || Window::given(step.get_or("window", None), period);
    let known_before = users_for(all, step.option("known_before"));
    let (members, then) = (activity(step.option("cohort")), activity(step.option("then")));

    let mut retention = RetentionOptions::default();
    retention.cohort = match &members {
        Some(members) => Cohort::Of(members),
        None => word(step.option("cohort"))?,
    };
    retention.mode = word(step.option("mode"))?;
    retention.period = period.unwrap_or_default();
    retention.then = then.as_ref();
    retention.max_age = step.get_or("max_age", None);
    retention.known_before = known_before.as_ref();
    let mut lifecycle = LifecycleOptions::default();
    lifecycle.period = retention.period;
    lifecycle.known_before = retention.known_before;
    let mut funnel = FunnelOptions::default();
    funnel.same_day = step.get_or("same_day", None);
    funnel.names = step.get_or("names", None);
    funnel.period = period;
    let later = match step.name().starts_with("funnel") {
        true => Vec::from_iter(step::items(step.arg(0)).filter_map(activity)),
        false => Vec::new(),
    };
    let (steps, within) = (Vec::from_iter(&later), step.get_or("within", 0));

    // The metrics that a query has both with groups and without.
    macro_rules! count {
        ($query:expr, $table:ident) => {
            match step.name() {
                "active" => $table($query.active(window()?.unwrap_or_default())),
                "stickiness" => $table($query.stickiness(window()?)),
                "retention" if step.option("brackets").is_array() => {
                    $table($query.retention_brackets(&brackets(step), &retention))
                }
                "retention" => $table($query.retention(&retention)),
                "funnel" if period.is_some() => {
                    $table($query.funnel_periods(&steps, within, &funnel))
                }
                "funnel" => $table($query.funnel(&steps, within, &funnel)),
                "funnel_days" => $table($query.funnel_days(&steps, within, &funnel)),
                "lifecycle" => $table($query.lifecycle(&lifecycle)),
                "days_active" => $table($query.days_active(step.get(0), step.get(1))),
                "streak_histogram" => $table($query.streak_histogram(step.get(0))),
                "rewards" if reward_options(step).has_amounts() => {
                    $table($query.points(&reward_options(step)))
                }
                "rewards" => $table($query.rewards(&reward_options(step))),
                _ => step.unknown(),
            }
        };
    }
    if step.option("by").get("call").is_some() {
        let Made::Groups(groups) = step::make(step.option("by")) else { step.unknown() };
        let grouped = query.by(groups)?;
        return count!(grouped, grouped_table);
    }
    if step.option("by").is_object() {
        let groups =
            entries(step.option("by")).map(|(name, users)| (name, users_for(all, users).unwrap()));
        let grouped = query.by(groups)?;
        return count!(grouped, grouped_table);
    }
    match step.name() {
        "count_any" => query.count_any(step.get(0), step.get(1)).map(plain),
        "count_every" => query.count_every(step.get(0), step.get(1)).map(plain),
        "users_any" => query.users_any(step.get(0), step.get(1)).map(Made::Users),
        "users_at_least" => {
            query.users_at_least(step.get(0), step.get(1), step.get(2)).map(Made::Users)
        }
        "lifecycle_users" => {
            query.lifecycle_users(step.get(0), step.parse(1)?, &lifecycle).map(Made::Users)
        }
        "retention_users" => {
            query.retention_users(step.get(0), step.get(1), &retention).map(Made::Users)
        }
        "funnel_users" => {
            let reached: Option<u32> = step.get_or("reached", None);
            query.funnel_users(&steps, within, reached, &funnel).map(Made::Users)
        }
        "users" => table(query.users(step.get(0))),
        "streaks" => table(query.streaks(step.get(0))?.to_table()),
        "leaderboard" => table(query.leaderboard(step.get(0), &leaderboard_options(step)?)),
        "to_keys" => query.to_keys(&keys(step.arg(0))?).map(step::values),
        "to_events" => {
            query.to_events().map(|(uid, date)| plain(json!({ "uid": uid, "date": date })))
        }
        _ => count!(query, table),
    }
}

fn brackets(step: Step) -> Vec<RangeInclusive<u32>> {
    let age = |ages: &Value, end: usize| ages.get(end).unwrap_or(ages).as_u64().unwrap() as u32;
    step::items(step.option("brackets")).map(|ages| age(ages, 0)..=age(ages, 1)).collect()
}

fn reward_options(step: Step) -> RewardOptions {
    let mut options = RewardOptions::default();
    options.every = step.get_or("reward_every", None);
    options.milestones = step.targets("milestones");
    options.points = step.get_or("points", Vec::new());
    options
}

fn leaderboard_options(step: Step) -> Result<LeaderboardOptions> {
    let mut options = LeaderboardOptions::default();
    options.top = step.get_or("top", options.top);
    options.by = word(step.option("by"))?;
    Ok(options)
}

pub fn table_member(made: &Table, step: Step) -> Result<Made> {
    match (step.name(), step::make(step.arg(0))) {
        ("merge", Made::Table(other)) => table(made.merge(&other)),
        ("average", _) => table(made.average()),
        ("compare", _) => table(made.compare(step.arg(0).as_str().unwrap())),
        ("save", _) => Ok(plain(hex_of(made.save()?))),
        _ => step.unknown(),
    }
}
