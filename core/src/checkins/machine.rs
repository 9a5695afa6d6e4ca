//! The states of one request, and every step between them.
//!
//! ```text
//!   read recent keys --> decide --> nothing to write, and no guess ------------------> answer
//!        ^                | | |
//!        +- older keys ---+ | +---> compare and write --> applied --> (DAU bits) ----> answer
//!                           |              |
//!        the record's copy -+ <--- found other values
//! ```
//!
//! A long streak's older keys are guessed from the record's copy, and the write checks the guess.
//! So a usual check-in is a read and a write, however long its streak.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::Adjustment;
use super::board::{BoardRequest, Place};
use super::command::{Bit, Command, Reply};
use super::record::Record;
use super::setup::Setup;
use super::snapshot::{Periods, Snapshot};
use super::task::{Answer, wrong_reply};
use super::travel::Whereabouts;
use super::user::User;
use crate::Date;
use crate::date::Span;
use crate::error::{Error, Result, ensure};
use crate::ids::Id;

/// Each conflict means that another request for this user got through. Ten years of make-ups at
/// once, each with a reward that is then paid, make fewer than this.
const MOST_DECISIONS: u32 = 10_000;

#[derive(Clone)]
pub(super) enum Request {
    CheckIn {
        date: Date,
        today: Date,
    },
    Status {
        today: Date,
        shown: Span,
    },
    Adjust {
        today: Date,
        id: String,
        change: Box<Adjustment>,
    },
    Erase {
        today: Date,
    },
    MarkPaid(String),
    /// Only reads the user's place on the board.
    Place {
        today: Date,
    },
}

/// What must be read before a request can be decided.
pub(super) enum Need {
    /// The key of this day, and likely those before it.
    Day(Date),
    /// The user's keys up to this day, within these bounds.
    AllBefore(Date, Span),
    Pages(Range<u32>),
}

/// Why a decision was not reached.
pub(super) enum Stop {
    Needs(Need),
    Refused(Error),
}

pub(super) type Step<T> = Result<T, Stop>;

impl From<Need> for Stop {
    fn from(need: Need) -> Self {
        Self::Needs(need)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

pub(super) struct Plan {
    /// It holds once the commands have been applied, in order.
    answer: Answer,
    commands: VecDeque<Command>,
    /// The user's place, if it cannot be posted by those commands.
    left_to_post: Option<Place>,
}

impl Plan {
    pub fn new(answer: Answer, command: Command) -> Self {
        Self { answer, commands: [command].into(), left_to_post: None }
    }
}

pub(super) struct Machine {
    pub setup: Arc<Setup>,
    pub uid: String,
    pub snapshot: Snapshot,
    /// The bit that today's own check-in sets.
    pub dau: Option<Bit>,
    pub request: Request,
    /// Only the routes know it.
    pub whereabouts: Option<Whereabouts>,
    command: Command,
    /// What follows if `command` is applied.
    plan: Option<Plan>,
    left_to_post: Option<Place>,
    decisions: u32,
}

impl Machine {
    pub fn new(setup: Arc<Setup>, uid: Id, request: Request) -> Result<Self> {
        let dau = match request {
            Request::CheckIn { date, today } if date == today => setup.dau_slot(uid, today)?,
            _ => None,
        };
        let uid = uid.to_string();
        setup.check_uid(&uid)?;
        let snapshot = first_keys(&setup, &uid, &request)?;
        let command = snapshot.read().prefixed(&setup.options.key_prefix);
        Ok(Self {
            setup,
            uid,
            snapshot,
            dau,
            request,
            whereabouts: None,
            command,
            plan: None,
            left_to_post: None,
            decisions: 0,
        })
    }

    pub fn command(&self) -> &Command {
        &self.command
    }

    pub fn reply(&mut self, reply: &[u8]) -> Result<Option<Answer>> {
        match (self.command.read_reply(reply)?, self.plan.take()) {
            (Reply::Found(values), _) => self.take(values),
            (Reply::Applied, Some(plan)) => Ok(self.follow(plan)),
            (Reply::Applied, None) => Err(wrong_reply()),
        }
    }

    /// Takes the value of each key that the command compared.
    pub fn take(&mut self, values: Vec<&[u8]>) -> Result<Option<Answer>> {
        self.snapshot.update(values);
        self.decide_on_snapshot()
    }

    /// On a cluster, the place that the board must be told of once there is an answer.
    pub fn left_to_post(&self) -> Option<Place> {
        self.left_to_post
    }

    fn send(&mut self, command: Command) {
        self.command = command.prefixed(&self.setup.options.key_prefix);
    }

    /// Takes the plan's next command, or else gives its answer.
    fn follow(&mut self, mut plan: Plan) -> Option<Answer> {
        self.left_to_post = plan.left_to_post;
        let Some(command) = plan.commands.pop_front() else { return Some(plan.answer) };
        self.send(command);
        self.plan = Some(plan);
        None
    }

    fn decide_on_snapshot(&mut self) -> Result<Option<Answer>> {
        self.decisions += 1;
        ensure!(
            self.decisions < MOST_DECISIONS,
            Limit,
            "this user's keys kept changing: try again"
        );
        let record = Record::load(&self.snapshot.record_key, &self.snapshot.record)?;
        let mut decision = self.decide(&record);
        let mut is_guess = false;
        if let (Err(Stop::Needs(Need::Day(_))), Some(copy)) = (&decision, &record.copy) {
            self.snapshot.signed.guess(copy);
            is_guess = true;
            decision = self.decide(&record);
        }
        match decision {
            Ok(mut plan) => {
                plan.commands
                    .retain(|command| command.has_writes() || is_guess && command.compares());
                Ok(self.follow(plan))
            }
            Err(Stop::Needs(need)) => self.read_more(need).map(|()| None),
            Err(Stop::Refused(error)) => Err(error),
        }
    }

    fn read_more(&mut self, need: Need) -> Result<()> {
        match need {
            Need::Day(day) => {
                // Freezes are spent from the last write on, so later keys can be lacking too.
                let last = self.request.today().map_or(day, |today| today.max(day));
                let days = Span { last, ..ten_years_to(day) };
                self.snapshot.signed.include(days.overlap(self.setup.rules().campaign()));
            }
            Need::AllBefore(day, bounds) => {
                let days = ten_years_to(day).overlap(bounds);
                self.snapshot.signed.include(days);
                if let (Request::Erase { .. }, Some(marks)) =
                    (&self.request, &mut self.snapshot.marks)
                {
                    marks.include(days);
                }
            }
            Need::Pages(pages) => {
                for page in pages {
                    self.snapshot
                        .pages
                        .insert(page, (self.setup.page_key(&self.uid, page)?, Vec::new()));
                }
            }
        }
        self.send(self.snapshot.read());
        Ok(())
    }

    fn decide(&self, record: &Record) -> Step<Plan> {
        match &self.request {
            Request::CheckIn { date, today } => self.check_in(*date, *today, record),
            Request::Status { today, shown } => self.status(*today, *shown, record),
            Request::Adjust { today, id, change } => self.adjust(id, change, *today, record),
            Request::Erase { today } => self.erase(*today, record),
            Request::MarkPaid(id) => self.mark_paid(id, record),
            Request::Place { today } => {
                let left_to_post = self.user(record, *today)?.place();
                Ok(Plan { left_to_post, ..Plan::new(Answer::Flag(true), self.snapshot.expect()) })
            }
        }
    }

    pub fn user(&self, record: &Record, today: Date) -> Step<User<'_>> {
        let skipped = self.skipped_dates(&record.account, today)?;
        let mut account = record.account.clone();
        account.excuse(&skipped);
        User::read(&self.setup, &self.snapshot, account, today)
    }

    /// One command is the user's, and each of the others is of one DAU key. On a cluster those and
    /// the board are in other slots, and go one by one. Elsewhere they all make one atomic step.
    pub fn plan_in_slots(
        &self,
        answer: Answer,
        commands: Vec<Command>,
        place: Option<Place>,
    ) -> Step<Plan> {
        if self.setup.options.cluster {
            return Ok(Plan { answer, commands: commands.into(), left_to_post: place });
        }
        let mut joined = Command::joined(commands);
        if let Some(place) = place {
            self.post(&mut joined, place)?;
        }
        Ok(Plan::new(answer, joined))
    }

    pub fn post(&self, command: &mut Command, place: Place) -> Result<()> {
        let uid = self.uid.clone();
        command.ask_board(self.setup.board_key()?, BoardRequest::Post { uid, place });
        Ok(())
    }
}

impl Request {
    pub fn today(&self) -> Option<Date> {
        match *self {
            Self::CheckIn { today, .. }
            | Self::Status { today, .. }
            | Self::Adjust { today, .. }
            | Self::Erase { today }
            | Self::Place { today } => Some(today),
            Self::MarkPaid(_) => None,
        }
    }
}

fn ten_years_to(last: Date) -> Span {
    Span { first: last.offset(-i64::from(Setup::FARTHEST_DAYS)).unwrap_or(Date::MIN), last }
}

/// The keys that any short streak lies in, and the next, which a server that is ahead may have begun.
fn first_keys(setup: &Setup, uid: &str, request: &Request) -> Result<Snapshot> {
    let mut signed = Periods::new(&setup.keys, uid);
    let mut marks = setup.options.makeup_keys.as_ref().map(|keys| Periods::new(keys, uid));
    if let Some(today) = request.today() {
        let campaign = setup.rules().campaign();
        let back =
            |days: u32| today.offset(-i64::from(days)).unwrap_or(Date::MIN).month().first_day();
        let last_of_key = setup.keys.days_around(today).map_or(today, |period| period.last);
        let ahead = |date: Date, days| date.offset(days).unwrap_or(Date::MAX);
        let latest_today = ahead(today, Setup::CLOCK_DAYS.into());
        let last = ahead(last_of_key, 1).max(latest_today);
        signed.include(Span { first: back(setup.reach_days()), last }.overlap(campaign));

        let so_far = Span { first: Date::MIN, last: today };
        let asked = match request {
            Request::CheckIn { date, .. } => {
                Span::of(*date, 1).overlap(so_far).and_then(|day| day.overlap(campaign))
            }
            Request::Status { shown, .. } => {
                shown.overlap(so_far).and_then(|days| days.overlap(campaign))
            }
            // A day's month and run may go on to today, and a day is taken back wherever it is.
            Request::Adjust { change, .. } => change.span().map(|days| Span {
                first: days.first.min(today).month().first_day(),
                last: change.unsign.last().map_or(today, |&last| last.max(today)),
            }),
            Request::Erase { .. } => Some(Span { last: ahead(today, 366), ..ten_years_to(today) }),
            Request::MarkPaid(_) | Request::Place { .. } => None,
        };
        signed.include(asked);
        if let Some(marks) = &mut marks {
            marks
                .include(Some(Span { first: back(setup.rules().makeup_days), last: latest_today }));
            marks.include(asked);
            // Released statuses know the marks of every day that is shown, in the campaign or not.
            if let Request::Status { shown, .. } = request {
                marks.include(shown.overlap(so_far));
            }
        }
    }
    let record_key = setup.record_key(uid)?;
    Ok(Snapshot { record_key, record: Vec::new(), signed, marks, pages: BTreeMap::new() })
}
