//! One user's keys, and what they held at one instant.

use std::collections::BTreeMap;

use super::command::{Bit, Change, Command};
use super::machine::Need;
use super::record::KeyCopy;
use crate::Date;
use crate::bitmap::Bitmap;
use crate::date::Span;
use crate::error::{Error, QuotedKey, Result};
use crate::ids::Id;
use crate::keys::KeyPattern;
use crate::streaks::{SignIns, Stray};

/// Nothing lists a user's keys, so their history is taken to begin after five years with none.
const QUIET_DAYS: i64 = 1830;

/// Some of one user's keys of one pattern, by the first day of each.
#[derive(Clone)]
pub(super) struct Periods {
    keys: KeyPattern,
    uid: String,
    values: BTreeMap<Date, Vec<u8>>,
}

impl Periods {
    pub fn new(keys: &KeyPattern, uid: &str) -> Self {
        Self { keys: keys.clone(), uid: uid.into(), values: BTreeMap::new() }
    }

    /// Adds the keys of these days, to be read by the next command.
    pub fn include(&mut self, days: Option<Span>) {
        for period in days.into_iter().flat_map(|days| self.keys.periods(days)) {
            self.values.entry(period.first).or_default();
        }
    }

    /// Asks for more keys, until it has every one that the user can have in `bounds` up to today.
    pub fn need_all(&self, today: Date, bounds: Span) -> Result<(), Need> {
        let oldest = self.values.iter().find(|(_, value)| !value.is_empty());
        let oldest = oldest.map_or(today, |(&first, _)| first).min(today).min(bounds.last);
        let quiet = Span { first: oldest.offset(-QUIET_DAYS).unwrap_or(Date::MIN), last: today };
        let periods = quiet.overlap(bounds).into_iter().flat_map(|days| self.keys.periods(days));
        match periods.filter(|period| !self.values.contains_key(&period.first)).last() {
            Some(unread) => Err(Need::AllBefore(unread.last.min(today).min(bounds.last), bounds)),
            None => Ok(()),
        }
    }

    /// Adds the keys that a record has a copy of, but for those that have been read.
    pub fn guess(&mut self, copy: &KeyCopy) {
        let periods = self.keys.periods(Span { first: copy.first, last: Date::MAX });
        for (period, value) in periods.zip(&copy.values) {
            self.values.entry(period.first).or_insert_with(|| value.clone());
        }
    }

    /// The first day and the values of the keys from `first`'s to the one before `today`'s.
    pub fn copy(&self, first: Date, today: Date) -> Option<(Date, Vec<Vec<u8>>)> {
        let earlier =
            self.keys.periods(Span { first, last: today }).filter(|days| days.last < today);
        let value = |period: Span| self.values.get(&period.first).cloned().unwrap_or_default();
        Some((earlier.clone().next()?.first, earlier.map(value).collect()))
    }

    fn key(&self, first: Date) -> Vec<u8> {
        let name = self.keys.key(first, Some(self.uid.as_str().into()), 0);
        // `Setup::check_uid` has refused an id that is too long.
        self.keys.stored_name(&name).unwrap_or_default()
    }

    /// The names of the keys before these, the latest first.
    pub fn earlier_keys(&self) -> impl Iterator<Item = Vec<u8>> {
        let before = |first: &Date| Some(self.keys.days_around(first.offset(-1)?).ok()?.first);
        let latest = self.values.keys().next().and_then(before);
        std::iter::successors(latest, before).map(|first| self.key(first))
    }

    /// The keys that exist and hold some of these days.
    pub fn existing_keys(&self, days: Span) -> impl Iterator<Item = Vec<u8>> {
        let first = self.keys.days_around(days.first).map_or(days.first, |period| period.first);
        let existing = self.values.range(first..=days.last).filter(|(_, value)| !value.is_empty());
        existing.map(|(&first, _)| self.key(first))
    }

    /// Takes a value for each key, in the order of their days.
    fn update<'r>(&mut self, found: &mut impl Iterator<Item = &'r [u8]>) {
        for (value, found) in self.values.values_mut().zip(found) {
            found.clone_into(value);
        }
    }

    /// The days of these keys. A key that Redis lacks has expired if the `archive` has days of it.
    pub fn days(&self, archive: Option<&SignIns>) -> Result<SignIns> {
        let mut days = SignIns::default();
        for (&first, value) in &self.values {
            let period = self.keys.days_around(first)?;
            days.add_key(&self.keys, period, value, Stray::Refuse).map_err(|why| {
                Error::new(why.kind(), format!("in the key {}, {why}", QuotedKey(&self.key(first))))
            })?;
            if let Some(archive) = archive.filter(|_| value.is_empty()) {
                archive.dates_within(period).for_each(|date| days.add_day(date, true));
            }
        }
        Ok(days)
    }

    /// The days that can be read, however damaged the keys are.
    pub fn readable_days(&self) -> SignIns {
        let mut days = SignIns::default();
        for (&first, value) in &self.values {
            let period = self.keys.days_around(first);
            drop(period.and_then(|period| days.add_key(&self.keys, period, value, Stray::Ignore)));
        }
        days
    }

    /// Makes the keys of the `changed` days hold `days`, and gives those in which it set a bit.
    /// A key that had expired gets all of its days back, since one that exists is believed.
    pub fn write(
        &mut self,
        command: &mut Command,
        days: &SignIns,
        changed: Span,
    ) -> Result<Vec<Vec<u8>>> {
        let mut filled = Vec::new();
        for period in Vec::from_iter(self.keys.periods(changed)) {
            let Some(value) = self.values.get_mut(&period.first) else { continue };
            let mut stored = SignIns::default();
            stored.add_key(&self.keys, period, &*value, Stray::Refuse)?;
            let cleared = stored.dates().filter(|&date| days.get(date) == Some(false));
            let set = days.dates_within(period).filter(|&date| stored.get(date) != Some(true));
            for (date, is_set) in
                cleared.map(|date| (date, false)).chain(set.map(|date| (date, true)))
            {
                let Bit { key, offset } = Bit::locate(&self.keys, date, Id::Text(&self.uid))?;
                Bitmap::new(&mut *value).setbit(offset, is_set)?;
                command.write(
                    &key,
                    if is_set { Change::SetBit(offset) } else { Change::ClearBit(offset) },
                );
                if is_set && filled.last() != Some(&key) {
                    filled.push(key);
                }
            }
        }
        Ok(filled)
    }
}

#[derive(Clone)]
pub(super) struct Snapshot {
    pub record_key: Vec<u8>,
    pub record: Vec<u8>,
    pub signed: Periods,
    pub marks: Option<Periods>,
    /// The key and the value of some pages of the backlog, by their numbers.
    pub pages: BTreeMap<u32, (Vec<u8>, Vec<u8>)>,
}

impl Snapshot {
    /// A command that reads these keys.
    pub fn read(&self) -> Command {
        let mut command = Command::default();
        self.entries().for_each(|(key, _)| command.compare(key, None));
        command
    }

    /// A command that applies its writes only if the keys still hold these values.
    pub fn expect(&self) -> Command {
        let mut command = Command::default();
        self.entries().for_each(|(key, value)| command.compare(key, Some(value)));
        command
    }

    fn entries(&self) -> impl Iterator<Item = (Vec<u8>, &[u8])> {
        let bitmaps = [&self.signed].into_iter().chain(&self.marks).flat_map(|periods| {
            periods.values.iter().map(|(&first, value)| (periods.key(first), &value[..]))
        });
        let pages = self.pages.values().map(|(key, value)| (key.clone(), &value[..]));
        [(self.record_key.clone(), &self.record[..])].into_iter().chain(bitmaps).chain(pages)
    }

    /// Takes the value of each key, in the order of its commands.
    pub fn update(&mut self, found: Vec<&[u8]>) {
        let mut found = found.into_iter();
        self.record = found.next().unwrap_or_default().into();
        for periods in [&mut self.signed].into_iter().chain(&mut self.marks) {
            periods.update(&mut found);
        }
        for ((_, value), found) in self.pages.values_mut().zip(found) {
            found.clone_into(value);
        }
    }
}
