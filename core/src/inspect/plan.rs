//! From a family to the options that load it, under its own pattern or under the user's.

use std::cmp::Reverse;

use super::{Family, Offer};
use crate::keys::{KeyPattern, Serializer};
use crate::{Date, Result};

/// What a loader must be told, to take all of a family's keys.
///
/// ```
/// use daybits::inspect::Inspector;
///
/// let mut inspector = Inspector::default();
/// inspector.add(b"dau:2026-05-01", b"\x60");
/// inspector.add(b"dau:2026-05-03", b"\x40");
/// let family = &inspector.finish()?[0];
///
/// let plan = family.plan(family.keys.as_ref().unwrap())?;
/// assert_eq!(plan.start, Some("2026-05-01".parse()?));
/// assert_eq!(plan.end, Some("2026-05-03".parse()?));
/// assert!(plan.allow_missing); // 2 May has no key.
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadPlan {
    /// The first day that the keys have, if that is known.
    pub start: Option<Date>,
    /// The last day that the keys have, if that is known. Keys with an epoch have none.
    pub end: Option<Date>,
    /// Some periods in that range may have no key. A loader refuses those unless it is told to
    /// count them as empty.
    pub allow_missing: bool,
    /// Some values have a bit that can be no day. A loader refuses those unless it is told to
    /// ignore such bits.
    pub ignore_strays: bool,
}

impl LoadPlan {
    /// Takes in the days of other keys, which may leave a gap.
    pub(super) fn widen(&mut self, other: Self) {
        if self.start.is_some() && other.start.is_some() {
            self.start = self.start.min(other.start);
            self.end = self.end.max(other.end);
            self.allow_missing = true;
        }
    }
}

/// The family that a user's own pattern is about. Of several, it is the largest.
///
/// ```
/// use daybits::inspect::{Inspector, family_of};
///
/// let mut inspector = Inspector::default();
/// inspector.add(b"sign:1001:05", b"\xc0");
/// inspector.add(b"sign:1002:05", b"\x80\x01");
/// let families = inspector.finish()?;
///
/// let mut options = daybits::keys::Options::default();
/// options.year = Some(2026);
/// let keys = daybits::keys::KeyPattern::with_options("sign:{uid}:{MM}", options)?;
/// let family = family_of(&families, &keys).unwrap();
///
/// let keys = family.keys_for(&keys)?;
/// assert_eq!(family.plan(&keys)?.end, Some("2026-12-31".parse()?));
/// # Ok::<(), daybits::Error>(())
/// ```
pub fn family_of<'a>(
    families: impl IntoIterator<Item = &'a Family>,
    keys: &KeyPattern,
) -> Option<&'a Family> {
    let wrapped = keys.with_serializer(Some(Serializer::Java));
    let reads = |name: &[u8]| keys.parse(name).is_some() || wrapped.parse(name).is_some();
    let is_meant =
        |family: &Family| family.is_read_alike_by(keys) || family.offers_for(keys).next().is_some();
    families
        .into_iter()
        .filter(|family| is_meant(family) || reads(&family.example))
        .min_by_key(|family| (!is_meant(family), Reverse(family.count)))
}

impl Family {
    /// The user's own pattern, with what was found of its keys in place of each option that it
    /// leaves at the default. [`family_of`] has an example.
    ///
    /// # Errors
    /// As [`KeyPattern::with_options`].
    pub fn keys_for(&self, keys: &KeyPattern) -> Result<KeyPattern> {
        let mut options = keys.as_options().clone();
        options.serializer = options.serializer.or(self.options.serializer);
        // Under a reading that was not offered, nothing else that was found holds.
        if let Some(offer) = self.offers_for(keys).next() {
            options.map_ids |= offer.options.map_ids;
            if options.shift == 0 {
                options.shift = offer.options.shift;
            }
        } else if self.is_read_alike_by(keys) && !keys.layout().bit_is_user() {
            if options.shift == 0 {
                options.shift = self.shift.unwrap_or(0).into();
            }
            // The ids of an unsettled family may be anything, and a map takes them all.
            options.map_ids |= self.options.map_ids || self.keys.is_none();
        }
        KeyPattern::with_options(keys.as_str(), options)
    }

    /// How to load it with `keys`: its own, or those from [`keys_for`](Self::keys_for).
    ///
    /// # Errors
    /// `Range` if no name of `keys` stands for the family's last day.
    pub fn plan(&self, keys: &KeyPattern) -> Result<LoadPlan> {
        let has_its_shift = |offer: &&Offer| offer.options.shift == keys.as_options().shift;
        if let Some(offer) = self.offers_for(keys).find(has_its_shift)
            && offer.plan.start.is_some()
        {
            return Ok(offer.plan);
        }
        let (start, end) = self.days_under(keys)?;
        // Names with no year do not tell which of its months to expect.
        let lacks_year = keys.as_options().year.is_some();
        Ok(LoadPlan {
            start,
            end,
            allow_missing: self.gaps > 0 || lacks_year,
            ignore_strays: self.strays > 0 || !self.not_users.is_empty(),
        })
    }

    fn days_under(&self, keys: &KeyPattern) -> Result<(Option<Date>, Option<Date>)> {
        let options = keys.as_options();
        if options.epoch.is_some() {
            return Ok((options.epoch, None));
        }
        if self.keys.as_ref() == Some(keys) {
            return Ok((self.start, self.end));
        }
        if let Some(end) = self.end.filter(|_| self.is_read_alike_by(keys)) {
            // Under another shift, the last day that anyone signed is another day of its key.
            return Ok((self.start, Some(keys.days_around(end)?.last)));
        }
        if options.year.is_some() && !keys.layout().bit_is_user() {
            return Ok((Some(keys.first_day()), Some(keys.last_day())));
        }
        Ok((None, None))
    }

    fn offers_for(&self, keys: &KeyPattern) -> impl Iterator<Item = &Offer> {
        self.offers.iter().filter(|offer| is_alike(keys, &offer.pattern))
    }

    fn is_read_alike_by(&self, keys: &KeyPattern) -> bool {
        is_alike(keys, &self.pattern)
    }
}

/// Whether `keys` has this pattern, but for braces and for what stands for an event, a segment or
/// a `*`. An id or an hour in such a place is another reading.
fn is_alike(keys: &KeyPattern, pattern: &str) -> bool {
    let without_braces = |text: &str| text.replace(['{', '}'], "");
    let form = without_braces(&pattern.replace("{event}", "*").replace("{segment}", "*"));
    let event = keys.as_options().event.as_deref().unwrap_or("*");
    let texts = [keys.as_str(), &keys.as_str().replace("{event}", event)];
    let has_same_fields = |field| keys.as_str().contains(field) == pattern.contains(field);
    ["{uid}", "H}"].into_iter().all(has_same_fields)
        && texts.into_iter().any(|text| fits(&without_braces(text), &form))
}

/// Whether `text` is `form`, with one character or more in the place of each `*`.
fn fits(text: &str, form: &str) -> bool {
    let mut parts = form.split('*');
    let first = parts.next().unwrap_or_default();
    let Some(last) = parts.next_back() else { return text == form };
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let rest = between.and_then(|between| parts.try_fold(between, after_gap_and));
    rest.is_some_and(|rest| !rest.is_empty())
}

/// What follows the first `part` that has at least one character before it.
fn after_gap_and<'a>(text: &'a str, part: &str) -> Option<&'a str> {
    let mut letters = text.chars();
    letters.next()?;
    Some(letters.as_str().split_once(part)?.1)
}
