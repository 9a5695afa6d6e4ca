//! The values that a loader has gathered of one pattern, or of one of its events.

use super::LoadOptions;
use super::assigner::Assigner;
use super::doubts::ValueEvidence;
use super::per_day::PerDay;
use super::per_user::PerUser;
use super::user_days::UserDays;
use crate::activity::{Activity, SharedBitmap, share};
use crate::date::Span;
use crate::error::{QuotedKey, Result, ensure};
use crate::ids::Users;
use crate::keys::KeyPattern;
use crate::{Date, memory};

/// Its calls take the text of each name, and say whether a value in the range was added.
pub(super) struct Gathered<'a> {
    keys: KeyPattern,
    bounds: Span,
    values: Values<'a>,
    /// Values that are sets of users, which take their offsets at the end.
    sets: Vec<(Date, Users<'a>)>,
    evidence: ValueEvidence,
}

enum Values<'a> {
    PerDay(PerDay<'a>),
    PerUser(PerUser),
    UserDays(UserDays),
}

impl<'a> Gathered<'a> {
    pub fn new(keys: KeyPattern, options: &LoadOptions) -> Result<Self> {
        let (values, first_day_bit) = match keys.layout().bit_is_user() {
            true => (Values::PerDay(PerDay::default()), None),
            false if keys.period().is_daily() => (Values::UserDays(UserDays::default()), None),
            false => (
                Values::PerUser(PerUser::new(&keys, options)?),
                Some(keys.as_options().shift as u32),
            ),
        };
        let evidence = ValueEvidence::new(first_day_bit);
        Ok(Self { keys, bounds: options.bounds()?, values, sets: Vec::new(), evidence })
    }

    /// A quick yes for most of the names that are wanted.
    pub fn recognises(&self, name: &[u8]) -> bool {
        matches!(&self.values, Values::PerUser(users) if users.recognises(name))
    }

    /// The days of the keys that say who came, where no range was needed to read them.
    pub fn days_found(&self) -> Option<Span> {
        match &self.values {
            Values::PerDay(days) => days.span(&self.keys),
            Values::UserDays(days) => days.span(),
            Values::PerUser(_) => None,
        }
    }

    /// Keeps a per-day value as it is. `None` is a key that Redis lacks.
    pub fn add(
        &mut self,
        name: &[u8],
        value: Option<SharedBitmap<'a>>,
        assigner: &mut Assigner,
    ) -> Result<bool> {
        let parsed = self.keys.expect_text(name)?;
        let Values::PerDay(days) = &mut self.values else {
            return value
                .map_or(Ok(false), |value| self.add_copy(name, value.as_bytes(), assigner));
        };
        if !self.bounds.contains(parsed.start) {
            return Ok(false);
        }
        let is_there = value.is_some();
        if let Some(value) = &value {
            value.check_plain(|| format!("the key {}", QuotedKey(name)))?;
            self.evidence.note(value.as_bytes());
        }
        days.add(parsed, value).map(|()| is_there)
    }

    pub fn add_users(
        &mut self,
        name: &[u8],
        users: Users<'a>,
        assigner: &mut Assigner,
    ) -> Result<bool> {
        if !self.keys.layout().bit_is_user() || self.keys.as_options().segment_size.is_some() {
            ensure!(
                users.space.map().is_none(),
                Mismatch,
                "the key {} is no whole day of users, and its value is users from an IdMap: to mean their offsets, give its bytes",
                QuotedKey(name)
            );
            return self.add(name, Some(users.bits), assigner);
        }
        self.sets.push((self.keys.expect_text(name)?.start, users));
        self.add(name, Some(share([])), assigner)
    }

    #[inline(always)]
    pub fn add_copy(&mut self, name: &[u8], value: &[u8], assigner: &mut Assigner) -> Result<bool> {
        let is_in_range = match &mut self.values {
            Values::PerUser(users) => users.add(&self.keys, name, value, assigner)?,
            Values::UserDays(days) => days.add(&self.keys, self.bounds, name, value, assigner)?,
            Values::PerDay(_) => {
                return self.add(name, Some(share(memory::copied(value)?)), assigner);
            }
        };
        if is_in_range {
            self.evidence.note(value);
        }
        Ok(is_in_range)
    }

    pub fn finish(self, options: &LoadOptions, assigner: &mut Assigner) -> Result<Activity<'a>> {
        let mut activity = match self.values {
            Values::PerDay(days) => days.finish(&self.keys, options, assigner)?,
            Values::PerUser(users) => users.finish(&self.keys, options, assigner)?,
            Values::UserDays(days) => days.finish(&self.keys, options, assigner)?,
        };
        activity.warnings.extend(self.evidence.warning());
        activity.with_sets(self.sets, assigner)
    }
}
