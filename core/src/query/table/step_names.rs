//! The names of a funnel's steps. They are part of its question, and give the column `name`.

use super::{Column, Question, Table};
use crate::error::Result;
use crate::ids::Uids;
use crate::saved::{Reader, Writer};

impl Question {
    pub fn with_step_names(mut self, names: &[String]) -> Self {
        self.step_names = names.to_vec();
        self
    }

    pub(super) fn write_step_names(&self, out: &mut Writer) -> Result<()> {
        out.number(self.step_names.len() as u64)?;
        self.step_names.iter().try_for_each(|name| out.sized(name.as_bytes()))
    }
}

impl<R> Table<R> {
    /// The name of each step, from the first, if it is a funnel that was given names.
    pub fn step_names(&self) -> &[String] {
        &self.question.step_names
    }

    /// The name of each row's step, if every row has one.
    fn names_of_rows(&self) -> Option<impl Iterator<Item = &String> + Clone> {
        let names = self.step_names();
        let Ok(Column::Counts(steps)) = self.column("step") else { return None };
        let are_named = steps.iter().all(|step| (1..=names.len() as i64).contains(step));
        are_named.then(|| steps.into_iter().map(move |step| &names[step as usize - 1]))
    }

    pub(super) fn name_column(&self) -> Option<Result<Column>> {
        Some(Uids::texts(self.names_of_rows()?.map(Into::into)).map(Column::Uids))
    }

    pub(super) fn read_step_names(&mut self, input: &mut Reader) -> Result<()> {
        for _ in 0..input.number::<u8>()? {
            self.question.step_names.push(input.text()?.into());
        }
        input.check(!self.step_names().is_empty() && self.names_of_rows().is_some())
    }
}
