//! One user in a store, beside the model of them.
//!
//! Requests interleave at random, while replies are lost and commands arrive twice or late. At the
//! instant that a command settles a request, the model takes the same request, and must agree.

use std::collections::BTreeSet;
use std::rc::Rc;

use daybits::bitmap::Bitmap;
use daybits::checkins::{Adjustment, CheckIns, Options, Status, Task};
use daybits::keys::KeyPattern;
use daybits::streaks::{Refusal, Reward, Rules};
use daybits::{Date, ErrorKind, Result};
use fastrand::Rng;

use super::database::Database;
use super::draws;
use super::model::{after, days, in_campaign};
use super::request::{Answer, Request};
use super::store::{Store, compares, posts};
use super::user::User;
use super::worth::{Amounts, granted, runs};

pub struct World {
    pub uid: u32,
    pub keys: KeyPattern,
    pub options: Options,
    pub check_ins: CheckIns,
    pub store: Store,
    /// Where the user really is, if not in `store`.
    pub database: Option<Rc<Database>>,
    pub model: User,
    pub unpaid: Vec<Reward>,
    /// The id of every reward that has been granted.
    pub ids: BTreeSet<String>,
    /// Whether `retention_days` is set, or ever may be.
    pub can_expire: bool,
    /// On a cluster, a request that is given up on may leave the board behind until the next write.
    pub has_stray_post: bool,
    /// The rare things that have happened, to show that the draws reach them.
    pub seen: BTreeSet<&'static str>,
}

struct Client {
    request: Request,
    task: Task<Answer>,
    replies: Vec<Vec<u8>>,
    /// It has been given up on, and only its last command is still on the way.
    is_lost: bool,
    /// The model has taken it, and only DAU bits and the board are left to write.
    is_settled: bool,
    was_posting: bool,
}

impl World {
    pub fn new(uid: u32, options: Options, rng: &mut Rng) -> Self {
        let keys = draws::keys("s", rng);
        Self {
            uid,
            check_ins: CheckIns::new(keys.clone(), options.clone()).unwrap(),
            keys,
            can_expire: options.retention_days.is_some(),
            options,
            store: Store::default(),
            database: None,
            model: User::default(),
            unpaid: Vec::new(),
            ids: BTreeSet::new(),
            has_stray_post: false,
            seen: BTreeSet::new(),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.options.rules
    }

    /// Whether the record has every signed day, so that no expiry can lose one.
    pub fn keeps_every_day(&self) -> bool {
        self.options.lifetime || self.options.board || self.rules().milestones_once
    }

    pub fn note(&mut self, what: &'static str, has_happened: bool) {
        self.seen.extend(has_happened.then_some(what));
    }

    /// A client that has had these replies.
    fn client(&self, request: &Request, replies: &[Vec<u8>]) -> Client {
        let mut task = request.start(&self.check_ins, self.uid);
        replies.iter().for_each(|reply| assert!(task.reply(reply).unwrap().is_none()));
        let (request, replies) = (request.clone(), replies.into());
        Client { request, task, replies, is_lost: false, is_settled: false, was_posting: false }
    }

    /// Runs one request, with nothing in its way.
    pub fn ask(&mut self, request: &Request) -> Result<Answer> {
        if let Some(database) = self.database.clone() {
            return self.ask_in_sql(&database, request);
        }
        let mut client = self.client(request, &[]);
        loop {
            if let Some(answer) = self.deliver(&mut client) {
                return answer;
            }
        }
    }

    /// Runs the requests to their ends. `faults` is how often, in ten, a step goes wrong.
    pub fn race(&mut self, requests: &[Request], faults: u8, rng: &mut Rng) {
        if let Some(database) = self.database.clone() {
            return self.race_in_sql(&database, requests, faults, rng);
        }
        let mut clients = Vec::from_iter(requests.iter().map(|request| self.client(request, &[])));
        // With no end to faults, a request of many commands would hardly ever finish.
        let mut faults_left = 8;
        while !clients.is_empty() {
            let mut client = clients.swap_remove(rng.usize(..clients.len()));
            if client.is_lost {
                let writes = self.store.writes;
                self.has_stray_post |= self.options.cluster && self.options.board;
                self.deliver(&mut client);
                self.note("a write whose reply was lost", self.store.writes > writes);
            } else if faults_left > 0 && rng.u8(..10) < faults {
                faults_left -= 1;
                // The command arrives whenever it does. The app sends it again, or starts again.
                let replies = if rng.bool() { &client.replies[..] } else { &[] };
                let is_settled = client.is_settled && !replies.is_empty();
                let was_posting = client.was_posting && !replies.is_empty();
                clients.push(Client {
                    is_settled,
                    was_posting,
                    ..self.client(&client.request, replies)
                });
                clients.push(Client { is_lost: true, ..client });
            } else if self.deliver(&mut client).is_none() {
                clients.push(client);
            }
        }
    }

    fn deliver(&mut self, client: &mut Client) -> Option<Result<Answer>> {
        let is_users = compares(client.task.command()) && !client.is_settled;
        let (writes, was_posting) = (self.store.writes, client.was_posting);
        let reply = self.store.run(client.task.command());
        let answer = client.task.reply(&reply).transpose();
        client.replies.push(reply);
        if is_users && let Some(settled) = answer.clone().or_else(|| self.foresee(client)) {
            assert!(self.store.writes > writes || !settled.as_ref().is_ok_and(|it| it.done));
            self.check(&client.request, settled);
            client.is_settled = true;
        }
        // Another request may clear a DAU bit while this one is posting its place.
        let starts_posting = !was_posting && answer.is_none() && self.is_posting(client);
        let written = if starts_posting { self.foresee(client) } else { answer.clone() };
        if let Some(Ok(written)) = written.filter(|_| !was_posting) {
            self.check_dau(&client.request, &written);
        }
        client.was_posting |= starts_posting;
        answer
    }

    fn is_posting(&self, client: &Client) -> bool {
        self.options.cluster && posts(client.task.command())
    }

    /// On a cluster, the answer is settled before the DAU bits and the board are written.
    fn foresee(&self, client: &Client) -> Option<Result<Answer>> {
        let erases = matches!(client.request, Request::Erase { .. }) && !self.is_posting(client);
        if compares(client.task.command()) || erases {
            return None;
        }
        let task = self.client(&client.request, &client.replies).task;
        Some(Store { twin: None, ..self.store.clone() }.answer(Ok(task)))
    }

    pub fn check(&mut self, request: &Request, answer: Result<Answer>) {
        match request {
            Request::CheckIn { date, today } => self.check_sign(*date, *today, answer.unwrap()),
            Request::Adjust { today, id, change } => self.check_adjust(*today, id, change, answer),
            Request::Status { today } => {
                let user = self.model.as_of(self.rules(), *today);
                self.check_status(&user, &answer.unwrap().status.unwrap());
            }
            Request::Erase { .. } => self.check_erase(answer.unwrap().done),
            Request::MarkPaid(id) => {
                let place = self.unpaid.iter().position(|reward| reward.id == *id);
                assert_eq!(answer.unwrap().done, place.is_some());
                let later = place.map_or(0, |place| self.unpaid.len() - place);
                self.note("a payment from a page", later > 50);
                self.unpaid.retain(|reward| reward.id != *id);
            }
        }
    }

    fn check_sign(&mut self, date: Date, today: Date, answer: Answer) {
        let mut user = self.model.as_of(self.rules(), today);
        let reason = user.refusal(self.rules(), date, today);
        // A day that is too old may have lost its key, and is then refused for its age.
        let is_old = self.can_expire && today.days_since(date) > self.rules().makeup_days.into();
        let is_forgotten = is_old && answer.reason == Some(Refusal::TooOld);
        assert!(answer.reason == reason || is_forgotten, "{date} on {today}: {:?}", answer.reason);
        let due = answer.reason.is_none().then(|| user.sign(self.rules(), date, today));
        self.note("a spent card", user.cards < self.model.cards);
        self.check_change(user, due, answer);
    }

    fn check_adjust(&mut self, today: Date, id: &str, change: &Adjustment, answer: Result<Answer>) {
        let mut user = self.model.as_of(self.rules(), today);
        if user.remembers(id, today) {
            self.note("a repeated id", true);
            return self.check_change(user, None, answer.unwrap());
        }
        let due = user.adjust(self.rules(), today, id, change);
        let why = match answer {
            Ok(answer) => return self.check_change(user, Some(due.unwrap()), answer),
            Err(why) => why,
        };
        assert_eq!(why.kind(), ErrorKind::Range, "{why}");
        let is_too_old = why.to_string().contains("may have expired");
        assert_eq!(is_too_old, due.is_some(), "{why}");
        if is_too_old {
            let named = [&change.sign, &change.unsign, &change.excuse, &change.unexcuse];
            let age = today.days_since(*named.into_iter().flatten().min().unwrap());
            assert!(age > self.rules().makeup_days.into() && change.rewards);
            assert!(self.options.retention_days.is_some() && !self.keeps_every_day());
        }
        self.note(if is_too_old { "a day too old to change" } else { "a count below zero" }, true);
    }

    /// `due` is what the model has paid, if it has changed.
    fn check_change(&mut self, user: User, due: Option<Amounts>, answer: Answer) {
        assert_eq!(answer.done, due.is_some());
        assert_eq!(granted(&answer.earned, self.rules()), due.unwrap_or_default(), "{user:?}");
        for reward in answer.earned {
            assert!(self.ids.insert(reward.id.clone()), "{reward:?} has an id that was used");
            self.unpaid.push(reward);
        }
        self.check_status(&user, &answer.status.unwrap());
        if answer.done {
            self.note("a spent freeze", user.spent_freezes > 0);
            self.model = user;
        }
    }

    fn check_status(&self, user: &User, status: &Status) {
        let (rules, today) = (self.rules(), status.today);
        let context = || format!("on {today}, {user:?}");
        assert_eq!((status.cards, status.freezes), (user.cards, user.freezes()), "{}", context());
        assert!(status.excused.dates().eq(user.excused.iter().copied()), "{}", context());
        assert_eq!(status.streak.length, user.walk(rules, today).length, "{}", context());
        assert!(!status.streak.truncated);
        assert_eq!(status.alive_until, user.alive_until(rules, today), "{}", context());
        assert_eq!(status.makeups_left, user.makeups_left(rules, today), "{}", context());
        for date in days(after(today, -5), today).filter(|&date| in_campaign(rules, date)) {
            assert_eq!(status.sign_ins.contains(date).unwrap(), user.signed.contains(&date));
            assert_eq!(status.made_up.contains(date).unwrap(), user.made_up.contains(&date));
        }

        let lifetime = (self.options.lifetime || self.options.board).then(|| {
            let runs = runs(&user.signed, &user.own(rules));
            (user.signed.len() as u32, runs.into_iter().max().unwrap_or(0))
        });
        assert_eq!((status.total, status.longest), lifetime.unzip(), "{}", context());

        assert!(self.unpaid.ends_with(&status.unpaid), "{:?} {:?}", self.unpaid, status.unpaid);
        assert!((self.unpaid.len().min(25)..=50).contains(&status.unpaid.len()));
    }

    fn check_erase(&mut self, had_keys: bool) {
        for (key, entry) in &self.store.keys {
            assert!(key.starts_with("dau:"), "{key} is left");
            // On a cluster a late command can set a bit again, and expired days cannot be found.
            let is_certain = !self.options.cluster && !self.can_expire;
            assert!(!is_certain || entry.value.iter().all(|&byte| byte == 0), "{key}");
        }
        self.note("an erased user", had_keys);
        (self.model, self.unpaid, self.ids) = Default::default();
    }

    /// Runs a task that the model does not follow.
    pub fn read<T: 'static>(&mut self, task: Result<Task<T>>) -> T {
        match &self.database {
            Some(database) => database.answer(task.unwrap()).unwrap(),
            None => self.store.answer(task).unwrap(),
        }
    }

    fn check_dau(&self, request: &Request, answer: &Answer) {
        let Some(keys) = &self.options.dau_keys else { return };
        let bit = |date| {
            let slot = keys.locate(date, self.uid).unwrap();
            Bitmap::new(self.store.get(&slot.key)).getbit(slot.offset)
        };
        match request {
            Request::CheckIn { date, today } if date == today => {
                assert!(
                    bit(*date) || !matches!(answer.reason, None | Some(Refusal::AlreadySigned))
                );
            }
            Request::Adjust { change, .. } if answer.done && !self.options.cluster => {
                assert!(!change.unsign.iter().any(|&date| bit(date)));
            }
            _ => (),
        }
    }
}
