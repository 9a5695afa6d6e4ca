//! The answer to a request: which rewards to pay, and then what to send.

use super::json::{Instant, Json, Object};
use crate::checkins::outlook::MonthSummary;
use crate::checkins::{Outcome, Status};
use crate::streaks::{Refusal, Reward, RewardKind, Target};
use crate::{Date, Error, Month};

/// What to send. The [module](super) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names in lower case, and their values.
    pub headers: Vec<(&'static str, &'static str)>,
    /// JSON.
    pub body: String,
    /// Why it is a 503, for your own log. It may name keys, and so is not in the body.
    pub cause: Option<Error>,
}

impl Response {
    /// The 503 to send when the store fails.
    pub fn unavailable() -> Self {
        Self::rejection(503, "check-ins are unavailable")
    }

    pub(super) fn rejection(status: u16, problem: &str) -> Self {
        Self::new(status, Object::default().with("error", problem))
    }

    fn new(status: u16, body: Object) -> Self {
        let mut headers = vec![("cache-control", "no-store"), ("content-type", "application/json")];
        if status == 405 {
            headers.insert(0, ("allow", "GET, POST"));
        }
        Self { status, headers, body: body.json(), cause: None }
    }
}

impl From<Error> for Response {
    fn from(cause: Error) -> Self {
        Self { cause: Some(cause), ..Self::unavailable() }
    }
}

/// What a reply says beside the status.
#[derive(Clone, Debug)]
pub(super) struct Context {
    pub user: String,
    pub ends_at: i64,
    pub claim: Vec<RewardKind>,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Status,
    CheckIn { date: Date, reason: Option<Refusal>, outside: bool, earned: Vec<Reward> },
    Claim(String),
    OtherUser,
}

/// The store's answer to a request. Pay what is [`due`](Self::due), and then send its
/// [`response`](Self::response). The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Reply {
    subject: Subject,
    status: Status,
    context: Context,
    paid: Vec<Reward>,
}

impl Reply {
    pub(super) fn new(subject: Subject, status: Status, context: &Context) -> Self {
        Self { subject, status, context: context.clone(), paid: Vec::new() }
    }

    pub(super) fn of_check_in(outcome: Outcome, context: &Context) -> Self {
        let Outcome { date, reason, outside, earned, status, .. } = outcome;
        Self::new(Subject::CheckIn { date, reason, outside, earned }, status, context)
    }

    /// The rewards to pay now: the one that was claimed, and any that need no claim.
    pub fn due(&self) -> Vec<Reward> {
        if matches!(self.subject, Subject::OtherUser) {
            return Vec::new();
        }
        let unpaid = self.status.unpaid.iter();
        let (claimed, others): (Vec<_>, Vec<_>) = unpaid.partition(|one| self.is_claimed(one));
        let automatic = others.into_iter().filter(|one| !self.context.claim.contains(&one.kind));
        claimed.into_iter().chain(automatic).cloned().collect()
    }

    /// Notes that a reward has been paid, with the answer of
    /// [`mark_paid`](crate::checkins::CheckIns::mark_paid). Of requests that race to pay one
    /// reward, only the one that found it unpaid lists it in `paid`.
    pub fn settle(&mut self, reward_id: &str, was_unpaid: bool) {
        let settled = self.status.unpaid.extract_if(.., |reward| reward.id == reward_id);
        self.paid.extend(settled.filter(|_| was_unpaid));
    }

    /// What to send, whether or not all that was due has been paid.
    pub fn response(&self) -> Response {
        match &self.subject {
            Subject::Status => self.with_user(200, self.status_body()),
            Subject::CheckIn { date, reason, outside, earned } => {
                let body = Object::default()
                    .with("date", date)
                    .with("accepted", reason.is_none())
                    .with("reason", reason.map(Refusal::name))
                    .with("outside", outside)
                    .with("streak", self.status.streak)
                    .with("earned", earned);
                self.decision(reason.is_none(), body)
            }
            Subject::OtherUser => {
                let body = Object::default().with("accepted", false).with("reason", "other_user");
                self.decision(false, body)
            }
            Subject::Claim(_) if self.status.unpaid.iter().any(|one| self.is_claimed(one)) => {
                Response::rejection(503, "the reward could not be paid: claim it again")
            }
            Subject::Claim(id) => {
                let accepted = self.paid.iter().any(|one| self.is_claimed(one));
                let body = Object::default()
                    .with("claim", id)
                    .with("accepted", accepted)
                    .with("reason", (!accepted).then_some("nothing_to_claim"));
                self.decision(accepted, body)
            }
        }
    }

    fn is_claimed(&self, reward: &Reward) -> bool {
        matches!(&self.subject, Subject::Claim(id) if *id == reward.id)
    }

    fn decision(&self, accepted: bool, body: Object) -> Response {
        let body = body.with("unpaid", &self.status.unpaid).with("status", self.status_body());
        self.with_user(if accepted { 200 } else { 409 }, body)
    }

    fn with_user(&self, status: u16, body: Object) -> Response {
        Response::new(status, body.with("paid", &self.paid).with("user", &self.context.user))
    }

    fn status_body(&self) -> Object {
        let claim = Vec::from_iter(self.context.claim.iter().map(|kind| kind.name()));
        let outlook = self.status.outlook.clone().unwrap_or_default();
        let months = outlook.months.iter().map(|month| self.month_body(month, outlook.has_backlog));
        Object::from(&self.status)
            .with("endsAt", Instant(self.context.ends_at))
            .with("claim", claim)
            .with("coming", &outlook.coming)
            .with("makeUps", &outlook.make_ups)
            .with("months", Vec::from_iter(months))
    }

    fn month_body(&self, summary: &MonthSummary, has_backlog: bool) -> Object {
        let chest = |&(total, was_reached): &(Target, bool)| {
            let unpaid = self.unpaid_total(total, summary.month);
            let state = match unpaid {
                Some(reward) if self.context.claim.contains(&reward.kind) => "claimable",
                Some(_) => "reached",
                None if !was_reached => "locked",
                // It may be among the unpaid rewards that the status has no room for.
                None if has_backlog => "reached",
                None => "claimed",
            };
            Object::default()
                .with("days", total.days)
                .with("points", unpaid.map_or(total.points.into(), |reward| reward.points))
                .with("state", state)
                .with("id", unpaid.map(|reward| &reward.id))
        };
        Object::default()
            .with("month", summary.month.to_string())
            .with("signed", summary.signed)
            .with("makeupsLeft", summary.makeups_left)
            .with("chests", Vec::from_iter(summary.totals.iter().map(chest)))
    }

    /// An id that an earlier release recorded goes on to name a day of the month.
    fn unpaid_total(&self, total: Target, month: Month) -> Option<&Reward> {
        let id = format!("{}:{}:{month}", RewardKind::MonthTotal.name(), total.days);
        self.status.unpaid.iter().find(|reward| reward.id.starts_with(&id))
    }
}
