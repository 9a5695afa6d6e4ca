//! Everyone's days, and how to load them from Redis values, RDB files and events.
//!
//! An [`Activity`] is data, and never changes. To ask something of it, make a
//! [`Query`](crate::query::Query).
//!
//! ```
//! use daybits::activity::{Activity, LoadOptions, Missing};
//! use daybits::query::Query;
//!
//! let values = [("dau:20260501", Some(b"\xc0")), ("dau:20260503", Some(b"\x40"))];
//! let options = LoadOptions { missing: Missing::Empty, ..LoadOptions::default() };
//! let visits = Activity::from_keys(values, &"dau:{yyyyMMdd}".parse()?, &options)?;
//! assert!(visits.warnings().is_empty());
//! assert_eq!(Query::new(&visits).count_any(visits.start(), visits.end())?, 2);
//! # Ok::<(), daybits::Error>(())
//! ```

mod align;
mod combine;
mod day;
mod events;
mod grain;
mod load;
mod period;
mod saved;
mod strangers;
pub(crate) mod transpose;

use std::{fmt, sync::Arc};

pub use combine::Overlap;
pub(crate) use day::{Day, TILE_BYTES, TiledBuilder};
pub use load::{EventLoader, LoadOptions, Loader, Missing};
pub use period::Period;

use crate::Date;
use crate::bitmap::{SharedBitmap, share};
use crate::date::Span;
use crate::error::Result;
use crate::ids::{Id, IdMap, IdSpace};
use crate::streaks::SignIns;

/// Which users were active on each day of one unbroken range.
///
/// It keeps the values that it was given, owned or borrowed, with no copy. The days that it builds
/// itself take room by their users, however high their offsets. A clone shares them.
///
/// ```
/// use daybits::activity::{Activity, LoadOptions, Period};
/// use daybits::bitmap::BitOp;
///
/// let (monday, tuesday) = ("2026-05-04".parse()?, "2026-05-05".parse()?);
/// let days = [(monday, Some(&b"\x40\x00\x08"[..])), (tuesday, Some(b"\x40"))]; // {1, 20} and {1}
/// let visits = Activity::from_days(days, &LoadOptions::default())?;
/// assert_eq!((visits.period(), visits.shift(), visits.longest_day_bytes()), (Period::Day, 0, 3));
/// assert_eq!(visits.sign_ins(20)?, visits.sign_ins("20")?);
/// assert!(visits.warning_about(&visits.select([404])?)?.is_some());
///
/// let (first, second) = (visits.between(monday, monday)?, visits.between(tuesday, tuesday)?);
/// let joined = Activity::load(&first.extend(&second)?.save()?)?;
/// assert_eq!(joined.combine(BitOp::Diff, &visits)?.event_batches().count(), 0);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone)]
pub struct Activity<'a> {
    pub(crate) span: Span,
    pub(crate) days: Arc<[Day<'a>]>,
    grain: Period,
    pub(crate) space: IdSpace,
    /// The length of the longest day that was loaded.
    pub(crate) size: usize,
    skipped: Vec<String>,
    warnings: Vec<String>,
}

impl<'a> Activity<'a> {
    /// The first day.
    pub fn start(&self) -> Date {
        self.span.first
    }

    /// The last day.
    pub fn end(&self) -> Date {
        self.span.last
    }

    /// The map between ids and offsets, with any ids that loading added to it.
    pub fn ids(&self) -> Option<&IdMap> {
        self.space.map()
    }

    /// What is added to an id to give its offset, where there is no map.
    pub fn shift(&self) -> i64 {
        self.space.shift()
    }

    /// How its offsets stand for ids: by its map, or by its shift.
    pub fn space(&self) -> &IdSpace {
        &self.space
    }

    /// How many bytes its longest day had when it was loaded.
    pub fn longest_day_bytes(&self) -> usize {
        self.size
    }

    /// A few of the keys that a scan left out, because their ids are text and there was no map.
    pub fn skipped_keys(&self) -> &[String] {
        &self.skipped
    }

    /// What the loaded data suggests but cannot prove, such as a wrong shift. Each warning gives
    /// its evidence and the likely fix. Show them: the answers may be wrong. They are saved
    /// with it, and pass to each activity that is made from it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The same days with these warnings in place of its own, such as to restore a copy of it.
    pub fn with_warnings(self, warnings: Vec<String>) -> Self {
        Self { warnings, ..self }
    }

    /// Adds those of these warnings that it lacks.
    pub(crate) fn with_more_warnings(mut self, more: impl IntoIterator<Item = String>) -> Self {
        for warning in more {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self
    }

    /// The same users over part of the range.
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn between(&self, start: Date, end: Date) -> Result<Self> {
        let span = Span::new(start, end)?;
        Ok(Self { span, days: self.parts_of(span)?.into(), ..self.clone() })
    }

    /// One user's days. Those outside the range are unknown.
    ///
    /// # Errors
    /// `Range` for an id that gives no offset, where there is no map.
    pub fn sign_ins<'i>(&self, uid: impl Into<Id<'i>>) -> Result<SignIns> {
        self.check_has_days()?;
        Ok(self.sign_ins_at(self.space.find(uid.into())?))
    }

    /// `None` is a user who never came.
    pub(crate) fn sign_ins_at(&self, offset: Option<u32>) -> SignIns {
        let signed = self.days.iter().map(|day| offset.is_some_and(|offset| day.getbit(offset)));
        SignIns::from_days(self.span.days().zip(signed))
    }

    pub(crate) fn days_up_to(&self, today: Date) -> Result<&[Day<'a>]> {
        self.days_of(Span::of(today, 1))?;
        self.days_of(Span { first: self.span.first, last: today })
    }
}

impl fmt::Debug for Activity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Activity: {}, {} offsets>", self.span, self.space.offsets(self.size))
    }
}
