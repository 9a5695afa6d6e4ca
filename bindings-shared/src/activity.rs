//! An activity as a host holds it.

use daybits::activity::{Activity, Overlap};
use daybits::bitmap::BitOp;
use daybits::ids::{Id, IdSpace, Uids, Users};
use daybits::{Date, Result};

use crate::{HostBitmap, SharedIds, Value};

/// A host's value that can also be one of the classes which live in Rust's memory.
pub trait ActivityValue: Value {
    /// `expected` says, for a type error, what the value should have been.
    fn activity(&self, expected: &str) -> Result<Activity<'static>, Self::Error>;
    fn users(&self, expected: &str) -> Result<HostBitmap, Self::Error>;
    fn ids(&self) -> Result<SharedIds, Self::Error>;
    /// A key of `by`, as the host would print it.
    fn group_name(&self) -> Result<String, Self::Error>;
}

/// An activity, with the map that it was loaded with, which may grow later.
#[derive(Clone)]
pub struct HostActivity {
    pub activity: Activity<'static>,
    pub ids: Option<SharedIds>,
}

impl From<Activity<'static>> for HostActivity {
    fn from(activity: Activity<'static>) -> Self {
        Self { ids: activity.ids().cloned().map(SharedIds::new), activity }
    }
}

impl HostActivity {
    pub fn between(&self, start: Date, end: Date) -> Result<Self> {
        Ok(Self { activity: self.activity.between(start, end)?, ids: self.ids.clone() })
    }

    pub fn extend(&self, later: &Self, overlap: Option<Overlap>) -> Result<Self> {
        Ok(self.joined(later, self.activity.extend_with(&later.activity, overlap)?))
    }

    /// An activity that a query made of this one, and which so goes on sharing its map.
    pub fn derived(&self, activity: Activity<'static>) -> Self {
        Self { activity, ids: self.ids.clone() }
    }

    pub fn combine(&self, op: BitOp, other: &Self) -> Result<Self> {
        Ok(self.joined(other, self.activity.combine(op, &other.activity)?))
    }

    /// An activity made of two goes on sharing a map of theirs that has all of its users.
    fn joined(&self, other: &Self, activity: Activity<'static>) -> Self {
        let has_all =
            |shared: &&SharedIds| activity.ids().is_some_and(|ids| shared.snapshot().extends(ids));
        match self.ids.iter().chain(&other.ids).find(has_all) {
            Some(ids) => Self { ids: Some(ids.clone()), activity },
            None => activity.into(),
        }
    }

    pub fn uids(&self, users: &HostBitmap) -> Result<Uids> {
        users.users_or_offsets_of(&self.space_now()).uids()
    }

    /// These users, and any warning about them.
    pub fn select<'i>(
        &self,
        uids: impl Iterator<Item = Id<'i>>,
    ) -> Result<(HostBitmap, Option<String>)> {
        let users = Users::from_ids(uids, &self.space_now())?;
        let warning = self.activity.warning_about(&users)?;
        Ok((users.into(), warning))
    }

    /// With the ids that its map has gained since it was loaded.
    pub(crate) fn space_now(&self) -> IdSpace {
        match &self.ids {
            Some(ids) => IdSpace::Map(ids.snapshot()),
            None => self.activity.space().clone(),
        }
    }
}
