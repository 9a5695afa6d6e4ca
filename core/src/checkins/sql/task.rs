//! A request on its way to a database.

use super::{Reply, Statement};
use crate::error::Result;

/// One request on its way. Send its [`statement`](Self::statement) and give it the
/// [`reply`](Self::reply), until that gives the answer. It may be dropped at any point.
pub struct SqlTask<T> {
    statement: Statement,
    step: Step<T>,
}

type Step<T> = Box<dyn FnMut(Reply) -> Result<Next<T>> + Send + Sync>;

/// What follows a reply.
pub(super) enum Next<T> {
    Send(Statement),
    Answer(T),
}

impl<T: 'static> SqlTask<T> {
    pub(super) fn new(
        first: Statement,
        step: impl FnMut(Reply) -> Result<Next<T>> + Send + Sync + 'static,
    ) -> Self {
        Self { statement: first, step: Box::new(step) }
    }

    /// The same request, with its answer in another form.
    pub fn map<U: 'static>(self, convert: impl Fn(T) -> U + Send + Sync + 'static) -> SqlTask<U> {
        let mut step = self.step;
        SqlTask::new(self.statement, move |reply| match step(reply)? {
            Next::Send(statement) => Ok(Next::Send(statement)),
            Next::Answer(answer) => Ok(Next::Answer(convert(answer))),
        })
    }
}

impl<T> SqlTask<T> {
    /// What to send next.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// Takes the reply to that statement. `None` means that there is another to send.
    ///
    /// # Errors
    /// `Corrupt` for a damaged row, which is then unchanged, and as the [`Task`](crate::checkins::Task) would.
    pub fn reply(&mut self, reply: Reply) -> Result<Option<T>> {
        match (self.step)(reply)? {
            Next::Send(statement) => self.statement = statement,
            Next::Answer(answer) => return Ok(Some(answer)),
        }
        Ok(None)
    }

    /// The whole loop, for a driver that blocks.
    ///
    /// # Errors
    /// Whatever `send` fails with, and as [`reply`](Self::reply).
    pub fn run<E: From<crate::Error>>(
        mut self,
        mut send: impl FnMut(&Statement) -> Result<Reply, E>,
    ) -> Result<T, E> {
        loop {
            let reply = send(&self.statement)?;
            if let Some(answer) = self.reply(reply)? {
                return Ok(answer);
            }
        }
    }
}
