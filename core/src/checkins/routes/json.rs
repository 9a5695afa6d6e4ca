//! The results as a page reads them: names in camel case, in an order that never varies.

use crate::Date;
use crate::checkins::Status;
use crate::checkins::outlook::Offer;
use crate::streaks::{NextReward, Reward, Rules, SignIns, Streak, Target};

const DAY_SECONDS: i64 = 86_400;

pub(super) trait Json {
    fn json(&self) -> String;
}

#[derive(Default)]
pub(super) struct Object(Vec<String>);

impl Object {
    pub fn with(mut self, name: &str, value: impl Json) -> Self {
        self.0.push(format!("{}:{}", name.json(), value.json()));
        self
    }

    /// Leaves out a value that is its type's default.
    fn with_set<T: Json + Default + PartialEq>(self, name: &str, value: T) -> Self {
        if value == T::default() { self } else { self.with(name, value) }
    }
}

/// Seconds since 1970.
pub(super) struct Instant(pub i64);

macro_rules! json {
    ($($type:ty: |$value:ident| $json:expr;)+) => {$(
        impl Json for $type {
            fn json(&self) -> String {
                let $value = self;
                $json
            }
        }
    )+};
}

json! {
    bool: |flag| flag.to_string();
    u32: |number| number.to_string();
    u64: |number| number.to_string();
    str: |text| tinyjson::JsonValue::String(text.into()).stringify().unwrap_or_default();
    String: |text| text.as_str().json();
    Date: |date| date.to_string().json();
    SignIns: |days| days.to_string().json();
    Object: |object| format!("{{{}}}", object.0.join(","));
}

impl<T: Json + ?Sized> Json for &T {
    fn json(&self) -> String {
        T::json(self)
    }
}

impl<T: Json> Json for Option<T> {
    fn json(&self) -> String {
        self.as_ref().map_or_else(|| "null".into(), T::json)
    }
}

impl<T: Json> Json for Vec<T> {
    fn json(&self) -> String {
        format!("[{}]", Vec::from_iter(self.iter().map(T::json)).join(","))
    }
}

impl Json for Instant {
    fn json(&self) -> String {
        let date = Date::from_unix_days(self.0.div_euclid(DAY_SECONDS)).ok();
        let second = self.0.rem_euclid(DAY_SECONDS);
        let time = format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
        date.map(|date| format!("{date}T{time}.000Z")).json()
    }
}

impl Json for Streak {
    fn json(&self) -> String {
        Object::default()
            .with("length", self.length)
            .with("span", self.span)
            .with("start", self.start)
            .with("end", self.end)
            .with("signedToday", self.signed_today)
            .with("truncated", self.truncated)
            .with("needs", self.needs)
            .with("freezes", self.freezes)
            .json()
    }
}

impl Json for NextReward {
    fn json(&self) -> String {
        Object::default()
            .with("length", self.length)
            .with("previous", self.previous)
            .with("remaining", self.remaining)
            .with("date", self.date)
            .json()
    }
}

impl Json for Reward {
    fn json(&self) -> String {
        Object::default()
            .with("kind", self.kind.name())
            .with("at", self.at)
            .with("id", &self.id)
            .with("points", self.points)
            .json()
    }
}

impl Json for Offer {
    fn json(&self) -> String {
        Object::default()
            .with("date", self.date)
            .with("length", self.length)
            .with("earned", &self.earned)
            .with("costsCard", self.costs_card)
            .json()
    }
}

/// Numbers of days alone, or else each with its points.
#[derive(Default, PartialEq)]
struct Targets(Vec<Target>);

impl Json for Targets {
    fn json(&self) -> String {
        if self.0.iter().all(|target| target.points == 0) {
            return Vec::from_iter(self.0.iter().map(|target| target.days)).json();
        }
        let add = |object: Object, target: Target| object.with(&target.days.json(), target.points);
        Target::in_order(&self.0).fold(Object::default(), add).json()
    }
}

/// The rules that are not the default, as the options that a page draws with.
impl Json for Rules {
    fn json(&self) -> String {
        let Self {
            grace,
            rest_days,
            frozen,
            forgive,
            freeze_every,
            max_freezes,
            reset,
            starts,
            ends,
            week_start,
            makeup_days,
            makeups_per_month,
            makeup_cards,
            reward_every,
            milestones,
            milestones_once,
            month_totals,
            points,
            points_end,
        } = self.clone();
        let default = Self::default();
        Object::default()
            .with_set("grace", grace == Some(true))
            .with_set("restDays", Vec::from_iter(rest_days.iter().map(|day| day.name())))
            .with_set("frozen", frozen)
            .with_set("forgive", forgive)
            .with_set("freezeEvery", freeze_every)
            .with_set("maxFreezes", max_freezes)
            .with_set("reset", reset.map(|cycle| cycle.name()))
            .with_set("starts", starts)
            .with_set("ends", ends)
            .with_set("weekStart", (week_start != default.week_start).then(|| week_start.name()))
            .with_set("makeupDays", makeup_days)
            .with_set("makeupsPerMonth", makeups_per_month)
            .with_set("makeupCards", makeup_cards)
            .with_set("rewardEvery", reward_every)
            .with_set("milestonesOnce", milestones_once)
            .with_set("pointsEnd", (points_end != default.points_end).then(|| points_end.name()))
            .with_set("milestones", Targets(milestones))
            .with_set("monthTotals", Targets(month_totals))
            .with_set("points", points)
            .json()
    }
}

impl From<&Status> for Object {
    fn from(status: &Status) -> Self {
        Self::default()
            .with("today", status.today)
            .with("streak", status.streak)
            .with("nextReward", status.next_reward)
            .with("makeupsLeft", status.makeups_left)
            .with("unpaid", &status.unpaid)
            .with("signIns", &status.sign_ins)
            .with("madeUp", &status.made_up)
            .with("rules", &status.rules)
            .with("cards", status.cards)
            .with("freezes", status.freezes)
            .with("excused", &status.excused)
            .with("aliveUntil", status.alive_until)
            .with("nextPoints", status.next_points)
            .with("total", status.total)
            .with("longest", status.longest)
    }
}
