//! What options add to a metric's own table: fewer rows, the column `complete`, and groups.

use super::{Cell, Column, Table};
use crate::error::{Result, ensure, error};
use crate::ids::Uids;
use crate::query::Query;
use crate::query::scope::Scope;
use crate::{Date, memory};

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Extras {
    /// For each row, under `partial`.
    pub complete: Option<Vec<bool>>,
    /// Each group's name, and how many of the rows are its own.
    pub groups: Vec<(String, usize)>,
}

impl Extras {
    pub fn column(&self, name: &str) -> Option<Result<Column>> {
        match (name, &self.complete) {
            ("complete", Some(complete)) => Some(memory::copied(complete).map(Column::Flags)),
            ("group", _) if !self.groups.is_empty() => {
                let names = self
                    .groups
                    .iter()
                    .flat_map(|(name, rows)| std::iter::repeat_n(name.into(), *rows));
                Some(Uids::texts(names).map(Column::Uids))
            }
            _ => None,
        }
    }
}

impl<R> Table<R> {
    /// For a table whose rows start with a date, in order. `complete` has a flag for each row.
    pub(in crate::query) fn scoped(
        mut self,
        asked: &Query,
        complete: impl Iterator<Item = bool>,
    ) -> Result<Self> {
        let Scope { dates, partial } = asked.terms.scope;
        // A period that began before the range counts as of the range's first day.
        let row_dates = || {
            self.records()
                .cells()
                .map(|cells| Date::from_cell(cells[0]).max(asked.activity.start()))
        };
        let mut rows = 0..self.len();
        if let Some(dates) = dates {
            rows.start = row_dates().take_while(|&date| date < dates.first).count();
            rows.end = row_dates().take_while(|&date| date <= dates.last).count();
            self.question = self.question.qualified(format!(", rows of {dates}"));
        }
        if partial {
            self.extras.complete = Some(memory::collect(complete.take(rows.end).skip(rows.start))?);
            self.question = self.question.qualified(", with unfinished periods");
        }
        let width = self.question.shape.width;
        self.cells.truncate(rows.end * width);
        self.cells.drain(..rows.start * width);
        self.title = self.question.title();
        Ok(self)
    }

    /// Whether each row's periods are wholly in range, if it was asked with partial ones.
    pub fn complete(&self) -> Option<&[bool]> {
        self.extras.complete.as_deref()
    }

    pub(crate) fn split_groups(&self) -> Result<Vec<(String, Self)>> {
        let width = self.question.shape.width;
        let mut tables = Vec::new();
        let mut first = 0;
        for (name, rows) in &self.extras.groups {
            let cells = memory::copied(&self.cells[first * width..][..rows * width])?;
            let mut table = Self::of_cells(self.question.clone(), cells);
            table.extras.complete =
                self.complete().map(|all| memory::copied(&all[first..][..*rows])).transpose()?;
            table.warnings.clone_from(&self.warnings);
            tables.push((name.clone(), table));
            first += rows;
        }
        Ok(tables)
    }

    pub(crate) fn of_groups(tables: &[(String, Self)]) -> Result<Self> {
        let (_, first) =
            tables.first().ok_or_else(|| error!(Invalid, "give at least one group"))?;
        let mut all = Self::of_cells(first.question.clone(), Vec::new());
        all.extras.complete = first.complete().map(|_| Vec::new());
        all.warnings.clone_from(&first.warnings);
        for (name, table) in tables {
            let is_plain = !table.question.shape.has_uids && table.extras.groups.is_empty();
            ensure!(
                is_plain && table.question == all.question,
                Invalid,
                "groups take one counting question"
            );
            all.extras.groups.push((name.clone(), table.len()));
            memory::reserve(&mut all.cells, table.cells.len())?;
            all.cells.extend(&table.cells);
            if let Some((all, own)) = all.extras.complete.as_mut().zip(table.complete()) {
                memory::reserve(all, own.len())?;
                all.extend(own);
            }
        }
        Ok(all)
    }
}
