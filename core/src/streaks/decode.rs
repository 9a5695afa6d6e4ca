//! From what Redis replies to days.

use super::SignIns;
use crate::bitmap::storage::{Borrowed, blocks, clipped};
use crate::bitmap::{Bitmap, Source};
use crate::date::Span;
use crate::error::{Quoted, Result, ensure, error};
use crate::ids::Id;
use crate::keys::KeyPattern;
use crate::words::{decimal, word_enum};
use crate::{Date, Month};

word_enum! {
    /// What to do with a set bit that can be no real day, such as 30 February.
    #[derive(Default)]
    pub enum Stray("stray") {
        /// Refuse the value and name the likely causes.
        #[default]
        Refuse = "error",
        /// Read the real days and drop the rest.
        Ignore = "ignore",
    }
}

impl SignIns {
    /// The usual width of a BITFIELD GET that reads a month.
    pub const MONTH_WIDTH: u32 = 31;

    /// These days are signed, and every other day is known to be unsigned.
    pub fn from_dates(dates: impl IntoIterator<Item = Date>) -> Self {
        let mut sign_ins = Self { signed: dates.into_iter().collect(), ..Self::default() };
        sign_ins.known.insert(Span::ALL);
        sign_ins
    }

    /// From GETBIT replies on per-day keys. Only these days are known.
    pub fn from_days(days: impl IntoIterator<Item = (Date, bool)>) -> Self {
        let mut sign_ins = Self::default();
        days.into_iter().for_each(|(date, signed)| sign_ins.add_day(date, signed));
        sign_ins
    }

    /// From monthly values whose bit 0 is the 1st. Give a missing key as an empty value.
    ///
    /// # Errors
    /// `Stray` for a set bit that can be no real day.
    pub fn from_months<V: Source>(months: impl IntoIterator<Item = (Month, V)>) -> Result<Self> {
        let mut sign_ins = Self::default();
        for (month, value) in months {
            sign_ins.add_month(month, &value, 0, Stray::Refuse)?;
        }
        Ok(sign_ins)
    }

    /// From one user's keys and values, in any layout. Per-day keys need the `uid`.
    ///
    /// # Errors
    /// `Mismatch` for a key of another pattern or user, `Stray` for a set bit that can be no real
    /// day, and `Invalid` for keys of every event, or of everyone's week or month.
    pub fn from_keys<K: AsRef<[u8]>, V: Source>(
        values: impl IntoIterator<Item = (K, V)>,
        keys: &KeyPattern,
        uid: Option<Id>,
        stray: Stray,
    ) -> Result<Self> {
        keys.check_has_days()?;
        keys.check_one_event()?;
        let mut sign_ins = Self::default();
        let mut owner = uid.map(|uid| uid.to_string());
        for (key, value) in values {
            let name = keys.text_of(key.as_ref()).ok_or_else(|| keys.misfit(key.as_ref()))?;
            let key = keys.expect_text(&name)?;
            let Some(key_uid) = key.uid else {
                let uid = uid
                    .ok_or_else(|| error!(Invalid, "per-day keys hold every user: give the uid"))?;
                let (segment, offset) = keys.user_bit(uid)?;
                ensure!(
                    key.segment.unwrap_or(0) == segment,
                    Mismatch,
                    "user {uid} is in segment {segment} only"
                );
                let value = Bitmap::new(value);
                value.check_plain(|| format!("the value for {}", key.start))?;
                let byte: [u8; 1] = value.padded(offset as usize / 8);
                sign_ins.add_day(key.start, Bitmap::new(byte).getbit(offset % 8));
                continue;
            };
            let owner = owner.get_or_insert_with(|| key_uid.into());
            ensure!(
                owner == key_uid,
                Mismatch,
                "these keys mix users {} and {}: sign-ins are one user's",
                Quoted(owner),
                Quoted(key_uid)
            );
            sign_ins.add_key(keys, key.span(), &value, stray)?;
        }
        Ok(sign_ins)
    }

    /// From the reply to `BITFIELD key GET u<width> 0` on a monthly key. Later days are unknown.
    ///
    /// ```
    /// use daybits::streaks::{SignIns, Stray, parse_reply};
    ///
    /// // The lowest of these 31 bits would be 31 April.
    /// let reply = parse_reply("1) (integer) 2147483646")?;
    /// let april = SignIns::from_bitfield("2026-04".parse()?, reply, SignIns::MONTH_WIDTH, 0, Stray::Refuse)?;
    /// assert_eq!(april.dates().count(), 30);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if the reply does not fit the width, and `Stray` for a set bit that can be no real
    /// day.
    pub fn from_bitfield(
        month: Month,
        reply: u64,
        width: u32,
        shift: u32,
        stray: Stray,
    ) -> Result<Self> {
        ensure!(
            shift < width && width < 64,
            Range,
            "the width of an unsigned field is 1 to 63 and more than the shift, not {width}"
        );
        ensure!(
            reply >> width == 0,
            Range,
            "{reply} does not fit u{width}: give the width that BITFIELD was given"
        );
        let mut sign_ins = Self::default();
        let bytes = (reply << (64 - width)).to_be_bytes();
        check_stray(month.span(), &bytes, shift, stray)?;
        let days = (width - shift).min(month.span().len() as u32);
        sign_ins.add_period(Span::of(month.first_day(), days), &bytes, shift, Stray::Ignore)?;
        Ok(sign_ins)
    }

    /// Adds a monthly value whose bit `shift` is the 1st.
    ///
    /// ```
    /// use daybits::streaks::{SignIns, Stray};
    ///
    /// let mut days = SignIns::default();
    /// days.add_month("2026-05".parse()?, b"\x40", 1, Stray::Refuse)?;
    /// days.add_day("2026-04-30".parse()?, true);
    /// assert_eq!(days.count("2026-04-30".parse()?, "2026-05-01".parse()?)?, 2);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Stray` for a set bit that can be no real day.
    pub fn add_month(
        &mut self,
        month: Month,
        value: &(impl Source + ?Sized),
        shift: u32,
        stray: Stray,
    ) -> Result<()> {
        self.add_period(month.span(), value, shift, stray)
    }

    /// Adds one day as known. A day that is already signed stays so.
    pub fn add_day(&mut self, date: Date, signed: bool) {
        self.known.insert(Span::of(date, 1));
        if signed {
            self.signed.insert(date);
        }
    }

    /// Adds the value of the per-user key that holds `period`.
    pub(crate) fn add_key(
        &mut self,
        keys: &KeyPattern,
        period: Span,
        value: &impl Source,
        stray: Stray,
    ) -> Result<()> {
        if keys.period().is_daily() {
            self.add_day(period.first, has_any_bit(value));
            return Ok(());
        }
        self.add_period(period, value, keys.as_options().shift as u32, stray)?;
        if keys.layout().is_endless() {
            self.known.insert(Span::ALL);
        }
        Ok(())
    }

    pub(super) fn add_period(
        &mut self,
        period: Span,
        value: &(impl Source + ?Sized),
        shift: u32,
        stray: Stray,
    ) -> Result<()> {
        check_stray(period, value, shift, stray)?;
        self.known.insert(period);
        let first = shift as usize / 8;
        let mut scratch = Vec::new();
        let bytes =
            Bitmap::new(clipped(value, &(first..first + period.len() / 8 + 2), &mut scratch));
        for day in 0..period.len().min(bytes.strlen() * 8) as u32 {
            if bytes.getbit(day + shift % 8) {
                self.signed.insert(Date(period.first.0 + day));
            }
        }
        Ok(())
    }
}

/// A key for one user and day marks that day with any bit.
fn has_any_bit(value: &(impl Source + ?Sized)) -> bool {
    let mut scratch = Vec::new();
    blocks(0..value.size())
        .any(|block| value.block(block, &mut scratch).iter().any(|&byte| byte != 0))
}

/// Reads the reply to an unsigned BITFIELD GET from text: `5`, `[5]` or `1) (integer) 5`.
///
/// # Errors
/// `Invalid` for other text.
pub fn parse_reply(text: &str) -> Result<u64> {
    let mut digits = text.trim_ascii();
    for label in ["1)", "(integer)", "["] {
        digits = digits.strip_prefix(label).unwrap_or(digits).trim_ascii();
    }
    let digits = digits.strip_suffix("]").unwrap_or(digits).trim_ascii();
    decimal(digits.as_bytes()).ok_or_else(|| {
        error!(Invalid, "{} is not the reply to one unsigned BITFIELD GET", Quoted(text))
    })
}

/// Refuses a per-user value that is no bitmap, or has a bit set outside the days of its period.
pub(crate) fn check_stray(
    period: Span,
    value: &(impl Source + ?Sized),
    shift: u32,
    stray: Stray,
) -> Result<()> {
    Bitmap::new(Borrowed(value)).check_plain(|| format!("the value for {period}"))?;
    if stray == Stray::Ignore {
        return Ok(());
    }
    let days = u64::from(shift)..u64::from(shift) + period.len() as u64;
    let mut scratch = Vec::new();
    let found = blocks(0..value.size()).find_map(|block| {
        let mut bytes = (block.start as u64..).zip(value.block(block, &mut scratch));
        bytes.find_map(|(at, &byte)| {
            let from = |bit: u64| (0xff_u32 >> bit.saturating_sub(at * 8).min(8)) as u8;
            let outside = byte & (!from(days.start) | from(days.end));
            (outside != 0).then(|| at * 8 + u64::from(outside.leading_zeros()))
        })
    });
    let Some(offset) = found else { return Ok(()) };
    let start = clipped(value, &(0..64), &mut scratch);
    let cause = match start.windows(3).any(|bytes| bytes == "\u{fffd}".as_bytes()) {
        true => "it looks like bytes decoded as UTF-8, so read the key as a buffer",
        false => {
            "the first day may not be at the bit that shift says, the key may be another period's, or redis-cli may have added a newline"
        }
    };
    let problem =
        if value.size() as u64 > days.end.div_ceil(8) { "is too long" } else { "does not fit" };
    Err(error!(
        Stray,
        "the value for {period} {problem}: bit {offset} can be no day; {cause}. Set stray to \"ignore\" to drop such bits"
    ))
}
