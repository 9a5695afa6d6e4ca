//! Every kind of request and answer as one type, so that they can race.

use daybits::Date;
use daybits::checkins::{Adjusted, Adjustment, CheckIns, Outcome, Status, Task};
use daybits::streaks::{Refusal, Reward};

#[derive(Clone, Debug)]
pub enum Request {
    CheckIn { date: Date, today: Date },
    Adjust { today: Date, id: String, change: Adjustment },
    Status { today: Date },
    Erase { today: Date },
    MarkPaid(String),
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// Whether the request changed anything.
    pub done: bool,
    pub reason: Option<Refusal>,
    pub earned: Vec<Reward>,
    pub status: Option<Status>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        let Outcome { accepted, reason, earned, streak, unpaid, status, .. } = outcome;
        assert_eq!((streak, &unpaid), (status.streak, &status.unpaid));
        Self { done: accepted, reason, earned, status: Some(status) }
    }
}

impl From<Adjusted> for Answer {
    fn from(Adjusted { applied, earned, status, .. }: Adjusted) -> Self {
        Self { done: applied, reason: None, earned, status: Some(status) }
    }
}

impl From<Status> for Answer {
    fn from(status: Status) -> Self {
        Self { status: Some(status), ..Self::default() }
    }
}

impl From<bool> for Answer {
    fn from(done: bool) -> Self {
        Self { done, ..Self::default() }
    }
}

impl Request {
    pub fn start(&self, check_ins: &CheckIns, uid: u32) -> Task<Answer> {
        match self {
            Self::CheckIn { date, today } => {
                check_ins.make_up(uid, *date, *today).unwrap().map(Answer::from)
            }
            Self::Adjust { today, id, change } => {
                check_ins.adjust(uid, *today, id, change).unwrap().map(Answer::from)
            }
            Self::Status { today } => check_ins.status(uid, *today, ..).unwrap().map(Answer::from),
            Self::Erase { today } => check_ins.erase(uid, *today).unwrap().map(Answer::from),
            Self::MarkPaid(id) => check_ins.mark_paid(uid, id).unwrap().map(Answer::from),
        }
    }
}
