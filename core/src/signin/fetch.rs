//! The current streak, from keys that are read only as far back as it goes.

use super::{RunRules, SignIns, Stray, Streak, StreakRules};
use crate::date::Span;
use crate::error::{Error, Result};
use crate::host::Data;
use crate::{Date, Id, KeyPattern, Slot, Source};

/// Ten years.
const LOOKBACK_DAYS: u32 = 3653;

impl SignIns {
    /// The slot to read next for the current streak, or `None` once it is complete or reaches
    /// back `lookback_days`, ten years unless told.
    /// An async caller loops over this and [`merge`](Self::merge).
    ///
    /// # Errors
    /// As [`KeyPattern::locate`].
    pub fn next_fetch(
        &self,
        keys: &KeyPattern,
        uid: Id,
        today: Date,
        rules: &StreakRules,
        lookback_days: Option<u32>,
    ) -> Result<Option<(Date, Slot)>> {
        keys.check_has_days()?;
        let day = day_to_fetch(self.streak(today, rules), keys, today, lookback_days);
        day.map(|day| Ok((day, keys.locate(day, uid)?))).transpose()
    }
}

/// A streak that goes back past the days which have a name stays truncated.
fn day_to_fetch(
    streak: Streak,
    keys: &KeyPattern,
    today: Date,
    lookback_days: Option<u32>,
) -> Option<Date> {
    let lookback_days = lookback_days.unwrap_or(LOOKBACK_DAYS).into();
    let is_in_reach = |&day: &Date| today.days_since(day) <= lookback_days;
    streak.needs.filter(is_in_reach).filter(|&day| keys.names_all(Span::of(day, 1)))
}

/// The current streak, calling `fetch` for each key that it reaches, latest first.
/// `fetch` gives a key's value, or an empty one for a missing key.
///
/// # Errors
/// Whatever `fetch` fails with, and `Stray` for a value that holds no such days.
pub fn fetch_streak<'a, V: Source, E: From<Error>>(
    mut fetch: impl FnMut(&str) -> Result<V, E>,
    keys: &KeyPattern,
    today: Date,
    uid: impl Into<Id<'a>>,
    rules: &StreakRules,
    lookback_days: Option<u32>,
) -> Result<Streak, E> {
    keys.check_text_names()?;
    let mut walk = StreakFetch::new(keys, uid.into(), today, rules.into(), lookback_days)?;
    while let Some(key) = walk.next_name()? {
        walk.add_value(fetch(&key)?)?;
    }
    Ok(walk.streak())
}

/// [`fetch_streak`] a step at a time, so that a host can await each key.
#[doc(hidden)]
pub struct StreakFetch {
    stored: KeyPattern,
    /// The same, with text for names.
    keys: KeyPattern,
    uid: String,
    today: Date,
    rules: RunRules,
    lookback_days: Option<u32>,
    known: SignIns,
    /// The day and the key that were last asked for.
    asked: (Date, String),
    /// The keys of that day's other hours.
    unasked: Vec<String>,
}

#[doc(hidden)]
impl StreakFetch {
    pub(crate) fn new(
        keys: &KeyPattern,
        uid: Id,
        today: Date,
        rules: RunRules,
        lookback_days: Option<u32>,
    ) -> Result<Self> {
        keys.check_has_days()?;
        keys.check_names_all(Span::of(today, 1))?;
        Ok(Self {
            stored: keys.clone(),
            keys: keys.text_names(),
            uid: uid.to_string(),
            today,
            rules,
            lookback_days,
            known: SignIns::default(),
            asked: (today, String::new()),
            unasked: Vec::new(),
        })
    }

    /// The key to read next, or null once the streak is complete.
    pub fn next_key(&mut self) -> Result<Data> {
        self.next_name()?.map_or(Ok(Data::Null), |name| Data::key(&self.stored, name))
    }

    fn next_name(&mut self) -> Result<Option<String>> {
        if self.unasked.is_empty() || self.known.get(self.asked.0) == Some(true) {
            let next = day_to_fetch(self.streak(), &self.keys, self.today, self.lookback_days);
            let Some(day) = next else { return Ok(None) };
            self.keys.days_around(day)?;
            self.asked.0 = day;
            self.unasked = self.keys.keys(day, day, Some(Id::Text(&self.uid)))?;
        }
        Ok(self.unasked.pop().inspect(|name| name.clone_into(&mut self.asked.1)))
    }

    fn add_value(&mut self, value: impl Source) -> Result<()> {
        let values = [(&self.asked.1, value)];
        let uid = Some(Id::Text(&self.uid));
        self.known.merge(&SignIns::from_keys(values, &self.keys, uid, Stray::Refuse)?);
        Ok(())
    }

    /// Takes that key's value. Where a bit is a user, the reply to GETBIT will do.
    pub fn add_reply<V: crate::host::Value>(
        &mut self,
        reply: &V,
        is_number: bool,
    ) -> Result<(), V::Error> {
        if is_number && self.keys.layout().bit_is_user() {
            self.known.add_day(self.asked.0, reply.bit()?);
            return Ok(());
        }
        Ok(self.add_value(reply.bytes()?)?)
    }

    /// The streak, as far as it has been read.
    pub fn streak(&self) -> Streak {
        self.rules.streak_through(&self.known, self.today, self.today)
    }
}
