//! Results as tables that merge exactly.
//!
//! A table keeps whole numbers only, row after row. Rates are worked out when they are read, so
//! the tables of two shards of users add up to exactly the table of all of them.

mod extras;
mod grouped;
mod merge;
mod question;
mod saved;
mod shape;
mod step_names;

use std::{fmt, marker::PhantomData, slice::ChunksExact};

pub use grouped::Grouped;
pub(super) use merge::{add_counts, add_sparse_counts};
pub(super) use question::Question;
pub(super) use shape::{Cell, Field, ReadColumn, Shape, counting_table, ratio};

use self::extras::Extras;
use crate::error::{Quoted, Result, ensure, error};
use crate::ids::Uids;
use crate::{Date, memory};

/// A result. `rows` gives typed rows of `R`, and [`column`](Self::column) the same by name.
/// A plain `Table` is one of any kind, as [`load`](Table::load) gives.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::Activity;
/// use daybits::query::{Column, Query, Table, Window, rows};
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
/// let table = Query::new(&visits).active(Window::default())?;
/// assert_eq!((table.kind(), table.len(), table.columns()), ("active", 2, vec!["date", "users"]));
/// assert_eq!(table.column("users")?, Column::Counts(vec![2, 1]));
///
/// let loaded: Table<rows::Active> = Table::load(&table.save()?)?.try_into()?;
/// assert_eq!(loaded.title(), table.title());
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone)]
pub struct Table<R = ()> {
    question: Question,
    title: String,
    cells: Vec<u64>,
    uids: Uids,
    extras: Extras,
    warnings: Vec<String>,
    row: PhantomData<R>,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Column {
    /// Days.
    Dates(Vec<Date>),
    /// Users, days, ages or ranks.
    Counts(Vec<i64>),
    /// Streak lengths.
    Lengths(Vec<u16>),
    /// Rates and means; NaN where there is nobody to divide by.
    Rates(Vec<f64>),
    /// Yes or no.
    Flags(Vec<bool>),
    /// Users' own ids, or the names of groups.
    Uids(Uids),
}

/// What a table holds, whatever the type of its rows.
#[derive(Clone, Copy)]
pub(super) struct Records<'t> {
    pub question: &'t Question,
    pub uids: &'t Uids,
    pub complete: Option<&'t [bool]>,
    cells: &'t [u64],
}

impl<'t> Records<'t> {
    /// The cells of each row.
    pub fn cells(self) -> ChunksExact<'t, u64> {
        self.cells.chunks_exact(self.question.shape.width)
    }
}

impl<R> Table<R> {
    pub(super) fn new<const WIDTH: usize>(
        question: Question,
        rows: impl Iterator<Item: Into<[u64; WIDTH]>>,
    ) -> Result<Self> {
        debug_assert_eq!(WIDTH, question.shape.width);
        let cells = memory::collect(rows.map(Into::into))?.into_flattened();
        Ok(Self::of_cells(question, cells))
    }

    pub(super) fn of_cells(question: Question, cells: Vec<u64>) -> Self {
        let title = question.title();
        Self {
            question,
            title,
            cells,
            uids: Uids::Signed(Vec::new()),
            extras: Extras::default(),
            warnings: Vec::new(),
            row: PhantomData,
        }
    }

    pub(super) fn with_uids(self, uids: Uids) -> Self {
        Self { uids, ..self }
    }

    pub(super) fn with_warning(self, warning: Option<&str>) -> Self {
        Self { warnings: warning.into_iter().map(String::from).collect(), ..self }
    }

    pub(super) fn with_complete(mut self, complete: Option<Vec<bool>>) -> Self {
        self.extras.complete = complete;
        self
    }

    pub(super) fn records(&self) -> Records<'_> {
        Records {
            question: &self.question,
            uids: &self.uids,
            complete: self.complete(),
            cells: &self.cells,
        }
    }

    /// The same table, for code that handles every kind alike. `try_into` undoes it.
    pub fn untyped(self) -> Table {
        self.with_row_type()
    }

    /// Gives a loaded table its rows' type back.
    pub(super) fn expect_kind<T>(self, kind: &str) -> Result<Table<T>> {
        self.check_kind(kind)?;
        ensure!(
            self.extras.groups.is_empty(),
            Mismatch,
            "this table has groups: make it a Grouped"
        );
        Ok(self.with_row_type())
    }

    pub(crate) fn check_kind(&self, kind: &str) -> Result<()> {
        ensure!(self.kind() == kind, Mismatch, "this table is of {}", self.kind());
        Ok(())
    }

    pub(crate) fn with_row_type<T>(self) -> Table<T> {
        let Self { question, title, cells, uids, extras, warnings, .. } = self;
        Table { question, title, cells, uids, extras, warnings, row: PhantomData }
    }

    /// The name of the call that made it, such as `retention`.
    pub fn kind(&self) -> &'static str {
        self.question.shape.kind
    }

    /// The question that it answers, in words. The wording may improve between releases.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Doubts about the question, to show with the answer. They are not saved or merged.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.records().cells().len()
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The names of its columns, in order.
    pub fn columns(&self) -> Vec<&'static str> {
        let group = self.extras.groups.first().map(|_| "group");
        let own = self.question.shape.columns.iter().flat_map(|&(column, _)| {
            let is_named = column == "step" && !self.step_names().is_empty();
            std::iter::once(column).chain(is_named.then_some("name"))
        });
        group.into_iter().chain(own).chain(self.complete().map(|_| "complete")).collect()
    }

    /// One column, by name.
    ///
    /// # Errors
    /// `Invalid` if the table has no such column.
    pub fn column(&self, name: &str) -> Result<Column> {
        if name == "name"
            && let Some(names) = self.name_column()
        {
            return names;
        }
        match self.question.shape.columns.iter().find(|(column, _)| *column == name) {
            Some((_, read)) => read(self.records()),
            None => self.extras.column(name).unwrap_or_else(|| {
                let columns = self.columns().join(", ");
                Err(error!(Invalid, "there is no column {}, only {columns}", Quoted(name)))
            }),
        }
    }
}

/// Equal tables give one answer to one question, whatever their warnings.
impl<R> PartialEq for Table<R> {
    fn eq(&self, other: &Self) -> bool {
        self.question == other.question
            && self.cells == other.cells
            && self.uids == other.uids
            && self.extras == other.extras
    }
}

impl<R> Eq for Table<R> {}

impl<R> fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Table: {}; {} rows>", self.title, self.len())
    }
}
