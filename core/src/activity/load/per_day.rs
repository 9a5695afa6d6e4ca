//! Keys that hold everyone's hour, day, week or month, whole or in segments.

use std::collections::BTreeMap;

use super::assigner::Assigner;
use super::{LoadOptions, check_density};
use crate::activity::{Activity, Day, Period, SharedBitmap, share};
use crate::bitmap::{BitOp, Bitmap, bit_range, bitop};
use crate::date::Span;
use crate::error::{Quoted, Result, ensure};
use crate::ids::{Id, join_id};
use crate::keys::{KeyPattern, ParsedKey};
use crate::{Date, memory};

#[derive(Default)]
pub(super) struct PerDay<'a> {
    segments: BTreeMap<u64, BTreeMap<Date, Option<SharedBitmap<'a>>>>,
}

impl<'a> PerDay<'a> {
    /// The days of the keys that were given.
    pub fn span(&self, keys: &KeyPattern) -> Option<Span> {
        let dates = self.segments.values().flat_map(|days| days.keys().copied());
        Some(Span { first: dates.clone().min()?, last: keys.days_around(dates.max()?).ok()?.last })
    }

    pub fn add(&mut self, key: ParsedKey, value: Option<SharedBitmap<'a>>) -> Result<()> {
        let days = self.segments.entry(key.segment.unwrap_or(0)).or_default();
        let slot = days.entry(key.start).or_default();
        *slot = match (slot.clone(), value) {
            (Some(earlier), Some(later)) => Some(share(bitop(BitOp::Or, &[earlier, later])?)),
            (earlier, later) => earlier.or(later),
        };
        Ok(())
    }

    /// `options` has both ends of the range.
    pub fn finish(
        self,
        keys: &KeyPattern,
        options: &LoadOptions,
        assigner: &mut Assigner,
    ) -> Result<Activity<'a>> {
        let activity = self.join(keys, options, assigner)?;
        Ok(Activity { grain: Period::of_keys(keys), ..activity })
    }

    fn join(
        mut self,
        keys: &KeyPattern,
        options: &LoadOptions,
        assigner: &mut Assigner,
    ) -> Result<Activity<'a>> {
        let Some(size) = keys.as_options().segment_size else {
            let days = self.segments.remove(&0).unwrap_or_default();
            return Activity::from_values(
                days,
                Period::of_keys(keys),
                assigner.space.clone(),
                options,
            );
        };
        let span = options.range([])?;
        options.check_missing(
            "key",
            self.absent(keys, span).map(|(segment, date)| keys.key(date, None, segment)),
        )?;
        for (segment, date, value) in values(&self.segments) {
            ensure!(
                value.first_set_from(size).is_none(),
                Stray,
                "the key {} has a bit set past its {size} ids: is that the segment size?",
                Quoted(&keys.key(date, None, segment))
            );
        }
        let own_id = |segment, offset| -> Result<Id> {
            Ok(Id::Int(
                i128::from(join_id(segment, offset, size)?) - i128::from(keys.as_options().shift),
            ))
        };
        if options.ids.is_none() {
            return self.join_bytes(span, own_id, assigner);
        }
        let mut bits = Vec::new();
        for (segment, date, value) in values(&self.segments) {
            for offset in value.offsets()? {
                memory::push(&mut bits, (date, assigner.offset(own_id(segment, offset)?)?))?;
            }
        }
        Activity::from_bits(span, &bits, assigner.space.clone())
    }

    /// A segment may open at any time as ids grow, but from then on each of its days is due.
    /// Some segment is due on every day.
    fn absent(&self, keys: &KeyPattern, span: Span) -> impl Iterator<Item = (u64, Date)> {
        let opens = |days: &BTreeMap<Date, _>| days.keys().next().copied();
        let earliest = self.segments.values().filter_map(opens).min();
        self.segments.iter().flat_map(move |(&segment, days)| {
            let first = opens(days).filter(|&first| Some(first) != earliest).unwrap_or(span.first);
            let due = keys.periods(Span { first, last: span.last }).map(|days| days.first);
            due.filter(|date| days.get(date).is_none_or(Option::is_none))
                .map(move |date| (segment, date))
        })
    }

    /// Segments are copied end to end, and no user is handled alone.
    fn join_bytes(
        self,
        span: Span,
        own_id: impl Fn(u64, u32) -> Result<Id<'static>>,
        assigner: &mut Assigner,
    ) -> Result<Activity<'a>> {
        let mut parts = vec![Vec::new(); span.len()];
        let mut given = 0;
        for (segment, date, value) in values(&self.segments) {
            let Some(&highest) = value.highest_offsets(1)?.first() else { continue };
            let last = assigner.offset(own_id(segment, highest)?)?;
            let bytes = &value.as_bytes()[..=highest as usize / 8];
            given += bytes.len() as u64;
            memory::push(
                &mut parts[date.days_since(span.first) as usize],
                Part { first: last - highest, last, bytes },
            )?;
        }
        let days = parts.iter().map(|parts| join_parts(parts)).collect::<Result<Vec<_>>>()?;
        check_density(days.iter().map(Day::strlen), given)?;
        Ok(Activity::new(span, days, assigner.space.clone()))
    }
}

fn values<V>(
    segments: &BTreeMap<u64, BTreeMap<Date, Option<Bitmap<V>>>>,
) -> impl Iterator<Item = (u64, Date, &Bitmap<V>)> {
    segments.iter().flat_map(|(&segment, days)| {
        days.iter().filter_map(move |(&date, value)| Some((segment, date, value.as_ref()?)))
    })
}

/// One segment of a day, with the offsets of its first bit and of its last user.
#[derive(Clone)]
struct Part<'p> {
    first: u32,
    last: u32,
    bytes: &'p [u8],
}

/// The parts are in order.
fn join_parts<'a>(parts: &[Part]) -> Result<Day<'a>> {
    let size = parts.last().map_or(0, |part| part.last as usize / 8 + 1);
    let are_far_apart = size / 8 > parts.iter().map(|part| part.bytes.len()).sum();
    if are_far_apart {
        let mut offsets = Vec::new();
        for part in parts {
            Bitmap::new(part.bytes)
                .iter()
                .try_for_each(|bit| memory::push(&mut offsets, part.first + bit))?;
        }
        return Day::from_sorted(&offsets);
    }
    let mut bytes = memory::zeroed(size)?;
    parts.iter().for_each(|part| bit_range::paste(&mut bytes, part.first.into(), part.bytes));
    Day::from_bytes(bytes)
}
