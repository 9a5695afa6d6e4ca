//! The names of the kinds of event in a table, each with a number.

use std::collections::HashMap;

use crate::error::{Quoted, Result, ensure};

pub(super) const MOST_NAMES: usize = 1000;

#[derive(Default)]
pub(super) struct Kinds(HashMap<String, u32, foldhash::fast::RandomState>);

impl Kinds {
    /// They count from 0, as they first come.
    #[inline]
    pub fn number_of(&mut self, name: &str) -> Result<u32> {
        self.0.get(name).copied().map_or_else(|| self.add(name), Ok)
    }

    #[cold]
    fn add(&mut self, name: &str) -> Result<u32> {
        ensure!(
            self.0.len() < MOST_NAMES,
            Limit,
            "there are more than {MOST_NAMES} kinds of event, such as {}: is that the right column?",
            Quoted(name)
        );
        let number = self.0.len() as u32;
        self.0.insert(name.into(), number);
        Ok(number)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each name with its number, sorted by name.
    pub fn in_order(self) -> Vec<(String, u32)> {
        let mut names = Vec::from_iter(self.0);
        names.sort_unstable();
        names
    }
}
