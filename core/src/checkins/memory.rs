//! A store in this process's own memory.

use std::collections::HashMap;

use super::board::MemoryBoard;
use super::command::{Command, Values};
use crate::error::Result;

/// Stands in for Redis, in demos and tests. It has no clock, so nothing in it expires.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    values: Values,
    boards: HashMap<Vec<u8>, MemoryBoard>,
}

impl MemoryStore {
    /// A key's value, as GET gives it.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.values.get(key.as_ref()).map(Vec::as_slice)
    }

    /// The reply that Redis would give.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn run(&mut self, command: &Command) -> Result<Vec<u8>> {
        if let Some(found) = command.mismatch(&self.values) {
            return Ok(found);
        }
        command.apply(&mut self.values)?;
        let Some((key, request)) = command.board() else { return Ok(Command::APPLIED.into()) };
        Ok(self.boards.entry(key.into()).or_default().run(request))
    }
}
