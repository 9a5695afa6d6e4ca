//! Keys that hold one user's days, turned into days in bulk.

use super::assigner::Assigner;
use super::frame::Frame;
use super::strip::Strip;
use super::{LoadOptions, check_density};
use crate::activity::{Activity, share};
use crate::date::Span;
use crate::error::{Error, Quoted, Result, ensure, error};
use crate::signin::check_stray;

use crate::{Bitmap, Id, KeyPattern, Stray};

/// More periods than this are quicker to parse than to search.
const MAX_FRAMES: usize = 16;

pub(super) struct PerUser {
    span: Span,
    shift: u32,
    stray: Stray,
    assigner: Assigner,
    periods: Vec<Period>,
    frames: Vec<(Frame, usize)>,
}

/// The days that share a key.
struct Period {
    days: Span,
    /// The bits among a value's first 32 that can be no day.
    strays: u32,
    is_present: bool,
    strips: Vec<Strip>,
}

impl PerUser {
    pub fn new(keys: &KeyPattern, options: &LoadOptions) -> Result<Self> {
        ensure!(
            options.start.is_some() && options.end.is_some(),
            Invalid,
            "per-user keys cannot tell a future day from a missed one: give start and end"
        );
        let (span, shift) = (options.bounds()?, keys.options().shift as u32);
        let periods = keys.periods(span).map(|days| Period::new(days, span, shift)).collect();
        let assigner = Assigner::new(0, options)?;
        Ok(Self { span, shift, stray: options.stray, assigner, periods, frames: Vec::new() })
    }

    pub fn recognises(&self, key: &[u8]) -> bool {
        self.framed(key).is_some()
    }

    /// Returns whether the key is in the range.
    #[inline(always)]
    pub fn add(&mut self, keys: &KeyPattern, key: &[u8], value: &[u8]) -> Result<bool> {
        // Nearly every key is a sound month of a period that has been seen, with a small id.
        if let Some((uid, period)) = self.framed(key)
            && let Some(offset) = self.assigner.plain_offset(uid)
            && let Some(word) = short_word(value)
            && let Period { is_present: true, strays, strips, .. } = &mut self.periods[period]
            && let [strip @ Strip { bit: ..32, .. }] = &mut strips[..]
            && word & *strays == 0
        {
            return strip.add(offset, word << strip.bit).map(|()| true);
        }
        self.add_any(keys, key, value)
    }

    #[inline(never)]
    fn add_any(&mut self, keys: &KeyPattern, key: &[u8], value: &[u8]) -> Result<bool> {
        let found = match self.framed(key) {
            Some((uid, period)) => Some((uid.into(), period)),
            None => self.parse(keys, key)?,
        };
        let Some((uid, period)) = found else { return Ok(false) };
        let period = &mut self.periods[period];
        check_stray(period.days, value, self.shift, self.stray).map_err(|why| in_key(key, why))?;
        let offset = self.assigner.offset(uid)?;
        period.is_present = true;
        for strip in &mut period.strips {
            let bits = u64::from_be_bytes(Bitmap::new(value).padded(strip.bit / 8));
            strip.add(offset, (bits << (strip.bit % 8) >> 32) as u32)?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn framed(&self, key: &[u8]) -> Option<(u64, usize)> {
        for (frame, period) in &self.frames {
            if let Some(uid) = frame.uid(key) {
                return Some((uid, *period));
            }
        }
        None
    }

    fn parse<'k>(&mut self, keys: &KeyPattern, key: &'k [u8]) -> Result<Option<(Id<'k>, usize)>> {
        let parsed = keys.expect_key(key)?;
        let period = self.periods.binary_search_by_key(&parsed.start, |period| period.days.first);
        let (Ok(period), Some(uid)) = (period, parsed.uid) else { return Ok(None) };
        let Some(number) = Id::Text(uid).as_int() else { return Ok(Some((uid.into(), period))) };
        if self.periods.len() <= MAX_FRAMES && self.frames.iter().all(|frame| frame.1 != period) {
            let (before, rest) = key.split_at(uid.as_ptr().addr() - key.as_ptr().addr());
            self.frames.push((Frame::new(before, &rest[uid.len()..]), period));
        }
        Ok(Some((Id::Int(number), period)))
    }

    pub fn finish<'a>(self, keys: &KeyPattern, options: &LoadOptions) -> Result<Activity<'a>> {
        let absent = self.periods.iter().filter(|period| !period.is_present);
        options.check_missing(
            "key like",
            absent.map(|period| keys.key(period.days.first, Some("*".into()), 0)),
        )?;
        let strips: Vec<Strip> =
            self.periods.into_iter().flat_map(|period| period.strips).collect();

        check_density(
            strips.iter().map(Strip::bytes).sum(),
            strips.iter().map(Strip::users).sum(),
        )?;
        // Days before an epoch are in no key.
        let early = self.span.len() - strips.iter().map(|strip| strip.days.len()).sum::<usize>();
        let mut days = vec![share([]); early];
        for strip in strips {
            days.extend(strip.into_days()?.into_iter().map(share));
        }
        Ok(Activity::new(self.span, days, self.assigner.space))
    }
}

impl Period {
    fn new(days: Span, range: Span, shift: u32) -> Self {
        let wanted = days.overlap(range).into_iter().flat_map(|shared| shared.pieces(32));
        let strips =
            wanted.map(|piece| Strip::new(piece, (piece.first.0 - days.first.0 + shift) as usize));
        let from = |bit: u32| u32::MAX.checked_shr(bit).unwrap_or(0);
        let strays = !from(shift) | from(shift + days.len() as u32);
        Self { days, strays, is_present: false, strips: strips.collect() }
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
    error!(Stray, "in the key {}, {why}", Quoted(&String::from_utf8_lossy(key)))
}
