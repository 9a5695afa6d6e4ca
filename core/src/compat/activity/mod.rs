//! The released `Activity`, which is both the days and the terms of a question about them.

mod load;
mod metrics;
mod table;

use std::fmt;

pub use self::load::{EventLoader, Loader};
pub use self::metrics::{Cohort, RetentionOptions, Streaks};
pub use self::table::Table;
pub use crate::activity::{LoadOptions, Missing, Period};
use crate::bitmap::{BitOp, Bitmap};
use crate::ids::{Id, IdMap, Uids, Users};
use crate::keys::KeyPattern;
pub use crate::query::{Column, Excuses, LifecycleState, RankBy, RetentionMode, Window, rows};
use crate::query::{Query, Terms};
use crate::streaks::SignIns;
use crate::{Date, Result, activity, memory};

#[derive(Clone)]
pub struct Activity<'a> {
    days: activity::Activity<'a>,
    terms: Terms<'a>,
}

impl<'a> Activity<'a> {
    fn of(days: activity::Activity<'a>) -> Self {
        Self { days, terms: Terms::default() }
    }

    fn query(&self) -> Query<'_, 'a> {
        Query { activity: &self.days, terms: self.terms.clone() }
    }

    fn asked_as(&self, query: Query<'_, 'a>) -> Self {
        Self { days: self.days.clone(), terms: query.terms }
    }

    pub fn start(&self) -> Date {
        self.days.start()
    }

    pub fn end(&self) -> Date {
        self.days.end()
    }

    pub fn period(&self) -> Period {
        self.days.period()
    }

    pub fn ids(&self) -> Option<&IdMap> {
        self.days.ids()
    }

    pub fn shift(&self) -> i64 {
        self.days.shift()
    }

    pub fn skipped_keys(&self) -> &[String] {
        self.days.skipped_keys()
    }

    pub fn warnings(&self) -> &[String] {
        self.days.warnings()
    }

    pub fn between(&self, start: Date, end: Date) -> Result<Self> {
        let mut terms = self.terms.clone();
        terms.scope.dates = None;
        Ok(Self { days: self.days.between(start, end)?, terms })
    }

    pub fn with_threads(self, threads: usize) -> Self {
        self.asked_as(self.query().with_threads(threads))
    }

    pub fn with_interrupt(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.asked_as(self.query().with_interrupt(should_stop))
    }

    pub fn with_excuses(self, excuses: &Excuses) -> Result<Self> {
        Ok(self.asked_as(self.query().with_excuses(excuses)?))
    }

    pub fn with_rows(self, start: Date, end: Date) -> Result<Self> {
        Ok(self.asked_as(self.query().with_rows(start, end)?))
    }

    pub fn with_partial(self) -> Self {
        self.asked_as(self.query().with_partial())
    }

    pub fn among(&self, offsets: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<Self> {
        self.among_users(&self.identify(offsets))
    }

    pub fn among_users(&self, users: &Users<'a>) -> Result<Self> {
        Ok(self.asked_as(self.query().among(users)?))
    }

    pub fn identify<'u>(&self, offsets: impl AsRef<[u8]> + Send + Sync + 'u) -> Users<'u> {
        self.days.identify(offsets)
    }

    pub fn offsets_of(&self, users: &Users) -> Result<Bitmap> {
        memory::copied(self.days.offsets_of(users)?.as_bytes()).map(Bitmap::new)
    }

    pub fn uids(&self, users: impl AsRef<[u8]>) -> Result<Uids> {
        self.days.space.uids(&Bitmap::new(users).offsets()?)
    }

    /// An id that the map lacks has no offset, and is left out.
    pub fn select<'i>(&self, uids: impl IntoIterator<Item: Into<Id<'i>>>) -> Result<Bitmap> {
        let mut offsets = Vec::new();
        for uid in uids {
            if let Some(offset) = self.days.space.find(uid.into())? {
                memory::push(&mut offsets, offset)?;
            }
        }
        Bitmap::from_offsets(&offsets)
    }

    pub fn select_users<'i>(
        &self,
        uids: impl IntoIterator<Item: Into<Id<'i>>>,
    ) -> Result<Users<'static>> {
        self.days.select(uids)
    }

    pub fn sign_ins<'i>(&self, uid: impl Into<Id<'i>>) -> Result<SignIns> {
        self.days.check_has_days()?;
        let is_among = |&at: &u32| self.terms.among.as_ref().is_none_or(|among| among.getbit(at));
        Ok(self.days.sign_ins_at(self.days.space.find(uid.into())?.filter(is_among)))
    }

    pub fn combine(&self, op: BitOp, other: &Self) -> Result<Self> {
        Ok(self.joined(self.narrowed()?.combine(op, &other.narrowed()?)?))
    }

    pub fn extend(&self, later: &Self) -> Result<Self> {
        let (earlier, later) = (self.narrowed()?, later.narrowed()?);
        Ok(self.joined(earlier.extend_with(&later, activity::Overlap::Replace)?))
    }

    fn narrowed(&self) -> Result<activity::Activity<'a>> {
        self.query().to_activity()
    }

    /// The days are already narrowed, and may have another range. The other terms still hold.
    fn joined(&self, days: activity::Activity<'a>) -> Self {
        let mut joined = Self::of(days);
        joined.terms.control = self.terms.control.clone();
        joined.terms.excuses = self.terms.excuses.clone();
        joined
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        self.narrowed()?.save()
    }

    pub fn to_keys(&self, keys: &KeyPattern) -> Result<Vec<(String, Bitmap)>> {
        self.query().to_keys(keys)
    }

    pub fn to_events(&self) -> Result<(Uids, Vec<Date>)> {
        self.query().to_events()
    }

    pub fn event_batches(&self) -> impl Iterator<Item = Result<(Date, Uids)>> + Send + use<'a> {
        self.days.event_batches_among(self.terms.among.clone())
    }
}

impl fmt::Debug for Activity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.days.fmt(f)
    }
}
