//! Every real store as one type.

use std::rc::Rc;

use daybits::Result;
use daybits::checkins::{MemoryStore, Task};
use daybits_tests::Redis;

use super::database::Database;

pub enum AnyStore {
    Memory(MemoryStore),
    Redis(Box<Redis>),
    Sql(Rc<Database>),
}

impl AnyStore {
    pub fn empty(&mut self) {
        match self {
            Self::Memory(store) => *store = MemoryStore::default(),
            Self::Redis(redis) => redis.run("FLUSHALL", "SYNC").unwrap(),
            Self::Sql(database) => database.empty(),
        }
    }

    pub fn is_sql(&self) -> bool {
        matches!(self, Self::Sql(_))
    }

    pub fn answer<T: 'static>(&mut self, task: Result<Task<T>>) -> Result<T> {
        Ok(self.answer_and_trips(task?)?.0)
    }

    pub fn answer_and_trips<T: 'static>(&mut self, task: Task<T>) -> Result<(T, u32)> {
        let mut trips = 0;
        let answer: Result<T> = match self {
            Self::Memory(store) => task.run(|command| {
                trips += 1;
                store.run(command)
            }),
            Self::Redis(redis) => task.run(|command| {
                trips += 1;
                Ok(redis.run("EVAL", &command.arguments()[1..]).unwrap())
            }),
            Self::Sql(database) => database.store.task(task)?.run(|statement| {
                trips += 1;
                Ok(database.send(statement))
            }),
        };
        Ok((answer?, trips))
    }
}
