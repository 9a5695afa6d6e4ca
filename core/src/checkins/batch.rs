//! The statuses of many users, read together.
//!
//! Each user has a machine of their own, and one command reads for all of them. It also reads
//! ahead, for the older keys that a long streak would ask for next.

use std::ops::Range;
use std::sync::Arc;

use super::Status;
use super::command::{Command, Reply};
use super::machine::Machine;
use super::setup::Setup;
use super::task::Answer;
use crate::error::Result;

/// A year, for monthly keys. A streak that is longer takes one more command.
const KEYS_AHEAD: usize = 11;

pub(super) struct Batch {
    pub setup: Arc<Setup>,
    users: Vec<User>,
    command: Command,
    /// Whom the command reads for, and which of its keys are theirs.
    shares: Vec<(usize, Range<usize>)>,
}

struct User {
    machine: Machine,
    /// The keys to read ahead, until they have been read.
    ahead: Vec<Vec<u8>>,
    status: Option<Status>,
}

impl Batch {
    pub fn new(setup: Arc<Setup>, machines: Vec<Machine>) -> Self {
        let user = |machine: Machine| {
            let prefix = setup.options.key_prefix.as_bytes();
            let earlier = machine.snapshot.signed.earlier_keys().take(KEYS_AHEAD);
            let ahead = earlier.map(|key| [prefix, &key].concat()).collect();
            User { machine, ahead, status: None }
        };
        let users = machines.into_iter().map(user).collect();
        let mut batch = Self { setup, users, command: Command::default(), shares: Vec::new() };
        batch.read_for_those_waiting();
        batch
    }

    pub fn uids(&self) -> impl Iterator<Item = &str> {
        self.users.iter().map(|user| user.machine.uid.as_str())
    }

    pub fn command(&self) -> &Command {
        &self.command
    }

    pub fn reply(&mut self, reply: &[u8]) -> Result<Option<Vec<Status>>> {
        if let Reply::Found(values) = self.command.read_reply(reply)? {
            let keys = self.command.compared_keys();
            for (index, share) in &self.shares {
                self.users[*index].take(&keys[share.clone()], &values[share.clone()])?;
            }
        }
        if self.users.iter().any(|user| user.status.is_none()) {
            self.read_for_those_waiting();
            return Ok(None);
        }
        Ok(Some(self.users.drain(..).filter_map(|user| user.status).collect()))
    }

    fn read_for_those_waiting(&mut self) {
        // A cluster keeps each user in a slot of their own.
        let at_once = if self.setup.options.cluster { 1 } else { usize::MAX };
        let waiting = self.users.iter_mut().enumerate().filter(|(_, user)| user.status.is_none());
        (self.command, self.shares) = Default::default();
        for (index, user) in waiting.take(at_once) {
            let first = self.command.compared_keys().len();
            let asked = user.machine.command().compared_keys().iter().cloned();
            asked.chain(user.ahead.drain(..)).for_each(|key| self.command.compare(key, None));
            self.shares.push((index, first..self.command.compared_keys().len()));
        }
    }
}

impl User {
    /// Answers the machine for as long as these keys, which were read at one instant, are enough.
    fn take(&mut self, keys: &[Vec<u8>], values: &[&[u8]]) -> Result<()> {
        let value_of = |key: &Vec<u8>| Some(values[keys.iter().position(|read| read == key)?]);
        while self.status.is_none() {
            let asked = self.machine.command().compared_keys();
            let Some(found) = asked.iter().map(value_of).collect() else { break };
            self.status = self.machine.take(found)?.and_then(Answer::into_status);
        }
        Ok(())
    }
}
