//! The keyword options of queries on an `Activity`.

use daybits::{Cohort, Period, RetentionOptions, Window};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::activity::Activity;
use crate::bytes::Bytes;
use crate::convert::{Int, Object, Options, Parsed, int};
use crate::error::{Result, wrong_type};

pub fn nothing(_: &Options) -> Result<()> {
    Ok(())
}

pub fn grace(given: &Options) -> Result<bool> {
    Ok(given.take("grace")?.unwrap_or(false))
}

pub fn period(word: Option<&str>, given: &Options) -> Result<Option<Period>> {
    let week_start = given.word("week_start")?;
    Ok(word.map(|word| Period::named(word, week_start)).transpose()?)
}

pub fn window(days: Option<Int>, word: Option<&str>, given: &Options) -> Result<Window> {
    Ok(Window::from_options(
        days.map(|days| int("window", days)).transpose()?,
        period(word, given)?,
    )?)
}

/// An option that is a bitmap of users. A list of ids is the likely mistake.
pub fn users(given: &Options, name: &str) -> Result<Option<Bytes>> {
    let read = |users: Object| {
        let expected = format!("a Bitmap as {name}: for ids, give activity.select(ids)");
        users.extract::<Bytes>().map_err(|_| wrong_type(&users, &expected))
    };
    given.take(name)?.map(read).transpose()
}

pub fn known_before(given: &Options) -> Result<Bytes> {
    Ok(users(given, "known_before")?.unwrap_or_else(|| Vec::new().into()))
}

/// Retention options that own what they refer to.
pub struct Question {
    plain: RetentionOptions<'static>,
    cohort: Option<daybits::Activity<'static>>,
    then: Option<daybits::Activity<'static>>,
    known_before: Bytes,
}

impl Question {
    pub fn read(given: &Options) -> Result<Self> {
        let (named, cohort) = match given.take::<Object>("cohort")? {
            Some(word) if word.is_instance_of::<PyString>() => {
                (word.extract::<Parsed<Cohort>>()?.0, None)
            }
            Some(other) => match other.cast::<Activity>() {
                Ok(members) => (Cohort::default(), Some(members.get().0.clone())),
                Err(_) => {
                    return Err(wrong_type(
                        &other,
                        "\"active\", \"first_seen\" or an Activity as the cohort",
                    ));
                }
            },
            None => (Cohort::default(), None),
        };
        let period = period(given.take::<String>("period")?.as_deref(), given)?.unwrap_or_default();
        let plain = RetentionOptions {
            cohort: named,
            mode: given.word("mode")?,
            period,
            ..Default::default()
        };
        let then = given.take::<Py<Activity>>("then")?.map(|then| then.get().0.clone());
        Ok(Self { plain, cohort, then, known_before: known_before(given)? })
    }

    pub fn options(&self) -> RetentionOptions<'_> {
        let cohort = self.cohort.as_ref().map_or(self.plain.cohort, Cohort::Of);
        RetentionOptions {
            cohort,
            then: self.then.as_ref(),
            known_before: self.known_before.as_ref(),
            ..self.plain
        }
    }
}
