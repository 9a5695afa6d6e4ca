//! Everything that holds on Redis, on each database. One test has a server for all of it.

use std::rc::Rc;
use std::sync::Barrier;

use daybits::Result;
use daybits::checkins::sql::{Reply, SqlTask};
use daybits::checkins::{CheckIns, Options};
use fastrand::Rng;

use super::database::{Database, Server};
use super::model::day;
use super::request::{Answer, Request};
use super::stores::AnyStore;
use super::world::World;
use super::{board, processes, simulation, statuses};

struct Client {
    request: Request,
    task: SqlTask<Answer>,
    replies: Vec<Reply>,
    /// It has been given up on, and only its last statement is still on the way.
    is_lost: bool,
}

/// A world whose user is in a database. Its `store` then only mirrors the rows.
impl World {
    fn sql_client(&self, database: &Database, request: &Request, replies: &[Reply]) -> Client {
        let mut task = database.store.task(request.start(&self.check_ins, self.uid)).unwrap();
        replies.iter().for_each(|reply| assert!(task.reply(reply.clone()).unwrap().is_none()));
        Client { request: request.clone(), task, replies: replies.into(), is_lost: false }
    }

    pub fn ask_in_sql(&mut self, database: &Database, request: &Request) -> Result<Answer> {
        let mut client = self.sql_client(database, request, &[]);
        loop {
            if let Some(answer) = self.deliver_statement(database, &mut client) {
                return answer;
            }
        }
    }

    pub fn race_in_sql(&mut self, database: &Database, all: &[Request], faults: u8, rng: &mut Rng) {
        let mut clients = Vec::from_iter(all.iter().map(|one| self.sql_client(database, one, &[])));
        let mut faults_left = 8;
        while !clients.is_empty() {
            let mut client = clients.swap_remove(rng.usize(..clients.len()));
            if client.is_lost && rng.u8(..16) == 0 {
                self.drop_connection_before_commit(database, client);
            } else if client.is_lost {
                self.deliver_statement(database, &mut client);
                let has_written = client.replies.last() == Some(&Reply::Changed(1));
                self.note("a write whose reply was lost", has_written);
            } else if faults_left > 0 && rng.u8(..10) < faults {
                faults_left -= 1;
                let replies = if rng.bool() { &client.replies[..] } else { &[] };
                clients.push(self.sql_client(database, &client.request, replies));
                clients.push(Client { is_lost: true, ..client });
            } else if self.deliver_statement(database, &mut client).is_none() {
                clients.push(client);
            }
        }
    }

    /// The model is not told, so the next answer shows anything that stayed.
    fn drop_connection_before_commit(&mut self, database: &Database, client: Client) {
        database.execute("BEGIN");
        let has_written = database.finish(client.task).is_ok_and(|answer| answer.done);
        database.reconnect();
        self.note("a write that was rolled back", has_written);
    }

    fn deliver_statement(
        &mut self,
        database: &Database,
        client: &mut Client,
    ) -> Option<Result<Answer>> {
        let reply = database.send(client.task.statement());
        if let Reply::Changed(count) = reply {
            self.note("a conflict", count != 1);
            self.store.keys.clear();
            for (key, value) in database.finish(database.store.items(None).unwrap()).unwrap().items
            {
                self.store.put(str::from_utf8(&key).unwrap(), &value);
            }
        }
        client.replies.push(reply.clone());
        let answer = client.task.reply(reply).transpose()?;
        self.check(&client.request, answer.clone());
        Some(answer)
    }
}

/// Nothing orders these statements but the database itself.
fn of_simultaneous_check_ins_one_is_accepted(url: &str) {
    let check_ins = CheckIns::new("s:{uid}:{yyyyMM}".parse().unwrap(), Options::default()).unwrap();
    let start = Barrier::new(4);
    let race = || {
        let database = Database::open(url);
        start.wait();
        let sign = |uid| database.answer(check_ins.check_in(uid, day(0)).unwrap()).unwrap();
        Vec::from_iter((0..50).filter(|&uid: &u32| sign(uid).accepted))
    };
    let mut accepted = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap()).concat()
    });
    accepted.sort_unstable();
    assert_eq!(accepted, Vec::from_iter(0..50));
}

fn check_everything(server: Option<Server>) {
    let Some(server) = server else { return };
    let database = Rc::new(Database::open(&server.url));
    for _ in 0..2 {
        database.finish(database.store.create()).unwrap();
    }
    of_simultaneous_check_ins_one_is_accepted(&server.url);
    statuses::check(&mut AnyStore::Sql(database.clone()));
    board::check(&mut AnyStore::Sql(database.clone()), 4);
    simulation::run_in_sql(&database);
    processes::race_and_check(Some(&database));
}

#[test]
fn sqlite() {
    check_everything(Some(Server::sqlite()));
}

#[test]
fn postgres() {
    check_everything(Server::start("postgres"));
}

#[test]
fn mysql() {
    check_everything(Server::start("mysql"));
}
