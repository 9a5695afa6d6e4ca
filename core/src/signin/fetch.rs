//! The current streak, from keys that are read only as far back as it goes.

use super::{RunRules, SignIns, Stray, Streak, StreakRules};
use crate::error::{Error, Result};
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
        slot_for(self.streak(today, rules), keys, uid, today, lookback_days)
    }
}

fn slot_for(
    streak: Streak,
    keys: &KeyPattern,
    uid: Id,
    today: Date,
    lookback_days: Option<u32>,
) -> Result<Option<(Date, Slot)>> {
    let lookback_days = lookback_days.unwrap_or(LOOKBACK_DAYS).into();
    match streak.needs {
        Some(day) if today.days_since(day) <= lookback_days => {
            Ok(Some((day, keys.locate(day, uid)?)))
        }
        _ => Ok(None),
    }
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
    let mut walk = StreakFetch::new(keys.clone(), uid.into(), today, rules.into(), lookback_days);
    while let Some(key) = walk.next_key()? {
        walk.add_value(fetch(&key)?)?;
    }
    Ok(walk.streak())
}

/// [`fetch_streak`] a step at a time, so that a host can await each key.
#[doc(hidden)]
pub struct StreakFetch {
    keys: KeyPattern,
    uid: String,
    today: Date,
    rules: RunRules,
    lookback_days: Option<u32>,
    known: SignIns,
    /// The day and the key that were last asked for.
    asked: (Date, String),
}

#[doc(hidden)]
impl StreakFetch {
    pub(crate) fn new(
        keys: KeyPattern,
        uid: Id,
        today: Date,
        rules: RunRules,
        lookback_days: Option<u32>,
    ) -> Self {
        let known = SignIns::default();
        let asked = (today, String::new());
        Self { keys, uid: uid.to_string(), today, rules, lookback_days, known, asked }
    }

    /// The key to read next, or `None` once the streak is complete.
    pub fn next_key(&mut self) -> Result<Option<String>> {
        let uid = Id::Text(&self.uid);
        let next = slot_for(self.streak(), &self.keys, uid, self.today, self.lookback_days)?;
        let Some((day, Slot { key, .. })) = next else { return Ok(None) };
        self.asked = (day, key.clone());
        Ok(Some(key))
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
