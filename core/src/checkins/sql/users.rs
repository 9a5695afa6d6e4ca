//! Carries out a task's commands on its users' rows.
//!
//! A row holds all of a user's keys, so every read after the first is answered from it.

use super::row::Row;
use super::task::Next;
use super::{Product, Reply, SqlTask, Statement};
use crate::checkins::board::BoardRequest;
use crate::checkins::machine::Request;
use crate::checkins::task::{Job, wrong_reply};
use crate::checkins::{Command, Task};
use crate::error::{Result, ensure};

/// Each conflict means that another request for this user got through, or that a trigger or a
/// policy keeps the row from being written.
const MOST_CONFLICTS: u32 = 10_000;

pub(super) fn run<T: 'static>(product: Product, uids: Vec<String>, task: Task<T>) -> SqlTask<T> {
    let first = product.read_rows(&uids);
    let mut rows = Rows { product, uids, task, row: Row::default(), version: None, conflicts: 0 };
    SqlTask::new(first, move |reply| rows.reply(reply))
}

struct Rows<T> {
    product: Product,
    /// Only a task of one user writes.
    uids: Vec<String>,
    task: Task<T>,
    /// The keys of all those users.
    row: Row,
    /// A user with no row has none.
    version: Option<i64>,
    conflicts: u32,
}

impl<T> Rows<T> {
    fn reply(&mut self, reply: Reply) -> Result<Next<T>> {
        match reply {
            Reply::Rows(_) => {
                self.take_rows(reply)?;
                self.go_on()
            }
            Reply::Changed(1) => self.finish(),
            Reply::Changed(_) => {
                self.conflicts += 1;
                ensure!(
                    self.conflicts < MOST_CONFLICTS,
                    Limit,
                    "this user's row kept changing: try again"
                );
                Ok(Next::Send(self.product.read_rows_again(&self.uids)))
            }
        }
    }

    fn take_rows(&mut self, reply: Reply) -> Result<()> {
        (self.row, self.version) = (Row::default(), None);
        for cells in reply.rows()? {
            let (row, version) = Row::read(&cells)?;
            self.row.values.extend(row.values);
            (self.row.place, self.version) = (row.place, Some(version));
        }
        Ok(())
    }

    /// Answers the task's reads, until it writes or has its answer.
    fn go_on(&mut self) -> Result<Next<T>> {
        while let Some(found) = self.task.command().mismatch(&self.row.values) {
            if let Some(answer) = self.task.reply(&found)? {
                return Ok(Next::Answer(answer));
            }
        }
        match self.write()? {
            Some(statement) => Ok(Next::Send(statement)),
            None => self.finish(),
        }
    }

    /// Off a cluster, all of a task's writes are in its last command.
    fn finish(&mut self) -> Result<Next<T>> {
        self.task.reply(Command::APPLIED)?.map(Next::Answer).ok_or_else(wrong_reply)
    }

    /// The statement that makes the command's writes, unless they change nothing.
    fn write(&self) -> Result<Option<Statement>> {
        let ([uid], written) = (&self.uids[..], self.written_row()?) else { return Ok(None) };
        Ok(match self.version {
            _ if written == self.row => None,
            None => Some(self.product.insert(uid, &written)?),
            Some(version) if written.values.is_empty() => Some(self.product.delete(uid, version)),
            Some(version) => Some(self.product.update(uid, version, &written)?),
        })
    }

    fn written_row(&self) -> Result<Row> {
        // The row has every key of the user, even one so old that the task did not look for it.
        if matches!(&self.task.job, Job::User(user) if matches!(user.request, Request::Erase { .. }))
        {
            return Ok(Row::default());
        }
        let (command, mut row) = (self.task.command(), self.row.clone());
        command.apply(&mut row.values)?;
        if let Some((_, BoardRequest::Post { place, .. })) = command.board() {
            row.place = *place;
        }
        Ok(row)
    }
}
