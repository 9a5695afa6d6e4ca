//! The released `CheckIns`, whose rules have no grace unless told.

use super::streaks::{Refusal, Rules};
use crate::checkins;
pub use crate::checkins::{Command, MemoryStore, Task};
use crate::error::ensure;
use crate::ids::Id;
use crate::keys::KeyPattern;
use crate::streaks::{NextReward, Reward, SignIns, Streak};
use crate::{Date, Result};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckInOptions {
    pub rules: Rules,
    pub makeup_keys: Option<KeyPattern>,
    pub dau_keys: Option<KeyPattern>,
    pub retention_days: Option<u32>,
    pub max_offset: Option<u32>,
    pub cluster: bool,
}

#[derive(Clone, Debug)]
pub struct CheckIns(checkins::CheckIns);

impl CheckIns {
    pub fn new(keys: KeyPattern, options: CheckInOptions) -> Result<Self> {
        let has_marks = options.rules.made_up.is_some();
        ensure!(!has_marks, Invalid, "the days made up are read from the make-up keys");
        let options = checkins::Options {
            rules: options.rules.current(),
            makeup_keys: options.makeup_keys,
            dau_keys: options.dau_keys,
            retention_days: options.retention_days,
            max_offset: options.max_offset,
            cluster: options.cluster,
            ..checkins::Options::default()
        };
        checkins::CheckIns::new(keys, options).map(Self)
    }

    pub fn check_in<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        date: Date,
        today: Date,
    ) -> Result<Task<Outcome>> {
        let task = self.0.make_up(uid, date, today)?;
        Ok(task.map(Outcome::released))
    }

    pub fn status<'i>(
        &self,
        uid: impl Into<Id<'i>>,
        today: Date,
        range: Option<(Date, Date)>,
    ) -> Result<Task<Status>> {
        let task = match range {
            Some((start, end)) => self.0.status(uid, today, start..=end)?,
            None => self.0.status(uid, today, ..)?,
        };
        Ok(task.map(Status::released))
    }

    pub fn mark_paid<'i>(&self, uid: impl Into<Id<'i>>, reward_id: &str) -> Result<Task<bool>> {
        self.0.mark_paid(uid, reward_id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Status {
    pub today: Date,
    pub streak: Streak,
    pub next_reward: Option<NextReward>,
    pub makeups_left: Option<u32>,
    pub unpaid: Vec<Reward>,
    pub sign_ins: SignIns,
    pub made_up: SignIns,
    pub rules: Rules,
}

impl Status {
    fn released(status: checkins::Status) -> Self {
        Self {
            today: status.today,
            streak: status.streak,
            next_reward: status.next_reward,
            makeups_left: status.makeups_left,
            unpaid: status.unpaid,
            sign_ins: status.sign_ins,
            made_up: status.made_up,
            rules: Rules::released(status.rules),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Outcome {
    pub date: Date,
    pub accepted: bool,
    pub reason: Option<Refusal>,
    pub outside: bool,
    pub streak: Streak,
    pub earned: Vec<Reward>,
    pub unpaid: Vec<Reward>,
    pub status: Status,
}

impl Outcome {
    fn released(outcome: checkins::Outcome) -> Self {
        Self {
            date: outcome.date,
            accepted: outcome.accepted,
            reason: outcome.reason.map(Refusal::released),
            outside: outcome.outside,
            streak: outcome.streak,
            earned: outcome.earned,
            unpaid: outcome.unpaid,
            status: Status::released(outcome.status),
        }
    }
}
