//! The calls of a host's `CheckIns` class.

use super::{Call, Data, Uid, Value};
use crate::{CheckInOptions, CheckIns, Command, Date, Outcome, Result, Status, Task};

/// The driver gives the option `cluster`. As in a calendar, `grace` is on unless told.
pub fn read_check_ins<V: Value>(call: &mut Call<V>) -> Result<CheckIns, V::Error> {
    let keys = call.argument("keys")?;
    let cluster: bool = call.argument("cluster")?;
    let is_grace_given = call.has("grace");
    let mut options: CheckInOptions = call.options()?;
    call.refuse_rest()?;
    options.rules.run.grace |= !is_grace_given;
    options.cluster |= cluster;
    Ok(CheckIns::new(keys, options)?)
}

/// A request of any kind, whose answer is plain data.
pub enum AnyTask {
    CheckIn(Task<Outcome>),
    Status(Task<Status>),
    MarkPaid(Task<bool>),
}

impl AnyTask {
    pub fn read<V: Value>(of: &CheckIns, name: &str, call: &mut Call<V>) -> Result<Self, V::Error> {
        let uid: Uid = call.argument("uid")?;
        Ok(match name {
            "check_in" => {
                let today = call.argument("today")?;
                Self::CheckIn(of.check_in(uid.id(), call.option_or("date", today)?, today)?)
            }
            "status" => {
                let today: Date = call.argument("today")?;
                let start = call.option("start")?;
                let end: Option<Date> = call.option("end")?;
                let start = start.unwrap_or(end.unwrap_or(today).month().first_day());
                Self::Status(of.status(
                    uid.id(),
                    today,
                    Some((start, end.unwrap_or(today.max(start)))),
                )?)
            }
            _ => Self::MarkPaid(of.mark_paid(uid.id(), &call.argument::<String>("reward_id")?)?),
        })
    }

    pub fn command(&self) -> &Command {
        match self {
            Self::CheckIn(task) => task.command(),
            Self::Status(task) => task.command(),
            Self::MarkPaid(task) => task.command(),
        }
    }

    /// Null means that there is another command to send.
    pub fn reply(&mut self, reply: &[u8]) -> Result<Data> {
        Ok(match self {
            Self::CheckIn(task) => task.reply(reply)?.into(),
            Self::Status(task) => task.reply(reply)?.into(),
            Self::MarkPaid(task) => task.reply(reply)?.into(),
        })
    }
}
