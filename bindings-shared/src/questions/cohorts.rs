//! The options of retention and of the lifecycle, which own what the core's options borrow.

use std::ops::RangeInclusive;

use daybits::Result;
use daybits::activity::{Activity, Period};
use daybits::ids::Users;
use daybits::query::{Cohort, LifecycleOptions, RetentionOptions};

use super::scope::users;
use crate::{ActivityValue, FromValue, HostActivity, Options, Value};

pub struct Retention {
    pub(super) plain: RetentionOptions<'static>,
    members: Option<Activity<'static>>,
    then: Option<Activity<'static>>,
    known_before: Option<Users<'static>>,
    pub brackets: Option<Vec<RangeInclusive<u32>>>,
}

impl Retention {
    /// Every option but `brackets` and `max_age`, which one cell does not take.
    pub(super) fn read<V: ActivityValue>(
        asked: &HostActivity,
        options: &mut Options<V>,
    ) -> Result<Self, V::Error> {
        let mut plain = RetentionOptions::default();
        let mut members = None;
        match options.take("cohort") {
            Some(word) if word.is_text() => plain.cohort = word.text()?.parse()?,
            Some(other) => {
                let expected = "\"active\", \"first_seen\" or an Activity as the cohort";
                members = Some(other.activity(expected)?);
            }
            None => (),
        }
        options.set("mode", &mut plain.mode)?;
        plain.period = period(options)?.unwrap_or(plain.period);
        let then = options.take("then").map(|then| then.activity("an Activity as then"));
        let then = then.transpose()?;
        let known_before = users(options, "known_before", asked.activity.space())?;
        Ok(Self { plain, members, then, known_before, brackets: None })
    }

    pub fn options(&self) -> RetentionOptions<'_> {
        let mut options: RetentionOptions = self.plain;
        options.cohort = self.members.as_ref().map_or(options.cohort, Cohort::Of);
        options.then = self.then.as_ref();
        options.known_before = self.known_before.as_ref();
        options
    }
}

/// A bracket of retention: one age, or a pair of them.
impl FromValue for RangeInclusive<u32> {
    fn read<V: Value>(name: &str, value: &V) -> Result<Self, V::Error> {
        match value.items().as_deref() {
            Ok([first, last]) => Ok(first.read(name)?..=last.read(name)?),
            Ok(_) => {
                Err(V::type_error("a bracket is one age, or a pair of its first and last".into()))
            }
            Err(_) => value.read(name).map(|age| age..=age),
        }
    }
}

pub struct Lifecycle {
    period: Option<Period>,
    known_before: Option<Users<'static>>,
}

impl Lifecycle {
    pub(super) fn read<V: ActivityValue>(
        asked: &HostActivity,
        options: &mut Options<V>,
    ) -> Result<Self, V::Error> {
        let period = period(options)?;
        Ok(Self { period, known_before: users(options, "known_before", asked.activity.space())? })
    }

    pub fn options(&self) -> LifecycleOptions<'_> {
        let mut options = LifecycleOptions::default();
        options.period = self.period.unwrap_or(options.period);
        options.known_before = self.known_before.as_ref();
        options
    }
}

/// The options `period` and `week_start`.
pub(super) fn period<V: Value>(options: &mut Options<V>) -> Result<Option<Period>, V::Error> {
    let word: Option<String> = options.option("period")?;
    Ok(Period::from_options(word.as_deref(), options.option("week_start")?)?)
}
