//! From values, keys and events to an activity.

mod affixes;
mod assigner;
mod day_batch;
mod doubts;
mod events;
mod gathered;
mod growing_days;
mod kinds;
mod known_ids;
mod left_out;
mod loader;
mod per_day;
mod per_user;
mod sets;
mod user_days;

use std::collections::BTreeMap;

pub use events::EventLoader;
pub use loader::Loader;

use self::doubts::ValueEvidence;
use super::{Activity, Day, SharedBitmap, share};
use crate::activity::Period;
use crate::bitmap::{BitOp, Bitmap, MAX_BYTES, bitop, check_offset};
use crate::date::Span;
use crate::error::{Result, ensure, error};
use crate::ids::{Id, IdMap, IdSpace};
use crate::inspect::LoadPlan;
use crate::keys::KeyPattern;
use crate::streaks::Stray;
use crate::words::word_enum;
use crate::{Date, memory};

/// Streak lengths are 16 bits wide.
const MAX_DAYS: usize = u16::MAX as usize;

word_enum! {
    /// What to do when a key inside the range is absent.
    #[derive(Default)]
    pub enum Missing("missing") {
        /// Refuse, and list what is missing: one expired key would end every long streak.
        #[default]
        Refuse = "error",
        /// Read it as days on which nobody was active.
        Empty = "empty",
    }
}

/// How to read an activity.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// The first day; by default the earliest that is given. Per-user keys require it.
    pub start: Option<Date>,
    /// The last day; by default the latest that is given. Per-user keys require it.
    pub end: Option<Date>,
    /// What to do about an absent key.
    pub missing: Missing,
    /// What to do about a bit of a per-user key that can be no real day.
    pub stray: Stray,
    /// The map that per-day values were written with, or one that takes the ids found in per-user
    /// keys, segments and events. [`Activity::ids`] gives it back with those added.
    pub ids: Option<IdMap>,
    /// Added to an id to give its offset. Keys take theirs from their pattern instead.
    pub shift: i64,
    /// Refuses a user past this offset.
    pub max_offset: Option<u32>,
}

/// The options that load a family as [`inspect`](mod@crate::inspect) found it.
impl From<LoadPlan> for LoadOptions {
    fn from(plan: LoadPlan) -> Self {
        Self {
            start: plan.start,
            end: plan.end,
            missing: if plan.allow_missing { Missing::Empty } else { Missing::Refuse },
            stray: if plan.ignore_strays { Stray::Ignore } else { Stray::Refuse },
            ..Self::default()
        }
    }
}

impl LoadOptions {
    /// The days that may be loaded.
    fn bounds(&self) -> Result<Span> {
        if let (Some(start), Some(end)) = (self.start, self.end) {
            return self.range([start, end]);
        }
        Span::new(self.start.unwrap_or(Date::MIN), self.end.unwrap_or(Date::MAX))
    }

    /// The range, with any end that was not given taken from `dates`.
    pub(super) fn range(
        &self,
        dates: impl IntoIterator<Item = Date, IntoIter: Clone>,
    ) -> Result<Span> {
        let dates = dates.into_iter();
        let start = self.start.or_else(|| dates.clone().min());
        let end = self.end.or_else(|| dates.max());
        let (start, end) =
            start.zip(end).ok_or_else(|| error!(Missing, "there is no day to load"))?;
        let span = Span::new(start, end)?;
        ensure!(
            span.len() <= MAX_DAYS,
            Limit,
            "{span} is more than the {MAX_DAYS} days that an activity holds"
        );
        Ok(span)
    }

    fn check_missing(&self, what: &str, mut names: impl Iterator<Item = String>) -> Result<()> {
        if self.missing == Missing::Empty {
            return Ok(());
        }
        let listed: Vec<_> = names.by_ref().take(10).collect();
        let more = if names.next().is_some() { " and more" } else { "" };
        ensure!(
            listed.is_empty(),
            Missing,
            "there is no {what} {}{more}: if nobody was active then, set missing to \"empty\"; if keys expired, load a later start",
            listed.join(", ")
        );
        Ok(())
    }
}

impl<'a> Activity<'a> {
    /// From the value of each day, in which a bit is a user. `None` is a key that Redis lacks.
    /// For users that come from another activity, call [`from_users`](Self::from_users).
    ///
    /// # Errors
    /// `Missing` for an absent day, `Mismatch` for a HyperLogLog or Roaring value,
    /// `Range` or `Limit` for an id that gives no offset, and
    /// `Invalid` for options that do not go together.
    pub fn from_days<V: AsRef<[u8]> + Send + Sync + 'a>(
        days: impl IntoIterator<Item = (Date, Option<V>)>,
        options: &LoadOptions,
    ) -> Result<Self> {
        let bounds = options.bounds()?;
        let mut values = BTreeMap::new();
        let mut evidence = ValueEvidence::new(None);
        for (date, value) in days.into_iter().filter(|day| bounds.contains(day.0)) {
            if let Some(value) = &value {
                Bitmap::new(value).check_plain(|| format!("the value for {date}"))?;
                evidence.note(value.as_ref());
            }
            ensure!(
                values.insert(date, value.map(share)).is_none(),
                Invalid,
                "{date} is given twice"
            );
        }
        let space = IdSpace::new(options.shift, options.ids.as_ref())?;
        Self::from_values(values, Period::Day, space, options)?.with_doubts(evidence.warning())
    }

    /// From keys and values in any layout. Every key must fit the pattern; a [`Loader`] can sift.
    ///
    /// # Errors
    /// As the steps of a [`Loader`].
    pub fn from_keys<K: AsRef<[u8]>, V: AsRef<[u8]> + Send + Sync + 'a>(
        values: impl IntoIterator<Item = (K, Option<V>)>,
        keys: &KeyPattern,
        options: &LoadOptions,
    ) -> Result<Self> {
        let mut loader = Loader::new(keys, options)?;
        values.into_iter().try_for_each(|(key, value)| loader.add(key.as_ref(), value))?;
        loader.finish()
    }

    /// From two columns, of who was active and when, in any order and with repeats.
    /// A day with no event is empty. An [`EventLoader`] takes them in batches.
    /// For text ids, or large ones, set [`LoadOptions::ids`] to an empty map.
    ///
    /// # Errors
    /// `Mismatch` for columns of unequal length, `Missing` if no event is in the range, and `Range`
    /// or `Limit` for an id that gives no offset.
    pub fn from_events<'i>(
        uids: impl IntoIterator<Item: Into<Id<'i>>, IntoIter: ExactSizeIterator>,
        dates: impl IntoIterator<Item = Date, IntoIter: ExactSizeIterator>,
        options: &LoadOptions,
    ) -> Result<Self> {
        let mut loader = EventLoader::new(options)?;
        loader.add(uids, dates)?;
        loader.finish()
    }

    /// The last step of every load.
    fn with_doubts(mut self, warnings: impl IntoIterator<Item = String>) -> Result<Self> {
        self.warnings.extend(warnings);
        self.warnings.extend(doubts::stray_ids(&self)?);
        Ok(self)
    }

    fn from_bits(span: Span, bits: &[(Date, u32)], space: IdSpace) -> Result<Self> {
        let mut days = vec![Vec::new(); span.len()];
        for &(date, offset) in bits {
            memory::push(&mut days[(date.0 - span.first.0) as usize], offset)?;
        }
        let days = days.into_iter().map(Day::from_offsets).collect::<Result<Vec<_>>>()?;
        check_density(days.iter().map(Day::strlen), bits.len() as u64)?;
        Ok(Self::new(span, days, space))
    }

    /// Each value is under the first day of its period.
    fn from_values(
        mut values: BTreeMap<Date, Option<SharedBitmap<'a>>>,
        period: Period,
        space: IdSpace,
        options: &LoadOptions,
    ) -> Result<Self> {
        let span = options.range(values.keys().copied())?;
        let days: Vec<_> = span.days().map(|date| values.remove(&date).flatten()).collect();
        let absent = span
            .days()
            .zip(&days)
            .filter(|(date, value)| value.is_none() && period.around(*date).first == *date);
        options.check_missing("value for", absent.map(|day| day.0.to_string()))?;
        let days = days.into_iter().map(|day| day.map(Day::from).unwrap_or_default()).collect();
        let activity = Self::new(span, days, space);
        activity.check_offsets(options.max_offset.unwrap_or(u32::MAX)).map(|()| activity)
    }

    pub(super) fn new(span: Span, days: Vec<Day<'a>>, space: IdSpace) -> Self {
        let size = days.iter().map(Day::strlen).max().unwrap_or(0).min(MAX_BYTES);
        Self {
            span,
            days: days.into(),
            grain: Period::Day,
            space,
            size,
            skipped: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Refuses a set bit that is past the guard, or that the map has no id for.
    pub(super) fn check_offsets(&self, max_offset: u32) -> Result<()> {
        for day in self.days.iter() {
            day.first_set_from(u64::from(max_offset) + 1)
                .map_or(Ok(()), |at| check_offset(at, max_offset))?;
        }
        let Some(ids) = self.ids() else { return Ok(()) };
        let unknown = if ids.len() == ids.places() {
            self.days.iter().find_map(|day| day.first_set_from(ids.len() as u64))
        } else {
            let active = self.everyone()?.bits;
            bitop(BitOp::Diff, &[active.as_bytes(), ids.held()?.as_bytes()])?.first_set_from(0)
        };
        ids.uids(unknown.map(|offset| offset as u32).as_slice()).map(drop)
    }
}

/// A day takes room by its users, but a set of users, or a row for each, takes it by the highest
/// offset. So a few very large ids are refused. `sizes` are those of the days as plain bits.
fn check_density(sizes: impl Iterator<Item = usize> + Clone, entries: u64) -> Result<()> {
    let longest = sizes.clone().max().unwrap_or(0) as u64;
    let is_sparse = longest >= (1 << 25).max(entries.saturating_mul(128));
    let bytes: u64 = sizes.map(|size| size as u64).sum();
    ensure!(
        !is_sparse || bytes <= (1 << 30).max(entries.saturating_mul(1024)),
        Limit,
        "as offsets, these ids would make each set of users take {longest} bytes, nearly all zero: give ids an IdMap"
    );
    Ok(())
}
