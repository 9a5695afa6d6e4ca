//! The options and results of grids and check-ins.

use daybits::{CalendarOptions, Cell, CheckIn, Grid, Refusal};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::convert::{Day, Int, Object, Options, id, int, record};
use crate::error::Result;
use crate::keys::Keys;
use crate::signin::{SignIns, streak_record, streak_rules};

pub fn options(given: &Options) -> Result<CalendarOptions> {
    Ok(CalendarOptions {
        rules: streak_rules(given)?,
        makeup_days: given.int("makeup_days")?.unwrap_or(0),
        makeups_per_month: given.int("makeups_per_month")?,
        made_up: given.take::<Py<SignIns>>("made_up")?.map(|marks| marks.get().0.clone()),
        reward_every: given.int("reward_every")?,
        milestones: given
            .list::<Int>("milestones")?
            .map(|length| int("a milestone", length))
            .collect::<Result<_>>()?,
        week_start: given.word("week_start")?,
    })
}

/// The keys that a check-in writes to, if any were given.
pub struct Target<'py> {
    keys: Option<Keys>,
    makeup_keys: Option<Keys>,
    uid: Option<Object<'py>>,
}

impl<'py> Target<'py> {
    pub fn read(given: &Options<'py>) -> Result<Self> {
        Ok(Self {
            keys: given.take("keys")?,
            makeup_keys: given.take("makeup_keys")?,
            uid: given.take("uid")?,
        })
    }

    pub fn aim(&self, decision: CheckIn) -> Result<CheckIn> {
        match (&self.keys, &self.uid, self.makeup_keys.as_ref().map(|keys| &keys.0)) {
            (Some(keys), Some(uid), makeup_keys) => {
                Ok(decision.in_keys(&keys.0, makeup_keys, id(uid)?)?)
            }
            (None, None, None) => Ok(decision),
            _ => Err(PyTypeError::new_err("keys and uid go together").into()),
        }
    }
}

pub fn grid_record(py: Python<'_>, grid: Grid) -> Result<Object<'_>> {
    let cell = |cell: Cell| {
        record(
            py,
            "Cell",
            (Day(cell.date), cell.state.name(), cell.today, cell.in_streak, cell.next_reward),
        )
    };
    let week =
        |week: &[Option<Cell>; 7]| week.iter().map(|day| day.map(cell).transpose()).collect();
    let weeks: Vec<Vec<_>> = grid.weeks.iter().map(week).collect::<Result<_>>()?;
    let reward = grid.next_reward.map(|next| {
        record(py, "NextReward", (next.length, next.previous, next.remaining, Day(next.date)))
    });
    record(py, "Grid", (weeks, grid.signed, streak_record(py, grid.streak)?, reward.transpose()?))
}

pub fn check_in_record(py: Python<'_>, decision: CheckIn) -> Result<Object<'_>> {
    let CheckIn { accepted, reason, needs, writes, streak, rewards, .. } = decision;
    let writes = writes
        .into_iter()
        .map(|bit| record(py, "Write", (Day(bit.date), bit.key, bit.offset, bit.mark)));
    let (writes, streak) = (writes.collect::<Result<Vec<_>>>()?, streak_record(py, streak)?);
    record(
        py,
        "CheckIn",
        (accepted, reason.map(Refusal::name), needs.map(Day), writes, streak, rewards),
    )
}
