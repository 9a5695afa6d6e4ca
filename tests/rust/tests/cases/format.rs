//! Which fields a case may have, and when a result is the expected one.

use serde_json::{Value, json};

use super::step::{self, entries, items};

const CALL: [&str; 4] = ["call", "on", "args", "options"];
/// These give keys or months, of which a case lists all. It may leave a record's fields out.
const GIVE_MAPS: [&str; 2] = ["to_keys", "to_months"];

/// A field that the replay would pass over, such as a misspelt one.
pub fn unknown_field(case: &Value) -> Option<&str> {
    let in_step = |step| {
        let has_error = Value::get(step, "error").is_some();
        unknown_in_call(step, if has_error { &["error", "says"] } else { &["is"] })
    };
    first_not_in(case, &["name", "make", "steps"])
        .or_else(|| unknown_in_value(&case["make"]))
        .or_else(|| items(&case["steps"]).find_map(in_step))
}

fn unknown_in_call<'a>(call: &'a Value, outcome: &[&str]) -> Option<&'a str> {
    first_not_in(call, &[&CALL, outcome].concat())
        .or_else(|| entries(call).find_map(|(_, value)| unknown_in_value(value)))
}

fn unknown_in_value(value: &Value) -> Option<&str> {
    match value {
        Value::Object(fields) if fields.contains_key("call") => unknown_in_call(value, &[]),
        Value::Object(fields) if fields.contains_key("hex") => first_not_in(value, &["hex"]),
        Value::Object(fields) if fields.contains_key("int") => first_not_in(value, &["int"]),
        Value::Object(fields) => fields.values().find_map(unknown_in_value),
        _ => items(value).find_map(unknown_in_value),
    }
}

fn first_not_in<'a>(object: &'a Value, known: &[&str]) -> Option<&'a str> {
    entries(object).map(|(name, _)| name.as_str()).find(|name| !known.contains(name))
}

pub fn is_result(got: &Value, step: &Value) -> bool {
    let Some(expected) = step.get("is") else { return false };
    let is_map = GIVE_MAPS.iter().any(|&name| step["call"] == name);
    let has_extra_keys = is_map && entries(got).count() != entries(expected).count();
    matches(got, expected) && !has_extra_keys
}

fn matches(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (_, Value::Object(fields)) if fields.contains_key("int") => *got == step::number(expected),
        (Value::Object(got), Value::Object(fields)) => {
            fields.iter().all(|(name, item)| got.get(name).is_some_and(|got| matches(got, item)))
        }
        (Value::Array(got), Value::Array(items)) => {
            got.len() == items.len() && got.iter().zip(items).all(|(got, item)| matches(got, item))
        }
        (Value::Number(got), Value::Number(number)) if number.is_f64() || got.is_f64() => {
            (got.as_f64().unwrap() - number.as_f64().unwrap()).abs()
                <= 1e-9 * number.as_f64().unwrap().abs()
        }
        _ => got == expected,
    }
}

#[test]
fn a_key_that_nobody_expects_fails_a_case() {
    let in_step = |step: Value| unknown_field(&json!({"steps": [step]})).map(String::from);
    assert_eq!(unknown_field(&json!({"step": []})), Some("step"));
    assert_eq!(in_step(json!({"call": "a", "option": {}, "is": 1})).unwrap(), "option");
    assert_eq!(in_step(json!({"call": "a", "says": "b", "is": 1})).unwrap(), "says");
    assert_eq!(in_step(json!({"call": "a", "args": [{"call": "b", "is": 1}]})).unwrap(), "is");

    let got = json!({"a": 1, "b": 2});
    assert!(is_result(&got, &json!({"call": "streak", "is": {"a": 1}})));
    assert!(!is_result(&got, &json!({"call": "streak", "is": {"c": null}})));
    assert!(!is_result(&got, &json!({"call": "to_keys", "is": {"a": 1}})));
}
