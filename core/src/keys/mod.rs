//! Where a (user, day) lives: from it to a key and an offset, and back.

mod estimate;
mod layout;
mod template;

use std::{fmt, str::FromStr};

pub use estimate::{MemoryEstimate, MemoryOptions};
pub use layout::Layout;
use layout::Named;
use template::{Fields, Number, Template};

use crate::date::Span;
use crate::error::{Error, Quoted, Result, ensure, error};
use crate::host::{options, record};
use crate::ids::check_segment_size;
use crate::{Date, Id, split_id};

/// More keys than this in one list means a mistyped date.
const MAX_KEYS: usize = 65_535;
const MAX_DAY_SHIFT: i64 = 65_535;

options! {
    /// What a pattern's text cannot say.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
    pub struct KeyOptions {
        /// Added to the natural offset: 1 where the first day is bit 1, −1 where user 1 is bit 0.
        pub shift: i64,
        /// The day of bit 0, for a pattern with `{uid}` and no date.
        pub epoch: Option<Date>,
        /// How many ids share a key, for a pattern with `{segment}`.
        pub segment_size: Option<u64>,
    }
}

/// A family of keys, such as `sign:{uid}:{yyyyMM}` or `dau:{yyyy-MM-dd}`.
///
/// ```
/// let keys: daybits::KeyPattern = "sign:{uid}:{yyyyMM}".parse()?;
/// let slot = keys.locate("2026-05-13".parse()?, 1001)?;
/// assert_eq!((slot.key.as_str(), slot.offset), ("sign:1001:202605", 12));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyPattern {
    text: String,
    template: Template,
    layout: Layout,
    options: KeyOptions,
}

record! {
    /// The arguments of SETBIT and GETBIT for one user on one day.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Slot {
        /// The key.
        pub key: String,
        /// The bit within it.
        pub offset: u32,
    }
}

record! {
    /// What a key's name says.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize))]
    pub struct ParsedKey<'a> {
        /// The user, as the key spells it.
        pub uid: Option<&'a str>,
        /// The segment of a key sharded by id range.
        pub segment: Option<u64>,
        /// The first day that the key holds.
        pub start: Date,
        /// The last day that it can hold.
        pub end: Date,
    }
}

impl ParsedKey<'_> {
    pub(crate) fn span(&self) -> Span {
        Span { first: self.start, last: self.end }
    }
}

impl KeyPattern {
    /// Compiles a pattern. With default options, `str::parse` does the same.
    ///
    /// # Errors
    /// `Invalid` for a pattern that fits no layout or could be read two ways, and `Range` for a
    /// shift or segment size out of bounds.
    pub fn new(pattern: &str, options: KeyOptions) -> Result<Self> {
        let template = Template::parse(pattern)?;
        let named = Named {
            uid: template.has_uid(),
            year: template.has(Number::Year),
            month: template.has(Number::Month),
            day: template.has(Number::Day),
        };
        let layout = Layout::of(&named, options.epoch.is_some()).ok_or_else(|| {
            error!(
                Invalid,
                "{} fits no layout: use {{uid}} with a year and month, a year, or a KeyPattern's epoch option; or a full date with no {{uid}}",
                Quoted(pattern)
            )
        })?;
        let segmented = template.has(Number::Segment);
        ensure!(
            segmented == options.segment_size.is_some() && (!segmented || layout.bit_is_user()),
            Invalid,
            "{{segment}} and a KeyPattern's segment size option go together, and only on per-day keys"
        );
        options.segment_size.map(check_segment_size).transpose()?;
        ensure!(
            layout.bit_is_user() || (0..=MAX_DAY_SHIFT).contains(&options.shift),
            Range,
            "the shift of per-user keys runs from 0 to {MAX_DAY_SHIFT}, not {}",
            options.shift
        );
        Ok(Self { text: pattern.into(), template, layout, options })
    }

    /// The pattern's text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The options that it was made with.
    pub fn options(&self) -> KeyOptions {
        self.options
    }

    /// What one key holds.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The key and bit of a user's day.
    ///
    /// # Errors
    /// `Range` for a day before the epoch, or an id that gives no offset in per-day keys.
    pub fn locate<'a>(&self, date: Date, uid: impl Into<Id<'a>>) -> Result<Slot> {
        let uid = uid.into();
        let (segment, offset) = if self.layout.bit_is_user() {
            self.user_bit(uid)?
        } else {
            (0, (date.days_since(self.period(date)?.first) + self.options.shift) as u32)
        };
        Ok(Slot { key: self.template.fill(date, Some(uid), segment), offset })
    }

    /// Reads a key's name, or gives `None` if it is not of this pattern.
    pub fn parse<'a>(&self, key: &'a [u8]) -> Option<ParsedKey<'a>> {
        let fields = self.template.read(key)?;
        if fields.uid.is_some_and(|uid| !self.template.takes_as_uid(uid)) {
            return None;
        }
        let Span { first: start, last: end } = self.period_named(&fields)?;
        let uid = fields.uid.map(str::from_utf8).transpose().ok()?;
        Some(ParsedKey { uid, segment: fields.numbers[Number::Segment as usize], start, end })
    }

    /// The days of a key that has the pattern's shape, whatever stands where the id belongs.
    pub(crate) fn period_of_lookalike(&self, key: &[u8]) -> Option<Span> {
        self.period_named(&self.template.read(key)?)
    }

    fn period_named(&self, fields: &Fields) -> Option<Span> {
        let date = match fields.numbers {
            [Some(year), month, day, _] => {
                Date::checked(year as i32, month.unwrap_or(1) as u8, day.unwrap_or(1) as u8)?
            }
            _ => Date::MAX,
        };
        self.period(date).ok()
    }

    /// The keys that hold the days from `start` to `end`. Unsegmented per-day keys need no `uid`.
    ///
    /// # Errors
    /// `Invalid` if the `uid` is needed, and `Limit` past 65,535 keys.
    pub fn keys(&self, start: Date, end: Date, uid: Option<Id>) -> Result<Vec<String>> {
        let segment = match uid {
            Some(uid) if self.options.segment_size.is_some() => self.user_bit(uid)?.0,
            Some(_) => 0,
            None => {
                ensure!(
                    self.has_one_key_a_day(),
                    Invalid,
                    "the keys of {} depend on the user: give a uid",
                    Quoted(&self.text)
                );
                0
            }
        };
        let periods = self.periods(Span::new(start, end)?);
        ensure!(
            periods.clone().nth(MAX_KEYS).is_none(),
            Limit,
            "{start} to {end} takes more than {MAX_KEYS} keys"
        );
        Ok(periods.map(|period| self.template.fill(period.first, uid, segment)).collect())
    }

    /// A glob for `SCAN MATCH`. Pass what it finds to [`parse`](Self::parse), as a glob
    /// also matches keys that only resemble the pattern.
    pub fn scan_pattern(&self) -> String {
        self.template.glob()
    }

    /// The day at whose start the key for `date` may expire: `retention_days` after its period is
    /// over. It is the same for every write to the key, so EXPIREAT is safe to repeat.
    ///
    /// # Errors
    /// `Invalid` for keys with an epoch, which never end.
    pub fn expires(&self, date: Date, retention_days: u32) -> Result<Date> {
        ensure!(
            !self.layout.is_endless(),
            Invalid,
            "a key with an epoch has no last day to expire after"
        );
        self.period(date)?.last.add_days(i64::from(retention_days) + 1)
    }

    /// The days that share a key with `date`.
    pub(crate) fn period(&self, date: Date) -> Result<Span> {
        let epoch = self.options.epoch.unwrap_or(Date::MIN);
        ensure!(epoch <= date, Range, "{date} is before the keys' epoch, {epoch}");
        Ok(self.layout.period(date, epoch))
    }

    /// Whether a date alone names a key.
    pub(crate) fn has_one_key_a_day(&self) -> bool {
        self.layout.bit_is_user() && self.options.segment_size.is_none()
    }

    /// The periods that overlap `span`, in order.
    pub(crate) fn periods(&self, span: Span) -> impl Iterator<Item = Span> + Clone {
        let first = self.period(span.first.max(self.options.epoch.unwrap_or(Date::MIN))).ok();
        std::iter::successors(first, |period| self.period(period.last.offset(1)?).ok())
            .take_while(move |period| period.first <= span.last)
    }

    /// Like [`parse`](Self::parse), for a key that the caller says is of this pattern.
    pub(crate) fn expect_key<'a>(&self, key: &'a [u8]) -> Result<ParsedKey<'a>> {
        self.parse(key).ok_or_else(|| {
            let key = str::from_utf8(key).unwrap_or("not UTF-8");
            error!(
                Mismatch,
                "the key {} does not fit the pattern {}",
                Quoted(key),
                Quoted(&self.text)
            )
        })
    }

    /// The segment and offset of a user in per-day keys.
    pub(crate) fn user_bit(&self, uid: Id) -> Result<(u64, u32)> {
        let shifted = uid.as_int().and_then(|id| id.checked_add(self.options.shift.into()));
        match (self.options.segment_size, shifted.and_then(|id| id.try_into().ok())) {
            (Some(size), Some(id)) => split_id(id, size),
            _ => Ok((0, uid.offset(self.options.shift)?)),
        }
    }

    /// A user's key with letters in place of its date, and so of no day.
    pub(crate) fn undated_key(&self, uid: &str) -> String {
        self.template.fill_uid(uid)
    }

    pub(crate) fn key(&self, date: Date, uid: Option<Id>, segment: u64) -> String {
        self.template.fill(date, uid, segment)
    }
}

impl FromStr for KeyPattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self> {
        Self::new(pattern, KeyOptions::default())
    }
}

impl fmt::Display for KeyPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
