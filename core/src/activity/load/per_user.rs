//! Keys that hold one user's days, turned into days in bulk.

use super::affixes::Affixes;
use super::assigner::Assigner;
use super::day_batch::DayBatch;
use super::{LoadOptions, check_density};
use crate::activity::{Activity, Day};
use crate::date::Span;
use crate::error::{Error, QuotedKey, Result, ensure};
use crate::streaks::{Stray, check_stray};

use crate::bitmap::Bitmap;
use crate::ids::Id;
use crate::keys::KeyPattern;

/// More periods than this are quicker to parse than to search.
const MAX_AFFIXES: usize = 16;

pub(super) struct PerUser {
    span: Span,
    shift: u32,
    stray: Stray,
    periods: Vec<Period>,
    /// The text around the id, for each period whose keys have been seen.
    affixes: Vec<(Affixes, usize)>,
}

/// The days that share a key.
struct Period {
    days: Span,
    /// The bits among a value's first 32 that can be no day.
    strays: u32,
    is_present: bool,
    batches: Vec<DayBatch>,
}

impl PerUser {
    pub fn new(keys: &KeyPattern, options: &LoadOptions) -> Result<Self> {
        ensure!(
            options.start.is_some() && options.end.is_some(),
            Invalid,
            "per-user keys cannot tell a future day from a missed one: give start and end"
        );
        let span = options.bounds()?;
        let shift = keys.as_options().shift as u32;
        let periods = keys.periods(span).map(|days| Period::new(days, span, shift)).collect();
        Ok(Self { span, shift, stray: options.stray, periods, affixes: Vec::new() })
    }

    pub fn recognises(&self, key: &[u8]) -> bool {
        self.read_by_affixes(key).is_some()
    }

    /// Returns whether the key is in the range.
    #[inline(always)]
    pub fn add(
        &mut self,
        keys: &KeyPattern,
        key: &[u8],
        value: &[u8],
        assigner: &mut Assigner,
    ) -> Result<bool> {
        // Nearly every key is a sound month of a period that has been seen, with a small id.
        if let Some((uid, period)) = self.read_by_affixes(key)
            && let Some(offset) = assigner.plain_offset(uid)
            && let Some(word) = short_word(value)
            && let Period { is_present: true, strays, batches, .. } = &mut self.periods[period]
            && let [batch @ DayBatch { bit: ..32, .. }] = &mut batches[..]
            && word & *strays == 0
        {
            return batch.add(offset, word << batch.bit).map(|()| true);
        }
        self.add_any(keys, key, value, assigner)
    }

    #[inline(never)]
    fn add_any(
        &mut self,
        keys: &KeyPattern,
        key: &[u8],
        value: &[u8],
        assigner: &mut Assigner,
    ) -> Result<bool> {
        let found = match self.read_by_affixes(key) {
            Some((uid, period)) => Some((uid.into(), period)),
            None => self.parse(keys, key)?,
        };
        let Some((uid, period)) = found else { return Ok(false) };
        let period = &mut self.periods[period];
        check_stray(period.days, value, self.shift, self.stray).map_err(|why| in_key(key, why))?;
        let offset = assigner.offset(uid)?;
        period.is_present = true;
        for batch in &mut period.batches {
            let bits = u64::from_be_bytes(Bitmap::new(value).padded(batch.bit / 8));
            batch.add(offset, (bits << (batch.bit % 8) >> 32) as u32)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn read_by_affixes(&self, key: &[u8]) -> Option<(u64, usize)> {
        for (affixes, period) in &self.affixes {
            if let Some(uid) = affixes.uid(key) {
                return Some((uid, *period));
            }
        }
        None
    }

    fn parse<'k>(&mut self, keys: &KeyPattern, key: &'k [u8]) -> Result<Option<(Id<'k>, usize)>> {
        let parsed = keys.expect_text(key)?;
        let period = self.periods.binary_search_by_key(&parsed.start, |period| period.days.first);
        let (Ok(period), Some(uid)) = (period, parsed.uid) else { return Ok(None) };
        let Some(number) = Id::Text(uid).as_int() else { return Ok(Some((uid.into(), period))) };
        if self.periods.len() <= MAX_AFFIXES
            && self.affixes.iter().all(|&(_, known)| known != period)
        {
            let (before, rest) = key.split_at(uid.as_ptr().addr() - key.as_ptr().addr());
            self.affixes.push((Affixes::new(before, &rest[uid.len()..]), period));
        }
        Ok(Some((Id::Int(number), period)))
    }

    pub fn finish<'a>(
        self,
        keys: &KeyPattern,
        options: &LoadOptions,
        assigner: &Assigner,
    ) -> Result<Activity<'a>> {
        let absent = self.periods.iter().filter(|period| !period.is_present);
        options.check_missing(
            "key like",
            absent.map(|period| keys.key(period.days.first, Some("*".into()), 0)),
        )?;
        let batches: Vec<DayBatch> =
            self.periods.into_iter().flat_map(|period| period.batches).collect();

        let users = batches.iter().map(DayBatch::users).sum();
        // Days before an epoch are in no key.
        let early = self.span.len() - batches.iter().map(|batch| batch.days.len()).sum::<usize>();
        let mut days = vec![Day::Empty; early];
        for batch in batches {
            days.extend(batch.into_days()?);
        }
        check_density(days.iter().map(Day::strlen), users)?;
        Ok(Activity::new(self.span, days, assigner.space.clone()))
    }
}

impl Period {
    fn new(days: Span, range: Span, shift: u32) -> Self {
        let wanted = days.overlap(range).into_iter().flat_map(|shared| shared.pieces(32));
        let batches = wanted
            .map(|piece| DayBatch::new(piece, (piece.first.0 - days.first.0 + shift) as usize));
        let from = |bit: u32| u32::MAX.checked_shr(bit).unwrap_or(0);
        let strays = !from(shift) | from(shift + days.len() as u32);
        Self { days, strays, is_present: false, batches: batches.collect() }
    }
}

/// A value of one to four bytes, padded with zeros. No branch could predict its length.
#[inline(always)]
fn short_word(value: &[u8]) -> Option<u32> {
    let last @ ..4 = value.len().wrapping_sub(1) else { return None };
    let word = u32::from_be_bytes([0, 1, 2, 3].map(|at| value[last.min(at)]));
    Some(word & u32::MAX << (24 - 8 * last))
}

#[cold]
fn in_key(key: &[u8], why: Error) -> Error {
    Error::new(why.kind(), format!("in the key {}, {why}", QuotedKey(key)))
}
