//! The one key for each user that is no bitmap. It exists only while it has something to hold.

use crate::Date;
use crate::streaks::{Debts, Freezes, Reward, SignIns};

/// How its name starts. Loaders pass over such keys.
pub(crate) const PREFIX: &str = "daybits:rewards:";

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Record {
    /// The latest of them, earliest first. The [backlog](super::backlog) has any others.
    pub unpaid: Vec<Reward>,
    pub copy: Option<KeyCopy>,
    pub account: Account,
}

/// A copy of the earlier keys that the streak reached at the last write. It is only a guess, which
/// saves reading them: every command that relies on it also compares it with the real keys.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct KeyCopy {
    /// The first day of the first key.
    pub first: Date,
    /// The value of that key and of each that follows it.
    pub values: Vec<Vec<u8>>,
    /// The day on which their time to live was last renewed, or an earlier one.
    pub renewed_on: Date,
    /// For how many days, or 0 for ever.
    pub kept_days: u32,
}

impl KeyCopy {
    pub fn has_same_keys(&self, other: &Self) -> bool {
        self.first == other.first && self.values == other.values
    }
}

/// What a user holds and owes. Version 1 of the record has none of it.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Account {
    /// How many pages the backlog has.
    pub pages: u32,
    pub cards: u32,
    pub freezes: Option<Freezes>,
    /// In order.
    pub excused: Vec<Date>,
    pub debts: Debts,
    /// How many adjustments have taken a day back.
    pub undone: u32,
    /// The hash of each recent adjustment's id, and the day that it was made on.
    pub adjustments: Vec<(u64, Date)>,
    /// Every signed day, for the figures that outlive the keys.
    pub archive: Option<SignIns>,
    /// The time zone of the last check-in through the routes, unless it was the product's own.
    pub zone: Option<String>,
}

impl Account {
    pub fn excuse(&mut self, days: &[Date]) {
        self.excused.extend(days);
        self.excused.sort_unstable();
        self.excused.dedup();
    }
}

impl Record {
    /// Whether it holds only what version 1 can.
    pub fn is_plain(&self) -> bool {
        self.account == Account::default() && self.unpaid.iter().all(|reward| reward.points == 0)
    }
}
