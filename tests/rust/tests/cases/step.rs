//! A step's arguments, and its result as JSON.

use std::str::FromStr;

use daybits::bitmap::Bitmap;
use daybits::ids::Id;
use daybits::keys::KeyPattern;
use daybits::streaks::Target;
use daybits::{Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::Made;

#[derive(Clone, Copy)]
pub struct Step<'a>(pub &'a Value);

impl<'a> Step<'a> {
    pub fn name(self) -> &'a str {
        self.0["call"].as_str().unwrap()
    }

    pub fn arg(self, index: usize) -> &'a Value {
        &self.0["args"][index]
    }

    pub fn option(self, name: &str) -> &'a Value {
        &self.0["options"][name]
    }

    pub fn get<T: DeserializeOwned>(self, index: usize) -> T {
        read(self.arg(index))
    }

    pub fn get_or<T: DeserializeOwned>(self, name: &str, default: T) -> T {
        read::<Option<T>>(self.option(name)).unwrap_or(default)
    }

    /// A list of days, or an object of their points.
    pub fn targets(self, name: &str) -> Vec<Target> {
        match self.option(name).as_object() {
            Some(amounts) => Vec::from_iter(
                amounts
                    .iter()
                    .map(|(days, points)| Target::new(days.parse().unwrap(), read(points))),
            ),
            None => {
                self.get_or::<Vec<u32>>(name, Vec::new()).into_iter().map(Target::from).collect()
            }
        }
    }

    pub fn parse<T: FromStr<Err = Error>>(self, index: usize) -> Result<T> {
        parse(self.arg(index))
    }

    pub fn unknown(self) -> ! {
        panic!("unknown call {}", self.0)
    }
}

pub fn make(value: &Value) -> Made {
    match value.get("call") {
        Some(_) => super::call(&mut Made::Plain(Value::Null), value).unwrap(),
        None => Made::Plain(value.clone()),
    }
}

pub fn number(value: &Value) -> Value {
    value["int"].as_str().map_or(value.clone(), |digits| digits.parse().unwrap())
}

pub fn read<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(number(&make(value).into_plain())).unwrap()
}

pub fn parse<T: FromStr<Err = Error>>(value: &Value) -> Result<T> {
    read::<String>(value).parse()
}

pub fn word<T: FromStr<Err = Error> + Default>(value: &Value) -> Result<T> {
    if value.is_null() { Ok(T::default()) } else { parse(value) }
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().unwrap().iter()
}

pub fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(make(value).into_plain()["hex"].as_str().unwrap_or("")).unwrap()
}

pub fn id(value: &Value) -> Option<Id<'_>> {
    value.as_str().map(Id::Text).or_else(|| number(value).as_number()?.as_i128().map(Id::Int))
}

pub fn ids(value: &Value) -> impl Iterator<Item = Id<'_>> {
    items(value).map(|item| id(item).unwrap())
}

pub fn keys(value: &Value) -> Result<KeyPattern> {
    match make(value) {
        Made::Keys(keys) => Ok(keys),
        _ => parse(value),
    }
}

pub fn plain(value: impl Serialize) -> Made {
    Made::Plain(json!(value))
}

pub fn hex_of(bytes: impl AsRef<[u8]>) -> Value {
    json!({ "hex": hex::encode(bytes) })
}

pub fn values<K: ToString>(values: Vec<(K, Bitmap)>) -> Made {
    Made::Plain(values.into_iter().map(|(key, value)| (key.to_string(), hex_of(value))).collect())
}

impl Made {
    pub fn into_plain(self) -> Value {
        match self {
            Self::Bitmap(bitmap) => hex_of(bitmap),
            Self::SignIns(days) => json!(days.dates().collect::<Vec<_>>()),
            Self::Keys(keys) => json!(keys),
            Self::Ids(ids) => json!(ids),
            Self::Filter(filter) => hex_of(filter.as_bytes()),
            Self::Activity(all) => json!(format!("{all:?}")),
            Self::Users(users) => {
                let uids = users.uids().unwrap();
                hex_of(Bitmap::from_iter(uids.iter().map(|uid| uid.as_int().unwrap() as u32)))
            }
            Self::Groups(_) => panic!("hosts differ in how they hold groups: give them as `by`"),
            Self::Table(table) => super::activity::rows(&table),
            Self::Plain(value) => value,
        }
    }
}
